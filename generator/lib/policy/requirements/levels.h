/* SPDX-License-Identifier: MIT */

/* How strict each value of a boolean or a choice is. */

#pragma once

#include "generator/lib/model/directives.h"

/* What a value of a boolean or a choice takes away, as bits. One value is at least as strict as another if
 * it has all of the other's bits. 0 if it takes nothing away, or is unknown. */
unsigned level_of(const Directive *d, const char *word);

enum {
        PROTECTS_USR = 1 << 0,
        PROTECTS_ETC = 1 << 1,
        PROTECTS_REST = 1 << 2,
};

enum {
        HOME_READ_ONLY = 1 << 0,
        HOME_HIDDEN = 1 << 1,
        HOME_SEALED = 1 << 2, /* Nothing can be bound below it. */
};
