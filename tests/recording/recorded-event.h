/* SPDX-License-Identifier: MIT */

/* An event as a line of text, and what a recording keeps of a diagnosis. */

#pragma once

#include "hook/watch/diagnosis.h"

/* Adds a line that begins with "Event=". */
void recorded_event_format(const Event *event, Buffer *b);

/* Reads what follows the "=". The strings go to the pool. */
int recorded_event_parse(const char *text, Event *ret, Strv *pool);

/* For each cause that is reported, a line "gives ..." and a line "  fix ...". */
char *recorded_diagnosis(const Diagnosis *d, const Sandbox *s);
