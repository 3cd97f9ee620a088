/* SPDX-License-Identifier: MIT */

/* Finds the boot that a --boot argument names. */

#pragma once

#include <stdbool.h>
#include <systemd/sd-journal.h>

/* A boot is named by its ID, or by an offset as journalctl counts. NULL is the current one. */
bool boot_is_valid(const char *boot);

/* -ENODATA if the journal has no boot at that offset. */
int boot_find(sd_journal *j, const char *boot, sd_id128_t *ret);
