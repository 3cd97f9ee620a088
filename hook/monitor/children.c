/* SPDX-License-Identifier: MIT */

/* Forks a process that connects to the manager anew. */

#include <unistd.h>

#include "children.h"
#include "generator/lib/basic/log.h"

pid_t run_in_background(Scope scope, ManagerTask task, void *userdata) {
        pid_t pid = fork();
        if (pid < 0)
                return log_error_errno(errno, "Cannot start a process: %m");
        if (pid == 0)
                _exit(manager_ask(scope, task, userdata) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
        return pid;
}
