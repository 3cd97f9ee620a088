/* SPDX-License-Identifier: MIT */

/* Writes the drop-in step by step, so that each line has its reason and one bad path costs only its line. */

#include "fix.h"
#include "cost.h"
#include "lines.h"
#include "review.h"
#include "spelling.h"

typedef struct Fixer {
        Progress progress;
        char *last_comment;
        Steps taken;    /* those that loosened something */
        Report *report; /* or NULL */
} Fixer;

static void fixer_done(Fixer *f) {
        buffer_done(&f->progress.lines);
        draft_done(&f->progress.draft);
        free(f->last_comment);
        steps_done(&f->taken);
}

static char *describe_change(const Denial *denial, const Change *change) {
        if (change->kind == CHANGE_SPARE)
                return NULL;

        _cleanup_free_ char *why = NULL, *line = change_spell(change, &why);
        if (!line)
                return NULL;

        const char *value = strchr(line, '=') + 1;
        if (change->kind == CHANGE_SET)
                return xformat(isempty(value) ? "add an empty %s" : "set %s", line);
        if (change_rewrites_list(change)) {
                _cleanup_free_ char *path = shorten_for_line(change->item);

                if (change->kind == CHANGE_REMOVE)
                        return xformat("take %s out of %s=", path, change->key);

                /* A mount is named by its target, but begins with its source. */
                return xformat("put a \"-\" before %s%s in %s=",
                               word_in(change->key, "BindPaths BindReadOnlyPaths MountImages") ?
                                       "the entry for " :
                                       "",
                               path, change->key);
        }

        /* On one path, the restriction wins over the grant. */
        if (denial->n_changes == 1 && denial->directive && streq(denial->item ?: "", change->item) &&
            STR_IN_SET(denial->directive->key, "ReadOnlyPaths", "NoExecPaths"))
                return xformat("take the path out of %s=, and add %s", denial->directive->key, line);
        return xformat("add %s", line);
}

char *denial_describe_fix(const Denial *denial) {
        _cleanup_(strv_done) Strv parts = { 0 };
        const Change *last = NULL;

        FOREACH_CHANGE(change, denial) {
                _cleanup_free_ char *part = describe_change(denial, change);
                if (!part)
                        continue;

                /* One line serves them all. */
                if (last && last->kind == CHANGE_DENY && change->kind == CHANGE_DENY &&
                    streq(last->key, change->key))
                        replace_string(parts.items + parts.n - 1,
                                       xformat("%s %s", parts.items[parts.n - 1],
                                               (strchr(part, '~') ?: strchr(part, '=')) + 1));
                else
                        strv_add(&parts, part);
                last = change;
        }
        if (parts.n == 0)
                return denial->advice ? xstrdup(denial->advice) : NULL;

        _cleanup_free_ char *all = strv_join(&parts, ", and ");
        return xformat("%c%s.%s%s", all[0] - 'a' + 'A', all + 1, denial->advice ? " " : "",
                       denial->advice ?: "");
}

static void leave_out(Fixer *f, const Change *change, const char *why) {
        if (!f->report)
                return;

        report_add(f->report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_FIX_INCOMPLETE,
                               .name = CHECK_NAME_FIX,
                               .directive = change->key,
                               .fix = codes[CODE_FIX_INCOMPLETE].fix },
                   "the fix lacks a line: %s", why);
}

static void add_lines(Fixer *f, const Step *steps, size_t n, const char *lines) {
        Progress *p = &f->progress;
        _cleanup_(strv_done) Strv comments = { 0 };

        FOREACH_ARRAY(step, steps, n) {
                _cleanup_free_ char *seen = shorten_for_line(step->denial->seen),
                                    /* The full stop keeps a backslash from the end of the line. */
                        *comment = step_closes_again(step) ? xstrdup("# This stays closed.\n") :
                                                             xformat("# It %s.\n", seen);

                strv_add_unique(&comments, comment);
                if (!step_closes_again(step))
                        ARRAY_APPEND(f->taken.items, f->taken.n, *step);
        }

        char *comment = strv_join(&comments, "");
        buffer_addf(&p->lines, "%s%s", streq(comment, f->last_comment ?: "") ? "" : comment, lines);
        replace_string(&f->last_comment, comment);

        draft_done(&p->draft);
        draft_read(p->unit, p->lines.text, &p->draft);
}

/* Takes the first step, or all that rewrite the same list. Returns how many that were. */
static size_t take_steps(Fixer *f, const Step *steps, size_t n_left) {
        const Change *change = &steps->change;
        _cleanup_free_ char *lines = NULL, *why = NULL;
        size_t n = 1;

        if (!change_rewrites_list(change))
                lines = lines_for_step(&f->progress, steps, &why);
        else {
                while (n < n_left && change_rewrites_list(&steps[n].change) &&
                       streq(steps[n].change.key, change->key))
                        n++;
                lines = lines_for_rewrite(&f->progress, steps, n, &why);
        }

        if (!lines)
                leave_out(f, change, why);
        else if (!isempty(lines))
                add_lines(f, steps, n, lines);
        return n;
}

static void drop_steps_without_entry(Fixer *f, Steps *steps) {
        size_t n = 0;

        FOREACH_STEP(step, steps)
        if (!change_rewrites_list(&step->change) || step_finds_entry(&f->progress, step))
                steps->items[n++] = *step;
        else if (!step->is_settled) {
                _cleanup_free_ char *path = shorten_for_line(step->change.item),
                                    *why = xformat("no file of the unit has %s in %s=", path,
                                                   step->change.key);

                leave_out(f, &step->change, why);
        }
        steps->n = n;
}

char *fix_write(const LoadedUnit *unit, const Denial *const *denials, size_t n, Report *report) {
        _cleanup_(fixer_done) Fixer f = { .progress.unit = unit, .report = report };
        _cleanup_(draft_done) Draft original;
        _cleanup_(steps_done) Steps steps;

        draft_read(unit, /* lines= */ NULL, &original);
        draft_read(unit, /* lines= */ NULL, &f.progress.draft);
        steps_collect(&unit->settings, &original.sandbox, denials, n, &steps);
        drop_steps_without_entry(&f, &steps);

        for (size_t i = 0; i < steps.n;)
                i += take_steps(&f, steps.items + i, steps.n - i);
        if (!f.progress.lines.text)
                return NULL;

        if (report) {
                report_costs(&f.taken, &f.progress.draft, report);
                review_draft(&original, &f.progress.draft, report);
        }
        return xformat("[Service]\n%s", f.progress.lines.text);
}
