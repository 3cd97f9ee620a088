/* SPDX-License-Identifier: MIT */

/* What --exec-check makes of each way in which a command can end. The group exec-check has real commands. */

#include <signal.h>

#include "hook/trial/exec-verdict.h"
#include "tap.h"

/* Three verdicts: where the unit failed, with the prefix "-", and with SuccessExitStatus=. */
static const struct {
        const char *what;
        CommandEnd end;
        const char *verdicts;
} cases[] = {
        { "a denied call", { .code = CLD_KILLED, .status = SIGSYS }, "FAIL FAIL FAIL" },
        { "one with a core dump", { .code = CLD_DUMPED, .status = SIGSYS }, "FAIL FAIL FAIL" },
        { "a crash", { .code = CLD_DUMPED, .status = SIGSEGV }, "FAIL FAIL FAIL" },
        { "SIGKILL", { .code = CLD_KILLED, .status = SIGKILL }, "FAIL FAIL FAIL" },
        { "a signal without a name", { .code = CLD_KILLED, .status = 40 }, "FAIL FAIL FAIL" },
        { "SIGTERM", { .code = CLD_KILLED, .status = SIGTERM }, "FAIL WARN WARN" },
        { "exit status 1", { .code = CLD_EXITED, .status = 1 }, "FAIL WARN WARN" },
        { "a status of the program's own", { .code = CLD_EXITED, .status = 3 }, "FAIL WARN PASS" },
        { "a shell that could not execute", { .code = CLD_EXITED, .status = 126 }, "FAIL WARN WARN" },
        { "a shell's killed child", { .code = CLD_EXITED, .status = 128 + SIGSYS }, "FAIL FAIL FAIL" },
        { "no working directory", { .code = CLD_EXITED, .status = 200 }, "FAIL FAIL WARN" },
        { "a hidden program", { .code = CLD_EXITED, .status = 203 }, "FAIL FAIL FAIL" },
        { "a missing one", { .code = CLD_EXITED, .status = 203, .is_optional = true }, "FAIL WARN FAIL" },
        { "exit status 255", { .code = CLD_EXITED, .status = 255 }, "FAIL WARN WARN" },
};

static const char *verdict(CommandEnd end, bool may_fail, bool failed_unit) {
        _cleanup_free_ char *seen = NULL;

        end.may_fail = may_fail;
        end.failed_unit = failed_unit;

        Status status = command_end_judge(&end, &seen);
        return (status == STATUS_PASS) == !seen ? status_to_string(status) : "unexplained";
}

int main(void) {
        FOREACH_ELEMENT(c, cases)
                is(xformat("%s %s %s", verdict(c->end, false, true), verdict(c->end, true, false),
                           verdict(c->end, false, false)),
                   c->verdicts, c->what);

        ok(streq(verdict((CommandEnd){ .code = CLD_EXITED }, true, false), "PASS"), "exit status 0 passes");
        ok(streq(verdict((CommandEnd){ .code = CLD_EXITED, .was_skipped = true }, true, false), "FAIL"),
           "unless systemd made it up");
        ok(streq(verdict((CommandEnd){ .code = CLD_EXITED, .was_maybe_skipped = true }, true, false),
                 "WARN"),
           "or may have");
        return 0;
}
