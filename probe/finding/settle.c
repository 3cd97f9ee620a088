/* SPDX-License-Identifier: MIT */

#include "settle.h"
#include "generator/basic/map.h"

static bool is_waived(const Finding *f, const Strv *ignore) {
        if (STR_IN_SET(f->name, CHECK_NAME_OPT_IN, CHECK_NAME_PLAN))
                return false;

        STRV_FOREACH(word, ignore)
                if (strcaseeq(*word, f->name) || strcaseeq(*word, f->directive))
                        return true;
        return false;
}

static int compare_status(const void *a, const void *b) {
        return CMP(((const Finding *) a)->status, ((const Finding *) b)->status);
}

void report_settle(Report *report, const Strv *ignore) {
        _cleanup_(map_done) Map failed = { 0 };
        size_t n_kept = 0;

        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL)
                        (void) map_add_key(&failed, f->directive);

        FOREACH_FINDING(f, report) {
                if (f->status == STATUS_PASS && map_contains(&failed, f->directive))
                        continue;

                if (f->status == STATUS_FAIL && is_waived(f, ignore)) {
                        f->status = STATUS_WARN;
                        f->waived = true;
                }
                report->findings[n_kept++] = *f;
        }

        report->n_findings = n_kept;
        array_sort(report->findings, report->n_findings, sizeof(Finding), compare_status);
}
