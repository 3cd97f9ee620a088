/* SPDX-License-Identifier: MIT */

/* The rules that tell from a profile what a service needs, and what it may need later. */

#pragma once

#include "hook/harden/exceptions.h"
#include "hook/harden/profile.h"

/* Why its sandbox would be that of other people's commands too, in words that follow "it". Or NULL. */
char *why_sandbox_is_passed_on(const Profile *p);

void except_writes(const Profile *p, Exceptions *list);
void except_views(const Profile *p, Exceptions *list);
void except_privileges(const Profile *p, Exceptions *list);
void except_sockets(const Profile *p, Exceptions *list);
void except_tools(const Profile *p, Exceptions *list);

/* All of them. The later ones build on the writes. */
static inline void except_all(const Profile *p, Exceptions *list) {
        except_writes(p, list);
        except_views(p, list);
        except_privileges(p, list);
        except_sockets(p, list);
        except_tools(p, list);
}
