/* SPDX-License-Identifier: MIT */
#pragma once

#include "settle.h"

/* Marks the findings that the policy waives, and reports the waivers that are unused or due for review. */
void waivers_apply(const Policy *policy, Sight sight, Report *report);
