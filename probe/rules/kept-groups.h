/* SPDX-License-Identifier: MIT */
#pragma once

#include "check.h"

/* Warns of the groups that a service has in spite of an empty SupplementaryGroups=. */
void warn_of_kept_groups(Run *run);
