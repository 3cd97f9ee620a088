/* SPDX-License-Identifier: MIT */

/* The values in force of the few settings that are no sandbox directive, and yet matter to us. */

#pragma once

#include "unit-file.h"

/* Type=, or "" for the default. */
const char *unit_text_type(const UnitText *text);

/* Slice= with its specifiers, or "" for the default. */
const char *unit_text_slice(const UnitText *text);

/* The line for "StandardInput", "StandardOutput" or "StandardError", or NULL. */
const Line *unit_text_stream(const UnitText *text, const char *key);

/* The path in "file:PATH" or the like, or NULL. */
const char *stream_path(const char *value);

/* The line that sets TimeoutStartSec=, or NULL. Without one, or without a limit, the time is UINT64_MAX. */
const Line *unit_text_start_timeout(const UnitText *text, uint64_t *ret_usec);
