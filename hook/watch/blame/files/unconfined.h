/* SPDX-License-Identifier: MIT */

/* Whether an act would have worked without the sandbox. */

#pragma once

#include "access.h"

typedef struct Identity {
        uint64_t uid, gid;
        uint64_t capabilities; /* over the host */
} Identity;

/* Who the process is on the host, and who it would have been. */
Identity identity_confined(const Access *a);
Identity identity_unconfined(const Access *a);

/* 0, the negative errno that the host would give, or -EUNSEEN. The second asks for all paths of the event.
 */
int target_try(const Access *a, const Target *t, Identity as);
int access_try(const Access *a, Identity as);

/* False only if it is known to fail there too. */
bool access_may_work_unconfined(const Access *a);

/* Whether the host's mount has one of these ST_* flags. The path may be NULL. */
bool host_mount_has(const Access *a, const char *on_host, uint64_t flags);

bool access_is_chown(const Access *a);
