/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"
#include "obstacle.h"
#include "opt-in.h"

/* The instance name of a unit's hook, which is also its plan's file name: the unit's own name, or a hash of
 * one that is too long for that. */
char *gate_hook_instance(const char *id);

/* Folds a unit's settings into a stamp. A plan is valid only for the stamp on the probe's command line. */
uint64_t gate_stamp(uint64_t stamp, const UnitText *text);

/* A file name that sorts after this one (or NULL), so that no drop-in can reset or hide the gate. */
char *gate_file_name(const char *last_drop_in_name);

typedef struct Gate {
        const char *id;
        const UnitText *text;
        Scope scope;
        Mode mode;
        uint64_t stamp;
        Obstacle obstacle;
} Gate;

/* The text of the drop-in that runs the hook and the probe. */
char *gate_format(const Gate *gate);

/* The obstacle for which a gate has no probe. Its line is ret_line, and the strings belong to the gate's
 * text. */
Obstacle gate_read_obstacle(const UnitText *gate, Line *ret_line);

/* The mode of a gate that gate_format() wrote. */
Mode gate_read_mode(const char *path);

bool path_is_gate(const char *path);
