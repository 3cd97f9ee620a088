/* SPDX-License-Identifier: MIT */

/* Runs the generator's code without a reload, and checks the units that started before that. */

#include "new-units.h"
#include "children.h"
#include "generator/generate.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/kernel-command-line.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/gate-record.h"
#include "hook/gate/gate-state.h"
#include "hook/manager/invocations.h"
#include "late-check.h"

void new_units_done(NewUnits *units) {
        map_done(&units->gated);
        map_done(&units->checked);
}

void new_units_gate(NewUnits *units, Scope scope, const char *dir) {
        _cleanup_free_ char *early_dir = scope_runtime_path(scope, GENERATOR_DIR ".early"),
                            *unit_dir = scope_runtime_unit_dir(scope),
                            *why_idle = explain_idle_generator(scope);
        _cleanup_(gate_list_done) GateList reloaded = { 0 }, gates = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(strv_done) Strv search_path = { 0 };

        map_done(&units->gated);
        if (why_idle)
                return;

        gate_list_read(dir, &reloaded);
        scope_search_path(scope, &search_path);
        unit_tree_scan(&tree, "", &search_path, TREE_WITHOUT_GENERATED);

        /* The manager caches its directories, until one outside the generators' output changes. */
        if (generate_gates(&(Generation){ .tree = &tree,
                                          .scope = scope,
                                          .mode_limit = kernel_command_line_mode(""),
                                          .normal_dir = dir,
                                          .early_dir = early_dir,
                                          .reloaded = &reloaded },
                           &gates) != 0)
                (void) touch_directory(unit_dir);

        MAP_FOREACH(gate, &gates.by_unit)
                if (gate_list_mode(&gates, gate->key) != MODE_NO &&
                    gate_list_mode(&reloaded, gate->key) == MODE_NO) {
                        (void) map_add_key(&units->gated, gate->key);
                        gate_record_write(scope, gate->key, RECORD_GATED);
                }
}

static bool is_new(const NewUnits *units, const char *id) {
        _cleanup_free_ char *template = template_of_instance(id);

        return map_contains(&units->gated, id) || (template && map_contains(&units->gated, template));
}

void new_units_check(NewUnits *units, Scope scope) {
        _cleanup_(map_done) Map before = TAKE(units->checked);
        _cleanup_(strv_done) Strv running = { 0 };

        if (units->gated.n > 0)
                list_running_units(scope, &running);

        STRV_FOREACH(id, &running) {
                _cleanup_free_ char *invocation = is_new(units, *id) ? invocation_of(scope, *id) : NULL;

                if (invocation && map_add_key(&units->checked, invocation) &&
                    !map_contains(&before, invocation))
                        (void) run_in_background(scope, check_if_ungated, *id);
        }
}
