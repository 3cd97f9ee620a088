/* SPDX-License-Identifier: MIT */

/* A process keeps the sandbox that it was given. Only the cgroup and later commands follow a reload. */

#include "settings.h"
#include "generator/lib/basic/fileio.h"
#include "keep.h"
#include "watchers.h"

void start_settings_done(StartSettings *start) {
        plan_done(&start->plan);
        *start = (StartSettings){ 0 };
}

bool unit_is_in_trial(const LoadedUnit *unit) {
        STRV_FOREACH(path, &unit->state.drop_ins)
                if (endswith(*path, TRIAL_DROP_IN_NAME))
                        return true;
        return false;
}

typedef struct Load {
        Watch *watch;
        const char *id;
} Load;

static int load(sd_bus *bus, Scope scope, void *userdata) {
        const Load *l = userdata;

        return watch_load_unit(l->watch, bus, scope, l->id);
}

int settings_load(Watch *w, const char *id, StartSettings *start) {
        if (w->unit.id && !start->are_kept)
                *start = (StartSettings){ .are_kept = true,
                                          .plan = TAKE(w->plan),
                                          .in_trial = unit_is_in_trial(&w->unit) };

        return manager_ask(SCOPE_SYSTEM, load, &(Load){ .watch = w, .id = id });
}

static uint32_t *find_newcomer(StartSettings *start, uint32_t pid) {
        FOREACH_ELEMENT(each, start->newcomers)
                if (*each == pid)
                        return each;
        return NULL;
}

bool start_settings_is_newcomer(StartSettings *start, const Event *e, uint64_t main_pid) {
        const Actor *actor = &e->actor;

        if (!start->are_kept || actor->pid == 0 || actor->parent == 0)
                return false;

        uint32_t *known = find_newcomer(start, actor->pid);
        bool is_command = e->kind == EVENT_EXEC && actor->parent == 1 && actor->pid != main_pid;
        if (!known && !is_command && !find_newcomer(start, actor->parent))
                return false;

        /* A place that is free, or else any. */
        known = known                   ?:
                find_newcomer(start, 0) ?:
                                          start->newcomers + actor->pid % ELEMENTSOF(start->newcomers);
        *known = e->kind == EVENT_EXIT ? 0 : actor->pid;
        return true;
}

Sandbox settings_in_force(const Watch *w, const StartSettings *start) {
        if (!start->are_kept)
                return w->plan.sandbox;

        Sandbox s = start->plan.sandbox;
        FOREACH_DIRECTIVE(d)
                if (directive_is_on_cgroup(d))
                        s.settings[d - directives] = *sandbox_get(&w->plan.sandbox, d);
        return s;
}

static char *saved_path(const Watch *w) {
        return xformat(WATCHER_RUNTIME_DIR "/%s.settings", w->unit.id);
}

static char *format_with_stamp(const Watch *w, const char *invocation_id) {
        Plan plan = w->plan;

        plan.stamp = invocation_id;
        return plan_format(&plan);
}

void start_settings_save(const Watch *w, const char *invocation_id) {
        _cleanup_free_ char *path = saved_path(w), *text = format_with_stamp(w, invocation_id);

        if (!unit_is_in_trial(&w->unit))
                (void) replace_file(path, text, strlen(text), 0600);
}

bool start_settings_restore(const Watch *w, const char *invocation_id, StartSettings *ret) {
        _cleanup_free_ char *path = saved_path(w), *loaded = format_with_stamp(w, invocation_id);
        _cleanup_(buffer_done) Buffer saved = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };

        if (read_file(path, &saved) < 0 || plan_parse(saved.text, saved.length, &plan) < 0 ||
            !streq(plan.stamp, invocation_id))
                return false;

        if (!streq(saved.text, loaded))
                *ret = (StartSettings){ .are_kept = true, .plan = TAKE(plan) };
        return true;
}
