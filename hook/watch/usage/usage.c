/* SPDX-License-Identifier: MIT */

/* Takes from an event what a sandbox would have to allow, and nothing else. */

#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/unit/address-families.h"
#include "generator/lib/unit/system-calls.h"
#include "generator/lib/unit/vocabulary.h"
#include "usage.h"

#define CALLS_MAX 1024
#define NAMES_MAX 100
#define REGULAR_UID_MIN 1000
#define REGULAR_UID_MAX 60000

void usage_done(Usage *u) {
        FOREACH_ELEMENT(set, u->paths)
                path_set_done(set);
        FOREACH_ELEMENT(names, u->names)
                strv_done(names);
        *u = (Usage){ 0 };
}

void usage_add_name(Usage *u, NameUse use, const char *name) {
        Strv *names = u->names + use;

        if (names->n >= (use == NAME_CALL ? CALLS_MAX : NAMES_MAX) && !strv_contains(names, name))
                name = USAGE_OTHERS;
        if (strv_contains(names, name))
                return;

        strv_add(names, name);
        strv_sort(names);
        u->has_grown = true;
}

static void consume_name(Usage *u, NameUse use, char *name) {
        usage_add_name(u, use, name);
        free(name);
}

/* Without "..", which would lead out of a folded directory, and without the numbers in /proc. */
static char *lasting_path(const char *path, const Actor *actor) {
        _cleanup_(strv_done) Strv components = { 0 };
        _cleanup_free_ char *pid = xformat("%u", actor->pid);
        char *result = xstrdup("/");

        strv_split(&components, path, "/");
        STRV_FOREACH(name, &components)
                if (streq(*name, ".."))
                        (void) path_to_parent(result);
                else if (streq(result, "/proc") && streq(*name, pid))
                        replace_string(&result, xstrdup("/proc/self"));
                else if (path_below(result, "/proc") && in_charset(*name, DIGITS))
                        replace_string(&result, path_join(result, "N"));
                else if (!streq(*name, "."))
                        replace_string(&result, path_join(result, *name));
        return result;
}

static void add_path(Usage *u, PathUse use, const char *path, const Actor *actor) {
        if (!path || path[0] != '/')
                return;

        _cleanup_free_ char *lasting = lasting_path(path, actor);
        u->has_grown |= path_set_add(u->paths + use, lasting, /* is_folded= */ false);
}

static unsigned path_uses(const Event *e) {
        switch (e->kind == EVENT_EXEC ? ACT_EXECUTE : e->act) {
        case ACT_LOOK:
                return 1U << PATH_READ;
        case ACT_OPEN:
                return (e->access & R_OK || !(e->access & W_OK) ? 1U << PATH_READ : 0) |
                        (e->access & W_OK ? 1U << PATH_WRITE : 0) |
                        (e->open_flags & O_CREAT || (e->open_flags & O_TMPFILE) == O_TMPFILE ?
                                 1U << PATH_CREATE :
                                 0);
        case ACT_CREATE:
        case ACT_REMOVE:
        case ACT_RENAME:
                return 1U << PATH_CREATE;
        case ACT_LINK:
        case ACT_CHANGE:
                return 1U << PATH_WRITE;
        case ACT_EXECUTE:
                return 1U << PATH_EXECUTE;
        case ACT_BIND:
                return 1U << PATH_LISTEN;
        case ACT_CONNECT:
                return 1U << PATH_CONNECT;
        default:
                return 0;
        }
}

static bool is_loopback(const Address *a) {
        struct in6_addr six;

        memcpy(&six, a->bytes, sizeof(six));
        if (a->family == AF_INET)
                return a->bytes[0] == IN_LOOPBACKNET;
        return IN6_IS_ADDR_LOOPBACK(&six) || (IN6_IS_ADDR_V4MAPPED(&six) && a->bytes[12] == IN_LOOPBACKNET);
}

static void add_socket(Usage *u, const Event *e) {
        const Address *a = &e->address;
        const char *family =
                address_family_name(e->act == ACT_SOCKET ? (int) e->arguments[0] : (int) a->family);
        bool is_ip = a->family == AF_INET || a->family == AF_INET6;

        if (family)
                usage_add_name(u, NAME_FAMILY, family);
        if (e->path && e->path[0] == '@')
                usage_add_name(u, NAME_TRAIT, "abstract-socket");
        if (is_ip && e->act == ACT_CONNECT && !is_loopback(a))
                usage_add_name(u, NAME_TRAIT, "remote-peer");
        if (is_ip && e->act == ACT_BIND)
                consume_name(u, NAME_BIND,
                             xformat("ipv%c:%s%u", a->family == AF_INET ? '4' : '6',
                                     a->protocol == IPPROTO_TCP         ? "tcp:" :
                                             a->protocol == IPPROTO_UDP ? "udp:" :
                                                                          "",
                                     a->port));
}

/* What MemoryDenyWriteExecute= denies. */
static bool makes_code(const char *call, uint64_t flags) {
        if (streq(call, "mmap"))
                return flags & PROT_EXEC && flags & PROT_WRITE;
        if (streq(call, "shmat"))
                return flags & SHM_EXEC;
        return STR_IN_SET(call, "mprotect", "pkey_mprotect") && flags & PROT_EXEC;
}

static void add_call(Usage *u, const Event *e) {
        if (e->is_foreign) {
                usage_add_name(u, NAME_CALL, "foreign");
                return;
        }

        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (call->number == e->call) {
                        usage_add_name(u, NAME_CALL, call->name);
                        if (e->error == 0 && makes_code(call->name, e->arguments[2]))
                                usage_add_name(u, NAME_TRAIT, "write-execute");
                        return;
                }

        /* The kernel is newer than our table. */
        if (e->call >= 0 && e->error == 0)
                consume_name(u, NAME_CALL, xformat("%d", e->call));
}

void usage_add_event(Usage *u, const Event *e) {
        if (e->kind != EVENT_USE && e->kind != EVENT_EXEC && (e->kind != EVENT_FAILED_CALL || e->by_filter))
                return;

        /* A call that fails in the kernel has passed the filter, and would have to again. */
        add_call(u, e);
        if (e->error != 0 && e->error != EINPROGRESS)
                return;

        consume_name(u, NAME_USER, xformat("%u", e->actor.uid));

        for (unsigned capability = 0; capability < 64; capability++)
                if (e->used >> capability & 1)
                        consume_name(u, NAME_CAPABILITY, capability_name((int) capability));

        /* The kernel asks for it only if the users differ. */
        if (e->used >> CAP_KILL & 1)
                usage_add_name(u, NAME_TRAIT, "signal-other-user");

        if (e->kind == EVENT_EXEC && e->actor.uid >= REGULAR_UID_MIN && e->actor.uid <= REGULAR_UID_MAX &&
            e->path && word_in(path_basename(e->path), "sh ash bash csh dash fish ksh tcsh zsh"))
                usage_add_name(u, NAME_TRAIT, "user-shell");

        if (e->act == ACT_SOCKET || e->act == ACT_BIND || e->act == ACT_CONNECT)
                add_socket(u, e);

        for (PathUse use = 0; use < _PATH_USE_MAX; use++)
                if (path_uses(e) >> use & 1)
                        add_path(u, use, e->path, &e->actor);
        add_path(u, path_uses(e) == 1U << PATH_EXECUTE ? PATH_EXECUTE : PATH_CREATE, e->second_path,
                 &e->actor);
}
