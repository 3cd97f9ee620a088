/* SPDX-License-Identifier: MIT */

/* Logs a report, and keeps a hash of it under /run to tell when it changes. */

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "drift-log.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "hook/journal/finding-log.h"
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

static int send_summary(const FindingLog *log, const Result *result, const char *invocation_id) {
        _cleanup_free_ char *text = report_format_summary(&result->report);
        _cleanup_(strv_done) Strv fields = { 0 };

        strv_consume(&fields, xformat("SANDBOX_CHECK_VERDICT=%s", result_verdict(result)));
        strv_consume(&fields, xformat("SANDBOX_CHECK_INVOCATION_ID=%s", invocation_id));
        strv_consume(&fields,
                     xformat("SANDBOX_CHECK_COUNTS=%zu %zu %zu %zu", result_count(result, STATUS_PASS),
                             result_count(result, STATUS_INFO), result_count(result, STATUS_WARN),
                             result_count(result, STATUS_FAIL)));
        return finding_log_send(log, result_count(result, STATUS_FAIL) > 0 ? LOG_ERR : LOG_INFO, text,
                                &fields);
}

int drift_log_if_changed(Scope scope, const Result *result, const char *invocation_id) {
        _cleanup_free_ char *dir = state_dir(scope), *path = path_join(dir, result->unit),
                            *now = digest(&result->report, invocation_id), *before = NULL;
        const FindingLog log = { .scope = scope,
                                 .unit = result->unit,
                                 .identifier = INSPECT_NAME,
                                 .message_id = MESSAGE_ID_DRIFT,
                                 .names_unit = true };
        int r = 0;

        if (read_attribute(path, &before) >= 0 && streq(before, now))
                return 0;

        FOREACH_FINDING(f, &result->report)
                if (f->status >= STATUS_WARN && r >= 0)
                        r = finding_log_finding(&log, f);
        if (r >= 0)
                r = send_summary(&log, result, invocation_id);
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
