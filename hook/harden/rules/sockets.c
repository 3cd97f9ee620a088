/* SPDX-License-Identifier: MIT */

/* Chooses the address families, and keeps the daemons that a service talks to within its reach. */

#include "generator/lib/basic/path.h"
#include "probe/rules/bypass/broker-table.h"
#include "rules.h"

#define SYSTEM_BUS "/run/dbus/system_bus_socket"
#define IMPORTS_OF_LOOKING_UP                                                                      \
        "getaddrinfo getaddrinfo_a gethostbyname gethostbyname2 gethostbyname_r gethostbyname2_r " \
        "getnameinfo getifaddrs"
#define IMPORTS_OF_BUS                                                                              \
        "dbus_bus_get dbus_bus_get_private g_bus_get g_bus_get_sync g_bus_own_name sd_bus_default " \
        "sd_bus_default_system sd_bus_open_system"
#define IMPORTS_OF_IP "inet_addr inet_aton inet_ntop inet_ntoa inet_pton"

/* The C library asks AF_NETLINK for the host's addresses at each lookup. */
static void except_families(const Profile *p, Exceptions *list) {
        uint64_t lowest = UINT64_MAX;
        const char *name;

        /* The higher ones may be picked anew at each start. */
        STRV_FOREACH(bound, p->usage.names + NAME_BIND) {
                uint64_t port;

                if (strstr(*bound, ":tcp:") && parse_u64(strrchr(*bound, ':') + 1, 10, &port) >= 0 &&
                    port > 0)
                        lowest = MIN(lowest, port);
        }
        if (lowest != UINT64_MAX)
                exceptions_add_each(list, EXCEPT_FAMILY, "AF_INET AF_INET6", "listens on TCP port %u",
                                    (unsigned) lowest);

        STRV_FOREACH(family, p->usage.names + NAME_FAMILY)
                if (!streq(*family, "AF_UNIX") && !streq(*family, USAGE_OTHERS))
                        exceptions_add_each(list, EXCEPT_FAMILY,
                                            startswith(*family, "AF_INET") ? "AF_INET AF_INET6" : *family,
                                            "opens such sockets");

        FOREACH_PROGRAM(program, p) {
                const char *file = path_basename(program->path);

                if (program->is_opaque)
                        exceptions_add_each(list, EXCEPT_FAMILY, "AF_INET AF_INET6 AF_NETLINK",
                                            "may look up names: %s does not show what it calls", file);
                else if ((name = program_imports(program, IMPORTS_OF_LOOKING_UP)))
                        exceptions_add_each(list, EXCEPT_FAMILY, "AF_INET AF_INET6 AF_NETLINK",
                                            "may look up names: %s imports %s()", file, name);
                else if (program->role >= ROLE_PLUG_IN &&
                         (name = program_imports(program,
                                                 profile_has(p, NAME_SEEN, "start") ?
                                                         IMPORTS_OF_IP " " IMPORTS_OF_EXECUTING :
                                                         IMPORTS_OF_IP " socket " IMPORTS_OF_EXECUTING)))
                        exceptions_add_each(list, EXCEPT_FAMILY, "AF_INET AF_INET6",
                                            "may use the network: %s imports %s()", file, name);
        }

        /* Its libraries are known only from its start. */
        if (!profile_has(p, NAME_SEEN, "start"))
                exceptions_add_each(list, EXCEPT_FAMILY, "AF_INET AF_INET6 AF_NETLINK",
                                    "was not seen to start, and may use the network then");
        if (profile_has(p, NAME_TRAIT, "abstract-socket"))
                exceptions_add(list, EXCEPT_SETTING, "PrivateNetwork", "uses an abstract socket");
}

void except_sockets(const Profile *p, Exceptions *list) {
        except_families(p, list);

        FOREACH_ARRAY(b, brokers, n_brokers)
                if (profile_used(p, PATH_CONNECT, b->socket) || profile_used(p, PATH_LISTEN, b->socket))
                        exceptions_add(list, EXCEPT_SOCKET, b->socket, "uses that socket");

        /* For root the bus is a way out, and a daemon that wants it connects as it starts. */
        const Program *client =
                profile_importer(p,
                                 profile_has(p, NAME_SEEN, "start") ? "pam_open_session" :
                                                                      "pam_open_session " IMPORTS_OF_BUS);
        if (client)
                exceptions_add(list, EXCEPT_SOCKET, SYSTEM_BUS, "may use the bus, as the imports of %s show",
                               path_basename(client->path));
        if (unit_text_last(p->text, "BusName"))
                exceptions_add(list, EXCEPT_SOCKET, SYSTEM_BUS, "has BusName=");
}
