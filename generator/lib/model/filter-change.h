/* SPDX-License-Identifier: MIT */

/* The names that turn one allow list or deny list into another, in groups such as @mount where possible. */

#pragma once

#include "sandbox.h"

/* The items of two lines, in this order. An empty one is not to be written. */
typedef struct FilterChange {
        Strv first;  /* It has "~" if the result is a deny list. */
        Strv second; /* It has "~" if the result is an allow list. */
} FilterChange;

/* Both settings are on and of the same kind. Without the first, the lines make the second from nothing. */
void filter_change_find(const Directive *d, unsigned version, const Setting *from, const Setting *to,
                        FilterChange *ret);
void filter_change_done(FilterChange *change);
