/* SPDX-License-Identifier: MIT */

/* The calls and capabilities that a switch such as ProtectClock= takes away. */

#pragma once

#include "sandbox.h"

typedef struct SideEffect {
        DirectiveId of;
        const char *calls; /* as in SystemCallFilter=. They fail with EPERM. */
        uint64_t capabilities;
} SideEffect;

extern const SideEffect side_effects[5];

bool side_effect_applies(const SideEffect *effect, const Sandbox *s);
bool side_effect_has_call(const SideEffect *effect, const char *name, unsigned version);
