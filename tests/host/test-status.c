/* SPDX-License-Identifier: MIT */

/* Which verdict "status" gives, from the journal's entries and the manager's properties. */

#include "hook/cli/status/verdict.h"
#include "probe/journal.h"
#include "tap.h"

/* Fields have "|" between them. */
#define STARTING(id) "MESSAGE_ID=7d4958e842da4a758f6c1cdc7b36dcc5|_PID=1|UNIT=a.service|INVOCATION_ID=" id
#define FROM(id) "_SYSTEMD_UNIT=a.service|_PID=7|_SYSTEMD_INVOCATION_ID=" id "|"
#define FROM_HOOK "_SYSTEMD_UNIT=systemd-sandbox-check@a.service.service|SANDBOX_CHECK_UNIT=a.service|"
#define FROM_MONITOR                                                                                       \
        "_SYSTEMD_UNIT=systemd-sandbox-check-monitor.service|_SYSTEMD_INVOCATION_ID=m|SANDBOX_CHECK_UNIT=" \
        "a.service|"
#define FROM_TIMER                                                                          \
        "_SYSTEMD_UNIT=systemd-sandbox-check-inspect.service|SANDBOX_CHECK_UNIT=a.service|" \
        "MESSAGE_ID=" MESSAGE_ID_DRIFT "|"

#define FINDING                                                                                          \
        "SANDBOX_CHECK_STATUS=FAIL|SANDBOX_CHECK_NAME=private_tmp|SANDBOX_CHECK_DIRECTIVE=PrivateTmp|"   \
        "SANDBOX_CHECK_SEEN=seen|SANDBOX_CHECK_CODE=no-plan|SANDBOX_CHECK_FILE=/f|SANDBOX_CHECK_LINE=3|" \
        "SANDBOX_CHECK_FIX=Fix.|MESSAGE=reworded"
#define SUMMARY(counts)                  \
        "MESSAGE_ID=" MESSAGE_ID_SUMMARY \
        "|MESSAGE=reworded|SANDBOX_CHECK_MODE=yes|SANDBOX_CHECK_COUNTS=" counts
#define PASSED SUMMARY("2 0 0 0")
#define FAILED SUMMARY("1 0 0 1")

/* As version 0.2 wrote them. */
#define OLD_LINE                                                                                           \
        "[FAIL] private_tmp                      (PrivateTmp): systemd rejected \"ys\" (/f:3). Fix (it): " \
        "so."
#define OLD_FINDING                                                                                   \
        "MESSAGE=" OLD_LINE "|MESSAGE_ID=98d7a5f198c942d780690e81a1289e1c|SANDBOX_CHECK_STATUS=FAIL|" \
        "SANDBOX_CHECK_NAME=private_tmp|SANDBOX_CHECK_DIRECTIVE=PrivateTmp"
#define OLD_SUMMARY_LINE "MESSAGE=Summary: 4 PASS, 1 FAIL, 2 WARN, 0 INFO"
#define OLD_SUMMARY                                                                                 \
        OLD_SUMMARY_LINE "|MESSAGE_ID=fb56216f60334f7483514b78989c81e8|SANDBOX_CHECK_VERDICT=FAIL|" \
                         "SANDBOX_CHECK_MODE=yes"

/* The manager's record of a command: flags, stamp, code, status, and when it ended. */
#define ENFORCED ""
#define OPTIONAL "ignore-failure"
#define PROBE(flags, code, status) "|ExecStartPre=" flags ",stamp," code "," status ",2"
#define PROBE_FORGOTTEN "|ExecStartPre=,stamp,0,0,0"
#define RUNNING(id) "InvocationID=" id "|SubState=running|ExecMainStartTimestamp=5"
#define REFUSED(id) "InvocationID=" id "|SubState=failed|Result=exit-code"

typedef struct Case {
        const char *description;
        const char *const *journal;
        const char *manager;
        const char *refused; /* the invocation in the record of a refusal */
        const char *wanted;  /* exit status, verdict, counts of PASS and FAIL, notes */
        const char *finding;
        const char *mode;
} Case;

static const Case cases[] = {
        { .description = "a report of the last start counts",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = RUNNING("1"),
          .wanted = "0 PASS 2/0" },
        { .description = "a finding is read from its fields",
          .journal = STRINGS(FROM("1") FINDING, FROM("1") FAILED),
          .manager = REFUSED("1"),
          .wanted = "1 FAIL 1/1 refused",
          .finding = "no-plan private_tmp PrivateTmp: seen (/f:3). Fix." },
        { .description = "the entries of version 0.2 are read",
          .journal = STRINGS(FROM("1") OLD_FINDING, FROM("1") OLD_SUMMARY),
          .manager = REFUSED("1"),
          .wanted = "1 FAIL 4/1 refused",
          .finding = "- private_tmp PrivateTmp: systemd rejected \"ys\" (/f:3). Fix (it): so." },
        { .description = "so are lines from standard error",
          .journal = STRINGS(FROM("1") "MESSAGE=" OLD_LINE, FROM("1") OLD_SUMMARY_LINE),
          .manager = RUNNING("1"),
          .mode = "warn",
          .wanted = "1 FAIL 4/1",
          .finding = "- private_tmp PrivateTmp: systemd rejected \"ys\" (/f:3). Fix (it): so." },
        { .description = "the service's own lines are no report",
          .journal = STRINGS(FROM("1") "MESSAGE=[ (] ): x", FROM("1") "MESSAGE=[]",
                             FROM("1") "MESSAGE=Summary: 3 INFO"),
          .manager = RUNNING("1"),
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "nor is a second summary",
          .journal = STRINGS(FROM("1") FAILED, FROM("1") PASSED "|SANDBOX_CHECK_INVOCATION_ID=1"),
          .manager = REFUSED("1"),
          .wanted = "1 FAIL 1/1 refused" },
        { .description = "the PASS of an earlier start does not count",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = RUNNING("2") PROBE_FORGOTTEN,
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "nor does it where only the journal knows of the later one",
          .journal = STRINGS(STARTING("1"), FROM("1") PASSED, STARTING("2")),
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "a report without an invocation is of the start before it",
          .journal = STRINGS(STARTING("1"), "_UID=0|OBJECT_SYSTEMD_UNIT=a.service|" PASSED),
          .manager = RUNNING("2"),
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "the manager's record shows a refusal whose lines were dropped",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = REFUSED("2") PROBE(ENFORCED, "1", "1"),
          .wanted = "1 FAIL 0/1 refused" },
        { .description = "and outweighs a report that claims a PASS",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = RUNNING("1") PROBE(OPTIONAL, "1", "1"),
          .mode = "warn",
          .wanted = "1 FAIL 0/1" },
        { .description = "a probe that could not be executed refused the start",
          .manager = REFUSED("1") PROBE(ENFORCED, "1", "203"),
          .wanted = "1 ERROR 0/1 refused" },
        { .description = "a User= that does not exist is systemd's own failure",
          .manager = REFUSED("1") PROBE(ENFORCED, "1", "217"),
          .wanted = "1 ERROR 0/1 setup-failed" },
        { .description = "so is a missing WorkingDirectory=",
          .manager = REFUSED("1") PROBE(ENFORCED, "1", "200"),
          .wanted = "1 ERROR 0/1 setup-failed" },
        { .description = "a probe that was killed in warn mode could not check",
          .manager = RUNNING("1") PROBE(OPTIONAL, "2", "9"),
          .mode = "warn",
          .wanted = "2 ERROR 0/1" },
        { .description = "status 0 proves a PASS",
          .manager = RUNNING("1") PROBE(ENFORCED, "1", "0"),
          .wanted = "0 PASS 0/0" },
        { .description = "but not in warn mode, where a missing probe has it too",
          .manager = RUNNING("1") PROBE(OPTIONAL, "1", "0"),
          .mode = "warn",
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "an early failure that nothing explains may be a refusal",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = REFUSED("2") PROBE_FORGOTTEN,
          .wanted = "1 - 0/0 maybe-refused" },
        { .description = "the record of a refusal outlasts the journal and a reload",
          .manager = REFUSED("2") PROBE_FORGOTTEN,
          .refused = "2",
          .wanted = "1 FAIL 0/1 refused",
          .finding = "report-lost opt_in X-SandboxCheck: the report is not in the journal, but the start is "
                     "on record as refused: why. Run \"systemd-sandbox-check check\" for the findings." },
        { .description = "but says nothing of a later start",
          .journal = STRINGS(FROM("3") PASSED),
          .manager = RUNNING("3"),
          .refused = "2",
          .wanted = "0 PASS 2/0" },
        { .description = "the hook's record outweighs the PASS of the start before it",
          .journal = STRINGS(FROM_HOOK PASSED, STARTING("1")),
          .manager = "InvocationID=1|SubState=dead|ExecMainStartTimestamp=3",
          .refused = "",
          .wanted = "1 FAIL 0/1 refused" },
        { .description = "and not that of a start after it",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = "InvocationID=1|SubState=dead|ExecMainStartTimestamp=5",
          .refused = "",
          .wanted = "0 PASS 2/0" },
        { .description = "an early failure is no refusal if the unit's own command explains it",
          .manager = REFUSED("1") "|ExecStartPre=,,1,1,2" PROBE_FORGOTTEN,
          .wanted = "1 - 0/0 failed no-verdict" },
        { .description = "a start under way does not hide a loop of refusals",
          .journal = STRINGS(FROM("1") FAILED),
          .manager = "InvocationID=2|SubState=start-pre|NRestarts=4",
          .wanted = "1 FAIL 1/1 refused" },
        { .description = "a refusal that is repeated in one line keeps its findings",
          .journal = STRINGS(FROM("1") FINDING, FROM("1") FAILED,
                             FROM("2") "MESSAGE_ID=" MESSAGE_ID_REFUSAL "|SANDBOX_CHECK_COUNTS=1 0 0 1"),
          .manager = REFUSED("2"),
          .wanted = "1 FAIL 1/1 refused",
          .finding = "no-plan private_tmp PrivateTmp: seen (/f:3). Fix." },
        { .description = "the hook's refusal comes before any invocation",
          .journal = STRINGS(STARTING("1"), FROM_HOOK FAILED),
          .manager = "InvocationID=1|SubState=dead",
          .wanted = "1 FAIL 1/1 refused" },
        { .description = "the hook's PASS is of the start that follows",
          .journal = STRINGS(FROM_HOOK PASSED, STARTING("1")),
          .manager = RUNNING("1"),
          .wanted = "0 PASS 2/0" },
        { .description = "and of no later one",
          .journal = STRINGS(FROM_HOOK PASSED, STARTING("1"), STARTING("2")),
          .manager = RUNNING("2"),
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "a service that passed and then failed is noted",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = REFUSED("1") "|ExecMainStartTimestamp=5",
          .wanted = "1 PASS 2/0 failed" },
        { .description = "so is one that failed with a FAIL in warn mode",
          .journal = STRINGS(FROM("1") FAILED),
          .manager = REFUSED("1") "|ExecMainStartTimestamp=5" PROBE(OPTIONAL, "1", "0"),
          .mode = "warn",
          .wanted = "1 FAIL 1/1 failed" },
        { .description = "one whose report is gone",
          .manager = REFUSED("1") "|ExecMainStartTimestamp=5" PROBE_FORGOTTEN,
          .wanted = "1 - 0/0 failed no-verdict" },
        { .description = "and one that could not be checked",
          .manager = REFUSED("1") "|ExecMainStartTimestamp=5" PROBE(OPTIONAL, "2", "9"),
          .mode = "warn",
          .wanted = "1 ERROR 0/1 failed" },
        { .description = "a loop shows while the next start is being checked",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = "InvocationID=2|SubState=start-pre|NRestarts=3",
          .wanted = "1 - 0/0 restarting no-verdict" },
        { .description = "and while it waits after a failure",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = "InvocationID=1|SubState=auto-restart|Result=signal|ExecMainStartTimestamp=5",
          .wanted = "1 PASS 2/0 restarting" },
        { .description = "a job that ended well and waits for its next turn is in no loop",
          .journal = STRINGS(FROM("1") PASSED),
          .manager =
                  "InvocationID=1|SubState=auto-restart|Result=success|NRestarts=9|ExecMainStartTimestamp=5",
          .wanted = "0 PASS 2/0" },
        { .description = "nor is a service that was stopped",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = "InvocationID=1|SubState=dead|NRestarts=3|ExecMainStartTimestamp=999000000",
          .wanted = "0 PASS 2/0" },
        { .description = "each report that the monitor copies counts, for the start that it names",
          .journal = STRINGS(FROM_MONITOR FAILED "|SANDBOX_CHECK_INVOCATION_ID=1",
                             FROM_MONITOR PASSED "|SANDBOX_CHECK_INVOCATION_ID=2"),
          .manager = RUNNING("2"),
          .wanted = "0 PASS 2/0" },
        { .description = "and for no other",
          .journal = STRINGS(FROM_MONITOR PASSED "|SANDBOX_CHECK_INVOCATION_ID=1"),
          .manager = RUNNING("2"),
          .wanted = "0 - 0/0 no-verdict" },
        { .description = "a service that keeps restarting is noted",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = "InvocationID=1|SubState=running|NRestarts=3|ExecMainStartTimestamp=999000000",
          .wanted = "1 PASS 2/0 restarting" },
        { .description = "but not once it has stayed up",
          .journal = STRINGS(FROM("1") PASSED),
          .manager = RUNNING("1") "|NRestarts=3",
          .wanted = "0 PASS 2/0" },
#define DRIFT FROM_TIMER FINDING, FROM_TIMER "SANDBOX_CHECK_VERDICT=FAIL|SANDBOX_CHECK_INVOCATION_ID=1"
        { .description = "drift stands beside the verdict",
          .journal = STRINGS(FROM("1") PASSED, DRIFT),
          .manager = RUNNING("1"),
          .wanted = "1 PASS 2/0 drift" },
        { .description = "until the timer finds none",
          .journal = STRINGS(FROM("1") PASSED, DRIFT,
                             FROM_TIMER "SANDBOX_CHECK_VERDICT=PASS|SANDBOX_CHECK_INVOCATION_ID=1"),
          .manager = RUNNING("1"),
          .wanted = "0 PASS 2/0" },
        { .description = "which nobody else can say",
          .journal = STRINGS(FROM("1") PASSED, DRIFT,
                             FROM("1") "MESSAGE_ID=" MESSAGE_ID_DRIFT
                                       "|SANDBOX_CHECK_UNIT=a.service|SANDBOX_CHECK_VERDICT=PASS"),
          .manager = RUNNING("1"),
          .wanted = "1 PASS 2/0 drift" },
        { .description = "a restart ends it",
          .journal = STRINGS(DRIFT, FROM("2") PASSED),
          .manager = RUNNING("2"),
          .wanted = "0 PASS 2/0" },
        { .description = "so does a stop",
          .journal = STRINGS(FROM("1") PASSED, DRIFT),
          .manager = "InvocationID=1|SubState=dead",
          .wanted = "0 PASS 2/0" },
};

static void read_journal(const char *const *entries, History *history) {
        for (; entries && *entries; entries++) {
                _cleanup_(log_entry_done) LogEntry e = { .realtime_usec = 1, .monotonic_usec = 1 };
                _cleanup_(strv_done) Strv fields = { 0 };

                strv_split(&fields, *entries, "|");
                STRV_FOREACH(field, &fields)
                        log_entry_add(&e, *field, strlen(*field));
                history_add_entry(history, &e);
        }
}

static LoadedCommand parse_command(char *fields) {
        LoadedCommand c = { .ignores_failure = streq(strsep(&fields, ","), OPTIONAL) };
        const char *stamp = strsep(&fields, ",");

        c.stamp = isempty(stamp) ? NULL : xstrdup(stamp);
        c.code = (int) strtol(strsep(&fields, ","), NULL, 10);
        c.status = (int) strtol(strsep(&fields, ","), NULL, 10);
        c.exit_usec = strtoull(fields, NULL, 10);
        return c;
}

static void read_manager(const char *text, LastStart *ret) {
        _cleanup_(strv_done) Strv properties = { 0 };
        _cleanup_(unit_state_done) UnitState state = { 0 };

        strv_split(&properties, text, "|");
        STRV_FOREACH(property, &properties) {
                char *value = *property;
                const char *name = strsep(&value, "=");

                if (streq(name, "InvocationID"))
                        replace_string(&state.invocation_id, xstrdup(value));
                else if (streq(name, "Result"))
                        replace_string(&state.result, xstrdup(value));
                else if (streq(name, "SubState"))
                        state.sub_state = sub_state_from_string(value);
                else if (streq(name, "NRestarts"))
                        state.n_restarts = strtoull(value, NULL, 10);
                else if (streq(name, "ExecMainStartTimestamp"))
                        state.main_start_usec = strtoull(value, NULL, 10);
                else if (streq(name, "ExecStartPre"))
                        ARRAY_APPEND(state.exec_start_pre.items, state.exec_start_pre.n,
                                     parse_command(value));
                else
                        abort();
        }
        last_start_from_state(&state, ret);
}

static void try_case(const Case *c) {
        _cleanup_(history_done) History history = { .scope = SCOPE_SYSTEM };
        _cleanup_(last_start_done) LastStart start = { 0 };
        _cleanup_(results_done) Results results = { 0 };
        Result *result = results_add(&results, "a.service");
        Buffer got = { 0 };

        result->gated = true;
        result->mode = c->mode ?: "yes";
        read_journal(c->journal, &history);
        read_manager(c->manager ?: "", &start);
        if (c->refused) {
                _cleanup_(refusal_done) Refusal refusal = { xstrdup(c->refused), xstrdup("why."), 4 };

                last_start_take_refusal(&start, &refusal);
        }
        verdict_find(SCOPE_SYSTEM, &start, history_of(&history, result->unit), 1000000000, result);
        drift_find(SCOPE_SYSTEM, &start, history_of(&history, result->unit), result);

        buffer_addf(&got, "%d %s %zu/%zu", result_exit_status(result), result_verdict(result) ?: "-",
                    result_count(result, STATUS_PASS), result_count(result, STATUS_FAIL));
        FOREACH_NOTE(note, result)
                buffer_addf(&got, " %s", notes[note].name);
        is(buffer_finish(&got), c->wanted, c->description);

        if (c->finding && ok(result->report.n_findings == 1, "it has one finding")) {
                const Finding *f = result->report.findings;
                _cleanup_free_ char *message = finding_message(f);

                is(xformat("%s %s %s: %s", codes[f->code].name ?: "-", f->name, f->directive, message),
                   c->finding, "with all its parts");
        }
}

int main(void) {
        FOREACH_ELEMENT(c, cases)
                try_case(c);
        return 0;
}
