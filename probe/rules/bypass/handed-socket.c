/* SPDX-License-Identifier: MIT */

/* Compares a service's network settings with those of its socket unit. */

#include <sys/socket.h>

#include "generator/lib/finding/cite.h"
#include "handed-socket.h"
#include "restrictions.h"

static const Prefix loopback4 = { .family = AF_INET, .bytes = { 127, 0, 0, 1 }, .length = 32 },
                    loopback6 = { .family = AF_INET6, .bytes = { [15] = 1 }, .length = 128 };

static const Prefix *loopback_of(const char *address) {
        return startswith(address, "127.") ? &loopback4 : startswith(address, "[::1]") ? &loopback6 : NULL;
}

/* The first IP address or port that it listens on, preferably one that other machines can reach, or NULL. */
static const char *find_address(const UnitText *text) {
        const char *address = NULL;

        FOREACH_LINE(line, text) {
                if (!line_is_in(line, "Socket") || !startswith(line->key, "Listen"))
                        continue;

                if (isempty(line->value))
                        address = NULL;
                else if (STR_IN_SET(line->key, "ListenStream", "ListenDatagram") &&
                         (strchr(DIGITS "[", line->value[0]) || streq(line->value, "%i")) &&
                         (!address || loopback_of(address)))
                        address = line->value;
        }
        return address;
}

static bool leaves_out_an_address(const Sandbox *service, const Sandbox *socket, const Prefix *only_peer) {
        if (!is_restricting(&service->ip_address_deny) || socket->slice_denies_addresses ||
            socket->ip_address_deny.unknown)
                return false;

        /* What the socket unit allows in spite of its deny list are its clients, and so is meant. */
        FOREACH_ARRAY(denied, service->ip_address_deny.prefixes, service->ip_address_deny.n_prefixes) {
                const Prefix *peer = only_peer ?: denied;

                if (prefix_contains(denied, peer) && !setting_covers(&service->ip_address_allow, peer) &&
                    !setting_covers(&socket->ip_address_deny, peer))
                        return true;
        }
        return false;
}

static void report_socket(const Sandbox *service, DirectiveId id, Status status, const HandedSocket *socket,
                          const char *address, Report *report) {
        _cleanup_free_ char *fix = xformat(
                "Repeat the line in %s, allow its clients there, and restart the socket.", socket->name);

        report_cite(report, &(Citation){ .sandbox = service, .directive = directives + id },
                    &(Finding){ .status = status,
                                .code = CODE_HANDED_SOCKET,
                                .name = "handed_socket",
                                .fix = status == STATUS_WARN ? fix : NULL },
                    "it does not cover the socket on %s that %s hands to the service", address,
                    socket->name);
}

bool sockets_may_bypass(const Sandbox *service) {
        return is_restricting(&service->ip_address_deny) ||
                is_restricting(&service->restrict_network_interfaces) || restriction_of_network(service);
}

void judge_handed_socket(const Sandbox *service, const HandedSocket *socket, Report *report) {
        const Setting *interfaces = &service->restrict_network_interfaces;
        const char *address = find_address(socket->text);

        if (!address || socket->sandbox->private_network.on || socket->sandbox->network_namespace_path.on)
                return;

        if (leaves_out_an_address(service, socket->sandbox, loopback_of(address)))
                report_socket(service, DIRECTIVE_ip_address_deny, STATUS_WARN, socket, address, report);

        if (is_restricting(interfaces) && !socket->sandbox->restrict_network_interfaces.on &&
            isempty(unit_text_value(socket->text, "BindToDevice")) &&
            !(loopback_of(address) && strv_contains(&interfaces->words, "lo") == interfaces->allow_list))
                report_socket(service, DIRECTIVE_restrict_network_interfaces, STATUS_WARN, socket, address,
                              report);

        /* systemd's manual recommends just this for a service that needs no other socket. */
        if (is_restricting(&service->private_network))
                report_socket(service, DIRECTIVE_private_network, STATUS_INFO, socket, address, report);
        else if (!family_is_allowed(service, AF_INET) && !family_is_allowed(service, AF_INET6))
                report_socket(service, DIRECTIVE_restrict_address_families, STATUS_INFO, socket, address,
                              report);
}
