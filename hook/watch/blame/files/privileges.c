/* SPDX-License-Identifier: MIT */

/* Permissions on files that a process has lost with a capability, or with the ID of its program. */

#include <linux/capability.h>
#include <sys/statvfs.h>

#include "deny.h"
#include "hook/watch/blame/calls/capabilities.h"
#include "rules.h"
#include "unconfined.h"

/* Those that target_try() knows the use of. Where two would do, the earlier is given up. */
static const unsigned overrides[] = { CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_FOWNER, CAP_CHOWN };

/* Of these, only the kernel tells that they were needed. */
#define OTHERS                                                                               \
        (CAPABILITY(CAP_MKNOD) | CAPABILITY(CAP_LINUX_IMMUTABLE) | CAPABILITY(CAP_SETFCAP) | \
         CAPABILITY(CAP_SYS_PTRACE))

static uint64_t all_overrides(void) {
        uint64_t mask = 0;

        FOREACH_ELEMENT(capability, overrides)
                mask |= CAPABILITY(*capability);
        return mask;
}

static uint64_t least_overrides(const Access *a, Identity as, uint64_t lost) {
        uint64_t own = as.capabilities, needed = lost & all_overrides();

        FOREACH_ELEMENT(capability, overrides) {
                as.capabilities = own | (needed & ~CAPABILITY(*capability));
                if (as.capabilities != (own | needed) && access_try(a, as) >= 0)
                        needed &= ~CAPABILITY(*capability);
        }
        return needed;
}

/* For a file that the host does not show. The kernel asks for both ways round a file's mode. */
static uint64_t overrides_asked_for(const Access *a) {
        uint64_t asked = a->event->lacked & all_overrides();

        if (capability_in(asked, CAP_DAC_OVERRIDE) && capability_in(asked, CAP_DAC_READ_SEARCH))
                asked &= a->targets->writes ? ~CAPABILITY(CAP_DAC_READ_SEARCH) :
                                              ~CAPABILITY(CAP_DAC_OVERRIDE);
        return asked;
}

static void blame_withheld(const Access *a, const char *seen) {
        if (a->event->actor.no_new_privs)
                (void) blame_no_new_privileges(a->blame, seen, a->denials);
        else
                (void) blame_private_users(seen, a->denials);
}

static void blame_lost(const Access *a, const char *seen) {
        const Identity confined = identity_confined(a), unconfined = identity_unconfined(a);
        const uint64_t lost = unconfined.capabilities & ~confined.capabilities;
        const Event *e = a->event;
        uint64_t needed = e->lacked & OTHERS;

        int r = e->act == ACT_OTHER ? 0 : access_try(a, unconfined);

        /* A temporary file is removed soon after its owner could not be set. */
        if (r == -EUNSEEN ||
            (r == -ENOENT && e->act == ACT_CHANGE && e->error != EACCES && e->error != EROFS))
                needed |= overrides_asked_for(a);
        else if (r < 0)
                return;
        else if (e->act != ACT_OTHER && access_try(a, confined) < 0) {
                if (confined.uid != unconfined.uid || confined.gid != unconfined.gid) {
                        blame_withheld(a, seen);
                        return;
                }
                needed |= least_overrides(a, confined, lost);
        }

        /* Only for an ID that is not mapped. */
        if (e->error == EINVAL) {
                if (has_private_users(a->blame, e) && access_is_chown(a))
                        (void) blame_private_users(seen, a->denials);
                return;
        }

        /* In a user namespace, root still overrides the modes of its own files. */
        if (e->error == EROFS)
                needed &= ~e->actor.capabilities;

        for (unsigned capability = 0; capability < 64; capability++)
                if (capability_in(needed & lost, capability))
                        (void) blame_capability(a->blame, e, capability, seen, a->denials);
}

static uint64_t capabilities_of_file(const Access *a) {
        const char *program = a->targets->on_host;

        if (!program || host_mount_has(a, program, ST_NOSUID))
                return 0;
        return ask(a->blame->outside, ASK_FILE_CAPABILITIES, program).value;
}

void blame_permission(const Access *a) {
        _cleanup_free_ char *seen = access_describe(a, a->targets);
        const Event *e = a->event;
        size_t n = a->denials->n;

        /* The kernel does not run a program that cannot get all the capabilities of its file. */
        if (e->error == EPERM && access_is_call(a, "execve execveat") && access_may_work_unconfined(a))
                blame_bounding_set(a->blame, capabilities_of_file(a) & ~e->actor.bounding_set, "", seen,
                                   a->denials);
        else if (e->error == EACCES || e->error == EPERM || e->error == EROFS || e->error == EINVAL)
                blame_lost(a, seen);

        for (; n < a->denials->n; n++)
                access_complete(a, a->targets, a->denials->items + n);
}

void blame_privileged_program(const Access *a) {
        const Identity confined = identity_confined(a), unconfined = identity_unconfined(a);
        const Target *t = a->targets;

        /* Root can do whatever the program's user or group can. */
        if (capability_in(confined.capabilities, CAP_DAC_OVERRIDE) && confined.uid == 0)
                return;

        const char *privilege = confined.uid != unconfined.uid ? "user" :
                confined.gid != unconfined.gid                 ? "group" :
                capabilities_of_file(a) & ~a->event->actor.capabilities && confined.uid != 0 ?
                                                 "capabilities" :
                                                 NULL;
        if (!privilege || host_mount_has(a, t->on_host, ST_NOSUID))
                return;

        _cleanup_free_ char *seen = xformat("did not get the %s that %s is to run with", privilege, t->path);
        Denial *denial = blame_no_new_privileges(a->blame, seen, a->denials);
        if (denial)
                access_complete(a, t, denial);
}
