/* SPDX-License-Identifier: MIT */

/* Picks the rule for the step that failed. Where a call failed, the rules for events judge that. */

#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/unit/setup-steps.h"
#include "hook/watch/blame/blame.h"
#include "mounts.h"
#include "settings.h"
#include "start.h"

#define DEFAULT_SEARCH_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static Event failed_call(const FailedCommand *c, int call, int error) {
        return (Event){
                .kind = EVENT_FAILED_CALL, .actor = c->actor, .count = 1, .call = call, .error = error
        };
}

/* A hidden path gives either error, by who looks: systemd does so first as root. */
static void blame_path(const Blame *b, const FailedCommand *c, int call, Act act, const char *path,
                       Denials *denials) {
        Event e = failed_call(c, call, c->error == EACCES ? EACCES : ENOENT);

        e.act = act;
        e.access = X_OK;
        e.follows = true;
        e.path = path;
        blame_event(b, &e, denials);

        e.error = e.error == EACCES ? ENOENT : EACCES;
        if (denials->n == 0)
                blame_event(b, &e, denials);
}

static char *find_program(const Blame *b, const FailedCommand *c) {
        _cleanup_(strv_done) Strv default_path = { 0 };

        if (c->program[0] == '/')
                return xstrdup(c->program);

        strv_split(&default_path, DEFAULT_SEARCH_PATH, ":");
        STRV_FOREACH(dir, c->search_path->n > 0 ? c->search_path : &default_path) {
                _cleanup_free_ char *path = path_join(*dir, c->program);

                if (ask(b->outside, ASK_FILE, path).result >= 0)
                        return TAKE(path);
        }
        return NULL;
}

/* The unit's limits hold for systemd's own code too. */
static void blame_limits(const Blame *b, const FailedCommand *c, Denials *denials) {
        static const struct {
                int error, call;
        } shortages[] = { { EMFILE, SYS_openat }, { EAGAIN, SYS_clone }, { ENOMEM, SYS_mmap } };

        FOREACH_ELEMENT(each, shortages)
                if (each->error == c->error) {
                        const Event e = failed_call(c, each->call, each->error);

                        blame_event(b, &e, denials);
                }
}

static void blame_step(const Blame *b, const FailedCommand *c, Denials *denials) {
        if (c->status == STEP_NAMESPACE || c->status == STEP_CHROOT)
                blame_mounts(b, c->manager_uid, denials);

        if (c->status == STEP_EXEC && c->program) {
                _cleanup_free_ char *program = find_program(b, c);

                if (program)
                        blame_path(b, c, SYS_execve, ACT_EXECUTE, program, denials);
        }

        if (c->status == STEP_CHDIR && c->working_directory)
                blame_path(b, c, SYS_chdir, ACT_LOOK, c->working_directory, denials);

        /* The rest has no proof on the host, so it takes both the status and the message. */
        if (denials->n == 0)
                blame_limits(b, c, denials);
        if (denials->n == 0 && c->error != 0)
                blame_settings(b, c, denials);
}

void blame_start(const Blame *b, const FailedCommand *c, Denials *denials) {
        _cleanup_(denials_done) Denials found = { 0 };

        blame_step(b, c, &found);
        FOREACH_DENIAL(denial, &found) {
                if (c->is_privileged && denial->directive && directive_is_lifted_by_plus(denial->directive))
                        continue;

                denial->harm = HARM_FATAL;
                ARRAY_APPEND(denials->items, denials->n, TAKE(*denial));
        }
}

void blame_unknown_kill(const Blame *b, Denials *denials) {
        const Sandbox *s = b->sandbox;
        bool kills = false;
        CallFilter filter;

        call_filter_load(s, &filter);
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                kills = kills || call_filter_answer(&filter, call->number) == ANSWER_KILL;
        if (!kills && !s->system_call_architectures.on)
                return;

        Denial *denial =
                denials_add(denials, CODE_KILLED_BY_FILTER,
                            kills ? DIRECTIVE_system_call_filter : DIRECTIVE_system_call_architectures, NULL,
                            "was killed with SIGSYS, for a system call that no record names");
        denial->harm = HARM_FATAL;
        denial->advice = xstrdup(kills ? codes[CODE_KILLED_BY_FILTER].fix :
                                         "If it runs a program of another architecture, add that.");
}
