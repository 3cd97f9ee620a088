/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/output/result.h"
#include "hook/planning/static-check.h"

/* The same for an operand of subject_find_socket(). Says why it failed. */
int static_check_socket(const UnitTree *tree, const char *operand, const StaticCheck *how, Result *result);
