/* SPDX-License-Identifier: MIT */

/* The record: a Usage as a file. systemd-sandbox-check-watch@.service(8) describes its lines. */

#pragma once

#include "hook/watch/stored-file.h"
#include "usage.h"

#define RECORD_SUFFIX ".record"

/* These return what the functions of stored-file.h do. A failed read leaves the Usage empty. */
int usage_read(const char *path, Usage *ret, char **ret_why);
int usage_write(const char *path, Usage *u);
