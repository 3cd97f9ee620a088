/* SPDX-License-Identifier: MIT */

/* Hands an event to the rules for calls and to those for files. */

#include "blame.h"
#include "calls/calls.h"
#include "files/files.h"

void blame_event(const Blame *b, const Event *e, Denials *denials) {
        blame_call(b, e, denials);

        /* A call that a filter denies never comes to its path. */
        if (e->path && !e->by_filter && e->kind != EVENT_KILLED_CALL)
                blame_file(b, e, denials);
}
