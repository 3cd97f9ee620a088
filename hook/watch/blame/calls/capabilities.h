/* SPDX-License-Identifier: MIT */

/* Which capabilities a process would have had without its sandbox, and what took them. */

#pragma once

#include "hook/watch/blame/context.h"

/* Those that it has, or would have. One that its user never had is not among them. */
uint64_t capabilities_without_sandbox(const Blame *b, const Event *e);

/* Those of them that it does not have over the host. */
uint64_t capabilities_lost(const Blame *b, const Event *e);

/* Adds a denial for each directive that takes this capability from the process, and returns whether there
 * is one. The act is taken to be on something of the host's, which a user namespace does not reach. */
bool blame_capability(const Blame *b, const Event *e, unsigned capability, const char *seen,
                      Denials *denials);

/* The same for a mask, and for only the settings that shrink the bounding set. The call is the one that a
 * switch is to let through as well, or "". */
void blame_bounding_set(const Blame *b, uint64_t capabilities, const char *call, const char *seen,
                        Denials *denials);

/* Adds a denial if it is the sandbox that sets no_new_privs, which seccomp may imply. Or returns NULL. */
Denial *blame_no_new_privileges(const Blame *b, const char *seen, Denials *denials);
Denial *blame_private_users(const char *seen, Denials *denials);

/* The process has PrivateUsers=, and has not made a user namespace of its own only. */
static inline bool has_private_users(const Blame *b, const Event *e) {
        return b->sandbox->private_users.on && e->actor.in_user_namespace;
}
