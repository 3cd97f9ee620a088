/* SPDX-License-Identifier: MIT */

/* Logs a report, and keeps a hash of it under /run to tell when it changes. */

#define SD_JOURNAL_SUPPRESS_LOCATION

#include <fcntl.h>
#include <inttypes.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "drift-log.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "probe/journal.h"

/* Of the journal's entries, and of the directory that has a file for each service. */
#define INSPECT_NAME PROGRAM_NAME "-inspect"

static char *state_dir(Scope scope) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope);

        return path_join(runtime, INSPECT_NAME);
}

/* Leaves out the messages, which may name a PID. */
static char *digest(const Report *report, const char *invocation_id) {
        uint64_t sum = 0;

        FOREACH_FINDING(f, report) {
                _cleanup_free_ char *key = xformat("%d %s %s %s", f->status, f->directive,
                                                   codes[f->code].name ?: "", f->path ?: "");

                sum += f->status >= STATUS_WARN ? hash_string(HASH_INIT, key) : 0;
        }
        return xformat("%s %016" PRIx64, invocation_id, sum);
}

static void add_field(Strv *fields, const char *name, const char *value) {
        if (value)
                strv_consume(fields, xformat("%s=%s", name, value));
}

static int send_entry(Scope scope, const char *unit, int priority, const char *text, Strv *fields) {
        strv_consume(fields, xformat("MESSAGE=%s: %s", unit, text));
        strv_consume(fields, xformat("PRIORITY=%d", priority));
        add_field(fields, "MESSAGE_ID", MESSAGE_ID_DRIFT);
        add_field(fields, "SYSLOG_IDENTIFIER", INSPECT_NAME);
        add_field(fields, "SANDBOX_CHECK_UNIT", unit);
        add_field(fields, scope == SCOPE_SYSTEM ? "OBJECT_SYSTEMD_UNIT" : "USER_UNIT", unit);

        _cleanup_free_ struct iovec *vector = xcalloc(fields->n, sizeof(struct iovec));
        for (size_t i = 0; i < fields->n; i++)
                vector[i] =
                        (struct iovec){ .iov_base = fields->items[i], .iov_len = strlen(fields->items[i]) };
        return sd_journal_sendv(vector, (int) fields->n);
}

static int send_finding(Scope scope, const char *unit, const Finding *f) {
        _cleanup_free_ char *text = finding_format(f), *line = f->line > 0 ? xformat("%u", f->line) : NULL;
        _cleanup_(strv_done) Strv fields = { 0 };

        add_field(&fields, "SANDBOX_CHECK_STATUS", status_to_string(f->status));
        add_field(&fields, "SANDBOX_CHECK_NAME", f->name);
        add_field(&fields, "SANDBOX_CHECK_DIRECTIVE", f->directive);
        add_field(&fields, "SANDBOX_CHECK_SEEN", f->seen);
        add_field(&fields, "SANDBOX_CHECK_CODE", codes[f->code].name);
        add_field(&fields, "SANDBOX_CHECK_PATH", f->path);
        add_field(&fields, "SANDBOX_CHECK_FILE", f->file);
        add_field(&fields, "SANDBOX_CHECK_LINE", line);
        add_field(&fields, "SANDBOX_CHECK_FIX", f->fix);
        add_field(&fields, "SANDBOX_CHECK_WAIVED", f->waived ? "yes" : NULL);
        return send_entry(scope, unit, f->status == STATUS_FAIL ? LOG_ERR : LOG_WARNING, text, &fields);
}

static int send_summary(Scope scope, const Result *result, const char *invocation_id) {
        _cleanup_free_ char *text = report_format_summary(&result->report);
        _cleanup_(strv_done) Strv fields = { 0 };

        add_field(&fields, "SANDBOX_CHECK_VERDICT", result_verdict(result));
        add_field(&fields, "SANDBOX_CHECK_INVOCATION_ID", invocation_id);
        strv_consume(&fields,
                     xformat("SANDBOX_CHECK_COUNTS=%zu %zu %zu %zu", result_count(result, STATUS_PASS),
                             result_count(result, STATUS_INFO), result_count(result, STATUS_WARN),
                             result_count(result, STATUS_FAIL)));
        return send_entry(scope, result->unit, result_count(result, STATUS_FAIL) > 0 ? LOG_ERR : LOG_INFO,
                          text, &fields);
}

int drift_log_if_changed(Scope scope, const Result *result, const char *invocation_id) {
        _cleanup_free_ char *dir = state_dir(scope), *path = path_join(dir, result->unit),
                            *now = digest(&result->report, invocation_id), *before = NULL;
        int r = 0;

        if (read_attribute(path, &before) >= 0 && streq(before, now))
                return 0;

        FOREACH_FINDING(f, &result->report)
                if (f->status >= STATUS_WARN && r >= 0)
                        r = send_finding(scope, result->unit, f);
        if (r >= 0)
                r = send_summary(scope, result, invocation_id);
        if (r < 0)
                return log_error_errno(r, "Cannot send the report of %s to the journal: %m", result->unit);

        r = write_file(path, now);
        return r < 0 ? log_error_errno(r, "Cannot write %s: %m", path) : 0;
}

void drift_log_forget_others(Scope scope, const Results *results) {
        _cleanup_free_ char *path = state_dir(scope);
        _cleanup_closedir_ DIR *dir = opendir(path);
        _cleanup_(map_done) Map running = { 0 };

        if (!dir)
                return;

        FOREACH_RESULT(result, results)
                (void) map_add_key(&running, result->unit);
        FOREACH_DIRENT(entry, dir)
                if (!map_contains(&running, entry->d_name))
                        (void) unlinkat(dirfd(dir), entry->d_name, 0);
}
