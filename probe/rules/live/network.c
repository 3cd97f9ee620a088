/* SPDX-License-Identifier: MIT */

/* The cgroup's network filters. Every packet goes to the probe's own port, on the loopback device. */

#include <arpa/inet.h>
#include <sys/socket.h>

#include "checks.h"
#include "generator/basic/fileio.h"

typedef struct NetPrefix {
        int family;
        uint8_t bytes[16];
        unsigned length;
} NetPrefix;

typedef union SocketAddress {
        struct sockaddr_in in;
        struct sockaddr_in6 in6;
} SocketAddress;

static const NetPrefix loopback4 = { AF_INET, { 127, 0, 0, 1 }, 32 },
                       loopback6 = { AF_INET6, { [15] = 1 }, 128 };

/* Set aside for documentation, so no machine has them. */
static const NetPrefix unassigned4 = { AF_INET, { 192, 0, 2, 251 }, 32 };
static const NetPrefix unassigned6 = { AF_INET6, { 0x20, 0x01, 0x0d, 0xb8, [15] = 0xfb }, 128 };

static NetPrefix prefix_from_row(const Strv *row) {
        NetPrefix p = { .family = (int) row_get_u64(row, 0),
                        .length = (unsigned) MIN(row_get_u64(row, 2), 128) };
        const char *hex = strv_get(row, 1);

        for (size_t i = 0; i < sizeof(p.bytes) && 2 * i + 1 < strlen(hex); i++)
                p.bytes[i] = (uint8_t) strtoul((const char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
        return p;
}

static bool prefix_contains(const NetPrefix *p, const NetPrefix *inner) {
        for (unsigned bit = 0; bit < p->length; bit++)
                if ((p->bytes[bit / 8] ^ inner->bytes[bit / 8]) & (0x80 >> bit % 8))
                        return false;
        return p->family == inner->family && p->length <= inner->length;
}

static bool list_contains(const Record *list, const NetPrefix *inner) {
        FOREACH_ROW(row, list) {
                NetPrefix p = prefix_from_row(row);

                if (prefix_contains(&p, inner))
                        return true;
        }
        return false;
}

static char *format_address(const NetPrefix *p) {
        char text[INET6_ADDRSTRLEN];

        return xstrdup(inet_ntop(p->family, p->bytes, text, sizeof(text)) ?: "?");
}

static SocketAddress socket_address(const NetPrefix *p, uint16_t port) {
        SocketAddress a = { .in6 = { .sin6_family = (sa_family_t) p->family, .sin6_port = htons(port) } };

        if (p->family == AF_INET)
                memcpy(&a.in.sin_addr, p->bytes, sizeof(a.in.sin_addr));
        else
                memcpy(&a.in6.sin6_addr, p->bytes, sizeof(a.in6.sin6_addr));
        return a;
}

typedef enum Delivery {
        SENT,
        DROPPED,
} Delivery;

/* Returns a Delivery, or why it could not be tried. */
static int send_to_self(const NetPrefix *address) {
        SocketAddress to = socket_address(address, 9), own;
        socklen_t size = sizeof(own);

        _cleanup_close_ int fd =
                TRY_CALL(SYS_socket, address->family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        int r = fd;

        /* Tied to the device, the packet stays on it whatever its address. */
        if (r >= 0 && address->bytes[0] != 127 && address->family == AF_INET)
                r = TRY_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo"));

        /* This sends nothing. It gets a port without bind(), which may be filtered. */
        if (r >= 0)
                r = TRY_CALL(SYS_connect, fd, &to, sizeof(to));
        if (r >= 0)
                r = TRY_CALL(SYS_getsockname, fd, &own, &size);
        if (r < 0)
                return r;

        to.in.sin_port = own.in.sin_port;
        r = TRY_CALL(SYS_sendto, fd, "", 0L, 0, &to, sizeof(to));
        return r >= 0 ? SENT : r == -EPERM ? DROPPED : r;
}

/* An address of the prefix that is not in the list, and that can be sent to on the loopback device. */
static bool pick_address(const NetPrefix *p, const Record *avoid, NetPrefix *ret) {
        NetPrefix first = *p;

        first.length = 32;
        if (p->length < 31)
                first.bytes[3] |= 1;

        FOREACH_ELEMENT(candidate,
                        ((const NetPrefix[]){ loopback4,
                                              { AF_INET, { 127, 255, 255, 254 }, 32 },
                                              loopback6,
                                              unassigned4,
                                              first })) {
                if (!prefix_contains(p, candidate) || list_contains(avoid, candidate) ||
                    (candidate->family == AF_INET &&
                     (candidate->bytes[0] == 0 || candidate->bytes[0] == 255)))
                        continue;
                if (candidate->family == AF_INET6 && candidate->length != 128)
                        continue;

                *ret = *candidate;
                return true;
        }
        return false;
}

static bool loopback_is_denied(const Check *c) {
        const Strv *list = table_row(c->loaded, "RestrictNetworkInterfaces");

        return list->n > 1 && strv_contains(list, "lo") != streq(strv_get(list, 0), "yes");
}

/* Where no packet can tell, the manager's build still may. */
static void report_untested(Check *c, int error, const char *why) {
        if (c->directive->mechanism == BY_LIBBPF && table_is(&c->plan->host, "BpfFramework", "no"))
                check_fail(c, NULL, "the manager cannot enforce it");
        else if (error == -EAFNOSUPPORT || error == -EFILTERED || error == -EACCES)
                check_unverified(c, 0, "the service may not open the IP socket that the test needs");
        else
                check_unverified(c, error, "%s", why);
}

/* An allow list anywhere above wins over the unit's deny list. */
static void fail_if_slice_allows(Check *c, const NetPrefix *denied) {
        FOREACH_ROW(row, table_record(&c->plan->host, "SliceAllow")) {
                NetPrefix allowed = prefix_from_row(row);
                const NetPrefix *both = prefix_contains(denied, &allowed) ? &allowed :
                        prefix_contains(&allowed, denied)                 ? denied :
                                                                            NULL;

                if (!both || list_contains(table_record(c->loaded, "IPAddressAllow"), both))
                        continue;

                _cleanup_free_ char *text = format_address(both);
                check_fail(
                        c,
                        "Move the service to another slice, or list it in the unit's own IPAddressAllow=.",
                        "%s/%u is denied, but %s allows it, and that wins", text, both->length,
                        strv_get(row, 3));
        }
}

void check_ip_address_deny(Check *c) {
        const Record *allow = table_record(c->loaded, "IPAddressAllow");
        bool all_allowed = true;
        unsigned n_dropped = 0;
        int error = 0;

        FOREACH_ROW(row, c->record) {
                NetPrefix denied = prefix_from_row(row), address;

                all_allowed = all_allowed && list_contains(allow, &denied);
                fail_if_slice_allows(c, &denied);
                if (c->n_problems > 0 || loopback_is_denied(c) || !pick_address(&denied, allow, &address))
                        continue;

                _cleanup_free_ char *text = format_address(&address);
                int r = send_to_self(&address);
                if (r == SENT)
                        check_fail(c, NULL, "a packet to %s is not dropped", text);
                n_dropped += r == DROPPED;
                error = MIN(error, r);
        }

        if (all_allowed)
                check_fail(c, "Narrow IPAddressAllow=, which always wins.",
                           "every denied address is also allowed");
        else if (n_dropped > 0)
                check_pass(c, "a packet to each denied address that was tried (%u) is dropped", n_dropped);
        else if (c->n_problems == 0)
                report_untested(c, error, "no denied address can be tried on the loopback device");
}

void check_ip_address_allow(Check *c) {
        static const Record nothing;
        unsigned n_sent = 0;
        int error = 0;

        if (table_record(c->loaded, "IPAddressDeny")->n_rows == 0 &&
            !table_has(&c->plan->host, "SliceDeny")) {
                check_warn(c, "Add IPAddressDeny=any.", "an allow list alone restricts nothing");
                return;
        }

        FOREACH_ROW(row, c->record) {
                NetPrefix allowed = prefix_from_row(row), address;

                if (loopback_is_denied(c) || !pick_address(&allowed, &nothing, &address))
                        continue;

                _cleanup_free_ char *text = format_address(&address);
                int r = send_to_self(&address);

                /* The host's firewall answers with EPERM too, and is not the sandbox's doing. */
                if (r == DROPPED && address.family == AF_INET && address.bytes[0] == 127)
                        check_fail(c, "Remove the filter or firewall rule that drops it.",
                                   "%s is allowed, but a packet to it is dropped", text);
                else if (r == DROPPED)
                        check_warn(c, "",
                                   "%s is allowed, but a packet to it is dropped, perhaps by the host's "
                                   "firewall",
                                   text);
                n_sent += r == SENT;
                error = MIN(error, r);
        }

        if (n_sent > 0)
                check_pass(c, "a packet to each allowed address that was tried (%u) gets through", n_sent);
        else if (c->n_problems == 0)
                report_untested(c, error, "no allowed address can be tried on the loopback device");
}

void check_restrict_network_interfaces(Check *c) {
        bool address_denied = table_has(&c->plan->host, "SliceDeny") ||
                list_contains(table_record(c->loaded, "IPAddressDeny"), &loopback4);

        if (!loopback_is_denied(c) ||
            (address_denied && !list_contains(table_record(c->loaded, "IPAddressAllow"), &loopback4))) {
                report_untested(c, 0, "only a packet on another device than lo could tell");
                return;
        }

        int r = send_to_self(&loopback4);
        if (r == DROPPED)
                check_pass(c, "a packet on lo is dropped");
        else if (r == SENT)
                check_fail(c, NULL, "a packet on lo is not dropped");
        else
                report_untested(c, r, "cannot send on lo");
}

typedef struct Binding {
        uint64_t family, protocol, port;
} Binding;

/* A rule is: family, protocol, number of ports, first port. Zero means any. */
static bool rules_match(const Record *rules, const Binding *b) {
        FOREACH_ROW(row, rules) {
                uint64_t family = row_get_u64(row, 0), protocol = row_get_u64(row, 1),
                         n = row_get_u64(row, 2), first = row_get_u64(row, 3);

                if ((family == 0 || family == b->family) && (protocol == 0 || protocol == b->protocol) &&
                    (n == 0 || (b->port >= first && b->port - first < n)))
                        return true;
        }
        return false;
}

/* The filter runs before the kernel finds that the address is not ours, so no port is ever taken. */
static int bind_is_denied(const Binding *b) {
        SocketAddress address =
                socket_address(b->family == AF_INET ? &unassigned4 : &unassigned6, (uint16_t) b->port);

        _cleanup_close_ int fd =
                TRY_CALL(SYS_socket, (int) b->family,
                         (b->protocol == IPPROTO_TCP ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC, 0);
        int r = fd < 0 ? fd : TRY_CALL(SYS_bind, fd, &address, sizeof(address));
        return fd < 0 || r == -EFILTERED ? r : r == -EPERM;
}

/* Tries both ends of each rule. Returns how many attempts gave the answer wanted. */
static unsigned try_bind_rules(Check *c, const Record *except, bool want_denied, int *ret_error) {
        unsigned n_right = 0;

        FOREACH_ROW(row, c->record)
                for (unsigned i = 0; i < 8; i++) {
                        uint64_t n = row_get_u64(row, 2), first = n > 0 ? row_get_u64(row, 3) : 1;
                        Binding b = {
                                .family = i & 1 ? AF_INET6 : AF_INET,
                                .protocol = i & 2 ? IPPROTO_TCP : IPPROTO_UDP,
                                .port = i & 4 ? first + (n > 0 ? n : UINT16_MAX) - 1 : first,
                        };

                        if (b.port == 0 || !rules_match(&(Record){ .rows = row, .n_rows = 1 }, &b) ||
                            (except && rules_match(except, &b)))
                                continue;

                        int r = bind_is_denied(&b);
                        if (r < 0)
                                *ret_error = r;
                        else if ((r > 0) == want_denied)
                                n_right++;
                        else {
                                check_fail(c, NULL, "binding to %s port %u is %s", i & 2 ? "TCP" : "UDP",
                                           (unsigned) b.port, want_denied ? "not refused" : "refused");
                                return n_right;
                        }
                }
        return n_right;
}

void check_socket_bind_deny(Check *c) {
        int error = 0;
        unsigned n = try_bind_rules(c, table_record(c->loaded, "SocketBindAllow"), /* want_denied= */ true,
                                    &error);

        if (n > 0)
                check_pass(c, "all %u denied bindings that were tried are refused", n);
        else if (c->n_problems == 0)
                report_untested(c, error, "the ports at the ends of the denied ranges are all allowed");
}

void check_socket_bind_allow(Check *c) {
        int error = 0;

        if (table_record(c->loaded, "SocketBindDeny")->n_rows == 0) {
                check_warn(c, "Add SocketBindDeny=any.", "an allow list alone restricts nothing");
                return;
        }

        unsigned n = table_is(&c->plan->host, "BpfFramework", "no") ?
                0 :
                try_bind_rules(c, NULL, /* want_denied= */ false, &error);
        if (n > 0)
                check_pass(c, "all %u allowed bindings that were tried get through", n);
        else if (c->n_problems == 0)
                report_untested(c, error, "no allowed binding can be tried");
}
