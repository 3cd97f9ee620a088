/* SPDX-License-Identifier: MIT */

/* One event as the rules for calls see it, and the words for it. */

#pragma once

#include <sys/resource.h>

#include "hook/watch/blame/context.h"

typedef struct Attempt {
        const Blame *blame;
        const Sandbox *sandbox;
        const Event *event;
        const char *call; /* its name, or "" */
        Denials *denials;
} Attempt;

Attempt attempt_from_event(const Blame *b, const Event *e, Denials *denials);

/* Whether the call is one of these, with spaces between them. */
static inline bool call_is(const Attempt *a, const char *names) {
        return !isempty(a->call) && word_in(a->call, names);
}

static inline bool failed_with(const Attempt *a, int error) {
        return a->event->kind == EVENT_FAILED_CALL && a->event->error == error;
}

/* An event that was made from a record has no arguments, and of its process only the name and the user. */
static inline bool is_traced(const Attempt *a) {
        return a->event->actor.limits[RLIMIT_NOFILE] != 0;
}

/* An argument of type int, whose register may hold anything in its upper half. */
static inline unsigned int_argument(const Attempt *a, size_t i) {
        return (unsigned) a->event->arguments[i];
}

/* "could not bind to 0.0.0.0 port 80: permission denied", or "was killed for calling mount()". Without an
 * act, such as "open a socket", it goes by the call and the address. */
char *attempt_describe(const Attempt *a, const char *act);

/* Adds a denial with those words. The line is as line_that_denies() gives it. */
Denial *attempt_deny(const Attempt *a, Code code, DirectiveId id, const char *line, const char *act);

/* For the denials from this index on. */
void attempt_set_harm(const Attempt *a, size_t first, Harm harm);

/* The address as packets have it, so IPv4 for one that is mapped into IPv6. Its family is 0 if it is no IP
 * address. */
Prefix attempt_address(const Attempt *a);
char *address_format(const Prefix *address);

/* What the host would do with a packet to it: a Route, or a negative errno. */
int attempt_route(const Attempt *a);

/* False if nothing would have answered: there is no route, or the address is the host's own and nobody
 * listens on the port. */
bool attempt_has_peer(const Attempt *a);

/* Whether a socket waits at the address: 1, 0 or a negative errno. */
int attempt_listener(const Attempt *a, Side side);
