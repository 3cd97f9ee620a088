/* SPDX-License-Identifier: MIT */

/* Writes the drop-in: the strictest sandbox, less the exceptions and what the unit has already. */

#pragma once

#include "hook/harden/exceptions.h"
#include "hook/harden/profile.h"

/* The whole text. It takes nothing back that the unit restricts, if it comes after the unit's files. */
char *sandbox_drop_in_write(const Profile *p, const Exceptions *exceptions);
