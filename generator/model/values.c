/* SPDX-License-Identifier: MIT */

/* A directive's value as systemd's parser takes it: item by item, dropping the bad ones. */

#include <sys/syscall.h>

#include "generator/basic/spelling.h"
#include "generator/unit/system-calls.h"
#include "items.h"
#include "values.h"

bool syntax_takes_tilde(Syntax syntax) {
        return item_syntax(syntax)->takes_tilde;
}

static bool is_whole_word(const Directive *d, const char *value) {
        if (d->syntax == SYNTAX_NAMESPACES || d->syntax == SYNTAX_DELEGATE)
                return parse_boolean(value) >= 0;
        return d->syntax == SYNTAX_FAMILIES && streq(value, "none");
}

int value_split(const Directive *d, const char *value, Strv *items) {
        const ItemSyntax *syntax = item_syntax(d->syntax);

        if (syntax->takes_tilde && value[0] == '~')
                value++;

        if (syntax->split == SPLIT_QUOTED)
                return strv_split_words(items, value);
        if (syntax->split == SPLIT_PLAIN)
                strv_split(items, value, d->syntax == SYNTAX_CPUS ? WHITESPACE "," : WHITESPACE);
        else if (!isempty(value))
                strv_add(items, value);
        return 0;
}

static const char *keep(ValueVerdict *v, char *s) {
        if (s)
                strv_consume(&v->strings, s);
        return s;
}

static void reject(ValueVerdict *v, const char *item, bool doubtful, char *why, char *fix, char *meant) {
        ARRAY_APPEND(v->rejections, v->n_rejections,
                     (Rejection){ .item = keep(v, xstrdup(item)),
                                  .why = keep(v, why),
                                  .fix = keep(v, fix),
                                  .meant = keep(v, meant),
                                  .doubtful = doubtful });
}

static const char *find_comment(const char *item) {
        for (const char *c = item; (c = strpbrk(c, "#;")); c++)
                if (c == item || strchr(WHITESPACE, c[-1]))
                        return c;
        return NULL;
}

/* Returns false if the rest of the line is not worth a look. */
static bool judge_item(const Item *item, ValueVerdict *v) {
        const ItemSyntax *syntax = item_syntax(item->directive->syntax);
        Acceptance acceptance = syntax->accept(item);
        const char *word = item->word, *comment = find_comment(word);

        if (comment && (acceptance != ACCEPTED || syntax->split != SPLIT_NONE)) {
                _cleanup_free_ char *before = xstrndup(word, (size_t) (comment - word));

                if (comment == word || syntax->split == SPLIT_NONE) {
                        reject(v, word, false,
                               xstrdup("unit files have no trailing comments, so systemd takes this one for "
                                       "part of the value"),
                               xstrdup("Move the comment to a line of its own."),
                               xstrdup(strip_whitespace(before)));
                        return false;
                }
        }

        if (syntax->takes_tilde && word[0] == '~')
                reject(v, word, false,
                       xformat("only a line's first character may be \"~\", so systemd drops \"%s\"", word),
                       xstrdup("Write one \"~\", at the start of a line of its own kind."),
                       xstrdup(word + 1));
        else if (acceptance == ACCEPTED)
                v->n_accepted++;
        else if (acceptance == TOO_NEW)
                reject(v, word, false,
                       xformat("systemd %u does not know \"%s\" yet, and drops it", item->version, word),
                       xstrdup("Upgrade systemd, or use another value."), NULL);
        else {
                _cleanup_free_ char *names = syntax->names ? syntax->names(item->directive) : xstrdup("");
                char *meant = nearest_word(word, names);
                bool novelty = item->version > KNOWN_SYSTEMD_VERSION && !meant &&
                        in_charset(word, ALPHANUMERIC "@_-");
                bool doubtful = (acceptance == UNHEARD_OF && !meant) || novelty;

                reject(v, word, doubtful,
                       doubtful ? xformat("\"%s\" is unknown here, and does nothing unless it is very new",
                                          word) :
                                  xformat("systemd rejects \"%s\", and drops it", word),
                       meant ? xformat("Did you mean %s?", meant) :
                               xformat("Write %s.",
                                       item->directive->syntax == SYNTAX_CHOICE ? names : syntax->expected),
                       meant);
        }
        return true;
}

void value_judge(const Directive *d, const char *value, unsigned version, ValueVerdict *ret) {
        const ItemSyntax *syntax = item_syntax(d->syntax);
        _cleanup_(strv_done) Strv items = { 0 };

        *ret = (ValueVerdict){ 0 };

        if (isempty(value) && syntax->rejects_empty)
                reject(ret, "", true, xstrdup("an empty value resets nothing here, and systemd ignores it"),
                       xstrdup("Write the value that you mean."), NULL);

        if (is_whole_word(d, value)) {
                ret->n_accepted = 1;
                return;
        }

        if (value_split(d, value, &items) < 0)
                reject(ret, value, false,
                       xstrdup("a quote is not closed, or a space follows the last backslash, so systemd "
                               "drops the rest of the line"),
                       xstrdup("Close the quote, or remove the space."), NULL);

        STRV_FOREACH(word, &items)
                if (!judge_item(&(Item){ .directive = d, .word = *word, .value = value, .version = version },
                                ret))
                        break;

        if (syntax->all_or_nothing && ret->n_rejections > 0)
                ret->n_accepted = 0;
}

void verdict_done(ValueVerdict *verdict) {
        free(verdict->rejections);
        strv_done(&verdict->strings);
}

bool value_is_accepted(const Directive *d, const char *value, unsigned version) {
        _cleanup_(verdict_done) ValueVerdict verdict = { 0 };

        value_judge(d, value, version, &verdict);
        return verdict.n_rejections == 0;
}

bool value_replaces_earlier(const Directive *d, const char *value) {
        return d->syntax < SYNTAX_DEVICE || isempty(value) || is_whole_word(d, value) ||
                (d->syntax == SYNTAX_CAPABILITIES && streq(value, "~"));
}

bool value_is_off(const Directive *d, const char *value) {
        if (d->syntax == SYNTAX_CAPABILITIES)
                return streq(value, streq(d->key, "CapabilityBoundingSet") ? "~" : "");
        if (d->syntax == SYNTAX_BOOLEAN || d->syntax == SYNTAX_CHOICE || is_whole_word(d, value))
                return parse_boolean(value) == 0 ||
                        (d->syntax == SYNTAX_CHOICE && directive_word_is_off(d, value));
        if (d->syntax == SYNTAX_MEMORY || d->syntax == SYNTAX_TASKS)
                return d->zero_is_off ? !strpbrk(value, "123456789") && !streq(value, "infinity") :
                                        STR_IN_SET(value, "", "infinity");
        return isempty(value) || streq(value, "~");
}

bool value_must_show(const Directive *d, const char *value) {
        _cleanup_(strv_done) Strv items = { 0 };

        if (d->syntax == SYNTAX_CAPABILITIES || d->syntax == SYNTAX_WORDS || streq(value, "infinity") ||
            (d->syntax == SYNTAX_TEXT && strchr(value, '%')))
                return false;
        if (d->syntax != SYNTAX_SYSCALLS)
                return true;

        /* The host's libseccomp may lack a name, but no group is empty. */
        (void) value_split(d, value, &items);
        STRV_FOREACH(item, &items) {
                const SystemCall *call = system_call_find(*item);

                if (**item == '@' || (call && call->number <= SYS_faccessat2))
                        return true;
        }
        return false;
}
