/* SPDX-License-Identifier: MIT */

/* Quotes a change's item, and refuses one that would not stay one item. */

#include "spelling.h"
#include "draft.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/to-text.h"
#include "generator/lib/model/values.h"
#include "generator/lib/unit/quote.h"

#define SHOWN_MAX 200

char *shorten_for_line(const char *text) {
        _cleanup_free_ char *start =
                xformat("%.*s%s", SHOWN_MAX, text, strlen(text) > SHOWN_MAX ? "..." : "");

        return escape_unprintable(start);
}

static char *refuse(const Change *change, const char *why, char **ret_why) {
        _cleanup_free_ char *shown = shorten_for_line(change->item);

        *ret_why = xformat("%s=%s cannot be written: %s", change->key, shown, why);
        return NULL;
}

bool key_lists_entries(const char *key) {
        const Directive *d = directive_find(key);

        return d ? d->syntax == SYNTAX_DEVICE || (d->syntax >= SYNTAX_PATHS && d->syntax <= SYNTAX_IMAGES) :
                   directory_kind_find(key) != NULL;
}

Entry change_entry(const Change *change, Sandbox *s) {
        const Directive *d = directive_find(change->key);
        _cleanup_free_ char *path = xstrdup(change->item);
        Entry entry = { .optional = change->optional || change->kind == CHANGE_OPTIONAL };
        char *space = strrchr(path, ' ');

        if (d && d->syntax == SYNTAX_DEVICE) {
                bool has_rights = space && !isempty(space + 1) && in_charset(space + 1, "rwm");

                entry.options = has_rights ? sandbox_keep(s, space + 1) : "rwm";
                if (has_rights)
                        *space = '\0';
        }
        /* It is added only to hide what is there, so that a bind mount can be put into it. */
        if (d && d->syntax == SYNTAX_TMPFS)
                entry.options = "ro";
        if (path[0] == '/')
                replace_string(&path, path_simplify(path));

        entry.path = sandbox_keep(s, path);
        if (d && (d->syntax == SYNTAX_BINDS || d->syntax == SYNTAX_IMAGES))
                entry.source = entry.path;
        return entry;
}

static char *spell_entry(const Change *change, char **ret_why) {
        _cleanup_(draft_done) Draft draft = { 0 };
        char *line;

        sandbox_init(&draft.sandbox, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);

        const Entry entry = change_entry(change, &draft.sandbox);
        if (isempty(entry.path) || !path_is_normalized(entry.path))
                return refuse(change, "it is empty or too long, or has \"..\" in it", ret_why);

        sandbox_add_entry(&draft.sandbox, draft_setting(&draft, change->key), entry);
        if (sandbox_to_text(&draft.sandbox, &line, ret_why) < 0)
                return NULL;

        *strchrnul(line, '\n') = '\0';
        return line;
}

static char *spell_name(const Change *change, const Directive *d, char **ret_why) {
        const bool inverts = change->kind == CHANGE_DENY && syntax_takes_tilde(d->syntax);
        const char *item = change->item;
        _cleanup_free_ char *quoted = quote_unit_word(item, QUOTE_BACKSLASH | QUOTE_PERCENT),
                            *shown = escape_unprintable(item);
        _cleanup_(value_done) Value value = { 0 };

        /* An interface's name may begin with "~". */
        const char *prefix = inverts ? "~" : item[0] == '~' ? "\\" : "";
        _cleanup_free_ char *text = xformat("%s%s", prefix, quoted);

        value_parse(d, text, &(UnitContext){ .version = KNOWN_KEYS_VERSION }, &value);

        /* The manager may know a call that we do not. */
        bool is_new_call = d->syntax == SYNTAX_SYSCALLS && value.n_rejections == 1 &&
                value.rejections->flaw == FLAW_UNHEARD_OF;
        if (d->syntax <= SYNTAX_DELEGATE || value.n_items + is_new_call != 1 || value.is_keyword ||
            value.inverted != inverts || strlen(item) > SHOWN_MAX || !streq(shown, item))
                return refuse(change, "systemd would not take it as one item of a list", ret_why);
        return xformat("%s=%s", d->key, text);
}

/* These values are the rules' own, and none needs quotes. */
static char *spell_value(const Change *change, const Directive *d, char **ret_why) {
        _cleanup_(value_done) Value value = { 0 };
        const char *item = change->item, *percent = strchr(item, '%');

        if (isempty(item) && d == directives + DIRECTIVE_capability_bounding_set)
                item = "~";
        if (d)
                value_parse(d, item, &(UnitContext){ .version = KNOWN_KEYS_VERSION }, &value);
        if (value.n_rejections > 0 || !in_charset(item, ALPHANUMERIC " %-./:@_~") || (percent && percent[1]))
                return refuse(change, "systemd would not take it as it is", ret_why);
        return xformat("%s=%s", change->key, item);
}

char *change_spell(const Change *change, char **ret_why) {
        const Directive *d = directive_find(change->key);

        if (change->kind == CHANGE_SET)
                return spell_value(change, d, ret_why);
        if (key_lists_entries(change->key) && change->kind != CHANGE_DENY)
                return spell_entry(change, ret_why);
        if (d)
                return spell_name(change, d, ret_why);
        return refuse(change, "the setting is no such list", ret_why);
}
