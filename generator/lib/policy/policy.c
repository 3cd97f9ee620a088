/* SPDX-License-Identifier: MIT */

/* Reads X-SandboxCheckRequire= and X-SandboxCheckIgnore=. */

#include <time.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/basic/words.h"
#include "generator/lib/model/directives.h"
#include "generator/lib/unit/template.h"
#include "opt-in.h"
#include "policy.h"

#define DATE_FORMAT "%Y-%m-%d"
#define DATE_SIZE sizeof("YYYY-MM-DD")
#define REVIEW "review"

static const char *keep(Policy *policy, const char *s) {
        return isempty(s) ? "" : strv_keep(&policy->strings, xstrdup(s));
}

static void format_date(time_t t, char date[static DATE_SIZE]) {
        struct tm tm;

        if (!gmtime_r(&t, &tm) || strftime(date, DATE_SIZE, DATE_FORMAT, &tm) == 0)
                date[0] = '\0';
}

static bool date_is_valid(const char *date) {
        char normalized[DATE_SIZE];
        struct tm tm = { 0 };

        if (!strptime(date, DATE_FORMAT, &tm))
                return false;

        format_date(timegm(&tm), normalized);
        return streq(date, normalized);
}

static bool date_is_past(const char *date) {
        char today[DATE_SIZE];

        format_date(time(NULL), today);
        return date_is_valid(date) && strcmp(date, today) < 0;
}

bool drop_in_is_shared(const char *path) {
        _cleanup_free_ char *dir = xstrndup(path, (size_t) (path_basename(path) - path));

        return endswith(dir, "/service.d/") || endswith(dir, "-.service.d/") ||
                endswith(dir, "@.service.d/");
}

/* Ends the value where its comment begins, and returns that. */
static char *cut_comment(char *value) {
        for (char *p = value; *p; p++)
                if (*p == '\\' && p[1])
                        p++;
                else if (*p == '#' || (*p == ';' && (p == value || strchr(WHITESPACE, p[-1])))) {
                        *p = '\0';
                        return p + 1;
                }
        return value + strlen(value);
}

/* Takes "review=DATE" out of a text. "Review by DATE" and its like count too, where a digit follows. */
static char *cut_review(char *text) {
        for (char *p = text; (p = strcasestr(p, REVIEW)); p++) {
                char *after = p + strlen(REVIEW), *date = after + strspn(after, "=: ");

                if (startswith(date, "by ") || startswith(date, "on "))
                        date += strlen("by ");
                if ((p > text && !strchr(WHITESPACE "(,;", p[-1])) ||
                    (*after != '=' && strspn(date, DIGITS) == 0))
                        continue;

                size_t n = strcspn(date, WHITESPACE ",;)");
                char *found = xstrndup(date, n - (n > 1 && date[n - 1] == '.'));

                memmove(p, date + n, strlen(date + n) + 1);
                return found;
        }
        return NULL;
}

static char *trim_reason(char *s) {
        for (size_t n = strlen(s); n > 0 && strchr(WHITESPACE ",;()", s[n - 1]); n--) {
                if (s[n - 1] == ')' && (n < 2 || s[n - 2] != '('))
                        break;
                s[n - 1] = '\0';
        }
        return s + strspn(s, WHITESPACE ",;");
}

static void add_waivers(Policy *policy, const Line *line) {
        _cleanup_free_ char *value = xstrndup(line->value, line->own_length);
        _cleanup_(strv_done) Strv words = { 0 };
        char *comment = cut_comment(value);
        _cleanup_free_ char *review = cut_review(value) ?: cut_review(comment);
        Waiver w = {
                .reason = keep(policy, trim_reason(comment)),
                .review = keep(policy, review),
                .file = keep(policy, line->path),
                .line = line->number,
                .bad_review = review && !date_is_valid(review),
                .overdue = review && date_is_past(review),
                .shared = drop_in_is_shared(line->path),
                .has_placeholder = text_has_placeholder(line->value),
        };

        (void) strv_split_words(&words, value);
        STRV_FOREACH(word, &words) {
                char *colon = strchr(*word, ':');
                const char *path = colon ? path_entry_parse(colon + 1, NULL, NULL) : "";
                _cleanup_free_ char *simplified = path[0] == '/' ? path_simplify(path) : NULL;

                /* Without an absolute path the colon stays in the name, which then matches nothing. */
                if (colon && simplified)
                        *colon = '\0';
                w.name = keep(policy, *word);
                w.path = keep(policy, simplified);
                ARRAY_APPEND(policy->waivers, policy->n_waivers, w);
        }
}

/* Whether a word that follows "Key=item" is one more item, rather than the next requirement. */
static bool continues_list(const Requirement *previous, const char *word) {
        const Directive *d = directive_find(previous->key);
        _cleanup_free_ char *key = xstrndup(word, strcspn(word, "="));

        if (!d || previous->bare || directive_find(key))
                return false;

        /* A device is followed by its rights or its limit. */
        bool wants_more = (d->syntax == SYNTAX_DEVICE || d->syntax == SYNTAX_IO_LIMIT) &&
                !isempty(previous->value) && !strchr(previous->value, ' ');
        if (d->syntax < SYNTAX_WORDS && !wants_more)
                return false;

        /* A mistyped directive must not pass for an item, so a name in CamelCase is none. */
        return !strchr(word, '=') && (!strchr(UPPERCASE, word[0]) || !strpbrk(word, LOWERCASE));
}

/* Commas separate too, unless a backslash protects them or the word has a space of its own. */
static int split_requirements(const char *value, Strv *ret) {
        for (;;) {
                _cleanup_free_ char *word = NULL;
                char *piece;

                int r = next_word(&value, WHITESPACE, WORD_UNQUOTE | WORD_KEEP_ESCAPES, &word);
                if (r <= 0)
                        return r;

                for (const char *rest = word;
                     next_word(&rest, strpbrk(word, WHITESPACE) ? "" : ",", 0, &piece) > 0;)
                        strv_consume(ret, piece);
        }
}

static void add_requirements(Policy *policy, const Line *line) {
        _cleanup_free_ char *value = xstrndup(line->value, line->own_length);
        _cleanup_(strv_done) Strv pieces = { 0 };
        size_t n_before = policy->n_requirements;
        bool has_placeholder = text_has_placeholder(line->value);

        (void) cut_comment(value);

        /* What an unclosed quote holds is kept with the quote, so that it is refused rather than lost. */
        if (split_requirements(value, &pieces) < 0) {
                strv_done(&pieces);
                strv_add(&pieces, strpbrk(value, "\"'") ?: "\\");
        }

        STRV_FOREACH(piece, &pieces) {
                Requirement *previous = policy->n_requirements > n_before ?
                        policy->requirements + policy->n_requirements - 1 :
                        NULL;

                if (previous && continues_list(previous, *piece)) {
                        previous->value =
                                strv_keep(&policy->strings, xformat("%s %s", previous->value, *piece));
                        continue;
                }

                char *equals = strchr(*piece, '=');
                if (equals)
                        *equals = '\0';

                const Directive *d = directive_find(*piece);
                ARRAY_APPEND(policy->requirements, policy->n_requirements,
                             (Requirement){
                                     .key = keep(policy, d ? d->key : *piece),
                                     .value = keep(policy, equals ? equals + 1 : ""),
                                     .file = keep(policy, line->path),
                                     .line = streq(line->path, REQUIRE_OPTION) ? 0 : line->number,
                                     .bare = !equals,
                                     .has_placeholder = has_placeholder,
                             });
        }
}

static void note_named_lines(Policy *policy, const UnitText *text) {
        _cleanup_(map_done) Map names = { 0 };
        bool written[_DIRECTIVE_MAX] = { 0 };

        FOREACH_WAIVER(w, policy)
                (void) map_add_key(&names, w->name);

        FOREACH_LINE(line, text) {
                const Directive *d = directive_find(line->key);

                if (d)
                        written[d - directives] = true;
                else if (map_contains(&names, line->key))
                        ARRAY_APPEND(policy->waived_keys, policy->n_waived_keys,
                                     (WaivedKey){ .key = keep(policy, line->key),
                                                  .file = keep(policy, line->path),
                                                  .line = line->number });
        }

        FOREACH_WAIVER(w, policy) {
                const Directive *d = waiver_directive(w);

                w->declared = written[DIRECTIVE_dynamic_user] || (d && written[d - directives]);
        }
}

void policy_parse(const UnitText *text, Policy *ret) {
        *ret = (Policy){ 0 };

        /* A broken file may ask for more, but neither waives nor resets anything. */
        FOREACH_LINE(line, text)
                if (line_sets_own_key(line, KEY_IGNORE) && !line->abandoned) {
                        if (isempty(line->value)) {
                                free(TAKE(ret->waivers));
                                ret->n_waivers = 0;
                        }
                        add_waivers(ret, line);
                } else if (line_sets_own_key(line, KEY_REQUIRE)) {
                        if (isempty(line->value) && !line->abandoned) {
                                free(TAKE(ret->requirements));
                                ret->n_requirements = 0;
                        }
                        add_requirements(ret, line);
                }

        if (ret->n_waivers > 0)
                note_named_lines(ret, text);
}

void policy_done(Policy *policy) {
        free(policy->waivers);
        free(policy->requirements);
        free(policy->waived_keys);
        strv_done(&policy->strings);
        *policy = (Policy){ 0 };
}

void unit_text_require(UnitText *text, const Strv *lists) {
        STRV_FOREACH(list, lists) {
                _cleanup_free_ char *data = xformat("[Service]\n" KEY_REQUIRE "=%s\n", *list);

                unit_text_parse(text, REQUIRE_OPTION, data, strlen(data));
        }
}

bool requirement_is_pinned(const Requirement *r) {
        return streq(path_basename(r->file), DROP_IN_NAME);
}

bool line_is_pinned(const Line *line) {
        return line_sets_own_key(line, KEY_REQUIRE) && streq(path_basename(line->path), DROP_IN_NAME);
}

const Directive *waiver_directive(const Waiver *w) {
        FOREACH_DIRECTIVE(d)
                if (strcaseeq(w->name, d->key) || strcaseeq(w->name, d->name))
                        return d;
        return NULL;
}

char *waiver_format(const Waiver *w) {
        return xformat("%s%s%s", w->name, isempty(w->path) ? "" : ":", w->path);
}

char *requirement_format(const Requirement *r) {
        return xformat("%s%s%s", r->key, r->bare ? "" : "=", r->value);
}
