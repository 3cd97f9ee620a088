/* SPDX-License-Identifier: MIT */

/* Parses three of the kernel's messages, from the journal and from auditd's file. */

/* Without auditd, an audit record goes to the kernel's log, and with it to auditd's file. journald gets a
 * copy of either only if its audit socket is enabled. */

#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/path.h"
#include "hook/journal/journal-entries.h"
#include "hook/journal/log-entry.h"
#include "kernel-log.h"

#define AUDITD_FILE "/var/log/audit/audit.log"
#define AUDITD_PREFIX "type=SECCOMP msg=audit("

/* Any user can have processes killed by a filter of their own. The latest records stay. */
#define RECORDS_MAX 1024

/* What follows a key such as " pid=", or "". The kernel gives a name with a space or a quote in hex. */
static const char *value_of(const char *line, const char *key) {
        const char *found = strstr(line, key);

        return found ? found + strlen(key) : "";
}

static uint32_t number_of(const char *line, const char *key) {
        return (uint32_t) strtoul(value_of(line, key), NULL, 10);
}

static void set_name(Actor *actor, const char *name, size_t length) {
        memcpy(actor->name, name, MIN(length, sizeof(actor->name) - 1));
}

static void read_audit_name(const char *value, Actor *actor) {
        if (value[0] == '"') {
                set_name(actor, value + 1, strcspn(value + 1, "\""));
                return;
        }

        for (size_t i = 0; i < sizeof(actor->name) - 1 && strspn(value, DIGITS "ABCDEF") >= 2;
             i++, value += 2)
                actor->name[i] = (char) strtoul((char[]){ value[0], value[1], '\0' }, NULL, 16);
}

static bool parse_kill(const char *line, KernelRecord *record) {
        Event *e = &record->event;

        /* SystemCallLog= gives such records too, without a signal. */
        if (!(startswith(line, "audit: type=1326 ") || startswith(line, "SECCOMP ") ||
              startswith(line, AUDITD_PREFIX)) ||
            number_of(line, " sig=") != SIGSYS)
                return false;

        e->kind = EVENT_KILLED_CALL;
        e->by_filter = true;
        e->call = (int) number_of(line, " syscall=");
        e->is_foreign = number_of(line, " compat=") != 0;
        e->actor.pid = number_of(line, " pid=");
        e->actor.uid = number_of(line, " uid=");
        e->actor.gid = number_of(line, " gid=");
        read_audit_name(value_of(line, " comm="), &e->actor);
        record->in_login = number_of(line, " auid=") != UINT32_MAX;
        return true;
}

static bool is_in_cgroup(const char *value, const char *cgroup) {
        const char *rest = startswith(value, cgroup);

        return rest && strchr("/,", rest[0]);
}

static bool parse_oom_kill(const char *line, const char *cgroup, KernelRecord *record) {
        const char *name = value_of(line, ",task="), *after = NULL;

        /* The process chooses its name. */
        for (const char *next = name; (next = strstr(next, ",pid=")); next++)
                after = next;

        if (!startswith(line, "oom-kill:") || !after ||
            !is_in_cgroup(value_of(line, ",task_memcg="), cgroup))
                return false;

        record->event.kind = EVENT_OOM_KILL;
        record->event.actor.pid = number_of(after, ",pid=");
        record->event.actor.uid = number_of(after, ",uid=");
        set_name(&record->event.actor, name, (size_t) (after - name));
        record->event.by_own_limit =
                startswith(startswith(value_of(line, ",oom_memcg="), cgroup) ?: "", ",");
        return true;
}

/* The kernel says this once in the life of a cgroup. */
static bool parse_refused_fork(const char *line, const char *cgroup, KernelRecord *record) {
        if (!is_in_cgroup(startswith(line, "cgroup: fork rejected by pids controller in ") ?: "", cgroup))
                return false;

        record->event.kind = EVENT_FAILED_CALL;
        record->event.call = SYS_clone;
        record->event.error = EAGAIN;
        return true;
}

void kernel_log_add(KernelLog *log, const char *line, uint64_t usec) {
        KernelRecord record = { .event = { .usec = usec, .count = 1, .call = -1 } };

        if (!parse_kill(line, &record) && !parse_oom_kill(line, log->cgroup, &record) &&
            !parse_refused_fork(line, log->cgroup, &record))
                return;

        FOREACH_KERNEL_RECORD(known, log)
                if (record.event.actor.pid != 0 && known->event.actor.pid == record.event.actor.pid &&
                    known->event.call == record.event.call)
                        return;

        if (log->n == RECORDS_MAX)
                memmove(log->records, log->records + 1, --log->n * sizeof(KernelRecord));
        ARRAY_APPEND(log->records, log->n, record);
}

static int read_journal(KernelLog *log, uint64_t since_usec) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;

        /* What a program writes to /dev/kmsg gets another facility than the kernel's. */
        int r = journal_open_boot(&j);
        if (r >= 0)
                r = journal_match(j, "_TRANSPORT", "kernel");
        if (r >= 0)
                r = journal_match(j, "SYSLOG_FACILITY", "0");
        if (r >= 0)
                r = sd_journal_add_disjunction(j);
        if (r >= 0)
                r = journal_match(j, "_AUDIT_TYPE", "1326");
        if (r >= 0)
                r = journal_seek_since(j, since_usec);

        while (r >= 0 && (r = sd_journal_next(j)) > 0) {
                _cleanup_free_ char *message = entry_field(j, "MESSAGE");
                uint64_t usec;

                if (sd_journal_get_monotonic_usec(j, &usec, &(sd_id128_t){ 0 }) >= 0 && usec >= since_usec)
                        kernel_log_add(log, message, usec);
        }
        return r;
}

static void read_auditd_file(KernelLog *log, uint64_t since_usec) {
        const uint64_t boot_usec = clock_usec(CLOCK_REALTIME) - clock_usec(CLOCK_MONOTONIC);
        _cleanup_free_ char *line = NULL;
        size_t size = 0;

        FILE *f = fopen(AUDITD_FILE, "re");
        if (!f)
                return;

        while (getline(&line, &size, f) > 0) {
                /* name_format= puts the host's name first. */
                const char *record = startswith(line, "node=") ? value_of(line, " ") : line,
                           *time = startswith(record, AUDITD_PREFIX);
                if (!time)
                        continue;

                /* Its clock is coarse, and its time is rounded down. */
                uint64_t usec = (uint64_t) (strtod(time, NULL) * 1e6) + 10000;
                if (usec >= boot_usec && usec - boot_usec >= since_usec)
                        kernel_log_add(log, record, usec - boot_usec);
        }
        (void) fclose(f);
}

int kernel_log_read(KernelLog *log, uint64_t since_usec) {
        int r = read_journal(log, since_usec);
        if (r < 0)
                return log_error_errno(r, "Cannot read the journal: %m.");

        read_auditd_file(log, since_usec);
        return 0;
}

void kernel_log_done(KernelLog *log) {
        free(TAKE(*log).records);
}
