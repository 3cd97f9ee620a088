/* SPDX-License-Identifier: MIT */
#pragma once

#include "trial.h"

/* Overrides RuntimeDirectory= and its like in a stand-in. Lists each
 * directory that a real start would give to the service's user. */
void directories_replace(Trial *trial, TrialFor purpose, bool dynamic_user, Strv *owned);
