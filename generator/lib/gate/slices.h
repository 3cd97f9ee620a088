/* SPDX-License-Identifier: MIT */

/* What the slices above a unit add to its sandbox, as their files have it. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-tree.h"

/* The tightest limits of a unit and its slices. */
typedef struct Limits {
        const Setting *one_task;  /* TasksMax=1, or NULL */
        const Setting *cpu_quota; /* a CPUQuota= below 100%, or NULL */
} Limits;

/* The result points into the sandbox and the cache, which maps a slice's name to its Sandbox. */
Limits limits_of_unit(const UnitTree *tree, const UnitContext *unit, const UnitText *text, const Sandbox *s,
                      Map *cache);
void slice_cache_done(Map *cache);

/* Whether one of them has an IPAddressDeny=, which holds for the unit too. */
bool slices_deny_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text);

/* Gives the sandbox their IPAddressAllow=. */
void slices_add_allowed_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text,
                                  Sandbox *s);
