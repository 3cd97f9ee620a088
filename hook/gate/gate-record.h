/* SPDX-License-Identifier: MIT */

/* The record of which units had a gate. */

#pragma once

#include "generator/lib/basic/map.h"
#include "hook/files/subject.h"

/* Which units had a gate, so that one whose opt-in vanishes can be told from one that never had any. Each
 * change is kept twice: under /run, which no rotation of the journal touches, and in the journal, which
 * outlasts a boot. The reports of past starts cannot serve, because older releases logged no "disable". */

typedef enum GateRecord {
        RECORD_NONE,
        RECORD_GATED,
        RECORD_LOST,  /* The same, and the journal has been warned that the opt-in is gone. */
        RECORD_ENDED, /* The gate was switched off, or the unit is gone. */
} GateRecord;

void gate_record_write(Scope scope, const char *unit, GateRecord record);

/* These fill a map whose keys are units. The first does without the journal. */
void gate_records_read_this_boot(Scope scope, Map *ret);
void gate_records_read(Scope scope, Map *ret);

/* An instance without a record has its template's. */
GateRecord gate_record_of(const Map *records, const char *unit);

/* Whether the unit had a gate, and no line says any more that it should or should not have one. */
bool opt_in_is_lost(const Map *records, const Subject *subject);

/* The sentence that follows the name of such a unit. */
char *describe_lost_opt_in(Scope scope, const char *unit);
