/* SPDX-License-Identifier: MIT */

/* The names and numbers of address families. */

#pragma once

#include "generator/lib/basic/text.h"

typedef struct AddressFamily {
        const char *name;
        int number;
} AddressFamily;

/* From the C library's headers. Some numbers have several names. */
extern const AddressFamily address_families[];
extern const size_t n_address_families;

int address_family_from_name(const char *name);
const char *address_family_name(int number);
