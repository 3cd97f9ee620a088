/* SPDX-License-Identifier: MIT */

/* The ways in which unit files write numbers. */

#pragma once

#include "generator/lib/basic/text.h"

#define USEC_PER_SEC UINT64_C(1000000)

/* Each returns whether the whole text is one. */
bool parse_number(const char *s, uint64_t min, uint64_t max, uint64_t *ret);
bool parse_integer(const char *s, int min, int max, int *ret);
bool parse_mode(const char *s, uint64_t *ret);
bool parse_size(const char *s, uint64_t kilo, uint64_t *ret_bytes);
bool parse_duration(const char *s, uint64_t default_unit_usec, uint64_t *ret_usec);
bool parse_share(const char *s, uint64_t *ret_permyriad);

/* "3", "3-5", or even "5-3". */
bool parse_range(const char *s, uint64_t max, uint64_t *ret_first, uint64_t *ret_last);
