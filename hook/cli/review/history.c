/* SPDX-License-Identifier: MIT */

/* Anybody can log a line that looks like a report. So only journald's own fields say whose it is, and of
 * what a unit logs, only the first report at the beginning of an invocation counts: after that, the service
 * itself is running. */

#include <systemd/sd-journal.h>
#include <systemd/sd-messages.h>
#include <unistd.h>

#include "boots.h"
#include "generator/basic/path.h"
#include "generator/gate/layout.h"
#include "generator/unit/unit-name.h"
#include "history.h"
#include "hook/cli/journal-entries.h"

/* journald may read the manager's "Started" before the probe's standard error. */
#define LATENESS_USEC UINT64_C(2000000)

typedef struct UnitHistory {
        PastReport last;
        Report pending;
        char *pending_pid;
        char *reported_invocation;
        char *started_invocation;
        uint64_t started_usec;
} UnitHistory;

static void unit_history_free(void *p) {
        UnitHistory *u = p;

        report_done(&u->last.report);
        report_done(&u->pending);
        free(u->pending_pid);
        free(u->reported_invocation);
        free(u->started_invocation);
        free(u);
}

void history_done(History *history) {
        map_done_with(&history->units, unit_history_free);
}

PastReport *history_find(const History *history, const char *unit) {
        UnitHistory *u = map_get(&history->units, unit);

        return u && u->last.time_usec > 0 ? &u->last : NULL;
}

void history_list(const History *history, Strv *ret) {
        MAP_FOREACH(slot, &history->units)
                if (history_find(history, slot->key))
                        strv_add(ret, slot->key);
}

static UnitHistory *history_ensure(History *history, const char *unit) {
        void **slot = map_ensure(&history->units, unit);

        return *slot = *slot ?: xcalloc(1, sizeof(UnitHistory));
}

static char *vouched_unit(sd_journal *j, Scope scope) {
        if (scope == SCOPE_USER)
                return entry_field(j, "_SYSTEMD_USER_UNIT");
        if (!entry_field_is(j, "_SYSTEMD_USER_UNIT", ""))
                return xstrdup("");

        /* journald cannot tell the unit of a process that is gone. Then root is taken at its word. */
        return entry_field(j,
                           entry_field_is(j, "_SYSTEMD_UNIT", "") && entry_field_is(j, "_UID", "0") ?
                                   "OBJECT_SYSTEMD_UNIT" :
                                   "_SYSTEMD_UNIT");
}

static char *sender_unit(sd_journal *j, Scope scope) {
        char *unit = vouched_unit(j, scope);

        /* The hook reports for a unit that can have no probe. */
        if (startswith(unit, HOOK_PREFIX))
                replace_string(&unit, entry_field(j, "SANDBOX_CHECK_UNIT"));
        return unit;
}

/* Undoes finding_format(). */
static void parse_finding(const char *message, Report *report) {
        const char *name = strstr(message, "] "), *directive = name ? strstr(name, " (") : NULL,
                   *text = directive ? strstr(directive, "): ") : NULL;

        if (message[0] != '[' || !text || directive < name + 2)
                return;

        _cleanup_free_ char *word = xstrndup(message + 1, (size_t) (name - message - 1)),
                            *check = xstrndup(name + 2, strcspn(name + 2, " ")),
                            *key = xstrndup(directive + 2, (size_t) (text - directive - 2));
        int status = status_from_string(word);
        if (status >= 0)
                report_add(report, &(Finding){ .status = (Status) status, .name = check, .directive = key },
                           "%s", text + 3);
}

static void parse_summary(const char *summary, size_t counts[]) {
        _cleanup_(strv_done) Strv words = { 0 };

        strv_split(&words, summary, " ,");
        for (size_t i = 1; i + 1 < words.n; i += 2) {
                int status = status_from_string(words.items[i + 1]);

                if (status >= 0)
                        counts[status] = strtoul(words.items[i], NULL, 10);
        }
}

static void read_start(sd_journal *j, Scope scope, uint64_t usec, History *history) {
        _cleanup_free_ char *unit = entry_field(j, scope == SCOPE_USER ? "USER_UNIT" : "UNIT");

        if (!(scope == SCOPE_USER ? entry_field_is(j, "_SYSTEMD_USER_UNIT", "init.scope") :
                                    entry_field_is(j, "_PID", "1")))
                return;

        UnitHistory *u = history_ensure(history, unit);
        replace_string(&u->started_invocation,
                       entry_field(j, scope == SCOPE_USER ? "USER_INVOCATION_ID" : "INVOCATION_ID"));
        u->started_usec = usec;
}

static bool comes_too_late(const UnitHistory *u, Scope scope, const char *invocation, uint64_t usec) {
        if (isempty(invocation))
                return false;

        /* For a user's service, journald may give the invocation of the user's manager. */
        if (scope == SCOPE_USER && !streq(invocation, u->started_invocation ?: ""))
                return false;

        return streq(invocation, u->reported_invocation ?: "") ||
                (streq(invocation, u->started_invocation ?: "") && usec > u->started_usec + LATENESS_USEC);
}

static void read_entry(sd_journal *j, Scope scope, History *history) {
        _cleanup_free_ char *message = entry_field(j, "MESSAGE");
        bool is_summary = startswith(message, "Summary: ") && endswith(message, " INFO");
        uint64_t usec = 0, monotonic = 0;

        (void) sd_journal_get_monotonic_usec(j, &monotonic, &(sd_id128_t){ 0 });
        if (entry_field_is(j, "MESSAGE_ID", SD_MESSAGE_UNIT_STARTED_STR))
                read_start(j, scope, monotonic, history);
        if (message[0] != '[' && !is_summary)
                return;

        _cleanup_free_ char *unit = sender_unit(j, scope),
                            *invocation = entry_field(j, "_SYSTEMD_INVOCATION_ID"),
                            *pid = entry_field(j, "_PID");
        if (service_name_kind(unit) == NAME_INVALID)
                return;

        UnitHistory *u = history_ensure(history, unit);
        if (comes_too_late(u, scope, invocation, monotonic))
                return;

        if (!streq(pid, u->pending_pid ?: "")) {
                report_done(&u->pending);
                replace_string(&u->pending_pid, TAKE(pid));
        }

        if (!is_summary) {
                parse_finding(message, &u->pending);
                return;
        }

        (void) sd_journal_get_realtime_usec(j, &usec);
        report_done(&u->last.report);
        u->last = (PastReport){ .report = TAKE(u->pending), .time_usec = usec };
        parse_summary(message, u->last.counts);
        replace_string(&u->reported_invocation, TAKE(invocation));
}

static int match_reports(sd_journal *j, Scope scope, sd_id128_t boot, bool all_streams) {
        /* On a standard stream, a line is named after the program. */
        const char *const alternatives[][2] = {
                { "SYSLOG_IDENTIFIER", PROGRAM_NAME },
                { "MESSAGE_ID", SD_MESSAGE_UNIT_STARTED_STR },
                { all_streams ? "_TRANSPORT" : "SYSLOG_IDENTIFIER",
                  all_streams ? "stdout" : path_basename(PROBE_PATH) },
        };
        _cleanup_free_ char *uid = xformat("%u", getuid());

        int r = journal_match(j, "_BOOT_ID", SD_ID128_TO_STRING(boot));
        if (r >= 0 && scope == SCOPE_USER)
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
static bool can_read_journal(Scope scope) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;

        return sd_journal_open(
                       &j, SD_JOURNAL_LOCAL_ONLY | (scope == SCOPE_SYSTEM ? SD_JOURNAL_SYSTEM : 0)) >= 0 &&
                sd_journal_next(j) > 0;
}

int history_read(Scope scope, const char *boot, bool all_streams, History *ret) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        sd_id128_t id;

        if (!can_read_journal(scope))
                return log_error_errno(
                        EACCES, "Cannot read the journal. That takes root, or the group systemd-journal.");

        int r = sd_journal_open(&j, SD_JOURNAL_LOCAL_ONLY);
        if (r >= 0)
                r = boot_find(j, boot, &id);
        if (r == -ENODATA)
                return log_error_errno(
                        r, "The journal has no boot %s. \"journalctl --list-boots\" lists them.", boot);
        if (r >= 0)
                r = match_reports(j, scope, id, all_streams);
        if (r >= 0)
                r = sd_journal_seek_head(j);

        while (r >= 0 && (r = sd_journal_next(j)) > 0)
                read_entry(j, scope, ret);

        return r < 0 ? log_error_errno(r, "Cannot read the journal: %m") : 0;
}
