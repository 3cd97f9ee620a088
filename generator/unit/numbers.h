/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/text.h"

#define USEC_PER_SEC UINT64_C(1000000)

/* The ways in which unit files write numbers. Each returns whether the whole text is one. */
bool parse_number(const char *s, uint64_t *ret);
bool parse_size(const char *s, uint64_t *ret_bytes);
bool parse_duration(const char *s, uint64_t default_unit_usec, uint64_t *ret_usec);
bool parse_share(const char *s, uint64_t *ret_permyriad);

bool is_number_between(const char *s, uint64_t min, uint64_t max);

/* "3" or "3-5". */
bool is_range_between(const char *s, uint64_t min, uint64_t max);
