/* SPDX-License-Identifier: MIT */

/* Logs a denial before it stores it, so that a kill in between repeats a line and loses none. */

#include <fcntl.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/policy/waivers.h"
#include "hook/journal/finding-log.h"
#include "hook/watch/usage/usage-file.h"
#include "probe/journal.h"
#include "store.h"
#include "watchers.h"

static FindingLog log_of(const Store *store, const char *message_id) {
        return (FindingLog){ .scope = SCOPE_SYSTEM,
                             .unit = store->unit,
                             .identifier = WATCHER_NAME,
                             .message_id = message_id };
}

void store_log(const Store *store, int priority, const char *format, ...) {
        const FindingLog log = log_of(store, MESSAGE_ID_WATCHER);
        _cleanup_(strv_done) Strv fields = { 0 };
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = xvformat(format, ap), *line = escape_unprintable(text);
        va_end(ap);

        (void) finding_log_send(&log, priority, line, &fields);
}

/* A service has several names, and each makes an instance of the watcher. */
static int lock(Store *store) {
        _cleanup_free_ char *path = xformat(WATCHER_RUNTIME_DIR "/%s.lock", store->unit);

        int r = store->lock_fd = RET_NERRNO(open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
        if (r >= 0)
                r = RET_NERRNO(flock(store->lock_fd, LOCK_EX | LOCK_NB));
        if (r == -EWOULDBLOCK) {
                log_info("Another instance watches %s. This one takes over when that stops.", store->unit);
                (void) sd_notify(/* unset_environment= */ false,
                                 "READY=1\nSTATUS=Standing by for another instance.");
                r = RET_NERRNO(flock(store->lock_fd, LOCK_EX));
        }
        return r < 0 ? log_error_errno(r, "Cannot lock %s: %m", path) : 0;
}

static void leave_alone(const Store *store, char **path, char *why, const char *consequence) {
        store_log(store, LOG_ERR,
                  "%s It is left as it is, and %s. To begin anew, move it away and restart the watcher.",
                  why, consequence);
        free(why);
        free(TAKE(*path));
}

int store_open(const char *unit, Store *ret) {
        char *why;

        *ret = (Store){ .unit = unit,
                        .denials_path = xformat(STORE_DIR "/%s" DENIALS_SUFFIX, unit),
                        .record_path = xformat(STORE_DIR "/%s" RECORD_SUFFIX, unit) };

        int r = lock(ret);
        if (r < 0)
                return r;

        if (kept_denials_read(ret->denials_path, &ret->denials, &why) < 0)
                leave_alone(ret, &ret->denials_path, why, "denials are only logged");
        if (usage_read(ret->record_path, &ret->usage, &why) < 0)
                leave_alone(ret, &ret->record_path, why, "what the service uses is not recorded");
        return 0;
}

void store_done(Store *store) {
        kept_denials_done(&store->denials);
        kept_news_done(&store->news);
        usage_done(&store->usage);
        free(store->denials_path);
        free(store->record_path);
        if (store->unit)
                closep(&store->lock_fd);
}

static void log_news(Store *store, const Policy *policy) {
        const FindingLog log = log_of(store, MESSAGE_ID_DENIAL);
        Report *findings = &store->news.findings;
        size_t n = findings->n_findings;

        /* What this adds about the waivers themselves is for the gate to say. */
        if (n > 0)
                waivers_apply(policy, BASIS_PARTIAL, findings);
        FOREACH_ARRAY(f, findings->findings, n)
                (void) finding_log_finding(&log, f);
        STRV_FOREACH(remark, &store->news.remarks)
                store_log(store, LOG_NOTICE, "%s", *remark);
        kept_news_done(&store->news);
}

void store_publish_counts(const Store *store, const Policy *policy) {
        _cleanup_free_ char *path = xformat(WATCHER_RUNTIME_DIR "/%s" COUNTS_SUFFIX, store->unit);
        _cleanup_(report_done) Report report = { 0 };

        kept_denials_report(&store->denials, policy, &report);

        const DenialCounts counts = { .n_fail = report_count(&report, STATUS_FAIL),
                                      .n_warn = report_count(&report, STATUS_WARN),
                                      .n_lost = store->denials.n_lost,
                                      .is_partial = !store->denials_path || store->denials_error < 0 };
        int r = denial_counts_write(path, &counts);
        if (r < 0)
                (void) log_warning_errno(r, "Cannot write %s: %m", path);
}

/* A full disk is named once, and tried again and again. */
static void note_write(int r, const char *path, int *last) {
        if (r < 0 && r != *last)
                (void) log_error_errno(r, "Cannot write %s: %m", path);
        *last = r;
}

void store_save_denials(Store *store, const Policy *policy) {
        log_news(store, policy);
        if (!store->denials.has_changed)
                return;

        if (store->denials_path)
                note_write(kept_denials_write(store->denials_path, &store->denials), store->denials_path,
                           &store->denials_error);
        else
                store->denials.has_changed = false;
        store_publish_counts(store, policy);
}

void store_save_record(Store *store) {
        if (!store->usage.has_grown || !store->record_path)
                return;

        note_write(usage_write(store->record_path, &store->usage), store->record_path, &store->record_error);
        store->record_msec = now_msec();
}
