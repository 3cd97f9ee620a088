/* SPDX-License-Identifier: MIT */

/* Collects the items of a directive's valid lines. */

#include "written.h"

void written_load(const Lint *lint, const Directive *d, Written *ret) {
        *ret = (Written){ 0 };

        declaration_parse(lint->text, &lint->unit, d, &ret->declaration);
        FOREACH_ASSIGNMENT(a, &ret->declaration) {
                if (a->value.n_rejections > 0)
                        continue;

                if (a->value.replaces) {
                        ret->last_reset = a->line;
                        FOREACH_ELEMENT(items, ret->items)
                                map_done(items);
                }
                FOREACH_ARRAY(item, a->value.items, a->value.n_items)
                        (void) map_add_key(ret->items + a->value.inverted, item->written);
        }
}

void written_done(Written *w) {
        declaration_done(&w->declaration);
        FOREACH_ELEMENT(items, w->items)
                map_done(items);
}

bool written_supersedes(const Lint *lint, const Written *w, const Line *dropped, const char *item) {
        const Map *present = w->items + (dropped->value[0] == '~');

        if (w->last_reset && w->last_reset > dropped)
                return true;
        if (item)
                return map_contains(present, item);

        _cleanup_free_ char *own = xstrndup(dropped->value, dropped->own_length);
        _cleanup_(value_done) Value wanted = { 0 };

        value_parse(w->declaration.directive, strip_whitespace(own), &lint->unit, &wanted);
        FOREACH_ARRAY(each, wanted.items, wanted.n_items)
                if (!map_contains(present, each->written))
                        return false;
        return wanted.n_items > 0 && wanted.n_rejections == 0;
}
