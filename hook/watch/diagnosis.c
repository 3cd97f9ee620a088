/* SPDX-License-Identifier: MIT */

/* Counts denials by cause, and ties a failure to the denial that came before it. */

#include <ctype.h>
#include <inttypes.h>
#include <sys/wait.h>

#include "diagnosis.h"
#include "generator/lib/finding/cite.h"
#include "hook/watch/fix/fix.h"
#include "hook/watch/fix/spelling.h"

/* The worse a harm, the more room it finds, so that a flood of harmless denials hides no kill. */
static const size_t causes_max[] = {
        [HARM_POSSIBLE] = 64,
        [HARM_FAILED_CALL] = 192,
        [HARM_LOST_DATA] = 224,
        [HARM_FATAL] = 256,
};

#define PROCESS_SLOTS 4096
#define OTHER_PATHS_MAX 8

/* A process that fails later than this after a denial had gone on without what it was denied. */
#define GIVE_UP_USEC (UINT64_C(10) * 1000 * 1000)

/* A process that is denied one thing and then tries another has gone on, so only its last act counts. */
typedef struct LastDenials {
        uint32_t pid;
        uint64_t usec;
        Cause *of_act[3];
        Cause *lost_data; /* It counts even if the process is denied more while it cleans up. */
} LastDenials;

void cause_done(Cause *cause) {
        denial_done(&cause->denial);
        strv_done(&cause->other_paths);
        free(cause->process);
}

void diagnosis_done(Diagnosis *d) {
        FOREACH_CAUSE(cause, d) {
                cause_done(*cause);
                free(*cause);
        }
        free(d->causes);
        free(d->last);
        *d = (Diagnosis){ 0 };
}

static void raise_need(Cause *cause, Need need) {
        if (cause)
                cause->need = MAX(cause->need, need);
}

static Cause *find_cause(const Diagnosis *d, const Denial *denial) {
        FOREACH_CAUSE(cause, d)
                if (denial_has_same_cause(&(*cause)->denial, denial))
                        return *cause;
        return NULL;
}

/* ProcSubset= hides /proc/filesystems, which many programs try first, and /proc/meminfo, which one needs.
 * Paths that one grant would open are alike, and the first stands for them all. */
static bool is_unrelated_path(const Denial *known, const Denial *d) {
        return d->path && known->path && !streq(d->path, known->path) && d->harm == known->harm &&
                d->directive && d->n_changes > 0 &&
                (d->directive->mechanism != BY_MOUNT || d->changes->kind == CHANGE_SET);
}

static void add_other_path(Cause *cause, const char *path) {
        if (cause->other_paths.n < OTHER_PATHS_MAX)
                strv_add_unique(&cause->other_paths, path);
}

Cause *diagnosis_add_denial(Diagnosis *d, Denial *denial, const char *process, uint64_t usec) {
        _cleanup_(denial_done) Denial own = TAKE(*denial);
        Cause *cause = find_cause(d, &own);

        if (!cause && d->n_causes >= causes_max[own.harm]) {
                d->n_left_out += own.harm > HARM_POSSIBLE;
                return NULL;
        }
        if (!cause) {
                cause = xcalloc(1, sizeof(Cause));
                ARRAY_APPEND(d->causes, d->n_causes, cause);
        }

        /* Until a process has failed with one, the latest may be the one that it will fail with. */
        bool is_next = cause->need < NEED_PROCESS_FAILED && is_unrelated_path(&cause->denial, &own);
        if (is_next)
                add_other_path(cause, cause->denial.path);

        if (own.harm == HARM_FATAL)
                raise_need(cause, NEED_FATAL);
        if (cause->count == 0 || own.harm > cause->denial.harm || is_next) {
                denial_done(&cause->denial);
                cause->denial = TAKE(own);
                replace_string(&cause->process, xstrdup(process));
        }

        cause->count++;
        cause->last_usec = MAX(cause->last_usec, usec);
        return cause;
}

/* Other signals are how a process is told to stop, or come with a denial of their own. A shell or a JVM that
 * is told to stop exits with 128 and the signal's number. */
static bool is_failure(int status) {
        int sig = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;

        if (sig == SIGHUP || sig == SIGINT || sig == SIGTERM)
                return false;
        if (WIFEXITED(status))
                return WEXITSTATUS(status) != 0;
        return sig == SIGABRT || sig == SIGBUS || sig == SIGFPE || sig == SIGILL || sig == SIGSEGV ||
                sig == SIGTRAP;
}

/* A parent that exits because its child failed with a denial had gone on after its own. */
static void excuse_parent(Diagnosis *d, const Event *e) {
        LastDenials *last = d->last + e->actor.parent % PROCESS_SLOTS;
        bool is_recent = last->pid == e->actor.parent && e->usec <= last->usec + GIVE_UP_USEC;

        if (e->actor.parent != 0)
                *last = (LastDenials){ .pid = e->actor.parent,
                                       .usec = e->usec,
                                       .lost_data = is_recent ? last->lost_data : NULL };
}

static void note_end_of_program(Diagnosis *d, LastDenials *last, const Event *e) {
        if (e->kind == EVENT_EXIT && is_failure(e->exit_status) && e->usec <= last->usec + GIVE_UP_USEC) {
                FOREACH_ELEMENT(cause, last->of_act)
                        raise_need(*cause, NEED_PROCESS_FAILED);
                raise_need(last->lost_data, NEED_PROCESS_FAILED);
                excuse_parent(d, e);
        }
        *last = (LastDenials){ 0 };
}

void diagnosis_add_event(Diagnosis *d, const Blame *b, const Event *e) {
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_free_ char *process =
                xstrndup(e->actor.name, strnlen(e->actor.name, sizeof(e->actor.name)));

        d->last = d->last ?: xcalloc(PROCESS_SLOTS, sizeof(LastDenials));
        LastDenials *last = d->last + e->actor.pid % PROCESS_SLOTS;
        bool is_known = last->pid == e->actor.pid;

        if (is_known && (e->kind == EVENT_EXIT || e->kind == EVENT_EXEC))
                note_end_of_program(d, last, e);

        LastDenials now = { .pid = e->actor.pid, .usec = e->usec };
        size_t n = 0;

        if (is_known && e->usec <= last->usec + GIVE_UP_USEC)
                now.lost_data = last->lost_data;

        blame_event(b, e, &denials);
        FOREACH_DENIAL(denial, &denials) {
                Harm harm = denial->harm;
                Cause *cause = diagnosis_add_denial(d, denial, process, e->usec);

                if (!cause)
                        continue;
                cause->count += MAX(e->count, 1) - 1;
                if (harm > HARM_POSSIBLE && n < ELEMENTSOF(now.of_act))
                        now.of_act[n++] = cause;
                if (harm == HARM_LOST_DATA)
                        now.lost_data = cause;
                if (harm == HARM_FATAL)
                        excuse_parent(d, e);
        }

        /* The count of a repeat may come after a later denial. */
        if (n > 0 && e->actor.pid != 0 && (!is_known || e->usec >= last->usec))
                *last = now;
}

/* COMMAND is outside, so a packet or a listener that the sandbox keeps from it is reason enough. A file in
 * the private /tmp is not: most services have one. */
static Need need_without_failed_call(const Cause *cause, Need need) {
        const Directive *directive = cause->denial.directive;

        return need == NEED_COMMAND_FAILED && directive && directive->mechanism != BY_MOUNT ? need :
                                                                                              NEED_POSSIBLE;
}

void diagnosis_add_failure(Diagnosis *d, Need need, uint64_t since_usec) {
        bool has_failed_call = false;

        FOREACH_CAUSE(cause, d) {
                if ((*cause)->last_usec < since_usec)
                        continue;
                if ((*cause)->need == NEED_PROCESS_FAILED || (*cause)->need == NEED_FATAL)
                        return;
                has_failed_call = has_failed_call || (*cause)->denial.harm > HARM_POSSIBLE;
        }

        FOREACH_CAUSE(cause, d)
                if ((*cause)->last_usec >= since_usec && (*cause)->denial.harm > HARM_POSSIBLE)
                        raise_need(*cause, need);
                else if ((*cause)->last_usec >= since_usec && !has_failed_call)
                        raise_need(*cause, need_without_failed_call(*cause, need));
}

static char *describe_cause(const Cause *cause) {
        Buffer b = { 0 };

        buffer_addf(&b, "%s %s", isempty(cause->process) ? "the service" : cause->process,
                    cause->denial.seen);
        if (cause->count > 1)
                buffer_addf(&b, ", %" PRIu64 " times", cause->count);

        bool has_others = false;
        STRV_FOREACH(path, &cause->other_paths)
                if (cause->need != NEED_PROCESS_FAILED && !streq(*path, cause->denial.path ?: "")) {
                        _cleanup_free_ char *shown = shorten_for_line(*path);

                        buffer_addf(&b, "%s%s", has_others ? ", " : " (also ", shown);
                        has_others = true;
                }
        if (has_others)
                buffer_add(&b, cause->other_paths.n < OTHER_PATHS_MAX ? ")" : ", ...)");

        if (cause->need == NEED_NONE)
                buffer_add(&b, ", and went on");
        else if (cause->need == NEED_POSSIBLE)
                buffer_add(&b, ", which may or may not be why it failed");
        else if (cause->need == NEED_REFUTED)
                buffer_add(&b, ", which made no difference in a trial");
        return buffer_finish(&b);
}

void cause_report(const Cause *cause, const Sandbox *s, Report *report) {
        const Denial *denial = &cause->denial;
        bool is_needed = cause_is_needed(cause);

        if (!is_needed && denial->harm == HARM_POSSIBLE && cause->need != NEED_POSSIBLE)
                return;

        _cleanup_free_ char *seen = describe_cause(cause), *fix = denial_describe_fix(denial);
        if (!is_needed && !isempty(fix))
                replace_string(&fix,
                               xformat("If it needs that, %c%s", tolower((unsigned char) fix[0]), fix + 1));

        Finding f = { .status = is_needed ? STATUS_FAIL : STATUS_WARN,
                      .code = denial->code,
                      .path = denial->path,
                      .fix = fix };

        if (!denial->key) {
                report_cite(
                        report,
                        &(Citation){ .sandbox = s, .directive = denial->directive, .item = denial->item },
                        &f, "%s", seen);
                return;
        }

        f.name = denial->directive ? denial->directive->name : "start";
        f.directive = denial->key;
        f.file = denial->file;
        f.line = denial->line;
        report_add(report, &f, "%s", seen);
}
