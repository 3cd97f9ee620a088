/* SPDX-License-Identifier: MIT */

/* Judges the text of each enforced unit, and looks for opt-ins that got no gate. */

#include <sys/resource.h>

#include "forecast.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate-list.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/gate/reserve.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/journal/unit-log.h"
#include "hook/manager/invocations.h"
#include "hook/planning/forecast.h"
#include "probe/journal.h"
#include "probe/refusal-text.h"

/* For the generator's own files, besides a directory, a gate, a copy, a plan and a mark for each unit. */
#define RESERVE_BASE 32
#define RESERVE_PER_UNIT 5

/* From the text, because the manager would load an idle unit anew for each question. */
static void forecast_unit(const UnitTree *tree, Scope scope, unsigned version, const char *name) {
        _cleanup_(subject_done) Subject subject = { 0 };
        _cleanup_(report_done) Report report = { 0 };

        subject_read(tree, scope, name, &subject);
        if (subject.fragment)
                forecast_next_start(tree, &subject, version, &report);
        if (report_exit_status(&report) == EXIT_NO_FAIL)
                return;

        _cleanup_free_ char *reason = refusal_reason(&report),
                            *line = xformat("The next start of %s would be refused: %s", name, reason);
        unit_log(scope, name, LOG_WARNING, MESSAGE_ID_FORECAST, line);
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

/* An instance has paths and a journal of its own, and need have no file. */
static void add_running_instances(Scope scope, const GateList *gates, Strv *names) {
        _cleanup_(strv_done) Strv running = { 0 };

        list_running_units(scope, &running);
        STRV_FOREACH(id, &running) {
                _cleanup_free_ char *template = template_of_instance(*id);

                if (template && gate_list_mode(gates, template) == MODE_YES &&
                    !map_contains(&gates->by_unit, *id))
                        strv_add(names, *id);
        }
}

int forecast_refusals(sd_bus *bus, Scope scope, _unused_ void *unused) {
        _cleanup_free_ char *dir = scope_runtime_path(scope, GENERATOR_DIR);
        _cleanup_(gate_list_done) GateList gates;
        _cleanup_(strv_done) Strv names = { 0 }, ids = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };

        gate_list_read(dir, &gates);
        MAP_FOREACH(gate, &gates.by_unit)
                if (gate_list_mode(&gates, gate->key) == MODE_YES)
                        strv_add(&names, gate->key);
        if (names.n == 0)
                return 0;

        (void) reserve_fill(scope, RESERVE_BASE + RESERVE_PER_UNIT * names.n);

        int version = manager_version(bus);
        if (version < 0)
                return version;

        /* Nothing waits for this. */
        (void) setpriority(PRIO_PROCESS, 0, PRIO_MAX);

        unit_tree_scan_scope(&tree, scope);
        add_running_instances(scope, &gates, &names);
        STRV_FOREACH(name, &names)
                forecast_unit(&tree, scope, (unsigned) version, *name);

        unit_tree_list(&tree, &ids);
        STRV_FOREACH(id, &ids)
                warn_if_ungated(&tree, scope, *id);
        return 0;
}
