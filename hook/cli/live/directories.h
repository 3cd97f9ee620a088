/* SPDX-License-Identifier: MIT */
#pragma once

#include "stand-in.h"

/* Overrides RuntimeDirectory= and its like in a stand-in. Lists each
 * directory that a real start would give to the service's user. */
void directories_replace(StandIn *stand_in, StandInFor purpose, bool dynamic_user, Strv *owned);
