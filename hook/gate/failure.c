/* SPDX-License-Identifier: MIT */

/* Tells a refusal from other failures by how the probe ended. */

#include <signal.h>
#include <systemd/sd-journal.h>

#include "failure.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/setup-steps.h"
#include "hook/journal/finding-log.h"
#include "hook/journal/journal-entries.h"
#include "hook/journal/unit-log.h"
#include "hook/manager/unit-state.h"
#include "probe/journal.h"
#include "probe/refusal-text.h"
#include "refusal.h"

/* Why the probe's end stopped the start, or NULL if it did not. */
static char *reason_from_status(const UnitState *state) {
        const LoadedCommand *probe = unit_state_ended_probe(state);

        if (!probe)
                return NULL;
        if (unit_state_was_refused(state))
                return xstrdup("its sandbox check failed, and the report did not reach the journal. "
                               "\"" PROGRAM_NAME " check\" shows it.");
        if (probe->code == CLD_EXITED)
                /* With any other status of systemd's own, ExecStart= would have failed in the same way. */
                return probe->status == EXIT_STATUS_EXEC ?
                        xstrdup("the probe " PROBE_PATH " could not be executed in its sandbox.") :
                        NULL;
        if (streq(state->result, "timeout"))
                return xstrdup("the probe did not finish within TimeoutStartSec=.");

        /* This one comes from "systemctl stop". */
        return probe->status == SIGTERM ? NULL :
                                          xformat("the probe was killed (%s).", strsignal(probe->status));
}

/* The rest of the last message of an invocation that begins like this, or NULL. */
static char *find_message(const char *invocation_id, const char *prefix) {
        _cleanup_(sd_journal_closep) sd_journal *journal = NULL;

        int r = journal_open(&journal);
        FOREACH_STRING(field, "_SYSTEMD_INVOCATION_ID", "SANDBOX_CHECK_INVOCATION_ID") {
                if (r >= 0)
                        r = journal_match(journal, field, invocation_id);
                if (r >= 0)
                        r = sd_journal_add_disjunction(journal);
        }
        if (r >= 0)
                r = sd_journal_seek_tail(journal);

        while (r >= 0 && sd_journal_previous(journal) > 0) {
                _cleanup_free_ char *message = entry_field(journal, "MESSAGE");
                const char *rest = startswith(message, prefix);

                if (rest)
                        return xstrndup(rest, strcspn(rest, "\n"));
        }
        return NULL;
}

static int record_refusal(Scope scope, const char *id, const char *invocation_id, const char *otherwise) {
        _cleanup_free_ char *reason = find_message(invocation_id, REFUSAL_PREFIX);

        if (!reason) {
                /* A probe without a plan knows why, but not whether it is enforced. */
                _cleanup_free_ char *finding = find_message(invocation_id, "[FAIL] ");
                const char *seen = strstr(finding ?: "", "): ");

                reason = xstrdup(seen ? seen + strlen("): ") : otherwise);

                _cleanup_free_ char *line = xformat(REFUSAL_PREFIX "%s", reason),
                                    *way_back = refusal_way_back(scope, id);
                unit_log(scope, id, LOG_CRIT, MESSAGE_ID_REFUSAL, line);
                unit_log(scope, id, LOG_CRIT, MESSAGE_ID_WAY_BACK, way_back);
        }

        int r = refusal_write(scope, id, invocation_id, reason);
        if (r < 0)
                (void) log_error_errno(r, "Cannot record the refusal of %s: %m", id);
        return r < 0 ? EXIT_CANNOT_CHECK : 0;
}

static bool has_pointed_to_diagnose(const char *invocation_id) {
        _cleanup_(sd_journal_closep) sd_journal *journal = NULL;

        return journal_open(&journal) >= 0 &&
                journal_match(journal, "MESSAGE_ID", MESSAGE_ID_TOO_TIGHT) >= 0 &&
                journal_match(journal, "SANDBOX_CHECK_INVOCATION_ID", invocation_id) >= 0 &&
                sd_journal_next(journal) > 0;
}

static void point_to_diagnose(Scope scope, const char *id, const UnitState *state) {
        const LoadedCommand *probe = unit_state_ended_probe(state);
        bool passed = probe && probe->status == 0;

        /* It says itself why it failed. */
        if (startswith(id, WATCHER_PREFIX))
                return;

        /* After a reload the manager has forgotten the probe, but not the main process. */
        if (!(probe ? passed || probe->status == STEP_NAMESPACE : state->main_start_usec > 0) ||
            streq(state->result, "start-limit-hit") || has_pointed_to_diagnose(state->invocation_id))
                return;

        _cleanup_(strv_done) Strv fields = { 0 };
        _cleanup_free_ char *advice = diagnose_advice(scope, id),
                            *text = xformat("The sandbox %smay be too tight. %s",
                                            passed ? "passed its check, but " : "", advice);

        strv_consume(&fields, xformat("SANDBOX_CHECK_INVOCATION_ID=%s", state->invocation_id));
        (void) finding_log_send(&(FindingLog){ .scope = scope,
                                               .unit = id,
                                               .identifier = PROGRAM_NAME,
                                               .message_id = MESSAGE_ID_TOO_TIGHT },
                                LOG_NOTICE, text, &fields);
}

int failure_record(sd_bus *bus, Scope scope, void *instance) {
        _cleanup_(unit_state_done) UnitState state = { 0 };
        _cleanup_(refusal_done) Refusal last = { 0 };
        _cleanup_free_ char *id = NULL;

        int r = unit_of_hook(bus, instance, &id);
        if (r < 0)
                return r;

        r = unit_state_fetch(bus, id,
                             UNIT_INVOCATION_ID | UNIT_RESULT | UNIT_EXEC_MAIN_START_TIMESTAMP |
                                     UNIT_EXEC_START_PRE,
                             &state);
        if (r < 0)
                return r;

        /* The start limit fails a unit once more, with no new invocation. */
        const char *invocation_id = state.invocation_id;
        if (refusal_read(scope, id, &last) >= 0 && streq(last.invocation_id, invocation_id))
                return 0;

        _cleanup_free_ char *reason = reason_from_status(&state);
        if (!reason) {
                refusal_remove(scope, id);
                point_to_diagnose(scope, id, &state);
                return 0;
        }

        (void) refusal_collect_garbage(bus, scope);
        return record_refusal(scope, id, invocation_id, reason);
}
