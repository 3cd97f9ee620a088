/* SPDX-License-Identifier: MIT */

/* Sandbox lines that systemd never hands to the directive's parser. Only keys are quoted: a value may be
 * secret. */

#include "misplaced.h"
#include "generator/lib/basic/spelling.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/vocabulary.h"

#define SHARED_START_MIN 9

static const char *strip_verb(const char *key) {
        FOREACH_STRING(verb, "Protect", "Private", "Restrict")
                if (strncasecmp(key, verb, strlen(verb)) == 0)
                        return key + strlen(verb);
        return NULL;
}

static size_t shared_start(const char *a, const char *b) {
        size_t n = 0;

        while (a[n] && strncasecmp(a + n, b + n, 1) == 0)
                n++;
        return n;
}

/* As SysCallFilter is of SystemCallFilter. */
static bool is_abbreviation(const char *written, const char *key) {
        const char *rest = written;

        for (const char *c = key; *c; c++)
                rest += strncasecmp(rest, c, 1) == 0;
        return isempty(rest) && shared_start(written, key) > 0 && strlen(written) >= SHARED_START_MIN &&
                3 * strlen(written) >= 2 * strlen(key);
}

/* As in MaxMemory and MemoryMax. */
static bool has_words_swapped(const char *written, const char *key) {
        _cleanup_free_ char *twice = xformat("%s%s", key, key);

        return strlen(written) == strlen(key) && strcasestr(twice, written);
}

/* The directive that an unknown key was meant to be, or NULL. */
static const Directive *guess_directive(const char *written) {
        _cleanup_(buffer_done) Buffer key = { 0 };
        const Directive *best = NULL;

        buffer_add(&key, "");
        for (const char *c = written; *c; c++)
                if (strchr(ALPHANUMERIC, *c))
                        buffer_add_bytes(&key, c, 1);

        _cleanup_free_ char *other = nearest_word(key.text, other_service_keys);
        size_t limit = other ? edit_distance(key.text, other) + 1 : typo_allowance(key.text) + 1;

        FOREACH_DIRECTIVE(d) {
                size_t distance =
                        MIN(edit_distance(key.text, d->key), edit_distance(key.text, d->old_key ?: d->key));

                if (distance < limit) {
                        limit = distance;
                        best = d;
                }
        }
        if (best || other)
                return best;

        size_t longest = SHARED_START_MIN - 1;
        FOREACH_DIRECTIVE(d) {
                const char *stem = strip_verb(key.text), *its_stem = strip_verb(d->key);

                if ((stem && its_stem && edit_distance(stem, its_stem) <= 1) ||
                    is_abbreviation(key.text, d->key) || has_words_swapped(key.text, d->key))
                        return d;

                if (shared_start(key.text, d->key) > longest) {
                        longest = shared_start(key.text, d->key);
                        best = d;
                }
        }
        return best;
}

static void report_dropped(const Lint *lint, const Written *written, Code code, const Directive *d,
                           const Line *line, char *fix, char *why) {
        _cleanup_free_ char *owned_why = why;

        if (written_supersedes(lint, written + (d - directives), line, NULL)) {
                lint_add(lint, STATUS_INFO, code, d, line, NULL, "%s, but another line takes its place",
                         owned_why);
                free(fix);
        } else
                lint_add(lint, STATUS_FAIL, code, d, line, fix, "%s, so systemd drops the line", owned_why);
}

static void lint_unknown_key(const Lint *lint, const Written *written, const Line *line) {
        _cleanup_free_ char *key = xstrndup(line->key, 64);
        const Directive unknown = { .key = key, .name = "unknown_key" };
        const char *section = unit_text_section(lint->text);
        unsigned version = lint->unit.version;

        if (word_in(key, other_service_keys) ||
            (word_in(key, unit_keys) && !streq(line->section, section)) || startswith(key, "Condition") ||
            startswith(key, "Assert") || (lint->text->is_socket && word_in(key, other_socket_keys)))
                return;

        /* systemd has removed this one. */
        const Directive *d =
                streq(key, "Capabilities") ? directive_find("CapabilityBoundingSet") : guess_directive(key);
        if (!d && !strip_verb(key)) {
                if (version <= KNOWN_KEYS_VERSION && line_is_in(line, section))
                        lint_add(lint, STATUS_INFO, CODE_UNKNOWN_KEY, &unknown, line, NULL,
                                 "[%s] has no key %s=, so systemd drops the line", section, key);
                return;
        }

        /* A manager has a property for each of its keys, though not always of the same name. */
        if (version > KNOWN_KEYS_VERSION &&
            (!d || !lint->unit.loaded || map_contains(&lint->unit.loaded->property_names, key)))
                lint_add(lint, STATUS_WARN, CODE_NEWER_KEY, &unknown, line, NULL,
                         "not verified: %s= is newer than this check", key);
        else if (d)
                report_dropped(lint, written, CODE_UNKNOWN_KEY, d, line,
                               xformat("Did you mean %s=?", d->key), xformat("there is no key %s=", key));
        else
                lint_add(lint, STATUS_FAIL, CODE_UNKNOWN_KEY, &unknown, line,
                         xstrdup("See systemd.exec(5) for the right name."),
                         "there is no key %s=, so systemd drops the line", key);
}

static void lint_key_of_other_version(const Lint *lint, const Directive *d, const Line *line) {
        bool doubtful = lint->version_is_assumed ||
                (lint->unit.has_placeholders && text_has_placeholder(line->value));
        unsigned version = lint->unit.version;

        if (isempty(line->value) || parse_boolean(line->value) == d->yes_is_off)
                lint_add(lint, STATUS_INFO, CODE_NONE, d, line, NULL, "it is off, and unknown to systemd %u",
                         version);
        else if (version >= d->since)
                lint_add(lint, STATUS_FAIL, CODE_UNKNOWN_KEY, d, line,
                         xstrdup("See systemd.resource-control(5) for its successor."),
                         "%s= was removed in systemd %u, so this one drops the line", d->key, d->until);
        else
                lint_add(lint, doubtful ? STATUS_WARN : STATUS_FAIL, CODE_NEEDS_NEWER_SYSTEMD, d, line,
                         xstrdup("Upgrade systemd, or use another directive."),
                         "%s= needs systemd %u and this is %s%u, which drops the line", d->key, d->since,
                         lint->version_is_assumed ? "taken to be " : "", version);
}

static void lint_assignment(const Lint *lint, const Written *written, const Line *line) {
        const Directive *d = directive_find(line->key);
        const char *section = unit_text_section(lint->text);

        if (startswith(line->key, "X-"))
                return;

        if (!d)
                lint_unknown_key(lint, written, line);
        else if (line->abandoned)
                report_dropped(lint, written, CODE_FILE_NOT_READ, d, line, xstrdup("Fix the earlier line."),
                               xformat("%s= comes after a line at which systemd stops reading", line->key));
        else if (isempty(line->section))
                report_dropped(lint, written, CODE_WRONG_SECTION, d, line,
                               xformat("Put [%s] above it.", section),
                               xformat("%s= is in no section", line->key));
        else if (!streq(line->section, section))
                report_dropped(lint, written, CODE_WRONG_SECTION, d, line,
                               xformat("Move it to [%s].", section),
                               xformat("%s= is in [%.64s]", line->key, line->section));
        else if (!unit_knows_directive(&lint->unit, d))
                lint_key_of_other_version(lint, d, line);
}

static void lint_line_without_equals(const Lint *lint, const Written *written, const Line *line) {
        _cleanup_free_ char *key = xstrndup(line->key, strspn(line->key, ALPHANUMERIC));
        const Directive *d = directive_find(key);

        if (d) {
                report_dropped(lint, written, CODE_MISSING_EQUALS, d, line,
                               xformat("Write %s= before the value.", key), xformat("%s has no \"=\"", key));
                return;
        }

        /* The rest of a list whose backslash is missing, or has a space after it. */
        const Line *before = line > lint->text->lines ? line - 1 : NULL;
        d = before && before->path == line->path && before->kind == LINE_ASSIGNMENT ?
                directive_find(before->key) :
                NULL;
        if (d && d->syntax >= SYNTAX_WORDS &&
            (strchr("/-+@~", line->key[0]) || startswith(key, "CAP") || startswith(key, "AF") ||
             endswith(before->value, "\\")))
                report_dropped(lint, written, CODE_MISSING_BACKSLASH, d, line,
                               xstrdup("End the line before it in a backslash, with nothing after that."),
                               xformat("this seems to continue %s=, but stands alone", before->key));
}

static void lint_swallowed_line(const Lint *lint, const Written *written, const Line *line) {
        const Directive *d = directive_find(line->key);

        if (!d)
                return;

        if (line->deliberate)
                lint_add(lint, STATUS_WARN, CODE_STRAY_BACKSLASH, d, line,
                         xstrdup("If it is meant as a setting, remove the backslash before it."),
                         "%s= is part of the line before it here, not a setting", line->key);
        else
                report_dropped(
                        lint, written, CODE_STRAY_BACKSLASH, d, line, xstrdup("Remove that backslash."),
                        xformat("the backslash at the end of the line before it swallows %s=", line->key));
}

/* Until it is filled in, a template's tag may stand for a key or a section. */
static bool depends_on_placeholder(const Lint *lint, const Line *line) {
        return lint->unit.has_placeholders &&
                (text_has_placeholder(line->key) || text_has_placeholder(line->section));
}

void lint_misplaced_lines(const Lint *lint, const Written written[static _DIRECTIVE_MAX]) {
        const Directive files = { .key = KEY_OPT_IN, .name = "unit_files" };

        FOREACH_LINE(line, lint->text)
                if (line->kind == LINE_OVERSIZED)
                        lint_add(lint, STATUS_FAIL, CODE_UNIT_TOO_LARGE, &files, line, NULL,
                                 "the unit cannot be checked: %s", line->value);
                else if (line->kind == LINE_FATAL)
                        /* The sandbox lines that this costs get a FAIL each. */
                        lint_add(lint, lint->unit.loaded ? STATUS_WARN : STATUS_FAIL, CODE_FILE_NOT_READ,
                                 &files, line, xstrdup("Fix or remove it."),
                                 "systemd stops reading the file: %s", line->value);
                else if (startswith(line->section, "X-") || depends_on_placeholder(lint, line))
                        continue;
                else if (line->kind == LINE_ASSIGNMENT)
                        lint_assignment(lint, written, line);
                else if (line->kind == LINE_NO_EQUALS)
                        lint_line_without_equals(lint, written, line);
                else
                        lint_swallowed_line(lint, written, line);
}
