/* SPDX-License-Identifier: MIT */

/* MemoryMax=, TasksMax= and Limit*=, where the unit sets them. */

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "capabilities.h"
#include "generator/lib/model/format.h"
#include "generator/lib/unit/numbers.h"
#include "rules.h"

/* Twice nothing would still be nothing. */
#define SIZE_MIN (UINT64_C(64) * 1024)

/* The kernel itself refuses to promise so much, on all but the largest machines. */
#define ABSURD_SIZE (UINT64_C(1) << 40)

/* Doubling keeps the values few, and so the causes. */
static uint64_t raised(uint64_t limit, uint64_t at_least) {
        do
                limit = limit > UINT64_MAX / 2 ? UINT64_MAX : MAX(limit * 2, 1);
        while (limit < at_least);
        return limit;
}

static Denial *propose_limit(const Attempt *a, DirectiveId id, uint64_t soft, uint64_t hard,
                             const char *death) {
        _cleanup_(strv_done) Strv value = { 0 };
        Denial *denial = death ?
                denials_add(a->denials, CODE_LIMIT_REACHED, id, NULL, "was killed for %s", death) :
                attempt_deny(a, CODE_LIMIT_REACHED, id, NULL, NULL);

        denial->harm = death ? HARM_FATAL : HARM_FAILED_CALL;
        setting_format(directives + id, &(Setting){ .number = hard, .soft = soft }, &value);
        denial_add_change(denial, CHANGE_SET, directives[id].key, strv_get(&value, 0));
        return denial;
}

static void blame_cgroup_limit(const Attempt *a, DirectiveId id, const char *death) {
        const Setting *limit = a->sandbox->settings + id;

        if (limit->on)
                propose_limit(a, id, 0, raised(limit->number, 0), death);
}

/* A program may raise its soft limit to the hard one. Any other value is its own choice. */
static void blame_rlimit(const Attempt *a, DirectiveId id, uint64_t more, const char *death) {
        const Setting *limit = a->sandbox->settings + id;
        const uint64_t reached =
                is_traced(a) ? a->event->actor.limits[directives[id].resource] : limit->soft;

        if (!limit->on || reached == UINT64_MAX || (reached != limit->soft && reached != limit->number))
                return;

        uint64_t higher = raised(reached, reached + MIN(more, UINT64_MAX - reached));
        propose_limit(a, id, reached == limit->soft ? higher : limit->soft, MAX(higher, limit->number),
                      death);
}

/* Beyond the soft limit the kernel sends SIGXCPU, and adds a second to it. At the hard one it kills. */
static void blame_cpu_time(const Attempt *a, int sig) {
        const Setting *limit = &a->sandbox->limit_cpu;
        const uint64_t reached = sig == SIGXCPU ? limit->soft : limit->number;
        bool is_used_up = sig == SIGXCPU ?
                !is_traced(a) || a->event->actor.limits[RLIMIT_CPU] > limit->soft :
                (a->event->cpu_usec + USEC_PER_SEC / 4) / USEC_PER_SEC >= reached;

        if (!limit->on || !is_used_up)
                return;

        uint64_t higher = raised(reached, 0);
        propose_limit(a, DIRECTIVE_limit_cpu, reached == limit->soft ? higher : limit->soft,
                      MAX(higher, limit->number), "using up its CPU time");
}

static void blame_exit(const Attempt *a) {
        int status = a->event->exit_status, sig = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

        if (sig == SIGXFSZ)
                blame_rlimit(a, DIRECTIVE_limit_fsize, SIZE_MIN, "writing too large a file");
        else if (sig == SIGXCPU || sig == SIGKILL)
                blame_cpu_time(a, sig);
}

static void blame_new_task(const Attempt *a) {
        /* The kernel asks for this only of a user who has too many processes. */
        if (capability_in(a->event->lacked, CAP_SYS_RESOURCE)) {
                blame_rlimit(a, DIRECTIVE_limit_nproc, 0, NULL);
                return;
        }
        if (!a->sandbox->tasks_max.on)
                return;

        /* A slice and the machine have limits too. */
        Answer peak = ask(a->blame->outside, ASK_MOST_TASKS, a->blame->unit);
        if (peak.result < 0 || peak.value >= a->sandbox->tasks_max.number)
                blame_cgroup_limit(a, DIRECTIVE_tasks_max, NULL);
}

/* These calls have limits of their own, which give the same error. */
static void blame_descriptors(const Attempt *a) {
        if (call_is(a, "mq_open"))
                blame_rlimit(a, DIRECTIVE_limit_msgqueue, SIZE_MIN, NULL);
        else if (!call_is(a, "fanotify_init inotify_init inotify_init1"))
                blame_rlimit(a, DIRECTIVE_limit_nofile, 0, NULL);
}

static void blame_mapping(const Attempt *a) {
        bool grows = call_is(a, "mremap"),
             is_data = grows || ((int_argument(a, 2) & PROT_WRITE) && !(int_argument(a, 3) & MAP_SHARED));
        uint64_t size = a->event->arguments[grows ? 2 : 1];

        if (is_data && size >= ABSURD_SIZE)
                return;

        blame_rlimit(a, DIRECTIVE_limit_as, size, NULL);
        if (is_data)
                blame_rlimit(a, DIRECTIVE_limit_data, size, NULL);
}

static void blame_locked_memory(const Attempt *a) {
        if (call_is(a, "mlock mlock2 mmap mmap2"))
                blame_rlimit(a, DIRECTIVE_limit_memlock, MAX(a->event->arguments[1], SIZE_MIN), NULL);
        else if (!capability_in(capabilities_lost(a->blame, a->event), CAP_IPC_LOCK))
                /* How much it takes is not known, so the capability is the surer fix for one who had it. */
                blame_rlimit(a, DIRECTIVE_limit_memlock, SIZE_MIN, NULL);
}

static void blame_hard_limit(const Attempt *a) {
        const unsigned resource = int_argument(a, call_is(a, "prlimit64") ? 1 : 0);

        FOREACH_DIRECTIVE(d) {
                const Setting *limit = sandbox_get(a->sandbox, d);

                if (d->syntax == SYNTAX_RLIMIT && (unsigned) d->resource == resource && limit->on &&
                    a->event->asked > limit->number)
                        propose_limit(a, (DirectiveId) (d - directives), limit->soft, a->event->asked, NULL);
        }
}

bool blame_limits(const Attempt *a) {
        const Event *e = a->event;
        const size_t n = a->denials->n;

        if (e->kind == EVENT_OOM_KILL && e->by_own_limit)
                blame_cgroup_limit(a,
                                   a->sandbox->memory_max.on ? DIRECTIVE_memory_max : DIRECTIVE_memory_limit,
                                   "lack of memory in its cgroup");
        else if (e->kind == EVENT_EXIT)
                blame_exit(a);
        else if (failed_with(a, EAGAIN) && call_is(a, "clone clone3 fork vfork"))
                blame_new_task(a);
        else if (failed_with(a, EAGAIN) && call_is(a, "rt_sigqueueinfo timer_create"))
                blame_rlimit(a, DIRECTIVE_limit_sigpending, 0, NULL);
        else if (failed_with(a, EMFILE))
                blame_descriptors(a);
        else if (failed_with(a, EFBIG))
                blame_rlimit(a, DIRECTIVE_limit_fsize, SIZE_MIN, NULL);
        else if (e->kind == EVENT_FAILED_CALL && capability_in(e->lacked, CAP_IPC_LOCK))
                blame_locked_memory(a);
        else if (failed_with(a, ENOMEM) && call_is(a, "mmap mmap2 mremap"))
                blame_mapping(a);
        else if (failed_with(a, EPERM) && call_is(a, "prlimit64 setrlimit") &&
                 capability_in(e->lacked, CAP_SYS_RESOURCE))
                blame_hard_limit(a);

        return a->denials->n > n;
}
