/* SPDX-License-Identifier: MIT */

/* Goes by the PID wherever another record has that, and else by the time and the user. */

#include <inttypes.h>
#include <systemd/sd-messages.h>

#include "hook/journal/journal-entries.h"
#include "ownership.h"

#define SHELL_STATUS_OF_SIGSYS (128 + SIGSYS)

bool end_shows_sigsys(const End *end) {
        return end->status == (end->code == CLD_EXITED ? SHELL_STATUS_OF_SIGSYS : SIGSYS);
}

static bool is_near(uint64_t a, uint64_t b) {
        return MAX(a, b) - MIN(a, b) <= SAME_EVENT_USEC;
}

/* A service that starts as root may become anybody. */
static bool user_fits(const RunLog *run, const KernelRecord *record) {
        uint32_t uid = record->event.actor.uid;

        if (record->in_login && run->unit->scope == SCOPE_SYSTEM && !run->unit->settings.has_pam)
                return false;
        return run->actor.uid == UINT32_MAX ? uid_is_dynamic(uid) :
                                              run->actor.uid == 0 || run->actor.uid == uid;
}

Ownership kill_ownership(const RunLog *run, const KernelRecord *record) {
        const Event *e = &record->event;
        bool was_running = !active_state_is_stopped(run->last.state.active_state) || run->n_ends == 0;
        Ownership best = OWNED_BY_OTHER;

        FOREACH_ELEMENT(commands, run->last.commands)
                FOREACH_LOADED_COMMAND(c, commands)
                        if (c->pid == e->actor.pid)
                                return OWNED_SURELY;
        if (run->last.main_pid == e->actor.pid)
                return OWNED_SURELY;
        if (!user_fits(run, record))
                return OWNED_BY_OTHER;

        FOREACH_END(end, run) {
                was_running = was_running || end->usec + SAME_EVENT_USEC >= e->usec;

                /* A command that was itself killed, under another PID, had a reason of its own. */
                if (is_near(end->usec, e->usec) && (end->code == CLD_EXITED || end->pid == 0))
                        best = MAX(best, end_shows_sigsys(end) ? OWNED_SURELY : OWNED_LIKELY);
        }
        return MAX(best, was_running ? OWNED_PERHAPS : OWNED_BY_OTHER);
}

Ownership kill_ownership_by_entry(const RunLog *run, const KernelRecord *record, const LogEntry *e) {
        _cleanup_free_ char *pid = xformat("%" PRIu32, record->event.actor.pid);
        bool is_of_user = run->unit->scope == SCOPE_USER;

        if (log_entry_is(e, "_PID", pid) && !log_entry_is(e, "_SYSTEMD_UNIT", ""))
                return run_log_is_sender(run, e) ? OWNED_SURELY : OWNED_BY_OTHER;

        /* systemd-coredump logs as the user that crashed, or as its own. */
        if (log_entry_is(e, "COREDUMP_PID", pid) &&
            startswith(log_entry_get(e, "_SYSTEMD_UNIT"), "systemd-coredump@"))
                return log_entry_is(e, is_of_user ? "COREDUMP_USER_UNIT" : "COREDUMP_UNIT", run->unit->id) ?
                        OWNED_SURELY :
                        OWNED_BY_OTHER;
        return OWNED_PERHAPS;
}

/* Another service has ended as one does whose process was killed. */
static bool is_end_of_other(const RunLog *run, const KernelRecord *record, const LogEntry *e) {
        uint64_t status;

        return log_entry_is(e, "_PID", "1") && !log_entry_is(e, "UNIT", run->unit->id) &&
                is_near(e->monotonic_usec, record->event.usec) &&
                parse_u64(log_entry_get(e, "EXIT_STATUS"), 10, &status) >= 0 &&
                end_shows_sigsys(
                        &(End){ .code = log_entry_is(e, "EXIT_CODE", "exited") ? CLD_EXITED : CLD_KILLED,
                                .status = (int) status });
}

Ownership kill_find_ownership(const RunLog *run, const KernelRecord *record) {
        _cleanup_free_ char *pid = xformat("%" PRIu32, record->event.actor.pid);
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        const char *const alternatives[][2] = {
                { "_PID", pid },
                { "COREDUMP_PID", pid },
                { "MESSAGE_ID", SD_MESSAGE_UNIT_PROCESS_EXIT_STR },
        };
        Ownership ownership = kill_ownership(run, record);

        int r = journal_open_boot(&j);
        FOREACH_ELEMENT(match, alternatives) {
                if (r >= 0)
                        r = journal_match(j, (*match)[0], (*match)[1]);
                if (r >= 0)
                        r = sd_journal_add_disjunction(j);
        }
        if (r >= 0)
                r = journal_seek_since(j, run->since_usec);

        while (r >= 0 && sd_journal_next(j) > 0) {
                _cleanup_(log_entry_done) LogEntry e = { 0 };

                log_entry_load(j, &e);
                Ownership told = kill_ownership_by_entry(run, record, &e);
                if (told != OWNED_PERHAPS)
                        return told;
                if (ownership < OWNED_SURELY && is_end_of_other(run, record, &e))
                        ownership = OWNED_BY_OTHER;
        }
        return ownership;
}
