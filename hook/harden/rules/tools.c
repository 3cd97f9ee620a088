/* SPDX-License-Identifier: MIT */

/* Leaves root what the commands in its configuration will need, such as a script after a log rotation. */

#include "rules.h"

static const struct {
        const char *names;
        const char *sockets, *capabilities, *families, *settings;
} tools[] = {
        { .names = "invoke-rc.d systemctl",
          .sockets = "/run/dbus/system_bus_socket /run/systemd/private",
          .capabilities = "CAP_KILL",
          .settings = "ProtectProc" },
        { .names = "killall pkill", .capabilities = "CAP_KILL", .settings = "ProtectProc" },
        { .names = "ip6tables ipset iptables nft",
          .capabilities = "CAP_NET_ADMIN CAP_NET_RAW",
          .families = "AF_INET AF_INET6 AF_NETLINK" },
};

void except_tools(const Profile *p, Exceptions *list) {
        if (!p->starts_as_root || !profile_importer(p, IMPORTS_OF_EXECUTING))
                return;

        FOREACH_ELEMENT(tool, tools) {
                _cleanup_(strv_done) Strv names = { 0 };

                strv_split(&names, tool->names, " ");
                STRV_FOREACH(name, &names) {
                        if (!map_contains(&p->configured_words, *name))
                                continue;

                        _cleanup_free_ char *reason = xformat("has %s in its configuration", *name);
                        exceptions_add_each(list, EXCEPT_SOCKET, tool->sockets ?: "", "%s", reason);
                        exceptions_add_each(list, EXCEPT_CAPABILITY, tool->capabilities, "%s", reason);
                        exceptions_add_each(list, EXCEPT_FAMILY, tool->families ?: "", "%s", reason);
                        exceptions_add_each(list, EXCEPT_SETTING, tool->settings ?: "", "%s", reason);
                }
        }
}
