/* SPDX-License-Identifier: MIT */

/* What runs through OnFailure= when an enforced service has failed. */

#pragma once

#include "hook/manager/manager.h"

/* Runs when an enforced service has failed. If that was a refusal, records it, sees to it that the journal
 * says so, and has the next start planned anew. If not, points to "diagnose". */
int failure_record(sd_bus *bus, Scope scope, void *instance);
