/* SPDX-License-Identifier: MIT */

/* Directives that deny a call for its arguments, such as RestrictAddressFamilies=. */

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "generator/lib/model/setting.h"
#include "generator/lib/unit/address-families.h"
#include "probe/rules/bypass/restrictions.h"
#include "rules.h"
#include "settings.h"

#define PERSONALITY_QUERY UINT32_MAX

static bool family_is_denied(const Sandbox *s, const void *family) {
        return !family_is_allowed(s, *(const int *) family);
}

static bool namespace_is_denied(const Sandbox *s, const void *flags) {
        return s->restrict_namespaces.on && (*(const uint64_t *) flags & ~s->restrict_namespaces.number);
}

static uint64_t denied_namespaces(const Attempt *a) {
        const uint64_t all = namespace_flags_all(a->sandbox->version) | CLONE_NEWTIME;
        uint64_t flags = call_is(a, "unshare") ? int_argument(a, 0) :
                call_is(a, "clone")            ? int_argument(a, 0) & ~(unsigned) CSIGNAL :
                call_is(a, "setns")            ? int_argument(a, 1) ?: all :
                                                 0;

        return flags & all & ~a->sandbox->restrict_namespaces.number;
}

static bool maps_write_execute(const Attempt *a) {
        unsigned protection = int_argument(a, 2);

        if (call_is(a, "shmat"))
                return protection & SHM_EXEC;
        return (protection & PROT_EXEC) &&
                (call_is(a, "mprotect pkey_mprotect") ||
                 (call_is(a, "mmap mmap2") && (protection & PROT_WRITE)));
}

static unsigned mode_argument(const Attempt *a) {
        if (call_is(a, "chmod creat fchmod mkdir mknod"))
                return int_argument(a, 1);
        if (call_is(a, "fchmodat fchmodat2 mkdirat mknodat") ||
            (call_is(a, "open") && (int_argument(a, 1) & O_CREAT)))
                return int_argument(a, 2);
        return call_is(a, "openat") && (int_argument(a, 2) & O_CREAT) ? int_argument(a, 3) : 0;
}

static bool is_realtime_policy(unsigned policy) {
        return policy != SCHED_NORMAL && policy != SCHED_BATCH && policy != SCHED_IDLE;
}

static Restriction restriction_if_on(const Attempt *a, DirectiveId id, int error) {
        return (Restriction){ .id = id, .error = a->sandbox->settings[id].on ? error : 0 };
}

Restriction restriction_of_call(const Attempt *a) {
        if (call_is(a, "socket") && family_is_denied(a->sandbox, &(int){ (int) int_argument(a, 0) }))
                return restriction_if_on(a, DIRECTIVE_restrict_address_families, EAFNOSUPPORT);
        if (denied_namespaces(a) != 0)
                return restriction_if_on(a, DIRECTIVE_restrict_namespaces, EPERM);
        if (maps_write_execute(a))
                return restriction_if_on(a, DIRECTIVE_memory_deny_write_execute, EPERM);
        if (call_is(a, "sched_setscheduler") && is_realtime_policy(int_argument(a, 1)))
                return restriction_if_on(a, DIRECTIVE_restrict_realtime, EPERM);
        if (mode_argument(a) & (S_ISUID | S_ISGID))
                return restriction_if_on(a, DIRECTIVE_restrict_suid_sgid, EPERM);
        if (call_is(a, "openat2")) /* Its mode is where no filter can see it. */
                return restriction_if_on(a, DIRECTIVE_restrict_suid_sgid, ENOSYS);
        if (call_is(a, "personality") && int_argument(a, 0) != 0)
                return restriction_if_on(a, DIRECTIVE_lock_personality, EPERM);
        return (Restriction){ 0 };
}

static void blame_family(const Attempt *a) {
        const DirectiveId id = DIRECTIVE_restrict_address_families;
        const int family = (int) int_argument(a, 0);
        const char *name = address_family_name(family);

        if (!name || ASK(a->blame->outside, ASK_FAMILY, .subject = name).result == 0)
                return;

        _cleanup_free_ char *act = xformat("open an %s socket", name);
        denial_add_change(attempt_deny(a, CODE_CALL_FILTERED, id,
                                       line_that_denies(a->sandbox, id, family_is_denied, &family), act),
                          CHANGE_ALLOW, directives[id].key, name);
}

static void blame_namespace_types(const Attempt *a) {
        const DirectiveId id = DIRECTIVE_restrict_namespaces;
        const uint64_t denied = denied_namespaces(a),
                       nameless = denied & ~namespace_flags_all(a->sandbox->version);
        _cleanup_free_ char *types = mask_describe(id, denied),
                            *act = call_is(a, "setns") && int_argument(a, 1) == 0 ?
                xstrdup("enter a namespace with setns()") :
                xformat("%s a namespace of type %s with %s()", call_is(a, "setns") ? "enter" : "create",
                        types, a->call);
        Denial *denial = attempt_deny(a, CODE_CALL_FILTERED, id,
                                      line_that_denies(a->sandbox, id, namespace_is_denied, &denied), act);

        /* Any restriction denies setns() without a type, and a type that the setting has no word for. */
        if (nameless != 0)
                denial_add_change(denial, CHANGE_SET, directives[id].key, "no");
        else
                denial_change_mask(denial, CHANGE_ALLOW, id, denied);
}

static Denial *blame_switch(const Attempt *a, DirectiveId id, const char *purpose) {
        _cleanup_free_ char *act = purpose ? xformat("%s with %s()", purpose, a->call) : NULL;
        Denial *denial = attempt_deny(a, CODE_CALL_FILTERED, id, NULL, act);

        if (id == DIRECTIVE_restrict_suid_sgid && a->sandbox->dynamic_user.on)
                denial->advice = xstrdup(
                        "Replace DynamicUser=, which implies RestrictSUIDSGID=, with a user of its own.");
        else
                denial_add_change(denial, CHANGE_SET, directives[id].key, "no");
        return denial;
}

void blame_restriction(const Attempt *a, Restriction restriction) {
        switch (restriction.id) {
        case DIRECTIVE_restrict_address_families:
                blame_family(a);
                break;
        case DIRECTIVE_restrict_namespaces:
                blame_namespace_types(a);
                break;
        case DIRECTIVE_memory_deny_write_execute:
                blame_switch(a, restriction.id, "make memory executable");
                break;
        case DIRECTIVE_restrict_realtime:
                blame_switch(a, restriction.id, "change its scheduling policy");
                break;
        case DIRECTIVE_restrict_suid_sgid:
                blame_switch(a, restriction.id, NULL);
                break;
        default:
                blame_switch(a, restriction.id, NULL)->harm =
                        int_argument(a, 0) == PERSONALITY_QUERY ? HARM_POSSIBLE : HARM_FAILED_CALL;
        }
}

/* Where the kernel has PR_SET_MDWE, systemd uses that from 254 on, and loads no filter. */
void blame_write_execute(const Attempt *a) {
        if (failed_with(a, EACCES) && a->sandbox->memory_deny_write_execute.on &&
            a->sandbox->version >= 254 && maps_write_execute(a))
                blame_restriction(
                        a, (Restriction){ .id = DIRECTIVE_memory_deny_write_execute, .error = EACCES });
}
