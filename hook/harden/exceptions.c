/* SPDX-License-Identifier: MIT */

/* Keeps the list sorted, so that the drop-in does not depend on the order of events. */

#include "exceptions.h"
#include "generator/lib/basic/path.h"
#include "hook/watch/fix/draft.h"
#include "hook/watch/fix/spelling.h"

void exceptions_done(Exceptions *list) {
        FOREACH_ARRAY(x, list->items, list->n) {
                free(x->item);
                free(x->reason);
        }
        free(TAKE(*list).items);
}

const Exception *exceptions_find(const Exceptions *list, ExceptionKind kind, const char *item) {
        FOREACH_EXCEPTION(x, list, kind)
                if (streq(x->item, item))
                        return x;
        return NULL;
}

static int compare(const void *first, const void *second) {
        const Exception *a = first, *b = second;

        return CMP(a->kind, b->kind) ?: path_compare(a->item, b->item);
}

static void add(Exceptions *list, ExceptionKind kind, const char *item, const char *reason) {
        if (exceptions_find(list, kind, item))
                return;

        ARRAY_APPEND(list->items, list->n,
                     (Exception){ .kind = kind, .item = xstrdup(item), .reason = shorten_for_line(reason) });
        array_sort(list->items, list->n, sizeof(Exception), compare);
}

void exceptions_add(Exceptions *list, ExceptionKind kind, const char *item, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *reason = xvformat(format, ap);
        va_end(ap);

        add(list, kind, item, reason);
}

void exceptions_add_each(Exceptions *list, ExceptionKind kind, const char *items, const char *format, ...) {
        _cleanup_(strv_done) Strv words = { 0 };
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *reason = xvformat(format, ap);
        va_end(ap);

        strv_split(&words, items, " ");
        STRV_FOREACH(word, &words)
                add(list, kind, *word, reason);
}

void exceptions_add_all(Exceptions *list, const Exceptions *more) {
        FOREACH_ARRAY(x, more->items, more->n)
                add(list, x->kind, x->item, x->reason);
}

/* Returns whether the change is one that an exception other than EXCEPT_SETTING stands for. */
static bool add_change(Exceptions *list, const Change *change, const char *reason) {
        static const struct {
                const char *keys;
                ChangeKind change;
                ExceptionKind kind;
        } kinds[] = {
                { "ReadWritePaths BindPaths", CHANGE_ALLOW, EXCEPT_WRITE },
                { "ReadOnlyPaths", CHANGE_REMOVE, EXCEPT_WRITE },
                { "InaccessiblePaths", CHANGE_REMOVE, EXCEPT_SOCKET },
                { "CapabilityBoundingSet", CHANGE_ALLOW, EXCEPT_CAPABILITY },
                { "CapabilityBoundingSet", CHANGE_SPARE, EXCEPT_CAPABILITY },
                { "RestrictAddressFamilies", CHANGE_ALLOW, EXCEPT_FAMILY },
                { "SystemCallFilter", CHANGE_ALLOW, EXCEPT_CALL },
                { "SystemCallFilter", CHANGE_SPARE, EXCEPT_CALL },
        };
        const DirectoryKind *directory = directory_kind_find(change->key);

        if (directory && change->kind == CHANGE_ALLOW) {
                _cleanup_free_ char *base = specifier_value(&(UnitContext){ .scope = SCOPE_SYSTEM },
                                                            directory->specifier),
                                    *path = path_join(base, change->item);

                add(list, EXCEPT_WRITE, path, reason);
                return true;
        }

        FOREACH_ELEMENT(k, kinds)
                if (k->change == change->kind && word_in(change->key, k->keys)) {
                        add(list, k->kind, change->item, reason);
                        return true;
                }
        return false;
}

void exceptions_add_denial(Exceptions *list, const Denial *denial) {
        _cleanup_free_ char *reason = xformat("otherwise %s", denial->seen);
        const Directive *d = denial->directive;
        bool has_item = false;

        FOREACH_CHANGE(change, denial)
                has_item = add_change(list, change, reason) || has_item;
        if (!d || d->syntax > SYNTAX_CHOICE) {
                if (d == directives + DIRECTIVE_restrict_namespaces)
                        add(list, EXCEPT_SETTING, d->key, reason);
                return;
        }

        /* These two can give way by degrees. */
        if (streq(d->key, "ProtectHome") && !exceptions_find(list, EXCEPT_SETTING, "ProtectHome=read-only"))
                add(list, EXCEPT_SETTING, "ProtectHome=read-only", reason);
        else if (!has_item || !STR_IN_SET(d->key, "ProtectHome", "ProtectSystem"))
                add(list, EXCEPT_SETTING, d->key, reason);
}
