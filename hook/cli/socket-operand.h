/* SPDX-License-Identifier: MIT */

/* A socket unit as an operand of "lint" or "check". */

#pragma once

#include "hook/cli/output/result.h"
#include "hook/planning/planner.h"

/* The tree and the operand are as for subject_find_socket(). Says why it failed. */
int judge_socket_operand(const UnitTree *tree, const char *operand, PlanFor purpose, unsigned version,
                         Result *result);
