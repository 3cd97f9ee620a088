/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-tree.h"

/* The tightest limits of a unit and the slices above it, as their files give them. */
typedef struct Limits {
        const Line *one_task;  /* TasksMax=1, or NULL */
        const Line *cpu_quota; /* or NULL */
        uint64_t cpu_permyriad;
} Limits;

/* The lines of a slice belong to the cache, which maps its name to its text. */
Limits limits_of_unit(const UnitTree *tree, const UnitContext *unit, const UnitText *text, Map *cache);
void slice_cache_done(Map *cache);

/* Whether a slice above the unit has an IPAddressDeny=, which holds for the unit too. */
bool slices_deny_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text);

/* Gives the sandbox the IPAddressAllow= of the slices above the unit, as their files have it. */
void slices_add_allowed_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text,
                                  Sandbox *s);
