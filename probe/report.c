/* SPDX-License-Identifier: MIT */

#include "report.h"
#include "generator/basic/escape.h"
#include "generator/basic/map.h"

/* Far beyond any message of ours, so it cuts only what a unit made long. */
#define TEXT_MAX 4000

static const char *const status_names[] = {
        [STATUS_PASS] = "PASS",
        [STATUS_INFO] = "INFO",
        [STATUS_WARN] = "WARN",
        [STATUS_FAIL] = "FAIL",
};

const char *status_to_string(Status status) {
        return status_names[status];
}

int status_from_string(const char *s) {
        FOREACH_ELEMENT(name, status_names)
                if (streq(*name, s))
                        return (int) (name - status_names);
        return -EINVAL;
}

void report_add(Report *report, Status status, const char *name, const char *directive, const char *format,
                ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = xvformat(format, ap);
        va_end(ap);

        /* The end has the file, the line and the mend. */
        size_t length = strlen(text);
        if (length > TEXT_MAX)
                replace_string(&text,
                               xformat("%.*s[...]%s", TEXT_MAX / 3, text, text + length - TEXT_MAX / 3));

        ARRAY_APPEND(report->findings, report->n_findings,
                     (Finding){
                             .status = status,
                             .name = escape_unprintable(name),
                             .directive = escape_unprintable(directive),
                             .text = escape_unprintable(text),
                     });
}

static void finding_done(Finding *f) {
        free(f->name);
        free(f->directive);
        free(f->text);
}

void report_done(Report *report) {
        FOREACH_FINDING(f, report)
                finding_done(f);
        free(TAKE(*report).findings);
}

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
                if (f->status == STATUS_PASS && map_contains(&failed, f->directive)) {
                        finding_done(f);
                        continue;
                }

                if (f->status == STATUS_FAIL && is_waived(f, ignore)) {
                        f->status = STATUS_WARN;
                        replace_string(&f->text, xformat("waived by X-SandboxCheckIgnore=: %s", f->text));
                }
                report->findings[n_kept++] = *f;
        }

        report->n_findings = n_kept;
        array_sort(report->findings, report->n_findings, sizeof(Finding), compare_status);
}

size_t report_count(const Report *report, Status status) {
        size_t n = 0;

        FOREACH_FINDING(f, report)
                n += f->status == status;
        return n;
}

ExitStatus report_exit_status(const Report *report) {
        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL && streq(f->name, CHECK_NAME_PLAN))
                        return EXIT_CANNOT_CHECK;

        return report_count(report, STATUS_FAIL) > 0 ? EXIT_FAIL : EXIT_NO_FAIL;
}

char *finding_format(const Finding *f) {
        return xformat("[%s] %-32s (%s): %s", status_to_string(f->status), f->name, f->directive, f->text);
}

char *report_format_summary(const Report *report) {
        return xformat("Summary: %zu PASS, %zu FAIL, %zu WARN, %zu INFO", report_count(report, STATUS_PASS),
                       report_count(report, STATUS_FAIL), report_count(report, STATUS_WARN),
                       report_count(report, STATUS_INFO));
}
