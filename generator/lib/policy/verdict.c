/* SPDX-License-Identifier: MIT */

/* Applies the requirements and the waivers, and puts the findings in order. */

#include "verdict.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/finding/causes.h"
#include "generator/lib/model/directives.h"

/* Enough to fix a list by, and too few to run into journald's rate limit. */
#define PROBLEMS_SHOWN_MAX 40

/* Of a list of paths, only those matter that lie in or above a required one. */
static bool requirement_covers(const Requirement *r, const Finding *f) {
        const Directive *d = directive_find(r->key);
        _cleanup_(strv_done) Strv entries = { 0 };

        if (!d || !streq(r->key, f->directive))
                return false;
        if (r->bare || !f->path || d->syntax != SYNTAX_PATHS)
                return true;

        (void) strv_split_words(&entries, r->value);
        STRV_FOREACH(entry, &entries) {
                _cleanup_free_ char *path = path_simplify(path_entry_parse(*entry, NULL, NULL));

                if (path_below(path, f->path) || path_below(f->path, path))
                        return true;
        }
        return false;
}

static bool shows_no_restriction(const Finding *f) {
        if (f->status == STATUS_INFO)
                return f->code == CODE_NOT_VERIFIED || f->code == CODE_NO_EFFECT;
        return f->status == STATUS_WARN && (f->code == CODE_NOT_VERIFIED || f->code == CODE_PROC_BYPASS);
}

static bool breaks_requirement(const Finding *f, const Requirement *r, Basis basis) {
        /* A pin compares settings alone, so that it never refuses the unit that it was made from. */
        if (!shows_no_restriction(f) || requirement_is_pinned(r) || !requirement_covers(r, f))
                return false;

        /* What cannot be seen in the text, or from outside a running process, the gate can still verify. */
        if (f->code == CODE_NOT_VERIFIED)
                return basis == BASIS_START || basis == BASIS_FORECAST;

        /* Require=User=root is met by a User= that restricts nothing, but RootDirectory=/a is not if /a
         * leads to /. */
        return f->code != CODE_NO_EFFECT || r->bare || directive_find(r->key)->syntax == SYNTAX_PATH;
}

static void fail_requirements(const Policy *policy, Basis basis, Report *report) {
        FOREACH_FINDING(f, report)
                FOREACH_REQUIREMENT(r, policy) {
                        if (!breaks_requirement(f, r, basis))
                                continue;

                        f->status = STATUS_FAIL;
                        f->seen = strv_keep(&report->strings, xformat("it is required, but %s", f->seen));
                        if (f->code != CODE_PROC_BYPASS)
                                f->code = f->code == CODE_NO_EFFECT ? CODE_REQUIREMENT_WEAKER :
                                                                      CODE_REQUIREMENT_NOT_VERIFIED;
                        f->fix = codes[f->code].fix;
                }
}

/* An overdue waiver does no harm to a running service, so it stops no start. For "lint" it is an error. */
static void fail_housekeeping(Report *report) {
        FOREACH_FINDING(f, report)
                if (f->code == CODE_WAIVER_OVERDUE || f->code == CODE_BAD_REVIEW_DATE ||
                    f->code == CODE_SETTING_NOT_READ)
                        f->status = STATUS_FAIL;
}

static void collect_failed(const Report *report, Map *directives_failed) {
        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL)
                        (void) map_add_key(directives_failed, f->directive);
}

static void drop_passes(Report *report, const Map *directives_failed) {
        size_t n_kept = 0;

        FOREACH_FINDING(f, report)
                if (f->status != STATUS_PASS || !map_contains(directives_failed, f->directive))
                        report->findings[n_kept++] = *f;
        report->n_findings = n_kept;
}

/* Each status is counted apart, so that no number of WARNs can push a FAIL out. */
static void cut_short(Report *report, Status status) {
        typedef struct Run {
                Finding first;
                unsigned n;
        } Run;
        Map runs = { 0 };
        size_t n_kept = 0;

        FOREACH_FINDING(f, report) {
                if (f->status == status) {
                        void **slot = map_ensure(&runs, f->directive);
                        Run *run = *slot = *slot ?: xcalloc(1, sizeof(Run));

                        if (run->n++ == 0)
                                run->first = *f;
                        if (run->n > PROBLEMS_SHOWN_MAX)
                                continue;
                }
                report->findings[n_kept++] = *f;
        }
        report->n_findings = n_kept;

        MAP_FOREACH(slot, &runs) {
                const Run *run = slot->value;

                if (run->n > PROBLEMS_SHOWN_MAX)
                        report_add(report,
                                   &(Finding){ .status = STATUS_INFO,
                                               .name = run->first.name,
                                               .directive = run->first.directive },
                                   "%u findings in all are a %s, of which the first are shown", run->n,
                                   status_to_string(status));
        }
        map_done_with(&runs, free);
}

static Status sorts_as(const Finding *f) {
        return f->follows ? STATUS_FAIL : f->status;
}

static int compare_status(const void *a, const void *b) {
        return CMP(sorts_as(a), sorts_as(b));
}

void policy_apply(const Policy *policy, Basis basis, Report *report) {
        _cleanup_(map_done) Map directives_failed = { 0 };

        fail_requirements(policy, basis, report);
        collect_failed(report, &directives_failed);
        drop_passes(report, &directives_failed);
        waivers_apply(policy, basis, report);

        if (basis == BASIS_TEXT || basis == BASIS_FRAGMENT)
                fail_housekeeping(report);
        else {
                cut_short(report, STATUS_FAIL);
                cut_short(report, STATUS_WARN);
        }
        report_group_by_cause(report);
        array_sort(report->findings, report->n_findings, sizeof(Finding), compare_status);
}
