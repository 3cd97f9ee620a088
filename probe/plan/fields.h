/* SPDX-License-Identifier: MIT */
#pragma once

#include "codec.h"

/* The schema of the plan's parts. A member that is in none of these lists does not reach the probe. */
extern const Field sandbox_fields[], setting_fields[], host_fields[], policy_fields[], report_fields[];
