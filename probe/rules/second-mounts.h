/* SPDX-License-Identifier: MIT */
#pragma once

#include "check.h"

/* Warns of hidden or read-only files that another mount of their file system still reaches. */
void warn_of_second_mounts(Run *run);
