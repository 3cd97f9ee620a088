/* SPDX-License-Identifier: MIT */

/* Which path a service is to be given, and the changes that give it. */

#pragma once

#include "access.h"

/* Whether a directory holds the files of many programs, as /etc and /var/lib do. */
bool directory_is_shared(const char *path);

/* Whether a target's directory evidently belongs to the service. */
bool is_in_own_directory(const Access *a, const Target *t);

/* Whether a name will be the same the next time, unlike one from mkdtemp() or with a PID in it. */
bool name_is_stable(const Access *a, const char *name);

/* The target's path or its directory: the least that lets the act work, also the next time. The rule is the
 * one in the way. */
const char *grant_choose(const Access *a, const Target *t, const MountRule *rule);

/* Adds a path to a list such as ReadWritePaths=. */
void grant_add(const Access *a, Denial *denial, DirectiveId list, const char *path);

/* Takes a rule away. The other paths of a switch such as ProtectHome= stay as they are, if a list can say
 * so. */
void grant_lift(const Access *a, Denial *denial, const MountRule *rule);

/* The deepest rule that makes a path read-only or exempts it, or NULL. */
const MountRule *grant_write_rule(const Access *a, const char *path);
bool rule_is_read_only(const MountRule *rule);

/* Makes a path writable, if it is not. The rule, which may be NULL, was lifted from that path already. */
void grant_write(const Access *a, Denial *denial, const char *path, const MountRule *lifted);
