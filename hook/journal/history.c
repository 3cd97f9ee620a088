/* SPDX-License-Identifier: MIT */

/* Puts the journal's entries together into reports. */

/* Anybody can log a line that looks like a report. So only journald's own fields say whose it is, and of
 * what a unit logs, only the first report at the beginning of an invocation counts: after that, the service
 * itself is running. */

#include <systemd/sd-messages.h>
#include <unistd.h>

#include "boots.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "history.h"
#include "journal-entries.h"
#include "probe/journal.h"

#define INSPECT_UNIT PROGRAM_NAME "-inspect" SERVICE_SUFFIX

/* The findings of a report whose summary is still to come. */
typedef struct Pending {
        Report report;
        char *pid;
} Pending;

typedef struct UnitReader {
        UnitHistory history;
        Pending start;
        Pending inspection;
        char *reported_invocation; /* as journald gave it */
        uint64_t started_usec;     /* When the announced invocation was up, or 0. */
} UnitReader;

bool past_report_failed(const PastReport *past) {
        return past->counts[STATUS_FAIL] > 0 || report_count(&past->report, STATUS_FAIL) > 0;
}

static void past_report_done(PastReport *past) {
        report_done(&past->report);
        free(past->invocation);
        free(past->stamp);
        free(TAKE(*past).mode);
}

static void pending_done(Pending *pending) {
        report_done(&pending->report);
        free(TAKE(pending->pid));
}

static void unit_reader_free(void *p) {
        UnitReader *u = p;

        past_report_done(&u->history.start);
        past_report_done(&u->history.inspection);
        free(u->history.invocation);
        pending_done(&u->start);
        pending_done(&u->inspection);
        free(u->reported_invocation);
        free(u);
}

void history_done(History *history) {
        map_done_with(&history->units, unit_reader_free);
}

static UnitReader *reader_of(History *history, const char *unit) {
        void **slot = map_ensure(&history->units, unit);

        return *slot = *slot ?: xcalloc(1, sizeof(UnitReader));
}

UnitHistory *history_of(History *history, const char *unit) {
        return &reader_of(history, unit)->history;
}

void history_list(const History *history, Strv *ret) {
        MAP_FOREACH(slot, &history->units)
                if (((const UnitReader *) slot->value)->history.start.time_usec > 0)
                        strv_add(ret, slot->key);
}

static char *copy_or_null(const char *s) {
        return isempty(s) ? NULL : xstrdup(s);
}

static const char *sender_unit(const LogEntry *e, Scope scope) {
        if (scope == SCOPE_USER)
                return log_entry_get(e, "_SYSTEMD_USER_UNIT");
        if (!log_entry_is(e, "_SYSTEMD_USER_UNIT", ""))
                return "";

        /* journald cannot tell the unit of a process that is gone. Then root is trusted to name it. */
        return log_entry_get(e,
                             log_entry_is(e, "_SYSTEMD_UNIT", "") && log_entry_is(e, "_UID", "0") ?
                                     "OBJECT_SYSTEMD_UNIT" :
                                     "_SYSTEMD_UNIT");
}

static void read_announcement(History *history, const LogEntry *e) {
        bool user = history->scope == SCOPE_USER;
        const char *invocation = log_entry_get(e, user ? "USER_INVOCATION_ID" : "INVOCATION_ID");

        if (!(user ? log_entry_is(e, "_SYSTEMD_USER_UNIT", "init.scope") : log_entry_is(e, "_PID", "1")) ||
            isempty(invocation))
                return;

        UnitReader *u = reader_of(history, log_entry_get(e, user ? "USER_UNIT" : "UNIT"));
        PastReport *last = &u->history.start;

        if (!streq(invocation, u->history.invocation ?: "")) {
                replace_string(&u->history.invocation, xstrdup(invocation));
                u->started_usec = 0;

                /* A report that refused a start does not speak for one that happened. */
                if (!last->invocation && past_report_failed(last) && streq(last->mode ?: "", "yes"))
                        past_report_done(last);
                else if (!last->invocation && last->time_usec > 0)
                        last->invocation = xstrdup(invocation);
        }
        if (log_entry_is(e, "MESSAGE_ID", SD_MESSAGE_UNIT_STARTED_STR))
                u->started_usec = e->monotonic_usec;
}

static bool comes_too_late(const UnitReader *u, Scope scope, const LogEntry *e) {
        const char *invocation = log_entry_get(e, "_SYSTEMD_INVOCATION_ID");
        bool is_announced = streq(invocation, u->history.invocation ?: "");

        /* For a user's service, journald may give the invocation of the user's manager. */
        if (isempty(invocation) || (scope == SCOPE_USER && !is_announced))
                return false;

        return streq(invocation, u->reported_invocation ?: "") ||
                (is_announced && u->started_usec > 0 && e->monotonic_usec > u->started_usec + LATENESS_USEC);
}

static void pending_follow(Pending *pending, const LogEntry *e) {
        if (log_entry_is(e, "_PID", pending->pid ?: ""))
                return;

        pending_done(pending);
        pending->pid = xstrdup(log_entry_get(e, "_PID"));
}

static void pending_finish(Pending *pending, const LogEntry *summary, PastReport *ret) {
        past_report_done(ret);
        *ret = (PastReport){
                .report = TAKE(pending->report),
                .time_usec = summary->realtime_usec,
                .invocation = copy_or_null(log_entry_get(summary, "SANDBOX_CHECK_INVOCATION_ID")),
                .stamp = copy_or_null(log_entry_get(summary, "SANDBOX_CHECK_STAMP")),
                .mode = copy_or_null(log_entry_get(summary, "SANDBOX_CHECK_MODE")),
        };
}

static void read_start_report(History *history, const LogEntry *e) {
        const char *unit = sender_unit(e, history->scope);
        size_t counts[STATUS_FAIL + 1] = { 0 };

        /* The hook reports for a unit that can have no probe. The monitor does for one that started without,
         * or whose probe was in a PAM session, and many times in one invocation of its own. */
        bool from_monitor = streq(unit, MONITOR_UNIT),
             from_hook = from_monitor || startswith(unit, HOOK_PREFIX);
        if (from_hook)
                unit = log_entry_get(e, "SANDBOX_CHECK_UNIT");
        if (unit_name_kind(unit) == NAME_INVALID)
                return;

        UnitReader *u = reader_of(history, unit);
        if (!from_monitor && comes_too_late(u, history->scope, e))
                return;

        pending_follow(&u->start, e);
        if (log_entry_read_finding(e, &u->start.report) || !log_entry_read_summary(e, counts))
                return;

        PastReport *last = &u->history.start;
        const char *of_sender = log_entry_get(e, "_SYSTEMD_INVOCATION_ID"),
                   *announced = u->history.invocation;

        /* In a loop, a refusal is logged in one line, and its findings are those of the one before. */
        if (log_entry_is(e, "MESSAGE_ID", MESSAGE_ID_REFUSAL) && u->start.report.n_findings == 0 &&
            past_report_failed(last) && log_entry_is(e, "SANDBOX_CHECK_STAMP", last->stamp ?: "")) {
                report_done(&u->start.report);
                u->start.report = TAKE(last->report);
        }

        pending_finish(&u->start, e, last);
        memcpy(last->counts, counts, sizeof(counts));
        replace_string(&u->reported_invocation, xstrdup(of_sender));

        if (from_hook && !from_monitor)
                free(TAKE(last->invocation));
        else if (!from_hook && !last->invocation)
                last->invocation = copy_or_null(
                        isempty(of_sender) || (announced && history->scope == SCOPE_USER) ? announced :
                                                                                            of_sender);
}

static void read_inspection(History *history, const LogEntry *e) {
        const char *unit = log_entry_get(e, "SANDBOX_CHECK_UNIT"), *sender = sender_unit(e, history->scope);

        /* The second is what root's entry looks like once the sender is gone. */
        if (!streq(sender, INSPECT_UNIT) &&
            !(log_entry_is(e, "_UID", "0") && log_entry_is(e, "_SYSTEMD_UNIT", "") && streq(sender, unit)))
                return;

        UnitReader *u = reader_of(history, unit);

        pending_follow(&u->inspection, e);
        if (!log_entry_read_finding(e, &u->inspection.report) &&
            !log_entry_is(e, "SANDBOX_CHECK_VERDICT", ""))
                pending_finish(&u->inspection, e, &u->history.inspection);
}

void history_add_entry(History *history, const LogEntry *e) {
        const char *id = log_entry_get(e, "MESSAGE_ID");

        if (STR_IN_SET(id, SD_MESSAGE_UNIT_STARTING_STR, SD_MESSAGE_UNIT_STARTED_STR))
                read_announcement(history, e);
        else if (streq(id, MESSAGE_ID_DRIFT))
                read_inspection(history, e);
        else if (STR_IN_SET(id, "", MESSAGE_ID_FINDING, MESSAGE_ID_SUMMARY, MESSAGE_ID_REFUSAL))
                read_start_report(history, e);
}

static int match_reports(sd_journal *j, const History *history, sd_id128_t boot, bool all_streams) {
        /* On a standard stream, a line is named after the program. */
        const char *const alternatives[][2] = {
                { "SYSLOG_IDENTIFIER", PROGRAM_NAME },
                { "MESSAGE_ID", MESSAGE_ID_DRIFT },
                { "MESSAGE_ID", SD_MESSAGE_UNIT_STARTING_STR },
                { "MESSAGE_ID", SD_MESSAGE_UNIT_STARTED_STR },
                { all_streams ? "_TRANSPORT" : "SYSLOG_IDENTIFIER",
                  all_streams ? "stdout" : path_basename(PROBE_PATH) },
        };
        _cleanup_free_ char *uid = xformat("%u", history->user ?: getuid());

        int r = journal_match(j, "_BOOT_ID", SD_ID128_TO_STRING(boot));
        if (r >= 0 && history->scope == SCOPE_USER)
                r = journal_match(j, "_UID", uid);
        if (r >= 0)
                r = sd_journal_add_conjunction(j);

        FOREACH_ELEMENT(match, alternatives) {
                if (r >= 0)
                        r = journal_match(j, (*match)[0], (*match)[1]);
                if (r >= 0)
                        r = sd_journal_add_disjunction(j);
        }
        return r;
}

/* sd-journal passes over the files that it may not read, which would look like a boot without reports. */
static bool can_read_system_journal(void) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;

        return geteuid() == 0 ||
                (sd_journal_open(&j, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) >= 0 &&
                 sd_journal_next(j) > 0);
}

static void read_current_entry(History *history, sd_journal *j) {
        _cleanup_free_ char *id = entry_field(j, "MESSAGE_ID"), *message = entry_field(j, "MESSAGE");
        _cleanup_(log_entry_done) LogEntry e = { 0 };

        /* With all streams, most lines are the services' own, and not worth loading. */
        if (isempty(id) && !message_is_report_line(message))
                return;

        log_entry_load(j, &e);
        history_add_entry(history, &e);
}

int history_read(History *history, const char *boot, bool all_streams) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        sd_id128_t id;

        if (history->scope == SCOPE_SYSTEM && !can_read_system_journal())
                return log_error_errno(
                        EACCES, "Cannot read the journal. That takes root, or the group systemd-journal.");

        int r = journal_open(&j);
        if (r >= 0)
                r = boot_find(j, boot, &id);
        if (r == -ENODATA)
                return log_error_errno(
                        r, "The journal has no boot %s. \"journalctl --list-boots\" lists them.", boot);
        if (r >= 0)
                r = match_reports(j, history, id, all_streams);
        if (r >= 0)
                r = sd_journal_seek_head(j);

        while (r >= 0 && (r = sd_journal_next(j)) > 0)
                read_current_entry(history, j);

        return r < 0 ? log_error_errno(r, "Cannot read the journal: %m") : 0;
}
