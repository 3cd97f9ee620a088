/* SPDX-License-Identifier: MIT */

/* IPAddress*=, SocketBind*= and RestrictNetworkInterfaces=. */

/* Every packet goes to the probe's own port, on the loopback device. */

#include <arpa/inet.h>
#include <sys/socket.h>

#include "index.h"
#include "probe/rules/bypass/restrictions.h"
#include "probe/rules/conflicts.h"

static const Prefix loopback4 = { .family = AF_INET, .bytes = { 127, 0, 0, 1 }, .length = 32 };

static char *format_address(const Prefix *p) {
        char text[INET6_ADDRSTRLEN];

        return xstrdup(inet_ntop((int) p->family, p->bytes, text, sizeof(text)) ?: "?");
}

/* An address of the prefix that is not in the list, and that can be sent to on the loopback device. */
static bool pick_address(const Prefix *p, const Setting *avoid, Prefix *ret) {
        Prefix first = *p;

        first.length = 32;
        if (p->length < 31)
                first.bytes[3] |= 1;

        FOREACH_ELEMENT(
                candidate,
                ((const Prefix[]){ loopback4,
                                   { .family = AF_INET, .bytes = { 127, 255, 255, 254 }, .length = 32 },
                                   { .family = AF_INET6, .bytes = { [15] = 1 }, .length = 128 },
                                   /* Set aside for documentation, so no machine has it. */
                                   { .family = AF_INET, .bytes = { 192, 0, 2, 251 }, .length = 32 },
                                   first })) {
                if (!prefix_contains(p, candidate) || setting_covers(avoid, candidate) ||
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
        const Setting *list = &c->sandbox->restrict_network_interfaces;

        return list->words.n > 0 && strv_contains(&list->words, "lo") != list->allow_list;
}

/* No packet can tell. A manager that was built without libbpf is a FAIL even so. */
static void report_untested(Check *c, int error, const char *why) {
        if (c->directive->mechanism == BY_LIBBPF && c->host->lacks_bpf_framework)
                check_not_enforced(c, "the manager cannot enforce it");
        else if (!may_open_family(c->sandbox, &c->run->filter, AF_INET) &&
                 !may_open_family(c->sandbox, &c->run->filter, AF_INET6))
                check_nothing_to_refuse(c, "the service may open no IP socket");
        else if (error == -EAFNOSUPPORT || error == -EFILTERED || error == -EACCES)
                check_unverified(c, 0, "the service may not open the IP socket that the test needs");
        else
                check_unverified(c, error, "%s", why);
}

void check_ip_address_deny(Check *c) {
        const Setting *allow = &c->sandbox->ip_address_allow;
        unsigned n_dropped = 0;
        int error = 0;

        if (conflicts_of_address_deny(c->sandbox, c->run->report) > 0)
                return;

        FOREACH_ARRAY(denied, c->setting->prefixes, c->setting->n_prefixes) {
                Prefix address;

                if (c->n_problems > 0 || loopback_is_denied(c) || !pick_address(denied, allow, &address))
                        continue;

                _cleanup_free_ char *text = format_address(&address);
                int r = ask(c->evidence, ASK_SEND, text).result;
                if (r >= 0)
                        check_not_enforced(c, "a packet to %s is not dropped", text);
                n_dropped += r == -EPERM;
                error = r < 0 && r != -EPERM ? r : error;
        }

        if (n_dropped > 0)
                check_pass(c, "a packet to each denied address that was tried (%u) is dropped", n_dropped);
        else if (c->n_problems == 0)
                report_untested(c, error, "no denied address can be tried on the loopback device");
}

void check_ip_address_allow(Check *c) {
        static const Setting nothing;
        unsigned n_sent = 0;
        int error = 0;

        if (!c->sandbox->ip_address_deny.on && !c->sandbox->slice_denies_addresses) {
                check_info(c, "no address is denied, so there is no exception to try");
                return;
        }

        FOREACH_ARRAY(allowed, c->setting->prefixes, c->setting->n_prefixes) {
                Prefix address;

                if (loopback_is_denied(c) || !pick_address(allowed, &nothing, &address))
                        continue;

                _cleanup_free_ char *text = format_address(&address);
                int r = ask(c->evidence, ASK_SEND, text).result;

                /* The host's firewall answers with EPERM too, and is not the sandbox's doing. */
                if (r == -EPERM && address.family == AF_INET && address.bytes[0] == 127)
                        check_fail(c, CODE_GRANT_LOST,
                                   "Exempt the address from the filter or firewall rule that drops it.",
                                   "%s is allowed, but a packet to it is dropped", text);
                else if (r == -EPERM)
                        check_warn(c, CODE_GRANT_LOST, NULL,
                                   "%s is allowed, but a packet to it is dropped, perhaps by the host's "
                                   "firewall",
                                   text);
                n_sent += r >= 0;
                error = r < 0 && r != -EPERM ? r : error;
        }

        if (n_sent > 0)
                check_pass(c, "a packet to each allowed address that was tried (%u) gets through", n_sent);
        else if (c->n_problems == 0)
                report_untested(c, error, "no allowed address can be tried on the loopback device");
}

void check_restrict_network_interfaces(Check *c) {
        bool address_denied = c->sandbox->slice_denies_addresses ||
                setting_covers(&c->sandbox->ip_address_deny, &loopback4);

        if (!loopback_is_denied(c) ||
            (address_denied && !setting_covers(&c->sandbox->ip_address_allow, &loopback4))) {
                report_untested(c, 0, "only a packet on another device than lo could tell");
                return;
        }

        int r = ask(c->evidence, ASK_SEND, "127.0.0.1").result;
        if (r == -EPERM)
                check_pass(c, "a packet on lo is dropped");
        else if (r >= 0)
                check_not_enforced(c, "a packet on lo is not dropped");
        else
                report_untested(c, r, "cannot send on lo");
}

typedef struct Binding {
        unsigned family, protocol, port;
} Binding;

/* Tries both ends of each rule. Returns how many attempts gave the answer wanted. */
static unsigned try_bind_rules(Check *c, const Setting *except, bool want_denied, int *ret_error) {
        unsigned n_right = 0;

        FOREACH_ARRAY(rule, c->setting->ports, c->setting->n_ports)
                for (unsigned i = 0; i < 8; i++) {
                        unsigned n = rule->n_ports, first = n > 0 ? rule->first_port : 1;
                        Binding b = {
                                .family = i & 1 ? AF_INET6 : AF_INET,
                                .protocol = i & 2 ? IPPROTO_TCP : IPPROTO_UDP,
                                .port = i & 4 ? first + (n > 0 ? n : UINT16_MAX) - 1 : first,
                        };

                        if (b.port == 0 || !port_rule_matches(rule, b.family, b.protocol, b.port) ||
                            (except && setting_has_port(except, b.family, b.protocol, b.port)))
                                continue;

                        int r = ASK(c->evidence, ASK_BIND, .arguments = { b.family, b.protocol, b.port })
                                        .result;
                        if (r < 0 && r != -EPERM)
                                *ret_error = r;
                        else if ((r == -EPERM) == want_denied)
                                n_right++;
                        else {
                                check_not_enforced(c, "binding to %s port %u is %s", i & 2 ? "TCP" : "UDP",
                                                   b.port, want_denied ? "not refused" : "refused");
                                return n_right;
                        }
                }
        return n_right;
}

void check_socket_bind_deny(Check *c) {
        int error = 0;
        unsigned n = try_bind_rules(c, &c->sandbox->socket_bind_allow, /* want_denied= */ true, &error);

        if (n > 0)
                check_pass(c, "all %u denied bindings that were tried are refused", n);
        else if (c->n_problems == 0)
                report_untested(c, error, "the ports at the ends of the denied ranges are all allowed");
}

void check_socket_bind_allow(Check *c) {
        int error = 0;

        if (!c->sandbox->socket_bind_deny.on) {
                check_warn(c, CODE_NO_EFFECT,
                           "Add SocketBindDeny=any, once the list has all the ports that the service binds.",
                           "an allow list alone restricts nothing");
                return;
        }

        unsigned n =
                c->host->lacks_bpf_framework ? 0 : try_bind_rules(c, NULL, /* want_denied= */ false, &error);
        if (n > 0)
                check_pass(c, "all %u allowed bindings that were tried get through", n);
        else if (c->n_problems == 0)
                report_untested(c, error, "no allowed binding can be tried");
}
