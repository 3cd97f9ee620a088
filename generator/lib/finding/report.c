/* SPDX-License-Identifier: MIT */

/* Stores findings as printable text, counts them and formats their lines. */

#include "report.h"
#include "generator/lib/basic/escape.h"

/* Far beyond any message of ours, so it cuts only what a unit made long. */
#define TEXT_MAX 2000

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

static const char *keep(Report *report, const char *s) {
        if (isempty(s))
                return NULL;

        size_t length = strlen(s);
        _cleanup_free_ char *cut = length > TEXT_MAX ?
                xformat("%.*s[...]%s", TEXT_MAX / 3, s, s + length - TEXT_MAX / 3) :
                NULL;
        return strv_keep(&report->strings, escape_unprintable(cut ?: s));
}

void report_add_finding(Report *report, const Finding *f) {
        Finding copy = *f;

        copy.name = keep(report, f->name) ?: "";
        copy.directive = keep(report, f->directive) ?: "";
        copy.seen = keep(report, f->seen) ?: "";
        copy.path = keep(report, f->path);
        copy.file = keep(report, f->file);
        copy.fix = keep(report, f->fix) ?: f->status == STATUS_FAIL ? codes[f->code].fix : NULL;
        ARRAY_APPEND(report->findings, report->n_findings, copy);
}

void report_addv(Report *report, const Finding *f, const char *format, va_list ap) {
        _cleanup_free_ char *seen = xvformat(format, ap);
        Finding copy = *f;

        copy.seen = seen;
        report_add_finding(report, &copy);
}

void report_add(Report *report, const Finding *f, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        report_addv(report, f, format, ap);
        va_end(ap);
}

void report_done(Report *report) {
        strv_done(&report->strings);
        free(TAKE(*report).findings);
}

void report_place_findings(Report *report, const char *file, unsigned line) {
        FOREACH_FINDING(f, report)
                if (f->line == 0) {
                        f->file = keep(report, file);
                        f->line = line;
                }
}

static int compare_status(const void *a, const void *b) {
        return CMP(((const Finding *) a)->status, ((const Finding *) b)->status);
}

void report_sort(Report *report) {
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

char *finding_message(const Finding *f) {
        Buffer b = { 0 };

        buffer_addf(&b, "%s%s", f->waived ? "waived by X-SandboxCheckIgnore=: " : "", f->seen);
        if (f->file && f->line > 0)
                buffer_addf(&b, " (%s:%u)", f->file, f->line);
        else if (f->file)
                buffer_addf(&b, " (%s)", f->file);
        if (f->file || f->fix)
                buffer_addf(&b, ".%s%s", f->fix ? " " : "", f->fix ?: "");
        return buffer_finish(&b);
}

char *finding_format(const Finding *f) {
        _cleanup_free_ char *message = finding_message(f);

        return xformat("[%s] %-32s (%s): %s", status_to_string(f->status), f->name, f->directive, message);
}

char *report_format_summary(const Report *report) {
        return xformat("Summary: %zu PASS, %zu FAIL, %zu WARN, %zu INFO", report_count(report, STATUS_PASS),
                       report_count(report, STATUS_FAIL), report_count(report, STATUS_WARN),
                       report_count(report, STATUS_INFO));
}
