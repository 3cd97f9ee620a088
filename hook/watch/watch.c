/* SPDX-License-Identifier: MIT */

/* Joins the tracer, the unit's settings and the host's answers. */

#include "watch.h"
#include "generator/lib/model/from-text.h"
#include "hook/manager/from-properties.h"
#include "hook/manager/loaded-text.h"
#include "unit-cgroup.h"

int watch_open(Watch *ret) {
        *ret = (Watch){ 0 };

        int r = outside_open(&ret->outside);
        if (r < 0)
                return log_error_errno(r, "Cannot look at the host's files: %m.");

        (void) tracer_open(&ret->tracer, &ret->why_untraced);
        return 0;
}

void watch_done(Watch *w) {
        tracer_close(&w->tracer);
        outside_close(&w->outside);
        diagnosis_done(&w->diagnosis);
        records_done(&w->records);
        plan_done(&w->plan);
        loaded_unit_done(&w->unit);
        free(w->why_untraced);
        free(w->cgroup);
        *w = (Watch){ 0 };
}

static int find_cgroup(sd_bus *bus, const LoadedUnit *unit, char **ret) {
        _cleanup_(unit_state_done) UnitState state = { 0 };
        _cleanup_free_ char *root = NULL;

        int r = unit_state_fetch(bus, unit->id, UNIT_CONTROL_GROUP, &state);
        if (r < 0)
                return r;
        if (!isempty(state.cgroup)) {
                *ret = TAKE(state.cgroup);
                return 0;
        }

        r = manager_cgroup(bus, &root);
        if (r < 0)
                return r;

        *ret = unit_cgroup_path(root, unit->slice, unit->id);
        return 0;
}

static void load_settings(const LoadedUnit *unit, Plan *plan) {
        _cleanup_(sandbox_done) Sandbox written = { 0 };
        const UnitContext context = loaded_unit_context(unit);

        plan_init(plan, unit->scope, unit->version);
        plan->unit = plan_keep(plan, unit->id);
        policy_parse(&unit->text, &plan->policy);
        sandbox_from_text(&unit->text, &context, &written);
        sandbox_from_properties(unit, &written, &plan->sandbox);
}

int watch_load_unit(Watch *w, sd_bus *bus, Scope scope, const char *id) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_free_ char *cgroup = NULL;

        int r = loaded_unit_fetch(bus, scope, id, &unit);
        if (r >= 0)
                r = loaded_unit_fetch_slices(bus, &unit);
        if (r >= 0)
                r = find_cgroup(bus, &unit, &cgroup);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the manager about %s: %m.", id);

        if (w->tracer && (!w->cgroup || !streq(w->cgroup, cgroup))) {
                r = tracer_watch(w->tracer, cgroup);
                if (r < 0)
                        return log_error_errno(r, "Cannot watch the cgroup %s: %m.", cgroup);
        }
        if (!w->cgroup)
                (void) records_take_refused_forks(&w->records, cgroup);
        replace_string(&w->cgroup, TAKE(cgroup));

        plan_done(&w->plan);
        loaded_unit_done(&w->unit);
        w->unit = TAKE(unit);
        load_settings(&w->unit, &w->plan);
        return 0;
}

int watch_fd(const Watch *w) {
        return w->tracer ? tracer_fd(w->tracer) : -1;
}

Blame watch_blame(Watch *w, const Actor *actor) {
        return (Blame){ .unit = w->unit.id,
                        .sandbox = &w->plan.sandbox,
                        .outside = outside_for(w->outside, actor) };
}

static void take_event(const Event *event, void *userdata) {
        Watch *w = userdata;
        const Blame blame = watch_blame(w, &event->actor);

        if (!w->handler_blames)
                diagnosis_add_event(&w->diagnosis, &blame, event);
        if (w->on_event)
                w->on_event(event, w->userdata);
}

int watch_read(Watch *w) {
        return w->tracer ? tracer_read(w->tracer, take_event, w) : 0;
}

int watch_flush(Watch *w) {
        return w->tracer ? tracer_flush(w->tracer, take_event, w) : 0;
}
