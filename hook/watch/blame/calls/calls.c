/* SPDX-License-Identifier: MIT */

/* Hands an event to the rules that may explain it. */

#include "calls.h"
#include "rules.h"

void blame_call(const Blame *b, const Event *e, Denials *denials) {
        const Attempt a = attempt_from_event(b, e, denials);

        if (e->kind == EVENT_KILLED_CALL || e->by_filter) {
                blame_seccomp(&a);
                return;
        }

        blame_write_execute(&a);
        blame_network_filters(&a);
        blame_namespaces(&a);

        /* A higher limit gives away less than the capability that overrides it. */
        if (!blame_limits(&a) && e->kind == EVENT_FAILED_CALL)
                blame_privileges(&a);
}
