/* SPDX-License-Identifier: MIT */

/* Addresses and ports as ranges, so that several rules together can cover another. */

#pragma once

#include "generator/lib/model/sandbox.h"

/* A first byte that keeps the families and protocols apart, and then a big-endian number. */
typedef struct Point {
        uint8_t bytes[17];
} Point;

typedef struct Span {
        Point first, end; /* The end is not in it. */
} Span;

/* Sorted, and no two touch. */
typedef struct Spans {
        Span *items;
        size_t n;
} Spans;

/* All that the prefixes or the port rules of a setting match. */
void spans_load(const Setting *setting, Spans *ret);
void spans_done(Spans *spans);

bool spans_cover_prefix(const Spans *spans, const Prefix *prefix);
bool spans_cover_ports(const Spans *spans, const PortRule *rule);
