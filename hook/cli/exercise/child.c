/* SPDX-License-Identifier: MIT */

/* Finds, starts and ends the child, and never blocks for long. */

#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"

#define NAP_USEC 20000
#define NAPS_UNTIL_KILL 100

static int verify_program(const char *path) {
        struct stat st;

        if (stat(path, &st) < 0)
                return negative_errno();
        return S_ISREG(st.st_mode) ? RET_NERRNO(access(path, X_OK)) : -EACCES;
}

/* A typing error must not cost a restart. */
static int find_program(const char *name) {
        _cleanup_(strv_done) Strv dirs = { 0 };

        if (strchr(name, '/'))
                return verify_program(name);

        strv_split(&dirs, getenv("PATH") ?: "/bin:/usr/bin", ":");
        STRV_FOREACH(dir, &dirs) {
                _cleanup_free_ char *path = path_join(*dir, name);

                if (verify_program(path) >= 0)
                        return 0;
        }
        return -ENOENT;
}

int child_init(Child *ret, char *const *argv) {
        size_t n = 0;

        while (environ[n])
                n++;

        *ret = (Child){ .argv = argv, .environment = xcalloc(n + 1, sizeof(char *)) };
        memcpy(ret->environment, environ, n * sizeof(char *));

        int r = argv ? find_program(*argv) : 0;
        return r < 0 ? log_error_errno(r, "Cannot execute %s: %m", *argv) : 0;
}

int child_start(Child *c) {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        sigset_t none;

        /* In a group of its own its children can be ended too, but it could not ask for a password. */
        c->has_own_group = tcgetpgrp(STDIN_FILENO) < 0;

        sigemptyset(&none);
        (void) posix_spawnattr_init(&attributes);
        (void) posix_spawnattr_setsigmask(&attributes, &none);
        (void) posix_spawnattr_setflags(
                &attributes, POSIX_SPAWN_SETSIGMASK | (c->has_own_group ? POSIX_SPAWN_SETPGROUP : 0));
        (void) posix_spawn_file_actions_init(&actions);

        /* If it is ignored, the kernel keeps no exit status. */
        (void) signal(SIGCHLD, SIG_DFL);

        int r = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) ?:
                posix_spawnp(&c->pid, *c->argv, &actions, &attributes, c->argv, c->environment);

        (void) posix_spawn_file_actions_destroy(&actions);
        (void) posix_spawnattr_destroy(&attributes);
        return r != 0 ? log_error_errno(r, "Cannot execute %s: %m", *c->argv) : 0;
}

bool child_is_running(Child *c) {
        if (c->pid > 0 && waitpid(c->pid, &c->status, WNOHANG) != 0)
                c->pid = 0;
        return c->pid > 0;
}

void child_cancel(Child *c) {
        if (!child_is_running(c))
                return;

        const pid_t target = c->has_own_group ? -c->pid : c->pid;

        (void) kill(target, SIGTERM);
        for (unsigned naps = 0; child_is_running(c); naps++) {
                if (naps == NAPS_UNTIL_KILL)
                        (void) kill(target, SIGKILL);
                (void) usleep(NAP_USEC);
        }
        c->status = 0;
}

void child_done(Child *c) {
        child_cancel(c);
        free(c->environment);
}

char *child_describe_failure(const Child *c) {
        if (WIFSIGNALED(c->status))
                return xformat("was killed by signal %d", WTERMSIG(c->status));
        return c->status != 0 ? xformat("exited with status %d", WEXITSTATUS(c->status)) : NULL;
}
