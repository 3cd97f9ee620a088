/* SPDX-License-Identifier: MIT */

/* Namespaces other than the mount tree's content. The evidence is their identity, against the manager's. */

#include <sys/mount.h>

#include "checks.h"

bool expect_own_namespace(Check *c, const char *type) {
        int r = has_own_namespace(c->plan, type);

        if (r < 0)
                check_unverified(c, r, "cannot look at /proc/self/ns/%s", type);
        else if (r == 0) {
                const char *path = table_get(c->loaded,
                                             streq(type, "net")         ? "NetworkNamespacePath" :
                                                     streq(type, "ipc") ? "IPCNamespacePath" :
                                                                          "");

                if (isempty(path))
                        check_fail(c, NULL, "the service is in the host's %s namespace", type);
                else
                        check_fail(c,
                                   streq(type, "ipc") && table_get_u64(&c->plan->host, "Version") < 254 &&
                                                   !table_is(c->loaded, "PrivateIPC", "yes") ?
                                           "Add PrivateIPC=yes, without which systemd before 254 may ignore "
                                           "the path." :
                                           "Name another namespace, or remove the path.",
                                   "the service is in the host's %s namespace, not kept out of it by %s",
                                   type, path);
        }
        return r > 0;
}

void check_own_namespace(Check *c) {
        if (expect_own_namespace(c, c->directive->subject))
                check_pass(c, "the service is not in the host's %s namespace", c->directive->subject);
}

void check_mount_flags(Check *c) {
        if (table_get_u64(c->loaded, c->directive->key) == MS_SHARED)
                check_info(c, "shared propagation restricts nothing");
        else
                check_own_namespace(c);
}

void check_namespace_path(Check *c) {
        _cleanup_free_ char *link = xformat("/proc/self/ns/%s", c->directive->subject), *own = NULL,
                            *named = NULL;
        HostPath host = host_path_from_row(table_row(&c->plan->host, c->directive->key));

        if (!expect_own_namespace(c, c->directive->subject) || identity_of(link, &own) < 0)
                return;

        (void) identity_of(c->value, &named);
        if (streq(own, host.identity) || (named && streq(own, named)))
                check_pass(c, "the service is in the namespace at %s", c->value);
        else if (named && streq(named, host.identity))
                check_fail(c, NULL, "the service is in another namespace than the one at %s", c->value);
        else
                check_unverified(c, 0, "the namespace is not the host's, but %s cannot be compared with it",
                                 c->value);
}

void check_private_users(Check *c) {
        _cleanup_(strv_done) Strv map = { 0 };
        _cleanup_free_ char *text = NULL;
        uint64_t n_mapped = 0;

        if (!STR_IN_SET(c->value, "yes", "self", "identity", "full")) {
                check_unknown_value(c);
                return;
        }
        if (!expect_own_namespace(c, "user"))
                return;

        int r = read_attribute("/proc/self/uid_map", &text);
        if (r < 0) {
                check_unverified(c, r, "cannot read /proc/self/uid_map");
                return;
        }

        strv_split(&map, text, WHITESPACE);
        for (size_t i = 2; i < map.n; i += 3)
                n_mapped += row_get_u64(&map, i);

        if (streq(c->value, "identity") ? n_mapped != 65536 : !streq(c->value, "full") && n_mapped > 2)
                check_fail(c, NULL, "the user namespace maps %llu users", (unsigned long long) n_mapped);
        else
                check_pass(c, "the service has a user namespace that maps %llu of the host's users",
                           (unsigned long long) n_mapped);
}

void check_private_pids(Check *c) {
        if (!streq(c->value, "yes"))
                check_unknown_value(c);
        else if (TRY_CALL(SYS_getpid, 0) == 1)
                check_pass(c, "the command is PID 1 of a namespace of its own");
        else if (table_get_u64(&c->plan->host, "Version") > KNOWN_SYSTEMD_VERSION)
                check_unverified(c, 0, "this systemd gives only ExecStart= the PID namespace");
        else
                check_own_namespace(c);
}

void check_protect_hostname(Check *c) {
        if (!STR_IN_SET(c->value, "yes", "private")) {
                check_unknown_value(c);
                return;
        }

        if (streq(c->value, "yes"))
                expect_privileged_call_denied(c, SYS_sethostname, "sethostname()");
        check_own_namespace(c);
}
