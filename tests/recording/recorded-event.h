/* SPDX-License-Identifier: MIT */

/* What a recording keeps of a diagnosis. */

#pragma once

#include "hook/watch/diagnosis.h"
#include "hook/watch/event-text.h"

/* For each cause that is reported, a line "gives ..." and a line "  fix ...". */
char *recorded_diagnosis(const Diagnosis *d, const Sandbox *s);
