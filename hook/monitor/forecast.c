/* SPDX-License-Identifier: MIT */

#include "forecast.h"
#include "generator/basic/path.h"
#include "generator/gate/gate-list.h"
#include "generator/gate/layout.h"
#include "generator/gate/reserve.h"
#include "generator/unit/unit-name.h"
#include "generator/unit/unit-tree.h"
#include "hook/manager/loaded-text.h"
#include "hook/planning/planner.h"
#include "hook/planning/unit-log.h"
#include "probe/finding/settle.h"
#include "probe/journal.h"
#include "probe/refusal-text.h"
#include "probe/rules/foresee.h"

/* For the generator's own files, besides a directory, a gate, a copy, a plan and a mark for each unit. */
#define RESERVE_BASE 32
#define RESERVE_PER_UNIT 5

static int forecast_unit(sd_bus *bus, Scope scope, const DirIndex *index, const char *name) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };

        /* The manager loads no template. */
        _cleanup_free_ char *id = unit_name_kind(name) == NAME_TEMPLATE ?
                service_name_with_instance(name, "instance") :
                xstrdup(name);

        int r = loaded_unit_fetch(bus, scope, id, &unit);
        if (r < 0)
                return r;

        plan_build(&unit, PLAN_FOR_UNIT, index, &plan);
        rules_foresee(&plan.sandbox, &plan.report);
        policy_settle(&plan.policy, SIGHT_FORECAST, &plan.report);
        if (report_exit_status(&plan.report) == EXIT_NO_FAIL)
                return 0;

        _cleanup_free_ char *reason = refusal_reason(&plan.report),
                            *line = xformat("The next start of %s would be refused: %s", name, reason);
        unit_log(scope, name, LOG_WARNING, MESSAGE_ID_FORECAST, line);
        return 0;
}

/* Generators cannot see each other's output, so an opt-in there has no effect. */
static void warn_if_ungated(const UnitTree *tree, Scope scope, const char *id) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };
        OptIn opt_in;

        unit_tree_find(tree, id, &sources);
        bool generated = sources.fragment && path_is_generated(sources.fragment);
        STRV_FOREACH(path, &sources.drop_ins) {
                if (path_is_gate(*path))
                        return;
                generated |= path_is_generated(*path);
        }
        if (!generated || unit_is_ours(id))
                return;

        unit_tree_read(tree, &sources, &text);
        opt_in_parse(&text, &opt_in);
        if (opt_in.mode == MODE_NO || !path_is_generated(opt_in.line->path))
                return;

        _cleanup_free_ char *line =
                xformat("%s is not gated: its " KEY_OPT_IN
                        "= is in %s, a generated file, which no generator can see. Run \"" PROGRAM_NAME
                        "%s enable%s %s\".",
                        id, opt_in.line->path, scope == SCOPE_USER ? " --user" : "",
                        opt_in.mode == MODE_WARN ? " --warn" : "", id);
        unit_log(scope, id, LOG_WARNING, MESSAGE_ID_HOOK_ERROR, line);
}

static void warn_of_ungated_units(Scope scope) {
        _cleanup_(strv_done) Strv search_path = { 0 }, ids = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };

        scope_search_path(scope, &search_path);
        unit_tree_scan(&tree, "", &search_path, TREE_WHOLE);
        unit_tree_list(&tree, &ids);
        STRV_FOREACH(id, &ids)
                warn_if_ungated(&tree, scope, *id);
}

int forecast_refusals(sd_bus *bus, Scope scope, _unused_ void *unused) {
        _cleanup_free_ char *dir = scope_runtime_path(scope, GENERATOR_DIR);
        _cleanup_(gate_list_done) GateList gates;
        _cleanup_(strv_done) Strv names = { 0 };
        _cleanup_(dir_index_done) DirIndex index = { 0 };

        gate_list_read(dir, &gates);
        MAP_FOREACH(gate, &gates.by_unit)
                if (gate_list_mode(&gates, gate->key) == MODE_YES)
                        strv_add(&names, gate->key);
        if (names.n == 0)
                return 0;

        (void) reserve_fill(scope, RESERVE_BASE + RESERVE_PER_UNIT * names.n);

        dir_index_scan_scope(&index, scope);
        STRV_FOREACH(name, &names) {
                int r = forecast_unit(bus, scope, &index, *name);
                if (manager_error_is_transient(r))
                        return r;
        }

        warn_of_ungated_units(scope);
        return 0;
}
