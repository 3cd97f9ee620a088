/* SPDX-License-Identifier: MIT */
#pragma once

#include "copy.h"

/* Adds the properties that directories_replace() needs besides those of a plan. */
int directories_query(const Session *session, const char *unit, Table *properties);

/* Overrides RuntimeDirectory= and its like in a stand-in. Lists each
 * directory that a real start would give to the service's user. */
void directories_replace(StandIn *stand_in, StandInFor purpose, bool dynamic_user, Strv *owned);
