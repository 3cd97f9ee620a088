/* SPDX-License-Identifier: MIT */

/* Merges the waivers that several units get from one line. */

#include "waiver-list.h"

void waiver_list_add(WaiverList *list, const char *unit, const Waiver *w) {
        _cleanup_free_ char *word = waiver_format(w), *key = xformat("%u\n%s\n%s", w->line, w->file, word);
        size_t **position = (size_t **) map_ensure(&list->positions, key);

        if (!*position) {
                *position = xcalloc(1, sizeof(size_t));
                **position = list->n;
                ARRAY_APPEND(list->items, list->n,
                             (ListedWaiver){
                                     .word = TAKE(word),
                                     .reason = isempty(w->reason) ? NULL : xstrdup(w->reason),
                                     .review = isempty(w->review) ? NULL : xstrdup(w->review),
                                     .file = xstrdup(w->file),
                                     .line = w->line,
                                     .overdue = w->overdue,
                             });
        }

        Strv *units = &list->items[**position].units;
        if (units->n == 0 || !streq(units->items[units->n - 1], unit))
                strv_add(units, unit);
}

void waiver_list_done(WaiverList *list) {
        FOREACH_LISTED_WAIVER(w, list) {
                free(w->word);
                free(w->reason);
                free(w->review);
                free(w->file);
                strv_done(&w->units);
        }
        map_done_with(&list->positions, free);
        free(TAKE(*list).items);
}
