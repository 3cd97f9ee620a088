/* SPDX-License-Identifier: MIT */

/* Sorts out the events that no sandbox can have caused, and hands the rest to the rules in turn. */

#include <fcntl.h>

#include "deny.h"
#include "files.h"
#include "generator/lib/basic/path.h"
#include "rules.h"
#include "unconfined.h"

/* A script's interpreter may be a script, whose interpreter has a loader. */
#define INTERPRETERS_MAX 3

/* Most errors are about a file that is missing anyway, and one question settles those. */
static bool is_missing_on_host(const Blame *b, const Event *e) {
        _cleanup_free_ char *path = path_simplify(e->path);

        if (e->second_path)
                return false;
        if (e->act == ACT_CREATE || e->act == ACT_BIND || (e->act == ACT_OPEN && (e->open_flags & O_CREAT)))
                (void) path_to_parent(path);

        int r = ask(b->outside, e->follows ? ASK_FILE : ASK_LINK, path).result;
        return r == -ENOENT || r == -ENOTDIR;
}

/* Nearly all calls work, so for those the names alone decide whether to look further. */
static bool may_be_covered(const Sandbox *s, const char *written) {
        _cleanup_free_ char *path = path_simplify(written);
        _cleanup_(access_done) Access a = { .sandbox = s };

        mount_rules_load(s, &a.rules);
        return streq(path, "/proc") || access_cover(&a, path);
}

static bool may_be_denial(const Blame *b, const Event *e) {
        if (e->path[0] != '/' || (e->second_path && e->second_path[0] != '/'))
                return false;
        if (e->kind == EVENT_EXEC)
                return e->actor.no_new_privs;

        /* The C library asks there first, and then does the work itself. */
        if (endswith(e->path, "/run/nscd/socket"))
                return false;

        if (e->kind == EVENT_USE)
                return e->error == 0 &&
                        (e->act == ACT_OPEN || e->act == ACT_CREATE || e->act == ACT_BIND ||
                         e->second_path) &&
                        may_be_covered(b->sandbox, e->second_path ?: e->path);

        switch (e->error) {
        case ENOENT:
                return !is_missing_on_host(b, e);
        case EINVAL:
                return e->act == ACT_CHANGE;
        case EROFS:
        case EACCES:
        case EPERM:
        case EXDEV:
        case EBUSY:
        case ECONNREFUSED:
                return true;
        default:
                return false;
        }
}

static void blame_failure(const Access *a) {
        static void (*const rules[])(const Access *a) = {
                blame_hidden, blame_proc, blame_no_exec, blame_mount_point, blame_device, blame_file_system
        };
        size_t n = a->denials->n;

        FOREACH_ELEMENT(rule, rules)
                if (a->denials->n == n)
                        (*rule)(a);
        if (a->denials->n > n)
                return;

        /* The kernel gives one error where both are in the way. */
        blame_permission(a);
        if (a->event->error == EROFS || a->denials->n > n)
                blame_read_only(a);
}

/* Returns what the kernel would load next, if this was an execve() of a program that is not at fault. */
static char *blame_path(const Blame *b, const Event *e, Denials *denials) {
        _cleanup_(access_done) Access a = { 0 };
        size_t n = denials->n;

        bool found = access_load(b, e, denials, &a);
        if (e->kind == EVENT_FAILED_CALL && (!found || e->act == ACT_OTHER))
                blame_permission(&a);
        if (!found || (e->kind != EVENT_EXEC && e->act == ACT_OTHER))
                return NULL;

        if (e->kind == EVENT_EXEC)
                blame_privileged_program(&a);
        else if (e->kind == EVENT_USE) {
                blame_hidden(&a);
                blame_proc(&a);
        } else
                blame_failure(&a);

        if (denials->n > n || (e->error != ENOENT && e->error != EACCES) ||
            !access_is_call(&a, "execve execveat") || access_try(&a, identity_unconfined(&a)) < 0)
                return NULL;
        return ask(b->outside, ASK_INTERPRETER, a.targets->on_host).text;
}

void blame_file(const Blame *b, const Event *e, Denials *denials) {
        _cleanup_free_ char *interpreter = NULL;
        const char *program = NULL;
        size_t n = denials->n;
        Event next = *e;

        /* From here on, only a rename or a link has two paths. */
        if (e->kind == EVENT_EXEC)
                next.path = TAKE(next.second_path) ?: e->path;
        else if (e->act == ACT_EXECUTE)
                program = TAKE(next.second_path);

        /* An event that was made from a record does not tell which of the files failed. */
        for (unsigned i = 0; i <= INTERPRETERS_MAX && next.path && may_be_denial(b, &next); i++) {
                replace_string(&interpreter, blame_path(b, &next, denials));
                next.path = interpreter;
                if (interpreter)
                        program = program ?: e->path;
        }

        for (; program && n < denials->n; n++)
                denial_explain(denials->items + n, "it is needed to run %s", program);
}
