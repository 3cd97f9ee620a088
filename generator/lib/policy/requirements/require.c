/* SPDX-License-Identifier: MIT */

/* Parses each requirement, compares it with the unit's setting, and reports what falls short. */

#include "require.h"
#include "cancelled.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/basic/spelling.h"
#include "generator/lib/basic/words.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/no-new-privileges.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/template.h"
#include "levels.h"
#include "strictness.h"

/* A requirement may name a value of a newer systemd. The service then fails it, but it is not a typo. */
#define ANY_SYSTEMD_VERSION 999

typedef struct Judge {
        const Baseline *baseline;
        Report *report;
        MountRules rules, written_rules;
        Cancellations cancellations;
        char **broken; /* for each cancellation, the requirement that it breaks, or NULL */
        Strv met;
        bool has_pin, breaks_pin;
        bool is_template;
} Judge;

static void judge_done(Judge *j) {
        FOREACH_ARRAY(word, j->broken, j->cancellations.n)
                free(*word);
        free(j->broken);
        cancellations_done(&j->cancellations);
        mount_rules_done(&j->rules);
        mount_rules_done(&j->written_rules);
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

/* A unit has a line for each device or port, but a requirement lists in one all that are allowed. */
static void split_into_lines(const Directive *d, const char *value, Strv *ret) {
        const char *rest = value;
        char *word;
        int r = -EINVAL;

        if (d == directives + DIRECTIVE_device_allow || d == directives + DIRECTIVE_socket_bind_allow)
                while ((r = next_word(&rest, WHITESPACE, WORD_KEEP_QUOTES | WORD_KEEP_ESCAPES, &word)) > 0) {
                        char **device =
                                ret->n > 0 && in_charset(word, "rwm") ? ret->items + ret->n - 1 : NULL;

                        if (device) {
                                replace_string(device, xformat("%s %s", *device, word));
                                free(word);
                        } else
                                strv_consume(ret, word);
                }

        if (r < 0 || ret->n == 0)
                strv_add(ret, value);
}

static int load_wanted(const Judge *j, const Requirement *r, const Directive *d, unsigned version,
                       Sandbox *ret, char **ret_why) {
        const UnitContext *of = j->baseline->unit;
        const UnitContext unit = {
                .name = of->name, .fragment = of->fragment, .scope = of->scope, .version = version
        };
        _cleanup_(strv_done) Strv lines = { 0 };

        sandbox_done(ret);
        sandbox_init(ret, unit.scope, version);
        split_into_lines(d, r->value, &lines);
        STRV_FOREACH(line, &lines)
                if (setting_from_value_in(&unit, ret, d, *line, ret_why) < 0)
                        return -EINVAL;
        return 0;
}

/* Reports a value that cannot be required. */
static bool parse_wanted(const Judge *j, const Requirement *r, const Directive *d, Sandbox *ret) {
        unsigned version = j->baseline->loaded->version;
        _cleanup_free_ char *why = NULL, *why_later = NULL;

        /* Groups of calls mean what they do in the service's systemd. */
        if (d->since > version || load_wanted(j, r, d, version, ret, &why) < 0) {
                if (load_wanted(j, r, d, ANY_SYSTEMD_VERSION, ret, &why_later) < 0) {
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

static char *advise_on_pin(const Judge *j, const Requirement *r) {
        _cleanup_free_ char *dir = xstrdup(r->file);
        OptIn opt_in;

        /* The pin may be a template's. */
        (void) path_to_parent(dir);
        const char *unit = path_basename(dir);

        opt_in_parse(j->baseline->text, &opt_in);
        return xformat("Undo the change, or accept it with \"" PROGRAM_NAME "%s enable%s --pin %.*s\".",
                       j->baseline->unit->scope == SCOPE_USER ? " --user" : "",
                       opt_in.mode == MODE_WARN ? " --warn" : "",
                       (int) (strlen(unit) - (endswith(unit, ".d") ? 2 : 0)), unit);
}

static void report_shortfall(const Judge *j, const Requirement *r, const Comparison *c,
                             const char *shortfall) {
        const Directive *d = c->directive;
        const Setting *have = comparison_setting(c);
        const Source *source = have && have->on ? setting_source(have, NULL) : NULL;
        bool weaker = have && have->on,
             is_switch = d->syntax == SYNTAX_BOOLEAN || (d->choices && word_in("BOOL", d->choices));
        _cleanup_free_ char *required = describe(r), *word = requirement_format(r);
        _cleanup_free_ char *fix = requirement_is_pinned(r) ?
                advise_on_pin(j, r) :
                d->since > c->loaded->version ?
                xformat("It needs systemd %u. Upgrade, or waive it with " KEY_IGNORE "=%s.", d->since,
                        d->key) :
                xformat("Set %s%s%s in the unit if the service works with that, or waive it with " KEY_IGNORE
                        "=%s.",
                        word, r->bare ? "=" : "", r->bare && is_switch ? directive_boolean(d, true) : "",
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
                   weaker || d->syntax == SYNTAX_PATHS || d->syntax == SYNTAX_BOOLEAN || r->bare || have ?
                           shortfall :
                           "it is off");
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

/* Before a template is deployed, an answer may depend on its variables or on the machine. */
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

static bool note_cancellations(Judge *j, const Requirement *r, const Directive *d, unsigned level) {
        bool any = false;

        FOREACH_ARRAY(cancellation, j->cancellations.items, j->cancellations.n) {
                char **broken = j->broken + (cancellation - j->cancellations.items);

                if (cancellation->directive != d || !(cancellation->lost & level))
                        continue;

                any = true;
                if (!*broken)
                        *broken = describe(r);
        }
        return any;
}

/* The manager rounds a percentage in its own way. A pin must also do without what only the manager knows:
 * some specifiers, the devices that it adds, and its groups of file systems. */
static bool is_judged_by_text(const Requirement *r, const Directive *d, const Setting *have) {
        if (is_share(d, r->value))
                return have->on;
        return requirement_is_pinned(r) &&
                (d->syntax == SYNTAX_DEVICE || d->syntax == SYNTAX_FILE_SYSTEMS ||
                 (d->syntax != SYNTAX_QUOTA && strchr(r->value, '%')));
}

/* Returns whether it is met. */
static bool check_requirement(Judge *j, const Requirement *r) {
        const Baseline *b = j->baseline;
        const Directive *d = directive_find(r->key);
        _cleanup_(sandbox_done) Sandbox wanted = { 0 };

        if (r->has_placeholder && b->unit->has_placeholders)
                return false;
        if (!d) {
                report_unknown_key(j, r);
                return false;
        }
        if (!r->bare && !parse_wanted(j, r, d, &wanted))
                return false;

        const Setting *have = sandbox_get(b->loaded, d);
        bool by_text = is_judged_by_text(r, d, have);
        if (by_text && !j->written_rules.items)
                mount_rules_load(b->written, &j->written_rules);

        const Comparison c = { .loaded = by_text ? b->written : b->loaded,
                               .written = b->written,
                               .rules = by_text ? &j->written_rules : &j->rules,
                               .directive = d,
                               .wanted = &wanted,
                               .is_pin = requirement_is_pinned(r) };
        _cleanup_free_ char *shortfall = r->bare ? comparison_bare_shortfall(&c) : comparison_shortfall(&c);

        const Directive *cause = shortfall && d == directives + DIRECTIVE_no_new_privileges ?
                no_new_privileges_implied_by(b->loaded) :
                NULL;
        if (cause)
                replace_string(
                        &shortfall,
                        xformat("it is only implied by %s=, which another version of systemd may not do",
                                cause->key));

        if (report_if_open(j, r, d, shortfall))
                return false;
        if (have->unknown || (have->on && have->escaped)) {
                report_unverified(j, r, d, STATUS_FAIL,
                                  have->unknown ? "its value is newer than this check" :
                                                  "ExecStart= and the probe do not both run under it",
                                  /* fix= */ NULL);
                return false;
        }

        /* A pin lets a unit keep the exceptions that it had, and has requirements that bar any more. */
        if (!shortfall && !requirement_is_pinned(r) &&
            note_cancellations(j, r, d, (r->bare ? 0 : level_of(d, sandbox_get(&wanted, d)->word)) ?: 1))
                return false;
        if (!shortfall && !r->bare)
                shortfall = comparison_given_back(&c);

        if (shortfall)
                report_shortfall(j, r, &c, shortfall);
        return !shortfall;
}

static void report_cancellation(const Judge *j, const Cancellation *cancellation, const char *broken) {
        const Sandbox *s = j->baseline->loaded;
        const Source *source = setting_source(sandbox_get(s, cancellation->by), cancellation->item);
        _cleanup_free_ char *fix = cancellation->path ?
                xformat("In %s=, list only what the service needs below %s. It loses the rest.",
                        cancellation->by->key, cancellation->path) :
                xformat("In %s=, list only what the service needs. It loses the rest.",
                        cancellation->by->key);

        report_add(j->report,
                   &(Finding){ .status = broken ? STATUS_FAIL : STATUS_WARN,
                               .code = CODE_SETTING_CANCELLED,
                               .name = cancellation->directive->name,
                               .directive = cancellation->directive->key,
                               .path = cancellation->path,
                               .file = source ? source->file : NULL,
                               .line = source ? source->line : 0,
                               .fix = fix },
                   "%s%s%s=%s gives back %s that %s= takes away", broken ?: "", broken ? ", but " : "",
                   cancellation->by->key, cancellation->item ?: "", cancellation->what,
                   cancellation->directive->key);
}

void rules_require(const Baseline *baseline, Report *report) {
        _cleanup_(judge_done) Judge j = { .baseline = baseline, .report = report };

        if (baseline->unit->has_placeholders && baseline->policy->n_requirements > 0)
                FOREACH_LINE(line, baseline->text)
                        j.is_template = j.is_template || text_has_placeholder(line->key) ||
                                text_has_placeholder(line->value);

        if (baseline->policy->n_requirements > 0 || baseline->loaded->read_write_paths.n_entries > 0)
                mount_rules_load(baseline->loaded, &j.rules);
        cancellations_find(baseline->loaded, &j.rules, &j.cancellations);
        j.broken = xcalloc(j.cancellations.n + 1, sizeof(char *));

        FOREACH_REQUIREMENT(r, baseline->policy) {
                bool met = check_requirement(&j, r);

                if (baseline->ret_met)
                        baseline->ret_met[r - baseline->policy->requirements] = met;
                if (requirement_is_pinned(r)) {
                        j.has_pin = true;
                        j.breaks_pin |= !met;
                } else if (met)
                        strv_consume(&j.met, requirement_format(r));
        }
        for (size_t i = 0; i < j.cancellations.n; i++)
                report_cancellation(&j, j.cancellations.items + i, j.broken[i]);

        if (baseline->partial)
                return;

        const Finding info = { .status = STATUS_INFO, .name = CHECK_NAME_OPT_IN, .directive = KEY_REQUIRE };
        _cleanup_free_ char *met = strv_join(&j.met, ", ");
        if (j.met.n > 0)
                report_add(report, &info, "the settings meet these requirements: %s", met);
        if (j.has_pin && !j.breaks_pin)
                report_add(report, &info, "the settings are no looser than when they were pinned");
}
