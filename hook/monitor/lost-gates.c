/* SPDX-License-Identifier: MIT */

/* Compares the gates of the last reload with the records of this boot. */

#include "lost-gates.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate-list.h"
#include "hook/gate/gate-record.h"

static void record_missing_gate(const UnitTree *tree, Scope scope, const Map *records, const char *name) {
        _cleanup_(subject_done) Subject subject = { 0 };
        OptIn opt_in;

        subject_read(tree, scope, name, &subject);
        opt_in_parse(&subject.text, &opt_in);

        /* A unit that still asks for its gate keeps its record: the next reload may have begun. */
        if (opt_in.mode == MODE_NO)
                gate_record_write(scope, name,
                                  opt_in_is_lost(records, &subject) ? RECORD_LOST : RECORD_ENDED);
}

void record_gates(Scope scope) {
        _cleanup_free_ char *dir = scope_runtime_path(scope, GENERATOR_DIR);
        _cleanup_(gate_list_done) GateList gates;
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(map_done) Map records = { 0 };

        gate_list_read(dir, &gates);
        gate_records_read_this_boot(scope, &records);

        MAP_FOREACH(gate, &gates.by_unit)
                if (gate_list_mode(&gates, gate->key) != MODE_NO)
                        gate_record_write(scope, gate->key, RECORD_GATED);

        MAP_FOREACH(record, &records) {
                if (gate_list_mode(&gates, record->key) != MODE_NO ||
                    gate_record_of(&records, record->key) == RECORD_ENDED)
                        continue;

                if (!tree.root)
                        unit_tree_scan_scope(&tree, scope);
                record_missing_gate(&tree, scope, &records, record->key);
        }
}
