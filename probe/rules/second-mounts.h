/* SPDX-License-Identifier: MIT */

/* systemd restricts paths, and a file has as many paths as there are mounts that show it. */

#pragma once

#include "check.h"

/* Warns of hidden or read-only files that another mount of their file system still reaches. */
void warn_of_second_mounts(Run *run);
