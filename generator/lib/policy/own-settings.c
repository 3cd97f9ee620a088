/* SPDX-License-Identifier: MIT */

/* Reports a bad opt-in, a line of ours that is not read, and a requirement that a later file resets. */

#include "own-settings.h"
#include "generator/lib/basic/spelling.h"
#include "generator/lib/unit/template.h"
#include "opt-in.h"
#include "policy.h"

static Finding finding_at(const Line *line, Status status, Code code, const char *key) {
        return (Finding){ .status = status,
                          .code = code,
                          .name = CHECK_NAME_OPT_IN,
                          .directive = key,
                          .file = line->path,
                          .line = line->number,
                          .fix = codes[code].fix };
}

static void check_opt_in(const OptIn *opt_in, Report *report) {
        const Line *line = opt_in->line;

        if (opt_in->invalid && !text_has_placeholder(line->value)) {
                Finding f = finding_at(line, STATUS_FAIL, CODE_BAD_OPT_IN, KEY_OPT_IN);

                report_add(report, &f, "\"%.*s\" is not a value of %s=", (int) line->own_length, line->value,
                           KEY_OPT_IN);
        }

        if (opt_in->overridden) {
                Finding f = finding_at(line, STATUS_WARN, CODE_GATE_WEAKENED, KEY_OPT_IN);
                _cleanup_free_ char *seen = opt_in_describe_override(opt_in);

                if (drop_in_is_shared(line->path))
                        f.fix = "Give this service a drop-in that sorts after that file and sets the mode "
                                "again.";
                report_add(report, &f, "%s", seen);
        }
}

static void check_unread_line(const Line *line, Report *report) {
        const char *mistake = opt_in_line_mistake(line);

        if (!mistake)
                return;

        /* A lost opt-in or waiver hides no FAIL. A lost requirement does. */
        _cleanup_free_ char *key = xstrndup(line->key, MIN(strspn(line->key, ALPHANUMERIC "-_"), 64U));
        Finding f = edit_distance(key, KEY_REQUIRE) <= 3 ?
                finding_at(line, STATUS_FAIL, CODE_SETTING_NOT_READ, KEY_REQUIRE) :
                finding_at(line, STATUS_WARN, CODE_SETTING_NOT_READ, KEY_OPT_IN);

        report_add(report, &f, "a line has no effect: %s= is not read, because %s", key, mistake);
}

static void list_requirements(const UnitText *text, const char *but_from, Strv *ret) {
        _cleanup_(policy_done) Policy policy = { 0 };

        policy_parse(text, &policy);
        FOREACH_REQUIREMENT(r, &policy)
                if (!streq(r->file, but_from))
                        strv_consume(ret, requirement_format(r));
}

/* Names what the lines since the reset before it required, and nothing requires in the end. */
static void check_reset(const UnitText *since, const Line *reset, const Strv *in_force, Report *report) {
        _cleanup_(strv_done) Strv before = { 0 }, lost = { 0 };

        list_requirements(since, reset->path, &before);
        STRV_FOREACH(word, &before)
                if (!strv_contains(in_force, *word))
                        strv_add_unique(&lost, *word);
        if (lost.n == 0)
                return;

        const Line *first = since->lines;
        while (!line_sets_own_key(first, KEY_REQUIRE))
                first++;

        Finding f = finding_at(reset, STATUS_WARN, CODE_REQUIREMENT_RESET, KEY_REQUIRE);
        _cleanup_free_ char *words = strv_join(&lost, " ");
        report_add(report, &f, "an empty %s= drops what is required from %s:%u on: %s", KEY_REQUIRE,
                   first->path, first->number, words);
}

static void check_requirement_lines(const UnitText *text, const OptIn *opt_in, bool partial,
                                    Report *report) {
        _cleanup_(strv_done) Strv in_force = { 0 };
        UnitText since = { .lines = text->lines };
        const Line *last = NULL;

        list_requirements(text, REQUIRE_OPTION, &in_force);
        FOREACH_LINE(line, text) {
                if (!line_sets_own_key(line, KEY_REQUIRE) || streq(line->path, REQUIRE_OPTION))
                        continue;

                last = line;
                if (!isempty(line->value) || line->abandoned)
                        continue;

                since.n_lines = (size_t) (line - since.lines);
                check_reset(&since, line, &in_force, report);
                since.lines = line + 1;
        }

        /* A baseline for all services may well wait for each to opt in. */
        if (last && in_force.n > 0 && !opt_in->line && !partial) {
                Finding f = finding_at(last, drop_in_is_shared(last->path) ? STATUS_INFO : STATUS_WARN,
                                       CODE_REQUIREMENT_NOT_GATED, KEY_REQUIRE);

                report_add(report, &f, "nothing sets %s=, so no gate enforces the requirements", KEY_OPT_IN);
        }
}

void policy_check_lines(const UnitText *text, bool partial, Report *report) {
        OptIn opt_in = { 0 };

        opt_in_parse(text, &opt_in);
        check_opt_in(&opt_in, report);
        check_requirement_lines(text, &opt_in, partial, report);
        FOREACH_LINE(line, text)
                check_unread_line(line, report);
}
