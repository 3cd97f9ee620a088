/* SPDX-License-Identifier: MIT */

/* IPAddressDeny=, RestrictNetworkInterfaces= and SocketBindDeny=. */

#include "rules.h"
#include "settings.h"

static bool address_is_listed(const Sandbox *s, const void *address) {
        return setting_covers(&s->ip_address_deny, address);
}

static bool address_is_allowed(const Sandbox *s, const Prefix *address) {
        FOREACH_ARRAY(prefix, s->slice_allows, s->n_slice_allows)
                if (prefix_contains(prefix, address))
                        return true;
        return setting_covers(&s->ip_address_allow, address);
}

static bool interface_is_denied(const Sandbox *s, const void *name) {
        const Setting *list = &s->restrict_network_interfaces;

        return list->on && !isempty(name) && strv_contains(&list->words, name) != list->allow_list;
}

static bool binding_is_listed(const Sandbox *s, const void *address) {
        const Address *to = address;

        return setting_has_port(&s->socket_bind_deny, to->family, to->protocol, to->port);
}

static Denial *deny_packet(const Attempt *a, DirectiveId id, const char *line, const char *detail) {
        const Event *e = a->event;
        const Prefix address = attempt_address(a);
        _cleanup_free_ char *peer = address_format(&address), *port = xformat(" port %u", e->address.port);
        Denial *denial =
                denials_add(a->denials, CODE_NETWORK_FILTERED, id, line, "%s %s%s%s",
                            e->is_incoming ? "did not get a packet from" : "could not send a packet to",
                            peer, e->is_incoming || e->address.port == 0 ? "" : port, detail);

        /* To keep a stranger out is what the filter is for. */
        denial->harm = e->is_incoming ? HARM_POSSIBLE : HARM_FAILED_CALL;
        return denial;
}

static void blame_address(const Attempt *a, const Prefix *address, bool by_slice) {
        const DirectiveId id = DIRECTIVE_ip_address_deny;
        _cleanup_free_ char *text = address_format(address);
        Denial *denial = deny_packet(a, id, line_that_denies(a->sandbox, id, address_is_listed, address),
                                     by_slice ? ", which a slice of the unit denies" : "");
        int route = a->event->is_incoming ? attempt_route(a) : ROUTE_LOCAL;

        if (by_slice)
                denial->key = xstrdup(directives[id].key);

        /* Whoever scans the host must not end up in a drop-in, nor make a cause for each of their addresses.
         */
        if (route == ROUTE_LOCAL || route == ROUTE_LINK)
                denial_add_change(denial, CHANGE_ALLOW, "IPAddressAllow", text);
        else
                denial->advice = xstrdup("Add IPAddressAllow= for the clients that it is to serve.");
}

static void blame_packet(const Attempt *a) {
        const Sandbox *s = a->sandbox;
        const Event *e = a->event;
        const Prefix address = attempt_address(a);
        _cleanup_free_ char *interface = xstrndup(e->interface, strnlen(e->interface, sizeof(e->interface))),
                            *detail = xformat(" on %s", interface);

        /* A connection would have been refused, but a datagram is sent whether anyone listens or not. */
        if (address.family == 0 ||
            (!e->is_incoming && e->address.protocol == IPPROTO_TCP && !s->private_network.on &&
             !s->network_namespace_path.on && !attempt_has_peer(a)))
                return;

        bool by_interface = interface_is_denied(s, interface), is_listed = address_is_listed(s, &address);
        if (by_interface) {
                const DirectiveId id = DIRECTIVE_restrict_network_interfaces;

                denial_add_change(
                        deny_packet(a, id, line_that_denies(s, id, interface_is_denied, interface), detail),
                        CHANGE_ALLOW, directives[id].key, interface);
        }

        /* Of a slice it is only known that it denies some addresses. */
        if (!address_is_allowed(s, &address) && (is_listed || (s->slice_denies_addresses && !by_interface)))
                blame_address(a, &address, /* by_slice= */ !is_listed);
        else if (!by_interface) {
                DirectiveId id =
                        e->is_incoming ? DIRECTIVE_ip_ingress_filter_path : DIRECTIVE_ip_egress_filter_path;

                if (s->settings[id].on)
                        deny_packet(a, id, NULL, "")->advice =
                                xstrdup("Let the program that the line names pass the packet.");
        }
}

static void blame_binding(const Attempt *a) {
        const DirectiveId id = DIRECTIVE_socket_bind_deny;
        const Address *to = &a->event->address;

        if (attempt_address(a).family == 0 || !binding_is_listed(a->sandbox, to) ||
            setting_has_port(&a->sandbox->socket_bind_allow, to->family, to->protocol, to->port))
                return;

        /* Before 256, no rule can name the 0 that lets the kernel choose a port. */
        _cleanup_free_ char *port = to->port > 0 || a->sandbox->version >= 256 ? xformat(":%u", to->port) :
                                                                                 NULL,
                            *rule = xformat("%s%s%s", to->family == AF_INET ? "ipv4" : "ipv6",
                                            to->protocol == IPPROTO_TCP         ? ":tcp" :
                                                    to->protocol == IPPROTO_UDP ? ":udp" :
                                                                                  "",
                                            port ?: "");

        denial_add_change(attempt_deny(a, CODE_NETWORK_FILTERED, id,
                                       line_that_denies(a->sandbox, id, binding_is_listed, to), NULL),
                          CHANGE_ALLOW, "SocketBindAllow", rule);
}

void blame_network_filters(const Attempt *a) {
        if (a->event->kind == EVENT_DROPPED_PACKET)
                blame_packet(a);
        else if (a->event->act == ACT_BIND && failed_with(a, EPERM))
                blame_binding(a);
}
