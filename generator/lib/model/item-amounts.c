/* SPDX-License-Identifier: MIT */

/* Items that are numbers: limits, weights, CPUs, addresses and ports. */

#include <arpa/inet.h>
#include <sys/resource.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/unit/numbers.h"
#include "items.h"

Acceptance parse_mode_item(_unused_ const ItemParser *p, Item *item) {
        return accept_if(parse_mode(item->written, &item->number));
}

Acceptance parse_oom_score(_unused_ const ItemParser *p, Item *item) {
        int score;

        if (!parse_integer(item->written, -1000, 1000, &score))
                return REJECTED;

        item->number = (uint64_t) (int64_t) score;
        return ACCEPTED;
}

static bool parse_infinity(const char *s, uint64_t *ret) {
        *ret = UINT64_MAX;
        return streq(s, "infinity");
}

Acceptance parse_memory(const ItemParser *p, Item *item) {
        uint64_t share;

        if (parse_infinity(item->written, &item->number))
                return ACCEPTED;

        if (parse_share(item->written, &share) && share <= PERMYRIAD_ALL)
                item->number = (uint64_t) sysconf(_SC_PHYS_PAGES) * share / PERMYRIAD_ALL *
                        (uint64_t) getpagesize();
        else if (!parse_size(item->written, 1024, &item->number))
                return REJECTED;
        return accept_if(item->number > 0 || p->directive->zero_is_off || strstr(p->directive->key, "Swap"));
}

static uint64_t read_kernel_limit(const char *path) {
        _cleanup_(buffer_done) Buffer text = { 0 };
        uint64_t limit;

        if (read_file(path, &text) < 0 || parse_u64(strip_whitespace(text.text), 10, &limit) < 0)
                return UINT32_MAX;
        return limit;
}

Acceptance parse_tasks(_unused_ const ItemParser *p, Item *item) {
        uint64_t share;

        if (!parse_share(item->written, &share))
                return accept_if(parse_infinity(item->written, &item->number) ||
                                 parse_number(item->written, 1, UINT64_MAX - 1, &item->number));

        uint64_t threads = read_kernel_limit("/proc/sys/kernel/threads-max"),
                 pids = read_kernel_limit("/proc/sys/kernel/pid_max") - 1;
        item->number = MIN(threads, pids) * share / PERMYRIAD_ALL;
        return accept_if(share <= PERMYRIAD_ALL);
}

Acceptance parse_weight(const ItemParser *p, Item *item) {
        if (streq(item->written, "idle") && streq(p->directive->key, "CPUWeight"))
                return p->unit->version >= 252 ? ACCEPTED : TOO_NEW;
        return accept_if(parse_number(item->written, 1, 10000, &item->number));
}

Acceptance parse_quota(_unused_ const ItemParser *p, Item *item) {
        uint64_t share;

        if (!parse_share(item->written, &share) || share == 0)
                return REJECTED;

        item->number = share * USEC_PER_SEC / PERMYRIAD_ALL;
        return ACCEPTED;
}

bool rlimit_is_size(int resource) {
        return resource == RLIMIT_FSIZE || resource == RLIMIT_DATA || resource == RLIMIT_STACK ||
                resource == RLIMIT_CORE || resource == RLIMIT_RSS || resource == RLIMIT_AS ||
                resource == RLIMIT_MEMLOCK || resource == RLIMIT_MSGQUEUE;
}

static bool parse_limit(int resource, char *s, uint64_t *ret) {
        if (resource == RLIMIT_CPU || resource == RLIMIT_RTTIME)
                s = strip_whitespace(s);
        if (resource != RLIMIT_NICE && parse_infinity(s, ret))
                return true;

        switch (resource) {
        case RLIMIT_NICE:
                if (s[0] != '+' && s[0] != '-')
                        return parse_number(s, 0, 40, ret);
                if (!parse_number(s + 1, 0, s[0] == '+' ? 19 : 20, ret))
                        return false;
                *ret = s[0] == '+' ? 20 - *ret : 20 + *ret;
                return true;
        case RLIMIT_CPU:
                if (!parse_duration(s, USEC_PER_SEC, ret))
                        return false;
                *ret = *ret / USEC_PER_SEC + (*ret % USEC_PER_SEC > 0);
                return true;
        case RLIMIT_RTTIME:
                return parse_duration(s, 1, ret);
        default:
                return rlimit_is_size(resource) ? parse_size(s, 1024, ret) :
                                                  parse_number(s, 0, UINT64_MAX - 1, ret);
        }
}

Acceptance parse_rlimit(const ItemParser *p, Item *item) {
        _cleanup_free_ char *soft = NULL, *hard = NULL;
        const char *rest = item->written;

        return accept_if(next_word(&rest, ":", WORD_KEEP_EMPTY, &soft) > 0 &&
                         next_word(&rest, ":", WORD_KEEP_EMPTY, &hard) >= 0 && isempty(rest) &&
                         parse_limit(p->directive->resource, soft, &item->soft) &&
                         parse_limit(p->directive->resource, hard ?: soft, &item->number) &&
                         item->soft <= item->number);
}

Acceptance parse_cpus(const ItemParser *p, Item *item) {
        _cleanup_free_ char *range = specifiers_resolve(p->unit, item->written);
        const char *percent = range ? strchr(range, '%') : NULL;

        /* What only the manager can resolve counts as CPU 0. */
        if (percent && strspn(percent + 1, LOWERCASE UPPERCASE) > 0)
                return ACCEPTED;
        if (!range || !parse_range(range, UINT32_MAX, &item->soft, &item->number))
                return REJECTED;
        return item->soft > item->number ? FLAWED : accept_if(item->number < CPUS_MAX);
}

static bool parse_prefix(const char *s, Prefix *ret) {
        _cleanup_free_ char *address = xstrndup(s, strcspn(s, "/"));
        const char *slash = strchr(s, '/');
        bool v6 = strchr(address, ':');
        uint64_t length = v6 ? 128 : 32;

        *ret = (Prefix){ .family = v6 ? AF_INET6 : AF_INET, .slice = "" };
        if (inet_pton((int) ret->family, address, ret->bytes) <= 0 ||
            (slash && !parse_number(slash + 1, 0, length, &length)))
                return false;

        ret->length = (unsigned) length;
        for (unsigned bit = ret->length; bit < 8 * sizeof(ret->bytes); bit++)
                ret->bytes[bit / 8] &= (uint8_t) ~(0x80U >> bit % 8);
        return true;
}

static bool is_localhost(const char *name) {
        _cleanup_free_ char *dotted = xformat(".%s", name);
        size_t length = strlen(dotted) - !!endswith(dotted, ".");

        FOREACH_STRING(end, ".localhost", ".localhost.localdomain")
                if (length >= strlen(end) &&
                    strncasecmp(dotted + length - strlen(end), end, strlen(end)) == 0)
                        return true;
        return false;
}

static const struct {
        const char *name, *ipv4, *ipv6;
} address_names[] = {
        { "any", "0.0.0.0/0", "::/0" },
        { "localhost", "127.0.0.0/8", "::1/128" },
        { "link-local", "169.254.0.0/16", "fe80::/64" },
        { "multicast", "224.0.0.0/4", "ff00::/8" },
};

static bool prefix_is(const Prefix *p, const char *text) {
        Prefix other;

        return parse_prefix(text, &other) && prefix_contains(p, &other) && prefix_contains(&other, p);
}

const char *prefixes_name(const Prefix pair[2]) {
        FOREACH_ELEMENT(n, address_names)
                if (prefix_is(pair, n->ipv4) && prefix_is(pair + 1, n->ipv6))
                        return n->name;
        return NULL;
}

Acceptance parse_address(_unused_ const ItemParser *p, Item *item) {
        FOREACH_ELEMENT(n, address_names)
                if (streq(n->name, is_localhost(item->written) ? "localhost" : item->written))
                        return accept_if(parse_prefix(n->ipv4, item->prefixes) &&
                                         parse_prefix(n->ipv6, item->prefixes + 1));
        return accept_if(parse_prefix(item->written, item->prefixes));
}

/* If the next field is one of two words, moves past it and returns that word's number. */
static unsigned take_either(const char **rest, int (*compare)(const char *, const char *, size_t),
                            const char *a, unsigned a_number, const char *b, unsigned b_number) {
        size_t n = *rest ? strcspn(*rest, ":") : 0;

        if (n != strlen(a))
                return 0;

        unsigned number = compare(*rest, a, n) == 0 ? a_number : compare(*rest, b, n) == 0 ? b_number : 0;
        if (number > 0)
                *rest = (*rest)[n] ? *rest + n + 1 : NULL;
        return number;
}

Acceptance parse_socket_bind(const ItemParser *p, Item *item) {
        const char *rest = item->written;
        uint64_t first, last;

        item->port.family = take_either(&rest, strncmp, "ipv4", AF_INET, "ipv6", AF_INET6);
        item->port.protocol = take_either(&rest, strncasecmp, "tcp", IPPROTO_TCP, "udp", IPPROTO_UDP);
        if (!rest || streq(rest, "any"))
                return ACCEPTED;
        if (!parse_range(rest, UINT16_MAX, &first, &last) || first > last)
                return REJECTED;

        item->port.first_port = (unsigned) first;
        item->port.n_ports = (uint16_t) (last - first + 1);
        return first > 0 || p->unit->version >= 256 ? ACCEPTED : TOO_NEW;
}
