/* SPDX-License-Identifier: MIT */

/* The paths that a service is told of, which it may use only much later. */

#pragma once

#include "hook/harden/profile.h"

/* Appends those in its command line and its own files in /etc. They are resolved, and need not exist. */
void configured_paths_find(const Profile *p, Strv *ret);
