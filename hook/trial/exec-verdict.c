/* SPDX-License-Identifier: MIT */

/* Judges the end of a command by what happened to it, whatever the unit tells systemd to make of that. */

#include <signal.h>

#include "exec-verdict.h"
#include "hook/manager/loaded-unit.h"

/* From systemd.exec(5): the last status with which systemd's own child says that it got no further. */
#define EXIT_SETUP_LAST 245

/* Shells, and programs such as env and timeout, tell from here on what became of another program. */
#define EXIT_WRAPPER_FIRST 125
#define EXIT_SIGNAL_BASE 128

static Status judge_signal(const CommandEnd *end, char **ret_seen) {
        const char *name = sigabbrev_np(end->status);
        _cleanup_free_ char *signal = name ? xstrdup(name) : xformat("%d", end->status);

        /* No sandbox sends these. */
        if ((end->may_fail || !end->failed_unit) &&
            (end->status == SIGHUP || end->status == SIGINT || end->status == SIGTERM ||
             end->status == SIGPIPE)) {
                *ret_seen = xformat(
                        "not verified: the command was ended by signal %s, which systemd accepts", signal);
                return STATUS_WARN;
        }

        *ret_seen = xformat("the command failed with signal %s%s%s", signal,
                            end->status == SIGSYS ? ", as for a denied system call" : "",
                            end->may_fail             ? ", and its prefix \"-\" hides that from systemd" :
                                    !end->failed_unit ? ", and SuccessExitStatus= hides that from systemd" :
                                                        "");
        return STATUS_FAIL;
}

static Status judge_exit(const CommandEnd *end, char **ret_seen) {
        const char *excuse = end->may_fail ? "its prefix \"-\"" : "SuccessExitStatus=";
        int status = end->status;

        if (end->failed_unit && !end->may_fail) {
                *ret_seen = xformat("the command failed with exit status %d", status);
                return STATUS_FAIL;
        }
        if (end->was_skipped || status == EXIT_STATUS_EXEC) {
                bool excused = end->may_fail && end->is_optional;

                *ret_seen = excused ?
                        xstrdup("not verified: the program is not installed, which its prefix \"-\" "
                                "allows") :
                        xformat("the program could not be executed, and %s hides that from systemd", excuse);
                return excused ? STATUS_WARN : STATUS_FAIL;
        }
        if (status == EXIT_SIGNAL_BASE + SIGSYS ||
            (end->may_fail && status >= EXIT_STATUS_OF_SYSTEMD && status <= EXIT_SETUP_LAST)) {
                *ret_seen = xformat("the command failed with exit status %d, as when %s, and %s hides that "
                                    "from systemd",
                                    status,
                                    status < EXIT_STATUS_OF_SYSTEMD ?
                                            "a shell's child makes a denied system call" :
                                            "systemd cannot set the process up",
                                    excuse);
                return STATUS_FAIL;
        }

        if (status == 0 && end->was_maybe_skipped) {
                *ret_seen = xstrdup("not verified: with the prefix \"-\", a program that cannot be executed "
                                    "gives exit status 0 too, and the journal does not tell which it was");
                return STATUS_WARN;
        }

        /* A status that the unit names has a meaning of its own, unless it is what any denial gives. */
        if (status == 0 || (!end->may_fail && status != EXIT_FAILURE && status < EXIT_WRAPPER_FIRST))
                return STATUS_PASS;

        *ret_seen =
                xformat("not verified: the command ended with exit status %d, which %s allows, and which "
                        "may or may not be due to the sandbox",
                        status, excuse);
        return STATUS_WARN;
}

Status command_end_judge(const CommandEnd *end, char **ret_seen) {
        if (end->code == 0)
                return STATUS_PASS;
        return end->code == CLD_EXITED ? judge_exit(end, ret_seen) : judge_signal(end, ret_seen);
}
