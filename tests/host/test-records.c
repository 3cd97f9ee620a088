/* SPDX-License-Identifier: MIT */

/* Which of the journal's entries and the kernel's messages count, and whose they are. The messages are from
 * systemd 252 and 257 on Debian. */

#include <systemd/sd-messages.h>

#include "hook/watch/records/ownership.h"
#include "tap.h"

#define CGROUP "/system.slice/a.service"
#define SECONDS(n) (UINT64_C(1000000) * (n))

#define KILL(comm, sig)                                                                             \
        "auid=4294967295 uid=65534 gid=65533 ses=4294967295 subj=unconfined pid=334 comm=" comm " " \
        "exe=\"/usr/bin/uname\" sig=" sig                                                           \
        " arch=c000003e syscall=63 compat=0 ip=0x7ffff7eb0b07 code=0x80000000"
#define OOM(of_limit, of_task, task)                                    \
        "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/" \
        ",mems_allowed=0-1,oom_memcg=" of_limit ",task_memcg=" of_task ",task=" task ",pid=462,uid=7"

static void test_lines(const char *const *lines, const char *wanted, const char *description) {
        _cleanup_(kernel_log_done) KernelLog log = { .cgroup = CGROUP };
        Buffer b = { 0 };

        for (; *lines; lines++)
                kernel_log_add(&log, *lines, SECONDS(1));

        FOREACH_KERNEL_RECORD(record, &log) {
                const Event *e = &record->event;

                if (e->kind == EVENT_FAILED_CALL)
                        buffer_add(&b, "fork;");
                else
                        buffer_addf(&b, "%s %s %u %u %d;",
                                    e->kind == EVENT_KILLED_CALL ? "kill" :
                                            e->by_own_limit      ? "own" :
                                                                   "other",
                                    e->actor.name, e->actor.pid, e->actor.uid, e->call);
        }
        is(buffer_finish(&b), wanted, description);
}

static void test_kernel_log(void) {
        const char *const forms[] = {
                "audit: type=1326 audit(1798639585.782:6): " KILL("\"uname\"", "31"),
                "SECCOMP " KILL("\"uname\"", "31"),
                "type=SECCOMP msg=audit(1798639590.358:12): " KILL("\"uname\"", "31") "\x1d"
                                                                                      "AUID=\"unset\"",
                NULL,
        };

        for (size_t i = 0; forms[i]; i++)
                test_lines(STRINGS(forms[i]), "kill uname 334 65534 63;",
                           "a kill is read in each of its forms");
        test_lines(forms, "kill uname 334 65534 63;", "and counts once");
        test_lines(STRINGS("SECCOMP " KILL("\"uname\"", "0")), "", "a call that was only logged is no kill");
        test_lines(STRINGS("SECCOMP " KILL("207069643D31", "31")), "kill  pid=1 334 65534 63;",
                   "a name in hex stays a name");
        test_lines(STRINGS("USER msg='SECCOMP " KILL("\"uname\"", "31") "'"), "",
                   "a program's own record is none");

        test_lines(STRINGS(OOM(CGROUP, CGROUP "/sub", "perl")), "own perl 462 7 -1;",
                   "the unit's memory ran out");
        test_lines(STRINGS(OOM("/system.slice", CGROUP, "perl")), "other perl 462 7 -1;", "its slice's did");
        test_lines(STRINGS(OOM(CGROUP "x", CGROUP "x", "perl")), "", "another unit's did");
        test_lines(STRINGS(OOM(CGROUP, CGROUP, "a,pid=1")), "own a,pid=1 462 7 -1;",
                   "a name cannot give a PID");
        test_lines(STRINGS("cgroup: fork rejected by pids controller in " CGROUP), "fork;",
                   "a fork was refused");
        test_lines(STRINGS("cgroup: fork rejected by pids controller in " CGROUP "x"), "",
                   "another unit's was");
}

static void load_entry(const char *fields, uint64_t usec, LogEntry *ret) {
        _cleanup_(strv_done) Strv list = { 0 };

        strv_split(&list, fields, " ");
        STRV_FOREACH(field, &list)
                log_entry_add(ret, *field, strlen(*field));
        ret->monotonic_usec = usec;
}

/* Its ExecStart= is /bin/a, which runs as user 7. */
static void run_init(RunLog *run, const char *const *entries, int remembered_status) {
        static char id[] = "a.service";
        static LoadedUnit unit = { .id = id };
        LoadedCommands *start = run->last.commands + EXEC_START;

        *run = (RunLog){
                .unit = &unit, .since_usec = 1, .actor.uid = 7, .last.state.invocation_id = xstrdup("i")
        };
        ARRAY_APPEND(start->items, start->n,
                     (LoadedCommand){ .program = xstrdup("/bin/a"),
                                      .pid = remembered_status ? 50 : 0,
                                      .code = remembered_status == SIGSYS ? CLD_DUMPED : CLD_EXITED,
                                      .status = remembered_status,
                                      .exit_monotonic_usec = SECONDS(10) });
        run_log_add_commands(run);

        for (; entries && *entries; entries++) {
                _cleanup_(log_entry_done) LogEntry e = { 0 };

                load_entry(*entries, SECONDS(10), &e);
                run_log_add_entry(run, &e);
        }
}

#define CHILD(fields)                                     \
        fields " MESSAGE_ID=" SD_MESSAGE_SPAWN_FAILED_STR \
               " UNIT=a.service INVOCATION_ID=i _PID=50 _UID=0 ERRNO=2 EXECUTABLE=/bin/a"
#define EXIT(fields)                                           \
        fields " MESSAGE_ID=" SD_MESSAGE_UNIT_PROCESS_EXIT_STR \
               " UNIT=a.service INVOCATION_ID=i _PID=1 EXIT_CODE=exited EXIT_STATUS=226"

static void test_ends(const char *const *entries, int remembered_status, const char *wanted,
                      const char *description) {
        _cleanup_(run_log_done) RunLog run = { 0 };
        Buffer b = { 0 };

        run_init(&run, entries, remembered_status);
        FOREACH_END(end, &run)
                buffer_addf(&b, "%s %d %d %s;", end->invocation, end->status, end->error,
                            end->command ? end->command->program : "-");
        is(buffer_finish(&b), wanted, description);
}

static void test_run(void) {
        test_ends(STRINGS(CHILD(""), EXIT("")), 226, "i 226 2 /bin/a;", "three records are one end");
        test_ends(STRINGS(CHILD(""), CHILD(""), EXIT("")), 0, "i 226 2 /bin/a;",
                  "after a reload the journal has it all");
        test_ends(NULL, 226, "i 226 0 /bin/a;", "without the journal the manager has the status");
        test_ends(STRINGS(CHILD("")), 0, "i 0 2 /bin/a;",
                  "behind a \"-\" there is only the child's message");
        test_ends(STRINGS(EXIT("INVOCATION_ID=h"), EXIT("")), 226, "i 226 0 /bin/a;h 226 0 -;",
                  "each run counts");
        test_ends(STRINGS(EXIT("_PID=50")), 0, "", "only the manager tells a status");
        test_ends(STRINGS(CHILD("_UID=8")), 0, "", "another user's message is none");
        test_ends(STRINGS(CHILD("_UID=7")), 0, "i 0 2 /bin/a;", "the child may have changed its user");
        test_ends(STRINGS(CHILD("EXECUTABLE=/etc/shadow")), 0, "",
                  "a message cannot bring a path of its own");
        test_ends(STRINGS(CHILD("UNIT=b.service"), EXIT("UNIT=b.service")), 0, "",
                  "another unit's records are none");
}

static Ownership owner(int status, uint32_t pid, uint32_t uid, uint64_t usec, const char *entry) {
        _cleanup_(run_log_done) RunLog run = { 0 };
        _cleanup_(log_entry_done) LogEntry e = { 0 };
        const KernelRecord record = { .event = { .usec = usec, .actor = { .pid = pid, .uid = uid } } };

        run_init(&run, NULL, status);
        load_entry(entry ?: "", usec, &e);
        return entry ? kill_ownership_by_entry(&run, &record, &e) : kill_ownership(&run, &record);
}

static void test_ownership(void) {
        ok(owner(SIGSYS, 50, 7, SECONDS(10), NULL) == OWNED_SURELY, "a kill of a command is the unit's");
        ok(owner(SIGSYS, 51, 7, SECONDS(10), NULL) == OWNED_PERHAPS, "that explains no second kill");
        ok(owner(159, 51, 7, SECONDS(9), NULL) == OWNED_SURELY, "a shell tells of its child's");
        ok(owner(1, 51, 7, SECONDS(9), NULL) == OWNED_LIKELY, "another failure makes it likely");
        ok(owner(159, 51, 8, SECONDS(9), NULL) == OWNED_BY_OTHER, "not under another user");
        ok(owner(159, 51, 7, SECONDS(3), NULL) == OWNED_PERHAPS, "one long before may be anybody's");
        ok(owner(159, 51, 7, SECONDS(20), NULL) == OWNED_BY_OTHER, "one after the run is not the unit's");

        ok(owner(0, 51, 7, 1, "_PID=51 _SYSTEMD_UNIT=a.service") == OWNED_SURELY, "the process had logged");
        ok(owner(0, 51, 7, 1, "_PID=51 _SYSTEMD_UNIT=b.service") == OWNED_BY_OTHER,
           "and under another unit");
        ok(owner(0, 51, 7, 1,
                 "COREDUMP_PID=51 COREDUMP_UNIT=a.service _SYSTEMD_UNIT=systemd-coredump@1.service") ==
                   OWNED_SURELY,
           "its core dump names the unit");
        ok(owner(0, 51, 7, 1, "COREDUMP_PID=51 COREDUMP_UNIT=a.service _SYSTEMD_UNIT=b.service") ==
                   OWNED_PERHAPS,
           "anybody can log that");
}

int main(void) {
        test_kernel_log();
        test_run();
        test_ownership();
        return 0;
}
