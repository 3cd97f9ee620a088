/* SPDX-License-Identifier: MIT */

/* The other ABIs of this architecture, such as x86 on x86-64, and their calls. */

#pragma once

#include <stdint.h>

#include "generator/lib/unit/system-calls.h"

typedef struct Abi {
        const char *name; /* as in SystemCallArchitectures=, or "" for the native one */
        uint32_t architecture;
        const SystemCall *calls;
        size_t n_calls;
} Abi;

extern const Abi foreign_abis[];
extern const size_t n_foreign_abis;

/* The one that a call which is not native is from. NULL if we know of none. */
const Abi *abi_of_foreign_call(int number);
