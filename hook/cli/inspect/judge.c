/* SPDX-License-Identifier: MIT */

/* Runs the rules on the main process, and on one process of each other sandbox in the service. */

#include "judge.h"
#include "confinement.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/finding/cite.h"
#include "generator/lib/unit/commands.h"
#include "hook/process/observer.h"
#include "probe/rules/rules.h"

static bool replaces_root(const Sandbox *s) {
        FOREACH_ELEMENT(
                mounts,
                ((const Setting *[]){ &s->temporary_file_system, &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(entry, *mounts)
                        if (streq(entry->path, "/"))
                                return true;
        return sandbox_has_root(s);
}

/* By chroot(), which the link shows, or by pivot_root(), which only the identity does. */
static bool has_own_root(const Service *service, const Plan *plan, const HeldProcess *p) {
        const Sandbox *s = &plan->sandbox;
        _cleanup_free_ char *link = NULL;
        FileId root = held_process_root(p);

        if (same_file(root, held_process_root(service->manager)) ||
            same_file(root, host_source(&plan->host, s->root_directory.word)->id))
                return false;
        if (!replaces_root(s) || held_process_read_link(p, "root", &link) < 0 || !streq(link, "/"))
                return true;
        return !same_file(root, held_process_root(service->main));
}

static int judge_process(const Service *service, const Plan *plan, const Sandbox *s, const HeldProcess *p,
                         Report *report) {
        _cleanup_(observer_done) Observer o = {
                .process = p,
                .manager = service->manager,
                .sandbox = s,
                .unit_cgroup = service->cgroup,
                .start_usec = service->main->start_usec,
                .has_own_root = has_own_root(service, plan, p),
                .read_filters = service->read_filters,
                .peers = p == service->main ? service->peers : NULL,
        };

        observer_init(&o);
        rules_run(s, &plan->host, &o.evidence, report);

        if (!held_process_is_intact(p) || o.filters_error == -ESRCH)
                return -EAGAIN;
        if (o.filters_error < 0)
                return log_error_errno(o.filters_error, "Cannot read the filters of process %d of %s: %s.",
                                       p->pid, plan->unit,
                                       o.filters_error == -ETIMEDOUT ?
                                               "it does not stop" :
                                               o.filters_error == -EPERM ?
                                               "it is being traced already, or tracing is forbidden" :
                                               strerror(-o.filters_error));
        return 0;
}

/* A command's prefix lifts these, which the report says already. */
static void leave_out_lifted(const LoadedUnit *unit, Sandbox *s) {
        if (unit->facts.n_with_plus > 0 || unit->facts.n_with_bang > 0)
                FOREACH_ELEMENT(setting, s->settings)
                        setting->on = setting->on && !setting->escaped;
}

/* These are initial values, which a daemon may change for its children. */
static void leave_out_initial_values(Sandbox *s) {
        FOREACH_ELEMENT(setting,
                        ((Setting *[]){ &s->umask, &s->oom_score_adjust, &s->ambient_capabilities,
                                        &s->supplementary_groups, &s->apparmor_profile, &s->selinux_context,
                                        &s->smack_process_label, &s->delegate }))
                (*setting)->on = false;
}

static bool has_commands_outside(const LoadedUnit *unit) {
        FOREACH_STRING(key, "ExecCondition", "ExecStartPre", "ExecStartPost", "ExecReload", "ExecStop",
                       "ExecStopPost")
                if (find_prefixed_command(&unit->text, key, PREFIX_PLUS | PREFIX_BANG))
                        return true;
        return unit->facts.permissions_start_only || unit->facts.root_directory_start_only;
}

static bool is_new_failure(const Finding *f, Map *known) {
        _cleanup_free_ char *key = xformat("%s %d %s", f->directive, f->code, f->path ?: "");

        return f->status == STATUS_FAIL && map_add_key(known, key);
}

/* A child that sandboxes itself may give up what the unit grants, and add devices to its own network. */
static bool is_allowed_for_child(const Finding *f) {
        return f->code == CODE_GRANT_LOST || f->code == CODE_NETWORK_DEVICE ||
                STR_IN_SET(f->directive, "ReadWritePaths", "ExecPaths", "BindPaths");
}

static void add_failures(const HeldProcess *p, const Report *own, Map *known, Report *report) {
        bool may_gain_privileges = answer_from_status(p->status, ASK_NO_NEW_PRIVS).value == 0;

        FOREACH_FINDING(f, own) {
                Finding copy = *f;

                if (is_allowed_for_child(f) || !is_new_failure(f, known))
                        continue;

                /* No directive but NoNewPrivileges= keeps sudo from working. */
                if (may_gain_privileges && STR_IN_SET(f->directive, "User", "Group")) {
                        copy.status = STATUS_WARN;
                        copy.code = CODE_CHILD_CHANGED_USER;
                        copy.fix = codes[copy.code].fix;
                }
                report_add(report, &copy, "in process %d (%s), %s", p->pid, p->name, f->seen);
        }
}

static int judge_others(const Service *service, Plan *plan, const Sandbox *s) {
        _cleanup_(map_done) Map signatures = { 0 }, known = { 0 };
        _cleanup_free_ char *of_main = process_sandbox_signature(service->main);
        bool family_only = has_commands_outside(service->unit);

        (void) map_add_key(&signatures, of_main);
        FOREACH_FINDING(f, &plan->report)
                (void) is_new_failure(f, &known);

        FOREACH_ARRAY(pid, service->members->items, service->members->n) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };
                _cleanup_(report_done) Report own = { 0 };

                /* Before it was held, the PID may have passed to a stranger. */
                if (*pid == service->main->pid || held_process_open(*pid, &p) < 0 || process_is_executor(&p))
                        continue;

                _cleanup_free_ char *signature = process_sandbox_signature(&p),
                                    *cgroup = held_process_cgroup(&p);
                if (map_contains(&signatures, signature) || !path_below(cgroup, service->cgroup) ||
                    (family_only && !process_stems_from(&p, service->main, service->members)))
                        continue;

                int r = judge_process(service, plan, s, &p, &own);
                if (r == -EAGAIN)
                        continue;
                if (r < 0)
                        return r;

                (void) map_add_key(&signatures, signature);
                add_failures(&p, &own, &known, &plan->report);
        }
        return 0;
}

static const Directive *first_of_cgroup(const Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on && d->syntax != SYNTAX_DELEGATE && d->syntax != SYNTAX_WEIGHT &&
                    (d->mechanism == BY_CGROUP || d->mechanism == BY_BPF || d->mechanism == BY_LIBBPF))
                        return d;
        return NULL;
}

static void warn_of_moved_process(const Service *service, Plan *plan) {
        const Directive *d = first_of_cgroup(&plan->sandbox);
        _cleanup_(pids_done) Pids candidates = { 0 };

        if (!d)
                return;

        ARRAY_APPEND(candidates.items, candidates.n, service->main->pid);
        FOREACH_ARRAY(pid, service->members->items, service->members->n) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                if (held_process_open(*pid, &p) >= 0)
                        process_list_children(&p, &candidates);
        }

        FOREACH_ARRAY(pid, candidates.items, candidates.n) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                if (pids_contain(service->members, *pid) || held_process_open(*pid, &p) < 0)
                        continue;

                _cleanup_free_ char *cgroup = held_process_cgroup(&p);
                if (path_below(cgroup, service->cgroup) || !held_process_is_intact(&p))
                        continue;

                report_cite(&plan->report, &(Citation){ .sandbox = &plan->sandbox, .directive = d },
                            &(Finding){ .status = STATUS_WARN,
                                        .code = CODE_PROCESS_MOVED,
                                        .name = "process_moved",
                                        .fix = codes[CODE_PROCESS_MOVED].fix },
                            "process %d (%s) was moved to the cgroup %s, where the unit's limits and its "
                            "device and network filters do not apply",
                            p.pid, p.name, cgroup);
                return;
        }
}

int judge_service(const Service *service, Plan *plan) {
        Sandbox s = plan->sandbox; /* A shallow copy, in which settings can be switched off. */

        leave_out_lifted(service->unit, &s);
        int r = judge_process(service, plan, &s, service->main, &plan->report);
        if (r < 0)
                return r;

        warn_of_moved_process(service, plan);
        leave_out_initial_values(&s);
        FOREACH_ELEMENT(setting, s.settings)
                if (setting->on && service->members->n > 1)
                        return judge_others(service, plan, &s);
        return 0;
}

bool service_has_sandbox(const Service *service, const Plan *plan) {
        Sandbox s = plan->sandbox;

        leave_out_lifted(service->unit, &s);
        return sandbox_confines(&s);
}
