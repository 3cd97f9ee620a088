/* SPDX-License-Identifier: MIT */

/* Collects denials, and tells whether two have one cause. */

#include "denial.h"

Denial *denials_add(Denials *denials, Code code, DirectiveId directive, const char *item, const char *format,
                    ...) {
        Denial denial = {
                .code = code,
                .harm = HARM_FAILED_CALL,
                .directive = directives + directive,
                .item = item ? xstrdup(item) : NULL,
        };
        va_list ap;

        va_start(ap, format);
        denial.seen = xvformat(format, ap);
        va_end(ap);

        ARRAY_APPEND(denials->items, denials->n, denial);
        return denials->items + denials->n - 1;
}

void denials_done(Denials *denials) {
        FOREACH_DENIAL(denial, denials)
                denial_done(denial);
        free(denials->items);
        *denials = (Denials){ 0 };
}

Change *denial_add_change(Denial *denial, ChangeKind kind, const char *key, const char *item) {
        ARRAY_APPEND(denial->changes, denial->n_changes,
                     (Change){ .kind = kind, .key = key, .item = xstrdup(item) });
        return denial->changes + denial->n_changes - 1;
}

bool denial_has_same_cause(const Denial *a, const Denial *b) {
        if (a->directive != b->directive || a->n_changes != b->n_changes)
                return false;
        if (a->n_changes == 0)
                return a->code == b->code && streq(a->advice ?: "", b->advice ?: "");

        for (size_t i = 0; i < a->n_changes; i++) {
                const Change *x = a->changes + i, *y = b->changes + i;

                if (x->kind != y->kind || !streq(x->key, y->key) || !streq(x->item, y->item))
                        return false;
        }
        return true;
}

void denial_done(Denial *denial) {
        FOREACH_CHANGE(change, denial)
                free(change->item);
        free(denial->changes);
        free(denial->item);
        free(denial->key);
        free(denial->file);
        free(denial->seen);
        free(denial->path);
        free(denial->advice);
        *denial = (Denial){ 0 };
}
