/* SPDX-License-Identifier: MIT */

/* Names an event's call and address. */

#include <arpa/inet.h>

#include "attempt.h"
#include "hook/process/abis.h"

Attempt attempt_from_event(const Blame *b, const Event *e, Denials *denials) {
        const Abi native = { .calls = system_calls, .n_calls = n_system_calls },
                  *abi = e->is_foreign ? abi_of_foreign_call(e->call) : &native;
        const char *name = abi ? system_call_name(abi->calls, abi->n_calls, e->call) : NULL;

        return (Attempt){
                .blame = b, .sandbox = b->sandbox, .event = e, .call = name ?: "", .denials = denials
        };
}

Prefix attempt_address(const Attempt *a) {
        static const uint8_t mapped[12] = { [10] = 0xff, 0xff };
        const Address *address = &a->event->address;
        bool is_mapped = address->family == AF_INET6 && memcmp(address->bytes, mapped, sizeof(mapped)) == 0;
        Prefix p = { 0 };

        if (address->family == AF_INET || is_mapped)
                p = (Prefix){ .family = AF_INET, .length = 32 };
        else if (address->family == AF_INET6)
                p = (Prefix){ .family = AF_INET6, .length = 128 };

        memcpy(p.bytes, address->bytes + (is_mapped ? sizeof(mapped) : 0), p.length / 8);
        return p;
}

char *address_format(const Prefix *address) {
        char text[INET6_ADDRSTRLEN];

        return xstrdup(inet_ntop((int) address->family, address->bytes, text, sizeof(text)) ?: "?");
}

static char *format_own_address(const Attempt *a) {
        const Prefix address = attempt_address(a);

        return address.family == 0 ? xstrdup(a->event->path ?: "") : address_format(&address);
}

int attempt_route(const Attempt *a) {
        _cleanup_free_ char *address = format_own_address(a);

        return ask(a->blame->outside, ASK_ROUTE, address).result;
}

int attempt_listener(const Attempt *a, Side side) {
        _cleanup_free_ char *address = format_own_address(a);

        return ASK(a->blame->outside, ASK_LISTENER, .subject = address,
                   .arguments = { a->event->address.protocol, a->event->address.port, side })
                .result;
}

bool attempt_has_peer(const Attempt *a) {
        int route = attempt_route(a);

        if (route == ROUTE_LOCAL && a->event->address.protocol != 0)
                return attempt_listener(a, SIDE_HOST) != 0;
        return route != ROUTE_NONE;
}

static char *describe_call(const Attempt *a) {
        return isempty(a->call) ? xformat("system call %d", a->event->call) : xformat("%s()", a->call);
}

static char *describe_act(const Attempt *a) {
        const Event *e = a->event;
        const char *verb = e->act == ACT_BIND ? "bind" : "connect";
        _cleanup_free_ char *call = describe_call(a), *address = format_own_address(a);

        if (isempty(address) || e->act == ACT_SOCKET)
                return xformat("call %s", call);
        if (e->act != ACT_BIND && e->act != ACT_CONNECT)
                return xformat("call %s on %s", call, address);
        if (startswith(a->call, "send"))
                verb = "send";
        if (e->address.port == 0)
                return xformat("%s to %s", verb, address);
        return xformat("%s to %s port %u", verb, address, e->address.port);
}

char *attempt_describe(const Attempt *a, const char *act) {
        const Event *e = a->event;
        _cleanup_free_ char *call = describe_call(a), *own_act = describe_act(a);

        if (e->kind == EVENT_KILLED_CALL)
                return xformat("was killed for calling %s", call);
        if (e->error == 0 || e->error == EINPROGRESS)
                return xformat("could not %s", act ?: own_act);

        const char *error = strerrordesc_np(e->error) ?: "Unknown error";
        return xformat("could not %s: %c%s", act ?: own_act, error[0] | ('a' - 'A'), error + 1);
}

Denial *attempt_deny(const Attempt *a, Code code, DirectiveId id, const char *line, const char *act) {
        _cleanup_free_ char *seen = attempt_describe(a, act);

        return denials_add(a->denials, code, id, line, "%s", seen);
}

void attempt_set_harm(const Attempt *a, size_t first, Harm harm) {
        for (size_t i = first; i < a->denials->n; i++)
                a->denials->items[i].harm = harm;
}
