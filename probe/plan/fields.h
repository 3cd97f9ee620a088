/* SPDX-License-Identifier: MIT */
#pragma once

#include "codec.h"

/* The plan's schema. A member that is in none of these lists does not reach the probe. */
extern const Field plan_fields[], sandbox_fields[], setting_fields[], host_fields[], policy_fields[],
        report_fields[], recording_fields[];
