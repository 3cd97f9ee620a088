/* SPDX-License-Identifier: MIT */

/* Anybody can log a line that looks like a report. So only journald's own fields say whose it is, and of
 * what a unit logs, only the first report at the beginning of an invocation counts: after that, the service
 * itself is running. */

#include <systemd/sd-journal.h>
#include <systemd/sd-messages.h>
#include <unistd.h>

#include "generator/basic/path.h"
#include "generator/layout.h"
#include "generator/unit-name.h"
#include "history.h"

/* journald may read the manager's "Started" before the probe's standard error. */
#define LATENESS_USEC UINT64_C(2000000)

#define LAST_LINES 6
#define QUIET_USEC UINT64_C(500000)
#define QUIET_TRIES 6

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

/* "" if the entry lacks it. */
static char *field(sd_journal *j, const char *name) {
        const void *data;
        size_t size, skip = strlen(name) + 1;

        return sd_journal_get_data(j, name, &data, &size) < 0 ?
                xstrdup("") :
                xstrndup((const char *) data + skip, size - skip);
}

static bool field_is(sd_journal *j, const char *name, const char *value) {
        _cleanup_free_ char *actual = field(j, name);

        return streq(actual, value);
}

static char *vouched_unit(sd_journal *j, Scope scope) {
        if (scope == SCOPE_USER)
                return field(j, "_SYSTEMD_USER_UNIT");
        if (!field_is(j, "_SYSTEMD_USER_UNIT", ""))
                return xstrdup("");

        /* journald cannot tell the unit of a process that is gone. Then root is taken at its word. */
        return field(j,
                     field_is(j, "_SYSTEMD_UNIT", "") && field_is(j, "_UID", "0") ? "OBJECT_SYSTEMD_UNIT" :
                                                                                    "_SYSTEMD_UNIT");
}

static char *sender_unit(sd_journal *j, Scope scope) {
        char *unit = vouched_unit(j, scope);

        /* The hook reports for a unit that can have no probe. */
        if (startswith(unit, HOOK_PREFIX))
                replace_string(&unit, field(j, "SANDBOX_CHECK_UNIT"));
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
                report_add(report, (Status) status, check, key, "%s", text + 3);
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
        _cleanup_free_ char *unit = field(j, scope == SCOPE_USER ? "USER_UNIT" : "UNIT");

        if (!(scope == SCOPE_USER ? field_is(j, "_SYSTEMD_USER_UNIT", "init.scope") :
                                    field_is(j, "_PID", "1")))
                return;

        UnitHistory *u = history_ensure(history, unit);
        replace_string(&u->started_invocation,
                       field(j, scope == SCOPE_USER ? "USER_INVOCATION_ID" : "INVOCATION_ID"));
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
        _cleanup_free_ char *message = field(j, "MESSAGE");
        bool is_summary = startswith(message, "Summary: ") && endswith(message, " INFO");
        uint64_t usec = 0, monotonic = 0;

        (void) sd_journal_get_monotonic_usec(j, &monotonic, &(sd_id128_t){ 0 });
        if (field_is(j, "MESSAGE_ID", SD_MESSAGE_UNIT_STARTED_STR))
                read_start(j, scope, monotonic, history);
        if (message[0] != '[' && !is_summary)
                return;

        _cleanup_free_ char *unit = sender_unit(j, scope), *invocation = field(j, "_SYSTEMD_INVOCATION_ID"),
                            *pid = field(j, "_PID");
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

static int add_match(sd_journal *j, const char *name, const char *value) {
        _cleanup_free_ char *match = xformat("%s=%s", name, value);

        return sd_journal_add_match(j, match, 0);
}

static bool parse_offset(const char *s, long *ret) {
        char *end;

        *ret = strtol(s, &end, 10);
        return end != s && *end == '\0' && strlen(s) < 10;
}

bool boot_is_valid(const char *boot) {
        return parse_offset(boot, &(long){ 0 }) || sd_id128_from_string(boot, NULL) >= 0;
}

typedef struct Boot {
        sd_id128_t id;
        uint64_t usec;
} Boot;

static int compare_boots(const void *a, const void *b) {
        return CMP(((const Boot *) a)->usec, ((const Boot *) b)->usec);
}

static int list_boots(sd_journal *j, Boot **boots, size_t *n) {
        _cleanup_(strv_done) Strv matches = { 0 };
        const void *data;
        size_t size;

        int r = sd_journal_query_unique(j, "_BOOT_ID");
        if (r < 0)
                return r;

        SD_JOURNAL_FOREACH_UNIQUE(j, data, size)
                strv_consume(&matches, xstrndup(data, size));

        STRV_FOREACH(match, &matches) {
                Boot boot;

                if (sd_journal_add_match(j, *match, 0) >= 0 && sd_journal_seek_tail(j) >= 0 &&
                    sd_journal_previous(j) > 0 && sd_journal_get_realtime_usec(j, &boot.usec) >= 0 &&
                    sd_id128_from_string(strchr(*match, '=') + 1, &boot.id) >= 0)
                        ARRAY_APPEND(*boots, *n, boot);
                sd_journal_flush_matches(j);
        }

        array_sort(*boots, *n, sizeof(Boot), compare_boots);
        return 0;
}

static int find_boot(sd_journal *j, const char *boot, sd_id128_t *ret) {
        _cleanup_free_ Boot *boots = NULL;
        size_t n = 0;
        long offset = 0;

        if (boot && !parse_offset(boot, &offset))
                return sd_id128_from_string(boot, ret);
        if (offset == 0)
                return sd_id128_get_boot(ret);

        int r = list_boots(j, &boots, &n);
        if (r < 0)
                return r;

        long i = offset > 0 ? offset - 1 : (long) n - 1 + offset;
        if (i < 0 || (size_t) i >= n)
                return -ENODATA;

        *ret = boots[i].id;
        return 0;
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

        int r = add_match(j, "_BOOT_ID", SD_ID128_TO_STRING(boot));
        if (r >= 0 && scope == SCOPE_USER)
                r = add_match(j, "_UID", uid);
        if (r >= 0)
                r = sd_journal_add_conjunction(j);

        FOREACH_ELEMENT(match, alternatives) {
                if (r >= 0)
                        r = add_match(j, (*match)[0], (*match)[1]);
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
                r = find_boot(j, boot, &id);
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

char *history_last_lines(Scope scope, const char *unit) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        _cleanup_(strv_done) Strv lines = { 0 };

        if (sd_journal_open(&j, SD_JOURNAL_LOCAL_ONLY) < 0)
                return xstrdup("(it cannot be read)");

        /* The first wait only sets up the watch. The others let journald catch up. */
        for (unsigned i = 0; i < QUIET_TRIES && sd_journal_wait(j, QUIET_USEC) > SD_JOURNAL_NOP; i++)
                continue;

        FOREACH_STRING(name, scope == SCOPE_USER ? "_SYSTEMD_USER_UNIT" : "_SYSTEMD_UNIT",
                       scope == SCOPE_USER ? "USER_UNIT" : "UNIT", "SYSLOG_IDENTIFIER") {
                _cleanup_free_ char *stem = service_name_prefix(unit);

                (void) add_match(j, name, streq(name, "SYSLOG_IDENTIFIER") ? stem : unit);
                (void) sd_journal_add_disjunction(j);
        }

        (void) sd_journal_seek_head(j);
        while (sd_journal_next(j) > 0) {
                _cleanup_free_ char *message = field(j, "MESSAGE");
                const char *rest = startswith(message, unit);

                /* The manager's own account of the end says nothing new. */
                if (field_is(j, "JOB_TYPE", "") && field_is(j, "UNIT_RESULT", "") &&
                    field_is(j, "EXIT_CODE", "") && field_is(j, "CPU_USAGE_NSEC", "") &&
                    !strstr(message, "world-inaccessible"))
                        strv_add(&lines, rest ? rest + strspn(rest, ": ") : message);
        }

        size_t n = MIN(lines.n, LAST_LINES);
        return n == 0 ? xstrdup("(nothing)") :
                        strv_join(&(Strv){ .items = lines.items + lines.n - n, .n = n }, " | ");
}
