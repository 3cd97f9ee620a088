/* SPDX-License-Identifier: MIT */

#include "require.h"
#include "generator/basic/spelling.h"
#include "generator/gate/opt-in.h"
#include "generator/model/from-text.h"
#include "generator/unit/template.h"
#include "hollow.h"
#include "levels.h"
#include "strictness.h"

/* A baseline may be written for a newer systemd than this one. That makes a service miss it, not it a typo.
 */
#define ANY_SYSTEMD_VERSION 999

typedef struct Judge {
        const Baseline *baseline;
        Report *report;
        RuleIndex rules;
        Hollows hollows;
        char **broken; /* for each hollow, the requirement that it breaks, or NULL */
        Strv met;
        bool is_template;
} Judge;

static void judge_done(Judge *j) {
        FOREACH_ARRAY(word, j->broken, j->hollows.n)
                free(*word);
        free(j->broken);
        hollows_done(&j->hollows);
        rule_index_done(&j->rules);
        strv_done(&j->met);
}

static char *describe(const Requirement *r) {
        _cleanup_free_ char *word = requirement_format(r);

        return r->line > 0 ? xformat("%s is required by %s:%u", word, r->file, r->line) :
                             xformat("%s is required by " REQUIRE_OPTION "=", word);
}

static void report_bad(const Judge *j, const Requirement *r, const char *why, const char *fix) {
        _cleanup_free_ char *word = requirement_format(r);

        report_add(j->report,
                   &(Finding){ .status = STATUS_FAIL,
                               .code = CODE_BAD_REQUIREMENT,
                               .name = CHECK_NAME_OPT_IN,
                               .directive = KEY_REQUIRE,
                               .file = r->line > 0 ? r->file : NULL,
                               .line = r->line,
                               .fix = fix },
                   "\"%s\" cannot be required: %s", word, why);
}

static void report_unknown_key(const Judge *j, const Requirement *r) {
        _cleanup_(buffer_done) Buffer keys = { 0 };

        FOREACH_DIRECTIVE(d)
                buffer_addf(&keys, "%s ", d->key);

        _cleanup_free_ char *meant = nearest_word(r->key, keys.text),
                            *fix = meant ? xformat("Did you mean %s?", meant) : NULL;
        report_bad(j, r, "there is no such sandbox directive", fix);
}

/* Says what is wrong with it. */
static bool parse_wanted(const Judge *j, const Requirement *r, const Directive *d, Sandbox *ret) {
        const Sandbox *s = j->baseline->loaded;
        bool has_names = d->syntax == SYNTAX_TEXT || d->syntax == SYNTAX_PATH || d->syntax == SYNTAX_PATHS ||
                d->syntax == SYNTAX_BINDS || d->syntax == SYNTAX_TMPFS;
        _cleanup_free_ char *why = NULL,
                            *value = has_names ? specifiers_resolve(j->baseline->unit, r->value) : NULL;

        /* Groups of calls mean what they do in the service's systemd. */
        sandbox_init(ret, s->scope, s->version);
        if (d->since > s->version || setting_from_value(ret, d, value ?: r->value, &why) < 0) {
                sandbox_done(ret);
                sandbox_init(ret, s->scope, ANY_SYSTEMD_VERSION);

                _cleanup_free_ char *why_later = NULL;
                if (setting_from_value(ret, d, value ?: r->value, &why_later) < 0) {
                        const char *text = why ?: why_later, *fix = strstr(text, ". ");
                        _cleanup_free_ char *cause =
                                xstrndup(text, fix ? (size_t) (fix - text) : strlen(text));

                        report_bad(j, r, cause, fix ? fix + 2 : NULL);
                        return false;
                }
        }

        const Setting *wanted = sandbox_get(ret, d);
        if (directive_grants(d) ||
            (wanted->on && (d->syntax != SYNTAX_CHOICE || level_of(d, wanted->word) != 0)))
                return true;

        report_bad(j, r, "that value asks for nothing",
                   "Write a stricter value, or the directive's name alone.");
        return false;
}

static void report_shortfall(const Judge *j, const Requirement *r, const Comparison *c,
                             const char *shortfall) {
        const Directive *d = c->directive;
        const Setting *have = comparison_setting(c);
        const Source *source = have && have->on ? setting_source(have, NULL) : NULL;
        bool weaker = have && have->on,
             is_switch = d->syntax == SYNTAX_BOOLEAN || (d->choices && word_in("BOOL", d->choices));
        _cleanup_free_ char *required = describe(r), *word = requirement_format(r);
        _cleanup_free_ char *fix = d->since > c->loaded->version ?
                xformat("It needs systemd %u. Upgrade, or waive it with " KEY_IGNORE "=%s.", d->since,
                        d->key) :
                xformat("Set %s%s in the unit if the service works with that, or waive it with " KEY_IGNORE
                        "=%s.",
                        word,
                        !r->bare          ? "" :
                                is_switch ? "=yes" :
                                            "=",
                        d->key);

        /* A list may grow or be reset in the files that are not at hand. */
        if (j->baseline->partial && (!weaker || d->syntax >= SYNTAX_DEVICE))
                return;

        report_add(j->report,
                   &(Finding){ .status = STATUS_FAIL,
                               .code = weaker ? CODE_REQUIREMENT_WEAKER : CODE_REQUIREMENT_MISSING,
                               .name = d->name,
                               .directive = d->key,
                               .file = source      ? source->file :
                                       r->line > 0 ? r->file :
                                                     NULL,
                               .line = source ? source->line : r->line,
                               .fix = fix },
                   "%s, but %s", required,
                   weaker || d->syntax == SYNTAX_PATHS || r->bare || have ? shortfall : "it is off");
}

static void report_unverified(const Judge *j, const Requirement *r, const Directive *d, Status status,
                              const char *why, const char *fix) {
        _cleanup_free_ char *required = describe(r);
        const Source *source = setting_source(sandbox_get(j->baseline->loaded, d), NULL);

        report_add(j->report,
                   &(Finding){ .status = status,
                               .code = CODE_REQUIREMENT_NOT_VERIFIED,
                               .name = d->name,
                               .directive = d->key,
                               .file = source ? source->file : NULL,
                               .line = source ? source->line : 0,
                               .fix = fix },
                   "%s, but %s", required, why);
}

static bool may_be_too_new(const Report *report, const Directive *d) {
        FOREACH_FINDING(f, report)
                if (f->code == CODE_NEEDS_NEWER_SYSTEMD && f->status == STATUS_WARN &&
                    streq(f->directive, d->key))
                        return true;
        return false;
}

static bool is_share(const Directive *d, const char *value) {
        return (d->syntax == SYNTAX_MEMORY || d->syntax == SYNTAX_TASKS) && strchr(value, '%');
}

/* A text that is not deployed yet leaves some answers to its variables, or to the machine that it goes to.
 */
static bool report_if_open(const Judge *j, const Requirement *r, const Directive *d, bool falls_short) {
        const Baseline *b = j->baseline;
        const Setting *have = sandbox_get(b->loaded, d);
        const Source *source = have->on ? setting_source(have, NULL) : NULL;

        if (!b->unit->has_placeholders)
                return false;

        if (have->unknown ||
            (j->is_template &&
             (template_makes_conditional(b->text, d->key) ||
              (falls_short && (b->loaded->dynamic_user.unknown || template_inserts_lines(b->text))))))
                report_unverified(j, r, d, STATUS_WARN, "the template leaves that open",
                                  "Lint the rendered file too.");
        else if (source && !r->bare && is_share(d, r->value) != is_share(d, source->value))
                report_unverified(j, r, d, STATUS_WARN, "what a percentage comes to depends on the machine",
                                  "Write both as amounts, or both as percentages.");
        else if (falls_short && d->syntax < SYNTAX_DEVICE && may_be_too_new(j->report, d))
                report_unverified(j, r, d, STATUS_WARN, "its line needs a newer systemd",
                                  "Give the machine's version with --systemd-version=.");
        else
                return false;
        return true;
}

static bool note_hollows(Judge *j, const Requirement *r, const Directive *d, unsigned level) {
        bool any = false;

        FOREACH_ARRAY(hollow, j->hollows.items, j->hollows.n) {
                char **broken = j->broken + (hollow - j->hollows.items);

                if (hollow->directive != d || !(hollow->lost & level))
                        continue;

                any = true;
                if (!*broken)
                        *broken = describe(r);
        }
        return any;
}

static void check_requirement(Judge *j, const Requirement *r) {
        const Baseline *b = j->baseline;
        const Directive *d = directive_find(r->key);
        _cleanup_(sandbox_done) Sandbox wanted = { 0 };

        if (r->has_placeholder && b->unit->has_placeholders)
                return;
        if (!d) {
                report_unknown_key(j, r);
                return;
        }
        if (!r->bare && !parse_wanted(j, r, d, &wanted))
                return;

        /* The manager rounds a percentage in its own way. */
        const Setting *have = sandbox_get(b->loaded, d);
        const Comparison c = { .loaded = have->on && is_share(d, r->value) ? b->written : b->loaded,
                               .written = b->written,
                               .rules = &j->rules,
                               .directive = d,
                               .wanted = &wanted };
        _cleanup_free_ char *shortfall = r->bare ? comparison_bare_shortfall(&c) : comparison_shortfall(&c);

        if (report_if_open(j, r, d, shortfall))
                return;
        if (have->unknown || (have->on && have->escaped)) {
                report_unverified(j, r, d, STATUS_FAIL,
                                  have->unknown ? "its value is newer than this check" :
                                                  "ExecStart= and the probe do not both run under it",
                                  /* fix= */ NULL);
                return;
        }

        if (!shortfall &&
            note_hollows(j, r, d, (r->bare ? 0 : level_of(d, sandbox_get(&wanted, d)->word)) ?: 1))
                return;
        if (!shortfall && !r->bare)
                shortfall = comparison_given_back(&c);

        if (shortfall)
                report_shortfall(j, r, &c, shortfall);
        else
                strv_consume(&j->met, requirement_format(r));
}

static void report_hollow(const Judge *j, const Hollow *hollow, const char *broken) {
        const Sandbox *s = j->baseline->loaded;
        const Source *source = setting_source(sandbox_get(s, hollow->by), hollow->item);
        _cleanup_free_ char *fix = hollow->path ?
                xformat("In %s=, list only what the service needs below %s. It loses the rest.",
                        hollow->by->key, hollow->path) :
                xformat("In %s=, list only what the service needs. It loses the rest.", hollow->by->key);

        report_add(j->report,
                   &(Finding){ .status = broken ? STATUS_FAIL : STATUS_WARN,
                               .code = CODE_HOLLOW_SANDBOX,
                               .name = hollow->directive->name,
                               .directive = hollow->directive->key,
                               .path = hollow->path,
                               .file = source ? source->file : NULL,
                               .line = source ? source->line : 0,
                               .fix = fix },
                   "%s%s%s=%s gives back %s that %s= takes away", broken ?: "", broken ? ", but " : "",
                   hollow->by->key, hollow->item ?: "", hollow->what, hollow->directive->key);
}

void rules_require(const Baseline *baseline, Report *report) {
        _cleanup_(judge_done) Judge j = { .baseline = baseline, .report = report };

        if (baseline->unit->has_placeholders && baseline->policy->n_requirements > 0)
                FOREACH_LINE(line, baseline->text)
                        j.is_template = j.is_template || text_has_placeholder(line->key) ||
                                text_has_placeholder(line->value);

        if (baseline->policy->n_requirements > 0 || baseline->loaded->read_write_paths.n_entries > 0)
                rule_index_load(baseline->loaded, &j.rules);
        hollows_find(baseline->loaded, &j.rules, &j.hollows);
        j.broken = xcalloc(j.hollows.n + 1, sizeof(char *));

        FOREACH_REQUIREMENT(r, baseline->policy)
                check_requirement(&j, r);
        for (size_t i = 0; i < j.hollows.n; i++)
                report_hollow(&j, j.hollows.items + i, j.broken[i]);

        if (j.met.n == 0 || baseline->partial)
                return;

        _cleanup_free_ char *met = strv_join(&j.met, ", ");
        report_add(report,
                   &(Finding){ .status = STATUS_INFO, .name = CHECK_NAME_OPT_IN, .directive = KEY_REQUIRE },
                   "the settings meet these requirements: %s", met);
}
