/* SPDX-License-Identifier: MIT */

/* Finds the probe's entries by its PID and its times, and logs them again. */

/* pam_systemd moves the probe to a session's scope, and journald files its report there. Only root may say
 * that an entry is about another unit. */

#include <sys/uio.h>

#include "generator/lib/basic/layout.h"
#include "hook/journal/journal-entries.h"
#include "hook/journal/log-entry.h"
#include "hook/manager/unit-state.h"
#include "relay.h"

static void send_copy(const LogEntry *e, const char *id) {
        _cleanup_(strv_done) Strv fields = { 0 };

        MAP_FOREACH(slot, &e->fields)
                if (STR_IN_SET(slot->key, "MESSAGE", "MESSAGE_ID", "PRIORITY") ||
                    (startswith(slot->key, "SANDBOX_CHECK_") && !streq(slot->key, "SANDBOX_CHECK_UNIT")))
                        strv_consume(&fields, xformat("%s=%s", slot->key, (const char *) slot->value));
        strv_add(&fields, "SYSLOG_IDENTIFIER=" PROGRAM_NAME);
        strv_consume(&fields, xformat("SANDBOX_CHECK_UNIT=%s", id));

        /* "journalctl -u" shows root's own entry already, and then only "status" needs the copy. */
        if (!log_entry_is(e, "_UID", "0") || !log_entry_is(e, "OBJECT_SYSTEMD_UNIT", id))
                strv_consume(&fields, xformat("OBJECT_SYSTEMD_UNIT=%s", id));

        _cleanup_free_ struct iovec *iovec = xcalloc(fields.n, sizeof(struct iovec));
        for (size_t i = 0; i < fields.n; i++)
                iovec[i] = (struct iovec){ .iov_base = fields.items[i], .iov_len = strlen(fields.items[i]) };
        (void) sd_journal_sendv(iovec, (int) fields.n);
}

/* Anybody can log a line that looks like ours, but not under the probe's PID while it ran. */
static int relay_entries(const LoadedCommand *probe, const char *id) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        _cleanup_free_ char *pid = xformat("%u", probe->pid);
        uint64_t end_usec = probe->exit_usec + LATENESS_USEC;
        int r;

        if ((r = journal_open(&j)) < 0 || (r = journal_match(j, "_PID", pid)) < 0 ||
            (r = sd_journal_seek_realtime_usec(j, probe->start_usec)) < 0)
                return r;

        while ((r = sd_journal_next(j)) > 0) {
                _cleanup_(log_entry_done) LogEntry e = { 0 };

                log_entry_load(j, &e);
                if (e.realtime_usec > end_usec)
                        break;

                /* The PAM modules log under the same PID, through syslog. */
                if (!log_entry_is(&e, "_SYSTEMD_UNIT", id) &&
                    (log_entry_is(&e, "SYSLOG_IDENTIFIER", PROGRAM_NAME) ||
                     log_entry_is(&e, "_TRANSPORT", "stdout")))
                        send_copy(&e, id);
        }
        return r;
}

int relay_report(sd_bus *bus, const char *id) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        int r = unit_state_fetch(bus, id, UNIT_EXEC_START_PRE, &state);
        if (r < 0)
                return r;

        const LoadedCommand *probe = unit_state_probe(&state);
        return probe && probe->code != 0 ? relay_entries(probe, id) : 0;
}
