/* SPDX-License-Identifier: MIT */

/* Takes hold of one running service, and makes sure that it was the same one from beginning to end. */

#include <sys/socket.h>
#include <unistd.h>

#include "hook/manager/loaded-text.h"
#include "hook/planning/planner.h"
#include "inspection.h"
#include "judge.h"

#define ATTEMPTS_MAX 8
#define FIRST_PAUSE_USEC 25000U /* It doubles each time. */

int inspector_open(const Options *options, Inspector *ret) {
        struct ucred peer;
        socklen_t size = sizeof(peer);

        ret->options = options;

        int r = options->read_filters ? filters_check_privileges() : 0;
        if (r >= 0)
                r = session_open(options->scope, &ret->session);
        if (r < 0)
                return r;

        r = RET_NERRNO(getsockopt(sd_bus_get_fd(ret->session.bus), SOL_SOCKET, SO_PEERCRED, &peer, &size));
        if (r >= 0)
                r = held_process_open(peer.pid, &ret->manager);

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

static int query_state(const Inspector *inspector, const char *name, Table *ret) {
        const PropertyQuery queries[] = {
                { .unit = name, .interface = INTERFACE_UNIT, .name = "Id" },
                { .unit = name, .interface = INTERFACE_UNIT, .name = "LoadState" },
                { .unit = name, .interface = INTERFACE_UNIT, .name = "ActiveState" },
                { .unit = name, .interface = INTERFACE_UNIT, .name = "InvocationID" },
                { .unit = name, .interface = INTERFACE_SERVICE, .name = "MainPID" },
                { .unit = name, .interface = INTERFACE_SERVICE, .name = "ControlGroup" },
        };

        int r = manager_query(inspector->session.bus, queries, ELEMENTSOF(queries), ret);
        return r < 0 ? log_error_errno(r, "Cannot ask the service manager about %s: %m", name) : 0;
}

static int verify_state(const Inspector *inspector, const char *name, const Table *before) {
        _cleanup_(table_done) Table now = { 0 };

        int r = query_state(inspector, name, &now);
        if (r < 0)
                return r;

        FOREACH_STRING(key, "InvocationID", "MainPID")
                if (!table_is(&now, key, table_get(before, key)))
                        return -EAGAIN;
        return table_is(&now, "ActiveState", "deactivating") ? -EAGAIN : 0;
}

/* Where the manager knows no main process, take the oldest. -ESRCH if there is none. */
static int hold_main_process(const Table *state, const Pids *members, HeldProcess *ret) {
        pid_t pid = (pid_t) table_get_u64(state, "MainPID");

        if (pid > 0)
                return held_process_open(pid, ret);

        FOREACH_ARRAY(member, members->items,
                      table_is(state, "ActiveState", "activating") ? 0 : members->n) {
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
        const Table *state;
        Service service;
        Survey *survey;
} Inspection;

static int rules_of_processes(_unused_ const PlanInput *in, Plan *plan, void *userdata) {
        const Inspection *i = userdata;
        const Service *service = &i->service;

        drop_findings_about_probe(&plan->report);
        int r = judge_service(service, plan);
        if (r >= 0 && report_count(&plan->report, STATUS_FAIL) > 0)
                r = verify_state(i->inspector, table_get(i->state, "Id"), i->state);
        if (r < 0)
                return r;

        *i->survey = (Survey){
                .invocation_id = xstrdup(table_get(i->state, "InvocationID")),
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
        const char *name = table_get(i.state, "Id");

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

        if (!isempty(table_get(&unit.properties, "FragmentPath")))
                result->path = xstrdup(table_get(&unit.properties, "FragmentPath"));
        return 1;
}

static int attempt(Inspector *inspector, const char *name, Result *result, Survey *survey) {
        _cleanup_(held_process_done) HeldProcess main_process = { 0 };
        _cleanup_(table_done) Table state = { 0 };
        _cleanup_(pids_done) Pids members = { 0 };

        int r = query_state(inspector, name, &state);
        if (r < 0)
                return r;

        replace_string(&result->unit, xstrdup(table_get(&state, "Id")));
        if (STR_IN_SET(table_get(&state, "ActiveState"), "inactive", "failed"))
                return table_is(&state, "LoadState", "not-found") && !inspector->options->all ?
                        log_error_errno(ENOENT,
                                        "There is no service %s. \"systemctl%s\" lists those that run.",
                                        name, scope_option(inspector->options->scope)) :
                        0;
        if (table_is(&state, "ActiveState", "deactivating"))
                return -EAGAIN;

        const char *cgroup = table_get(&state, "ControlGroup");
        if (!isempty(cgroup))
                cgroup_list_processes(cgroup, &members);

        r = hold_main_process(&state, &members, &main_process);
        if (r == -ESRCH && table_is(&state, "ActiveState", "active") && table_is(&state, "MainPID", "0"))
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
