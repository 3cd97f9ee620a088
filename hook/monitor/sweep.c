/* SPDX-License-Identifier: MIT */

/* Compares the stored plans with the manager's units and jobs. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/plan-store.h"
#include "hook/manager/invocations.h"
#include "hook/manager/unit-list.h"
#include "relay.h"
#include "sweep.h"

typedef struct StoredPlan {
        const char *name;
        const char *unit;
        ino_t inode;
        uint64_t job;
        bool is_empty;
        bool has_pam;
} StoredPlan;

typedef struct Store {
        StoredPlan *plans;
        size_t n_plans;
        Strv names, units; /* one for each plan */
} Store;

static void store_done(Store *store) {
        free(store->plans);
        strv_done(&store->names);
        strv_done(&store->units);
}

bool name_is_of_plan(const char *name) {
        return unit_name_kind(name) != NAME_INVALID ||
                (strlen(name) == 16 && in_charset(name, DIGITS "abcdef"));
}

/* Leaves out the empty plans of running units, for which there is nothing to do. */
static void store_read(Scope scope, Store *store) {
        _cleanup_free_ char *dir_path = plan_store_path(scope, "");
        _cleanup_closedir_ DIR *dir = opendir(dir_path);

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *path = path_join(dir_path, entry->d_name);
                _cleanup_(plan_done) Plan head = { 0 };
                struct stat st;

                /* The inode comes first, so that a plan which arrives meanwhile is left alone. */
                if (!name_is_of_plan(entry->d_name) || lstat(path, &st) < 0)
                        continue;

                bool is_empty = plan_read_head(path, &head) == -ENODATA;
                const char *unit = strchr(entry->d_name, '.') ? entry->d_name : head.unit;
                _cleanup_free_ char *invocation = is_empty && unit ? invocation_of(scope, unit) : NULL;
                if (isempty(unit) || invocation)
                        continue;

                ARRAY_APPEND(store->plans, store->n_plans,
                             (StoredPlan){ .name = strv_keep(&store->names, xstrdup(entry->d_name)),
                                           .unit = strv_keep(&store->units, xstrdup(unit)),
                                           .inode = st.st_ino,
                                           .job = head.job,
                                           .is_empty = is_empty,
                                           .has_pam = head.has_pam });
        }
}

void list_planned_units(Scope scope, Strv *ret) {
        _cleanup_(store_done) Store store = { 0 };

        store_read(scope, &store);
        FOREACH_ARRAY(plan, store.plans, store.n_plans)
                if (!plan->is_empty)
                        strv_add(ret, plan->unit);
}

static PlanUse plan_use(const StoredPlan *plan, const ListedUnit *unit) {
        if (plan->is_empty)
                return PLAN_IS_SPENT;

        /* After a stop and a new start, a hook that is still running counts for that start too. */
        if (unit->job_starts)
                return unit->job == plan->job ? PLAN_IS_NEEDED : PLAN_IS_OUTDATED;

        /* A start goes on when its job is cancelled. */
        return unit->sub_state == SUB_STATE_BEFORE_MAIN ? PLAN_IS_NEEDED : PLAN_IS_SPENT;
}

static int sweep(sd_bus *bus, Scope scope, void *userdata) {
        _cleanup_free_ char *reloaded = scope_runtime_path(scope, LOAD_DIR "/" LOAD_FILE_RELOADED);
        _cleanup_(unit_list_done) UnitList loaded = { 0 };
        const Store *store = userdata;
        PlanUse highest = PLAN_IS_SPENT;

        int r = unit_list_fetch_matching(bus, &store->units, &loaded);
        if (r < 0)
                return r;

        /* The plans still have to tell which starts the reload came in the middle of. */
        if (access(reloaded, F_OK) >= 0)
                return PLAN_IS_NEEDED;

        FOREACH_ARRAY(plan, store->plans, store->n_plans) {
                const ListedUnit unit = unit_list_get(&loaded, plan->unit);
                bool is_idle = unit.job == 0 && active_state_is_stopped(unit.active_state);
                PlanUse use = plan_use(plan, &unit);

                if (use != PLAN_IS_NEEDED && plan->has_pam && scope == SCOPE_SYSTEM && unit.is_listed)
                        (void) relay_report(bus, plan->unit);
                if (use == PLAN_IS_SPENT)
                        plan_store_discard(scope, plan->name, plan->inode, is_idle);
                highest = MAX(highest, use);
        }
        return (int) highest;
}

int sweep_plans(Scope scope) {
        _cleanup_(store_done) Store store = { 0 };

        store_read(scope, &store);
        return store.n_plans > 0 ? manager_ask(scope, sweep, &store) : PLAN_IS_SPENT;
}
