/* SPDX-License-Identifier: MIT */

/* Takes hold of one running service, and makes sure that it was the same one from beginning to end. */

#include <unistd.h>

#include "hook/manager/loaded-text.h"
#include "hook/planning/planner.h"
#include "inspection.h"
#include "judge.h"

#define ATTEMPTS_MAX 8
#define FIRST_PAUSE_USEC 25000U /* It doubles each time. */

int inspector_open(const Options *options, Inspector *ret) {
        ret->options = options;

        int r = options->read_filters ? filters_check_privileges() : 0;
        if (r >= 0)
                r = session_open(options->scope, &ret->session);
        if (r < 0)
                return r;

        r = session_manager_pid(&ret->session);
        if (r >= 0)
                r = held_process_open(r, &ret->manager);

        /* A user's manager may have a capability, which closes it to that user. Our own view is as good. */
        if (options->scope == SCOPE_USER && (r < 0 || held_process_root(&ret->manager).inode == 0)) {
                held_process_done(&ret->manager);
                r = held_process_open(getpid(), &ret->manager);
        }
        if (r < 0)
                return log_error_errno(r, "Cannot look at the service manager's process: %m");
        if (held_process_root(&ret->manager).inode == 0)
                return log_error_errno(
                        EPERM, "Cannot look at the service manager's process: that needs CAP_SYS_PTRACE.");

        ret->outside = (Observer){ .process = &ret->manager, .manager = &ret->manager };
        observer_init(&ret->outside);
        if (ask(&ret->outside.evidence, ASK_FILE, "/proc").result == -ENOSYS)
                return log_error_errno(
                        ENOSYS,
                        "This needs openat2(), which Linux has from 5.6 on, and RestrictSUIDSGID= denies.");
        return 0;
}

void inspector_done(Inspector *inspector) {
        listeners_done(&inspector->listeners);
        peers_done(&inspector->peers);
        observer_done(&inspector->outside);
        held_process_done(&inspector->manager);
        session_done(&inspector->session);
}

void survey_done(Survey *survey) {
        strv_done(&survey->sockets);
        free(TAKE(*survey).invocation_id);
}

static int query_state(const Inspector *inspector, const char *name, UnitState *ret) {
        return session_unit_state(&inspector->session, name,
                                  UNIT_ID | UNIT_LOAD_STATE | UNIT_ACTIVE_STATE | UNIT_INVOCATION_ID |
                                          UNIT_MAIN_PID | UNIT_CONTROL_GROUP,
                                  ret);
}

static int verify_state(const Inspector *inspector, const UnitState *before) {
        _cleanup_(unit_state_done) UnitState now = { 0 };

        int r = query_state(inspector, before->id, &now);
        if (r < 0)
                return r;

        if (!streq(now.invocation_id, before->invocation_id) || now.main_pid != before->main_pid ||
            now.active_state == ACTIVE_STATE_DEACTIVATING)
                return -EAGAIN;
        return 0;
}

/* Where the manager knows no main process, take the oldest. -ESRCH if there is none. */
static int hold_main_process(const UnitState *state, const Pids *members, HeldProcess *ret) {
        pid_t pid = (pid_t) state->main_pid;

        if (pid > 0)
                return held_process_open(pid, ret);

        FOREACH_ARRAY(member, members->items,
                      state->active_state == ACTIVE_STATE_ACTIVATING ? 0 : members->n) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                if (held_process_open(*member, &p) >= 0 &&
                    (ret->pid == 0 || p.start_usec < ret->start_usec)) {
                        held_process_done(ret);
                        *ret = TAKE(p);
                }
        }
        return ret->pid > 0 ? 0 : -ESRCH;
}

static void note_no_sandbox(const Survey *survey, Report *report) {
        _cleanup_free_ char *sockets = strv_join(&survey->sockets, ", ");

        report_add(report,
                   &(Finding){ .status = STATUS_INFO,
                               .code = CODE_NO_SANDBOX,
                               .name = "no_sandbox",
                               .directive = KEY_OPT_IN },
                   "the service has no sandbox%s%s", isempty(sockets) ? "" : ", and listens on ", sockets);
}

/* What the gate's probe could not do is of no concern here. */
static void drop_findings_about_probe(Report *report) {
        size_t n_kept = 0;

        FOREACH_FINDING(f, report)
                if (f->code != CODE_NOT_VERIFIED)
                        report->findings[n_kept++] = *f;
        report->n_findings = n_kept;
}

typedef struct Inspection {
        Inspector *inspector;
        const UnitState *state;
        Service service;
        Survey *survey;
} Inspection;

static int rules_of_processes(_unused_ const PlanInput *in, Plan *plan, void *userdata) {
        const Inspection *i = userdata;
        const Service *service = &i->service;

        drop_findings_about_probe(&plan->report);
        int r = judge_service(service, plan);
        if (r >= 0 && report_count(&plan->report, STATUS_FAIL) > 0)
                r = verify_state(i->inspector, i->state);
        if (r < 0)
                return r;

        *i->survey = (Survey){
                .invocation_id = xstrdup(i->state->invocation_id),
                .uid = held_process_status_number(service->main, "Uid", 0),
                .has_sandbox = service_has_sandbox(service, plan),
        };
        if (!i->survey->has_sandbox) {
                listeners_find(&i->inspector->listeners, service->members, &i->survey->sockets);
                note_no_sandbox(i->survey, &plan->report);
        }
        return 0;
}

static int inspection_run(Inspection i, Result *result) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        Inspector *inspector = i.inspector;
        const char *name = i.state->id;

        int r = loaded_unit_fetch(inspector->session.bus, inspector->options->scope, name, &unit);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager about %s: %m", name);

        unit_text_require(&unit.text, &inspector->options->require);
        i.service.unit = &unit;
        r = judge_unit(&(PlanInput){ .purpose = PLAN_FOR_PROCESS,
                                     .loaded = &unit,
                                     .host = &inspector->outside.evidence,
                                     .index = &inspector->session.index },
                       rules_of_processes, &i, &result->report);
        if (r < 0)
                return r;

        if (!isempty(unit.fragment))
                result->path = xstrdup(unit.fragment);
        return 1;
}

static int attempt(Inspector *inspector, const char *name, Result *result, Survey *survey) {
        _cleanup_(held_process_done) HeldProcess main_process = { 0 };
        _cleanup_(unit_state_done) UnitState state = { 0 };
        _cleanup_(pids_done) Pids members = { 0 };

        int r = query_state(inspector, name, &state);
        if (r < 0)
                return r;

        replace_string(&result->unit, xstrdup(state.id));
        if (active_state_is_stopped(state.active_state))
                return streq(state.load_state, "not-found") && !inspector->options->all ?
                        log_error_errno(ENOENT,
                                        "There is no service %s. \"systemctl%s\" lists those that run.",
                                        name, scope_option(inspector->options->scope)) :
                        0;
        if (state.active_state == ACTIVE_STATE_DEACTIVATING)
                return -EAGAIN;

        const char *cgroup = state.cgroup;
        if (!isempty(cgroup))
                cgroup_list_processes(cgroup, &members);

        r = hold_main_process(&state, &members, &main_process);
        if (r == -ESRCH && state.active_state == ACTIVE_STATE_ACTIVE && state.main_pid == 0)
                return 0;
        if (r == -ESRCH || (r >= 0 && (isempty(cgroup) || process_is_executor(&main_process))))
                return -EAGAIN;
        if (r < 0)
                return log_error_errno(r, "Cannot look at the main process of %s: %m", name);

        Service service = {
                .cgroup = cgroup,
                .main = &main_process,
                .members = &members,
                .manager = &inspector->manager,
                .peers = &inspector->peers,
                .read_filters = inspector->options->read_filters,
        };
        return inspection_run(
                (Inspection){
                        .inspector = inspector, .state = &state, .service = service, .survey = survey },
                result);
}

int inspect_service(Inspector *inspector, const char *name, Result *result, Survey *ret_survey) {
        for (unsigned n = 0; n < ATTEMPTS_MAX; n++) {
                if (n > 0 || inspector->outside.walk.outdated)
                        observer_forget_paths(&inspector->outside);
                if (n > 0)
                        (void) usleep(FIRST_PAUSE_USEC << (n - 1));

                int r = attempt(inspector, name, result, ret_survey);
                if (r != -EAGAIN)
                        return r;
        }
        return log_error_errno(
                EAGAIN, "%s is starting or stopping, or its processes keep changing. Try again.", name);
}
