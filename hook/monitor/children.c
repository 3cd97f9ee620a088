/* SPDX-License-Identifier: MIT */

#include <sys/syscall.h>
#include <unistd.h>

#include "children.h"
#include "generator/basic/log.h"

pid_t run_in_background(Scope scope, ManagerTask task, void *userdata) {
        pid_t pid = fork();
        if (pid < 0)
                return log_error_errno(errno, "Cannot start a process: %m");
        if (pid > 0)
                return pid;

        /* The manager would queue its signals for the parent's connection for as long as that is open. */
        (void) syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
        _exit(manager_ask(scope, task, userdata) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}
