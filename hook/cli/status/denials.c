/* SPDX-License-Identifier: MIT */

/* Reads the watcher's file, or for a user who may not, its counts. */

#include <inttypes.h>

#include "denials.h"
#include "hook/watcher/kept-denials.h"

static void read_denials(const char *root, const Policy *policy, Result *result) {
        _cleanup_free_ char *path = xformat("%s" STORE_DIR "/%s" DENIALS_SUFFIX, root, result->unit),
                            *counts_path = xformat("%s" WATCHER_RUNTIME_DIR "/%s" COUNTS_SUFFIX, root,
                                                   result->unit),
                            *why = NULL;
        _cleanup_(kept_denials_done) KeptDenials kept = { 0 };
        Denied *denied = &result->denied;
        DenialCounts counts;

        int r = kept_denials_read(path, &kept, &why);
        bool has_counts = denial_counts_read(counts_path, &counts) >= 0,
             is_partial = has_counts && counts.is_partial;

        if (r >= 0) {
                kept_denials_report(&kept, policy, &denied->report);
                denied->has_report = true;
        }
        if (r >= 0 && !is_partial)
                counts = (DenialCounts){ .n_fail = report_count(&denied->report, STATUS_FAIL),
                                         .n_warn = report_count(&denied->report, STATUS_WARN),
                                         .n_lost = kept.n_lost };
        if (r >= 0 || has_counts) {
                denied->n_fail = counts.n_fail;
                denied->n_warn = counts.n_warn;
                denied->n_lost = counts.n_lost;
        }

        if (is_partial || (r < 0 && !(r == -EACCES && has_counts)))
                result_note(result, NOTE_DENIALS_UNKNOWN, "may have denials that are not shown: %s",
                            why ?: "its watcher cannot store them.");
}

static void note_denials(Result *result) {
        const Denied *denied = &result->denied;
        const Report *report = &denied->report;
        _cleanup_free_ char *hint = xformat("\"" PROGRAM_NAME " status %s\"%s shows", result->unit,
                                            denied->has_report ? "" : ", as root,");

        if (report->n_findings > 0 && report->findings[report->n_findings - 1].status == STATUS_FAIL) {
                const Finding *f = report->findings + report->n_findings - 1;
                _cleanup_free_ char *message = finding_message(f),
                                    *more = xformat(" %s all %" PRIu64 ".", hint, denied->n_fail);

                result_note(result, NOTE_DENIED, "was denied what it needs: (%s): %s%s", f->directive,
                            message, denied->n_fail > 1 ? more : "");
        } else if (denied->n_fail > 0)
                result_note(result, NOTE_DENIED, "was denied what it needs. %s what.", hint);

        if (denied->n_warn > 0)
                result_note(result, NOTE_DENIAL_HANDLED,
                            "has gone on after denials (causes: %" PRIu64 "). %s them.", denied->n_warn,
                            hint);
}

void denials_find(const char *root, const WatcherUnit *watcher, const Policy *policy, Result *result) {
        result->denied = (Denied){ .watcher = xstrdup(watcher->name), .is_watched = watcher->is_running };

        read_denials(root, policy, result);
        note_denials(result);
        if (!watcher->is_running)
                result_note(result, NOTE_NOT_WATCHED, "is not watched now: %s is enabled, but does not run.",
                            watcher->name);
}
