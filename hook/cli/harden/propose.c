/* SPDX-License-Identifier: MIT */

/* Joins the record, the watch and the running processes, and applies the rules. */

#include "propose.h"
#include "hook/cli/enable/drop-in.h"
#include "hook/harden/exposure.h"
#include "hook/harden/rules/rules.h"
#include "hook/harden/sources.h"
#include "hook/watch/event-text.h"
#include "hook/watch/usage/usage-file.h"
#include "hook/watcher/kept-denials.h"

#define WATCH_SECONDS 10

static int read_record(Job *j) {
        _cleanup_free_ char *path = xformat(STORE_DIR "/%s" RECORD_SUFFIX, j->id), *why = NULL;

        int r = usage_read(path, &j->usage, &why);
        if (r < 0)
                return log_error_errno(r, "%s Move it away to go on without it.", why);

        /* The earlier run has seen these, and its exceptions are kept. */
        if (j->is_hardened)
                FOREACH_STRING(phase, "start", "reload", "stop")
                        usage_add_name(&j->usage, NAME_SEEN, phase);
        return 0;
}

/* The watcher keeps each with its event, which is judged again under today's settings. */
static void add_kept_denials(Job *j) {
        _cleanup_free_ char *path = xformat(STORE_DIR "/%s" DENIALS_SUFFIX, j->id), *why = NULL;
        _cleanup_(kept_denials_done) KeptDenials kept = { 0 };
        Watch *w = &j->exercise.watch;

        if (kept_denials_read(path, &kept, &why) < 0)
                log_warning("%s", why);

        FOREACH_KEPT_DENIAL(denial, &kept) {
                _cleanup_(strv_done) Strv pool = { 0 };
                Event event;

                if (isempty(denial->event) || event_parse(denial->event, &event, &pool) < 0)
                        continue;

                const Blame blame = watch_blame(w, &event.actor);
                event.usec = j->exercise.symptoms.since_usec;
                diagnosis_add_event(&w->diagnosis, &blame, &event);
        }
}

void note_round(Job *j, bool saw_stop) {
        const Exercise *e = &j->exercise;

        if (e->saw_start)
                usage_add_name(&j->usage, NAME_SEEN, "start");
        if (e->follower.has_reloaded)
                usage_add_name(&j->usage, NAME_SEEN, "reload");
        if (saw_stop || (e->saw_start && active_state_is_stopped(e->follower.state.active_state)))
                usage_add_name(&j->usage, NAME_SEEN, "stop");
        j->n_lost += tracer_lost(e->watch.tracer) + tracer_lost_uses(e->watch.tracer);
}

int watch_unchanged(Job *j) {
        Exercise *e = &j->exercise;
        const bool is_live = exercise_service_is_live(e);

        if (j->is_hardened && !drop_in_holds(j->earlier.drop_in, j->earlier.text))
                return log_error_errno(EEXIST,
                                       "%s was edited. Move your changes to a later drop-in, and run "
                                       "\"harden --revert\" first.",
                                       j->earlier.drop_in);

        int r = read_record(j);
        if (r < 0)
                return r;

        e->usage = &j->usage;

        /* The watching comes after a restart, and this only shows that COMMAND works. */
        if (j->applies && !j->is_hardened)
                return e->command.argv && is_live ? exercise_command_alone(e) : 0;

        if (!e->command.argv && e->seconds == 0 && is_live && !j->is_hardened)
                e->seconds = WATCH_SECONDS;
        if (e->seconds > 0)
                log_info("Watching %s for %u s.", j->id, e->seconds);
        else if (e->command.argv)
                log_info("Watching %s while the command runs.", j->id);

        if (e->seconds > 0 || e->command.argv) {
                r = exercise_as_it_runs(e);
                note_round(j, /* saw_stop= */ is_live && e->saw_start);
        }
        if (r >= 0 && j->is_hardened)
                add_kept_denials(j);
        return r;
}

/* An error that the service swallows counts too, unless it is of a call that libraries only try, such as
 * io_uring_setup(). And many a daemon looks at a process as it starts or stops, only to learn where it runs.
 */
static bool denial_counts(const Job *j, const Cause *cause) {
        const Denial *denial = &cause->denial;

        if (cause->need != NEED_NONE)
                return true;
        if (denial->harm == HARM_POSSIBLE)
                return false;
        return denial->directive != directives + DIRECTIVE_protect_proc || cause->during_command ||
                (!j->is_hardened &&
                 (!j->exercise.command.argv || streq(j->exercise.follower.type, "oneshot")));
}

void except_denials(Job *j) {
        const Exercise *e = &j->exercise;

        FOREACH_CAUSE(cause, &e->watch.diagnosis)
                if ((*cause)->last_usec >= e->symptoms.since_usec && denial_counts(j, *cause))
                        exceptions_add_denial(&j->candidate.exceptions, &(*cause)->denial);
}

static int decline(Job *j, Code code, const char *why) {
        job_remark(j, STATUS_WARN, code, "%s", why);
        return log_error_errno(EOPNOTSUPP, "%s is left as it is: %s.", j->id, why);
}

int propose(Job *j) {
        const Exercise *e = &j->exercise;
        Candidate *c = &j->candidate;

        candidate_done(c);
        candidate_begin(&e->session, j->id, e->watch.unit.version,
                        j->is_hardened ? j->earlier.drop_in : NULL, c);
        c->profile.will_be_tried = j->applies || j->is_hardened;
        profile_add_usage(&c->profile, &j->usage);
        profile_add_processes(&c->profile, e->watch.cgroup);
        profile_add_files(&c->profile);
        profile_add_configuration(&c->profile);

        _cleanup_free_ char *why = why_sandbox_is_passed_on(&c->profile);
        if (why) {
                replace_string(&why, xformat("it %s. They would all get its sandbox", why));
                return decline(j, CODE_SANDBOX_PASSED_ON, why);
        }

        if (j->is_hardened)
                exceptions_add_all(&c->exceptions, &j->earlier.exceptions);
        except_all(&c->profile, &c->exceptions);
        if (j->is_hardened)
                except_denials(j);

        int r = candidate_check(c, &e->session);
        FOREACH_FINDING(f, &c->report)
                if (r >= 0 && (f->code == CODE_NO_WORKLOAD || f->code == CODE_WORKLOAD_ELSEWHERE))
                        return decline(j, f->code, f->seen);
        return r;
}

static void report_unseen(Job *j) {
        const Exercise *e = &j->exercise;
        _cleanup_(strv_done) Strv unseen = { 0 };

        FOREACH_STRING(phase, "start", "reload", "stop")
                if (!strv_contains(j->usage.names + NAME_SEEN, phase) &&
                    (e->follower.can_reload || !streq(phase, "reload")))
                        strv_consume(&unseen, xformat("a %s", phase));
        if (!e->command.argv && !j->is_hardened)
                strv_add(&unseen, "the work of a command");

        _cleanup_free_ char *list = strv_join(&unseen, ", ");
        if (unseen.n > 0)
                job_remark(j, STATUS_WARN, CODE_USE_NOT_SEEN, "not seen: %s", list);
        if (j->n_lost > 0 || strv_contains(j->usage.names + NAME_SEEN, "lost-events"))
                job_remark(j, STATUS_WARN, CODE_USE_NOT_SEEN, "not seen: events that came too fast");
        if (j->earlier.reload_failure)
                job_remark(j, STATUS_INFO, CODE_USE_NOT_SEEN,
                           "no reload was tried in the sandbox, because even without one %s",
                           j->earlier.reload_failure);
        if (!j->applies && e->symptoms.failure)
                job_remark(j, STATUS_WARN, CODE_USE_NOT_SEEN, "not seen: work that succeeds, because %s",
                           e->symptoms.failure);
}

void report_candidate(Job *j, const char *text) {
        const Candidate *c = &j->candidate;
        Result *result = j->result;

        FOREACH_FINDING(f, &c->report)
                if (f->status >= STATUS_WARN)
                        report_add_finding(&result->report, f);
        report_unseen(j);

        result->suggested = xstrdup(text);
        result->lost_events = j->n_lost;
        result->exposure_before = exposure_of(&c->profile.unit, &c->before);
        result->exposure_after = exposure_of(&c->profile.unit, &c->future.text);
        if (result->exposure_before >= 0 && result->exposure_after >= 0)
                job_remark(j, STATUS_INFO, CODE_NONE,
                           "exposure %d.%d without the drop-in and %d.%d with it, as \"systemd-analyze "
                           "security\" scores it",
                           result->exposure_before / 10, result->exposure_before % 10,
                           result->exposure_after / 10, result->exposure_after % 10);
}
