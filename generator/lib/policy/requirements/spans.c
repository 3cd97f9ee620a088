/* SPDX-License-Identifier: MIT */

/* Sorts and joins ranges, so that a binary search tells whether one is covered. */

#include <netinet/in.h>

#include "spans.h"

#define LANES_MAX 4

/* The lanes are even, which leaves room for the end of a span that reaches the last address. */
static uint8_t lane_of(unsigned family, unsigned protocol) {
        return (uint8_t) (4 * (family == AF_INET6) + 2 * (protocol == IPPROTO_UDP));
}

static int compare_points(const void *a, const void *b) {
        return memcmp(a, b, sizeof(Point));
}

static void advance(Point *p) {
        for (size_t i = sizeof(p->bytes); i > 0 && ++p->bytes[i - 1] == 0;)
                i--;
}

static Span span_of_prefix(const Prefix *prefix) {
        Span span = { .first.bytes = { lane_of(prefix->family, 0) } };

        span.end = span.first;
        for (unsigned i = 0; i < sizeof(prefix->bytes); i++) {
                uint8_t free_bits = (uint8_t) (0xff >> MIN(prefix->length - MIN(prefix->length, 8 * i), 8U));

                span.first.bytes[i + 1] = prefix->bytes[i] & (uint8_t) ~free_bits;
                span.end.bytes[i + 1] = prefix->bytes[i] | free_bits;
        }
        advance(&span.end);
        return span;
}

static Point point_of_port(uint8_t lane, unsigned port) {
        return (Point){ { lane, (uint8_t) (port >> 16), (uint8_t) (port >> 8), (uint8_t) port } };
}

/* Port 0 only asks the kernel to pick one, so 1-65535 is as good as "any". */
static size_t spans_of_ports(const PortRule *rule, Span ret[static LANES_MAX]) {
        unsigned first = rule->n_ports > 0 ? rule->first_port : 1,
                 end = rule->n_ports > 0 ? first + rule->n_ports : UINT16_MAX + 1;
        size_t n = 0;

        FOREACH_ELEMENT(family, ((const unsigned[]){ AF_INET, AF_INET6 }))
                FOREACH_ELEMENT(protocol, ((const unsigned[]){ IPPROTO_TCP, IPPROTO_UDP })) {
                        uint8_t lane = lane_of(*family, *protocol);

                        if ((rule->family ?: *family) == *family &&
                            (rule->protocol ?: *protocol) == *protocol)
                                ret[n++] = (Span){ point_of_port(lane, first), point_of_port(lane, end) };
                }
        return n;
}

static void merge(Spans *spans) {
        size_t n = 0;

        array_sort(spans->items, spans->n, sizeof(Span), compare_points);
        FOREACH_ARRAY(span, spans->items, spans->n)
                if (n == 0 || compare_points(&span->first, &spans->items[n - 1].end) > 0)
                        spans->items[n++] = *span;
                else if (compare_points(&span->end, &spans->items[n - 1].end) > 0)
                        spans->items[n - 1].end = span->end;
        spans->n = n;
}

void spans_load(const Setting *setting, Spans *ret) {
        *ret = (Spans){ 0 };

        FOREACH_ARRAY(prefix, setting->prefixes, setting->n_prefixes)
                ARRAY_APPEND(ret->items, ret->n, span_of_prefix(prefix));

        FOREACH_ARRAY(rule, setting->ports, setting->n_ports) {
                Span lanes[LANES_MAX];
                size_t n = spans_of_ports(rule, lanes);

                FOREACH_ARRAY(span, lanes, n)
                        ARRAY_APPEND(ret->items, ret->n, *span);
        }
        merge(ret);
}

void spans_done(Spans *spans) {
        free(TAKE(*spans).items);
}

static int locate_point(const void *point, const void *item) {
        const Span *span = item;

        return compare_points(point, &span->first) < 0 ? -1 : compare_points(point, &span->end) >= 0;
}

static bool spans_cover(const Spans *spans, const Span *span) {
        const Span *around = spans->n > 0 ?
                bsearch(&span->first, spans->items, spans->n, sizeof(Span), locate_point) :
                NULL;

        return around && compare_points(&span->end, &around->end) <= 0;
}

bool spans_cover_prefix(const Spans *spans, const Prefix *prefix) {
        const Span span = span_of_prefix(prefix);

        return spans_cover(spans, &span);
}

bool spans_cover_ports(const Spans *spans, const PortRule *rule) {
        Span lanes[LANES_MAX];
        size_t n = spans_of_ports(rule, lanes);

        FOREACH_ARRAY(span, lanes, n)
                if (!spans_cover(spans, span))
                        return false;
        return true;
}
