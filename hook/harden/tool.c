/* SPDX-License-Identifier: MIT */

/* Lets it write to a file in memory, which it cannot fill up as it could a pipe. */

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "tool.h"

int tool_run(const char *const *argv, const char *const *environment, FILE **ret) {
        posix_spawn_file_actions_t actions;
        pid_t pid;

        _cleanup_close_ int fd = memfd_create(*argv, MFD_CLOEXEC);
        if (fd < 0)
                return negative_errno();

        (void) posix_spawn_file_actions_init(&actions);
        int r = posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO) ?:
                posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO) ?:
                posix_spawnp(&pid, *argv, &actions, NULL, (char *const *) argv, (char *const *) environment);
        (void) posix_spawn_file_actions_destroy(&actions);
        if (r != 0)
                return -r;

        (void) waitpid(pid, NULL, 0);
        if (lseek(fd, 0, SEEK_SET) < 0 || !(*ret = fdopen(fd, "r")))
                return negative_errno();

        fd = -EBADF;
        return 0;
}
