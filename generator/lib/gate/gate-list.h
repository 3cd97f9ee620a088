/* SPDX-License-Identifier: MIT */

/* The gates of one reload. */

#pragma once

#include "generator/lib/basic/map.h"
#include "generator/lib/policy/opt-in.h"

typedef struct ListedGate {
        Mode mode; /* MODE_NO for a file that only hides the gate of a template or a prefix */
        char stamp[];
} ListedGate;

typedef struct GateList {
        char *file_name; /* of every gate, or NULL if there is none */
        Map by_unit;     /* id → ListedGate */
} GateList;

void gate_list_add(GateList *list, const char *id, Mode mode, const char *stamp);
void gate_list_done(GateList *list);

/* MODE_NO for a unit that is not in the list. */
Mode gate_list_mode(const GateList *list, const char *id);

char *gate_list_format(const GateList *list);

/* Takes the generator's output directory. Without a list there, none is gated. */
void gate_list_read(const char *dir, GateList *ret);
