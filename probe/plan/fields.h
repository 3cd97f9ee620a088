/* SPDX-License-Identifier: MIT */

/* The schema of the plan's parts. */

#pragma once

#include "codec.h"

/* A member that is in none of these lists does not reach the probe. */
extern const Field sandbox_fields[], setting_fields[], host_fields[], policy_fields[], report_fields[];
