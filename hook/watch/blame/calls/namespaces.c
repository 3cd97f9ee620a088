/* SPDX-License-Identifier: MIT */

/* What a service cannot reach from its own namespaces for the network, IPC and PIDs. */

#include <linux/capability.h>
#include <sys/ipc.h>
#include <sys/stat.h>

#include "capabilities.h"
#include "rules.h"

/* Each of the two settings is enough to give the service another namespace. */
static void leave_namespace(const Attempt *a, DirectiveId private, DirectiveId joined, const char *seen,
                            Harm harm) {
        FOREACH_ELEMENT(id, ((const DirectiveId[]){ joined, private })) {
                if (!a->sandbox->settings[*id].on)
                        continue;

                Denial *denial = denials_add(a->denials, CODE_OUT_OF_REACH, *id, NULL, "%s", seen);
                denial->harm = harm;
                denial_add_change(denial, CHANGE_SET, directives[*id].key, *id == private ? "no" : "");
        }
}

/* All other machines can stay out of reach, unless the service is to listen for them. */
static void keep_other_addresses_denied(const Attempt *a, Denial *denial) {
        const Sandbox *s = a->sandbox;
        const Prefix address = attempt_address(a);
        _cleanup_free_ char *text = address_format(&address);
        bool is_loopback = address.family == 0 || startswith(text, "127.") || streq(text, "::1");

        if (s->network_namespace_path.on || s->ip_address_deny.on || s->slice_denies_addresses)
                return;
        if (a->event->act == ACT_BIND && !is_loopback) {
                denial_add_change(denial, CHANGE_SPARE, "IPAddressDeny", "any");
                return;
        }

        denial_add_change(denial, CHANGE_DENY, "IPAddressDeny", "any");
        denial_add_change(denial, CHANGE_ALLOW, "IPAddressAllow", "localhost");
        if (!is_loopback && !STR_IN_SET(text, "0.0.0.0", "::"))
                denial_add_change(denial, CHANGE_ALLOW, "IPAddressAllow", text);
}

static void leave_network(const Attempt *a, const char *seen, Harm harm) {
        leave_namespace(a, DIRECTIVE_private_network, DIRECTIVE_network_namespace_path, seen, harm);
        keep_other_addresses_denied(a, a->denials->items + a->denials->n - 1);
}

static bool has_worked(const Attempt *a) {
        return a->event->kind == EVENT_USE && a->event->error == 0;
}

static bool misses_host(const Attempt *a) {
        const Event *e = a->event;

        if (e->address.family == AF_UNIX)
                return e->path && e->path[0] == '@' && failed_with(a, ECONNREFUSED) &&
                        attempt_listener(a, SIDE_HOST) > 0;
        if (attempt_address(a).family == 0)
                return false;
        if (failed_with(a, ENETUNREACH))
                return attempt_has_peer(a);

        /* A connection that is in progress, or a datagram, is refused only later. */
        bool may_be_refused =
                failed_with(a, EINPROGRESS) || (has_worked(a) && e->address.protocol == IPPROTO_UDP);
        return (failed_with(a, ECONNREFUSED) || (may_be_refused && attempt_listener(a, SIDE_ACTOR) <= 0)) &&
                attempt_route(a) == ROUTE_LOCAL && attempt_listener(a, SIDE_HOST) > 0;
}

static void blame_network(const Attempt *a) {
        const Event *e = a->event;
        const Prefix address = attempt_address(a);

        if (e->act == ACT_CONNECT ? misses_host(a) :
                                    address.family != 0 && failed_with(a, EADDRNOTAVAIL) &&
                            attempt_route(a) == ROUTE_LOCAL) {
                _cleanup_free_ char *seen = attempt_describe(a, NULL);

                leave_network(a, seen, HARM_FAILED_CALL);
        } else if (e->act == ACT_BIND && has_worked(a) && address.family != 0 && e->address.port != 0 &&
                   attempt_listener(a, SIDE_HOST) <= 0) {
                _cleanup_free_ char *
                        text = address_format(&address),
                       *seen = xformat("listens on %s port %u in a network namespace that is not the host's",
                                       text, e->address.port);

                leave_network(a, seen, HARM_POSSIBLE);
        }
}

static bool host_has_ipc_object(const Attempt *a) {
        const Actor *actor = &a->event->actor;
        bool by_key = failed_with(a, ENOENT) && call_is(a, "msgget semget shmget");

        if (failed_with(a, ENOENT) && call_is(a, "mq_open") && a->event->path)
                return ask(a->blame->outside, ASK_FILE, a->event->path).result >= 0;
        if (!by_key &&
            !(failed_with(a, EINVAL) &&
              call_is(a, "msgctl msgrcv msgsnd semctl semop semtimedop shmat shmctl")))
                return false;

        _cleanup_free_ char *kind = xstrndup(a->call, 3);
        Answer object = ASK(a->blame->outside, ASK_IPC_OBJECT, .subject = kind,
                            .arguments = { !by_key, int_argument(a, 0) });
        return object.result >= 0 &&
                (actor->uid == 0 || actor->uid == object.value || (object.file.mode & (S_IRWXG | S_IRWXO)));
}

static void blame_signal(const Attempt *a) {
        const int pid = (int) int_argument(a, 0);

        if (pid <= 0)
                return;

        Answer owner = ASK(a->blame->outside, ASK_PROCESS_OWNER, .arguments = { (uint64_t) pid });
        if (owner.result < 0 ||
            (owner.value != a->event->actor.uid && !call_is(a, "pidfd_open") &&
             !capability_in(capabilities_without_sandbox(a->blame, a->event), CAP_KILL)))
                return;

        _cleanup_free_ char *act = xformat("find the host's process %d with %s()", pid, a->call);
        Denial *denial = attempt_deny(a, CODE_OUT_OF_REACH, DIRECTIVE_private_pids, NULL, act);

        /* It may have meant a child of its own that had this number, and is gone. */
        denial->harm = HARM_POSSIBLE;
        denial_add_change(denial, CHANGE_SET, "PrivatePIDs", "no");
}

void blame_namespaces(const Attempt *a) {
        const Sandbox *s = a->sandbox;

        if ((s->private_network.on || s->network_namespace_path.on) &&
            (a->event->act == ACT_BIND || a->event->act == ACT_CONNECT) &&
            a->event->kind != EVENT_DROPPED_PACKET)
                blame_network(a);

        if ((s->private_ipc.on || s->ipc_namespace_path.on) && host_has_ipc_object(a)) {
                _cleanup_free_ char *act = xformat("find an IPC object of the host with %s()", a->call),
                                    *seen = attempt_describe(a, act);

                leave_namespace(a, DIRECTIVE_private_ipc, DIRECTIVE_ipc_namespace_path, seen,
                                HARM_FAILED_CALL);
        }

        if (s->private_pids.on && failed_with(a, ESRCH) && call_is(a, "kill pidfd_open tgkill"))
                blame_signal(a);
}
