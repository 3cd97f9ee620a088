/* SPDX-License-Identifier: MIT */

/* The gate: the drop-in that makes a unit run the hook and the probe before each start. */

#pragma once

#include "generator/lib/policy/opt-in.h"
#include "no-probe.h"

/* The instance name of a unit's hook, which is also its plan's file name: the unit's own name, or a hash of
 * one that is too long for that. */
char *gate_hook_instance(const char *id);

/* Our own units, which get no gate. */
bool unit_is_ours(const char *id);

/* A hash of a unit's settings. A plan is valid only for the stamp on the probe's command line. */
char *gate_stamp(const char *id, const UnitText *text);

/* A file name that sorts after this one (or NULL), so that no drop-in can reset or hide the gate. */
char *gate_file_name(const char *last_drop_in_name);

/* A Sandbox with only the directives that a gate depends on, because the manager waits for the generator.
 * For the same reason it reads as the newest systemd does, and finds out the host's version only for a
 * setting that is new. The specifiers of the unit's name stay open, since a template's gate serves all its
 * instances. */
void gate_read_sandbox(const UnitText *text, Scope scope, Sandbox *ret);

typedef struct Gate {
        const char *id;
        const UnitText *text;
        const Sandbox *sandbox;
        Mode mode;
        const char *stamp;
        bool is_late; /* Written after the last reload, so a unit that was loaded by then lacks it. */
        NoProbe no_probe;
} Gate;

/* The text of the drop-in that runs the hook and the probe. */
char *gate_format(const Gate *gate);

/* What gate_format() wrote. The strings belong to the drop-in. */
typedef struct GateFile {
        UnitText drop_in;
        Mode mode;
        const char *stamp; /* or NULL */
        bool is_late;
        NoProbe no_probe;
} GateFile;

/* A file that cannot be read has MODE_NO, besides the error. */
int gate_file_read(const char *path, GateFile *ret);
void gate_file_done(GateFile *file);

bool path_is_gate(const char *path);
