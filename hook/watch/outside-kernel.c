/* SPDX-License-Identifier: MIT */

/* Reads the kernel's tables through PID 1, so that it does not matter which namespaces we are in. */

#include <arpa/inet.h>
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <net/route.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/address-families.h"
#include "outside-kernel.h"

#define HEX_PER_WORD 8

/* A file that may be long, line by line. */
typedef struct Table {
        FILE *file;
        char *line;
        size_t size;
        Strv fields;
} Table;

static void table_done(Table *t) {
        if (t->file)
                (void) fclose(t->file);
        free(t->line);
        strv_done(&t->fields);
}

static bool table_open(Table *t, const HeldProcess *p, const char *path) {
        int fd = openat(p->dir_fd, path, O_RDONLY | O_CLOEXEC);

        t->file = fd < 0 ? NULL : fdopen(fd, "r");
        return t->file;
}

static bool table_next(Table *t) {
        strv_done(&t->fields);
        if (!t->file || getline(&t->line, &t->size, t->file) <= 0)
                return false;

        strv_split(&t->fields, t->line, WHITESPACE);
        return true;
}

static const char *field(const Table *t, size_t i) {
        return strv_get(&t->fields, i);
}

static unsigned hex(const char *text) {
        return (unsigned) strtoul(text, NULL, 16);
}

static Prefix parse_ip(const char *text) {
        Prefix p = strchr(text, ':') ? (Prefix){ .family = AF_INET6, .length = 128 } :
                                       (Prefix){ .family = AF_INET, .length = 32 };

        return inet_pton((int) p.family, text, p.bytes) > 0 ? p : (Prefix){ 0 };
}

/* A table of sockets has each 32 bits as a number of this machine, and one of routes has plain bytes. */
static Prefix parse_hex_ip(const char *text, bool in_words) {
        size_t n = MIN(strcspn(text, ":") / HEX_PER_WORD, 4);
        Prefix p = { .family = n == 1 ? AF_INET : AF_INET6, .length = 32 * (unsigned) n };

        for (size_t i = 0; i < n; i++) {
                _cleanup_free_ char *digits = xstrndup(text + i * HEX_PER_WORD, HEX_PER_WORD);
                uint32_t word = in_words ? hex(digits) : htobe32(hex(digits));

                memcpy(p.bytes + 4 * i, &word, sizeof(word));
        }
        return p;
}

static bool is_unspecified(const Prefix *p) {
        return memcmp(p->bytes, &in6addr_any, sizeof(p->bytes)) == 0;
}

/* The longest prefix wins, of whichever routing table. */
static Answer find_route(const HeldProcess *manager, const char *text) {
        const Prefix address = parse_ip(text);
        _cleanup_(table_done) Table t = { 0 };
        Route best = ROUTE_NONE;
        unsigned longest = 0;
        Prefix p = { 0 };

        if (is_unspecified(&address))
                return (Answer){ .result = ROUTE_LOCAL };
        if (!table_open(&t, manager, address.family == AF_INET ? "net/fib_trie" : "net/ipv6_route"))
                return (Answer){ .result = errno == ENOENT ? ROUTE_NONE : -EUNSEEN };

        while (table_next(&t)) {
                Route route;

                if (address.family == AF_INET6) {
                        unsigned flags = hex(field(&t, 8));

                        p = parse_hex_ip(field(&t, 0), /* in_words= */ false);
                        p.length = hex(field(&t, 1));
                        route = flags & RTF_REJECT  ? ROUTE_NONE :
                                flags & RTF_LOCAL   ? ROUTE_LOCAL :
                                flags & RTF_GATEWAY ? ROUTE_GATEWAY :
                                                      ROUTE_LINK;
                } else if (field(&t, 0)[0] == '/') {
                        /* "/24 link UNICAST", below the line that has the address */
                        p.length = (unsigned) strtoul(field(&t, 0) + 1, NULL, 10);
                        route = streq(field(&t, 2), "LOCAL")                      ? ROUTE_LOCAL :
                                !STR_IN_SET(field(&t, 2), "UNICAST", "BROADCAST") ? ROUTE_NONE :
                                streq(field(&t, 1), "link")                       ? ROUTE_LINK :
                                                                                    ROUTE_GATEWAY;
                } else {
                        p = parse_ip(field(&t, 1));
                        continue;
                }

                if (prefix_contains(&p, &address) && p.length >= longest) {
                        best = p.length > longest ? route : MAX(best, route);
                        longest = p.length;
                }
        }
        return (Answer){ .result = (int) best };
}

static bool socket_takes(const Prefix *bound, const Prefix *address) {
        static const Prefix mapped = { .family = AF_INET6, .bytes = { [10] = 0xff, 0xff }, .length = 96 };

        if (address->family == AF_INET && prefix_contains(&mapped, bound))
                return memcmp(bound->bytes + mapped.length / 8, address->bytes, 4) == 0;
        return is_unspecified(bound) || is_unspecified(address) || prefix_contains(bound, address);
}

static bool table_has_listener(const HeldProcess *p, const char *path, const Prefix *address,
                               uint64_t port) {
        _cleanup_(table_done) Table t = { 0 };
        bool tcp = strstr(path, "tcp");

        /* The first line has the headings. */
        if (!table_open(&t, p, path) || !table_next(&t))
                return false;

        while (table_next(&t)) {
                const Prefix bound = parse_hex_ip(field(&t, 1), /* in_words= */ true);
                const char *colon = strchr(field(&t, 1), ':');

                /* The listening ones come first, and a busy server has very many others. */
                if (tcp && hex(field(&t, 3)) != TCP_LISTEN)
                        break;
                if (colon && hex(colon + 1) == port && socket_takes(&bound, address))
                        return true;
        }
        return false;
}

static bool has_listener(const HeldProcess *p, const Question *q) {
        _cleanup_(table_done) Table t = { 0 };
        const Prefix address = parse_ip(q->subject);
        bool tcp = q->arguments[0] == IPPROTO_TCP;

        /* A socket for IPv6 usually takes IPv4 too. */
        if (address.family != 0)
                return table_has_listener(p, tcp ? "net/tcp6" : "net/udp6", &address, q->arguments[1]) ||
                        (address.family == AF_INET &&
                         table_has_listener(p, tcp ? "net/tcp" : "net/udp", &address, q->arguments[1]));

        /* The NULs that some programs pad a name with show as "@". */
        for (table_open(&t, p, "net/unix"); table_next(&t);) {
                const char *name = strstr(t.line, " @"),
                           *rest = name ? startswith(name + 1, q->subject) : NULL;

                if (rest && in_charset(rest, "@\n"))
                        return true;
        }
        return false;
}

static Answer find_listener(const HeldProcess *manager, const Actor *actor, const Question *q) {
        _cleanup_(held_process_done) HeldProcess p = { 0 };

        if (q->arguments[2] == SIDE_HOST)
                return (Answer){ .result = has_listener(manager, q) };

        /* A child that has ended since most likely had its parent's namespace. */
        if (held_process_open((pid_t) actor->pid, &p) < 0 || !held_process_is_intact(&p)) {
                held_process_done(&p);
                if (actor->parent <= 1 || held_process_open((pid_t) actor->parent, &p) < 0 ||
                    same_file(held_process_namespace(&p, "net"), held_process_namespace(manager, "net")))
                        return (Answer){ .result = -ESRCH };
        }
        return (Answer){ .result = has_listener(&p, q) };
}

/* To try a family would load its module. */
static Answer find_family(const HeldProcess *manager, const char *name) {
        _cleanup_(table_done) Table protocols = { 0 }, aliases = { 0 };
        const int family = address_family_from_name(name);
        struct utsname kernel;

        if (family == AF_INET6)
                return (Answer){ .result = faccessat(manager->dir_fd, "net/if_inet6", F_OK, 0) >= 0 };
        if (family == AF_INET || family < 0 || uname(&kernel) < 0)
                return (Answer){ .result = family == AF_INET ? 1 : -EUNSEEN };

        for (table_open(&protocols, manager, "net/protocols"); table_next(&protocols);)
                if (startswith(field(&protocols, 0), name) ||
                    startswith(field(&protocols, 0), name + strlen("AF_")))
                        return (Answer){ .result = 1 };

        _cleanup_free_ char *path = xformat("root/lib/modules/%s/modules.alias", kernel.release),
                            *alias = xformat("net-pf-%d", family);
        if (!table_open(&aliases, manager, path))
                return (Answer){ .result = -EUNSEEN };
        while (table_next(&aliases))
                if (streq(field(&aliases, 1), alias))
                        return (Answer){ .result = 1 };
        return (Answer){ 0 };
}

static Answer find_ipc_object(const HeldProcess *manager, const Question *q) {
        _cleanup_free_ char *path = xformat("root/proc/sysvipc/%s", q->subject);
        _cleanup_(table_done) Table t = { 0 };
        size_t owner = 0;

        if (!table_open(&t, manager, path) || !table_next(&t))
                return (Answer){ .result = -EUNSEEN };
        while (owner < t.fields.n && !streq(field(&t, owner), "uid"))
                owner++;

        /* The key, the ID and the mode come first. */
        while (table_next(&t))
                if ((uint32_t) strtol(field(&t, q->arguments[0]), NULL, 10) == q->arguments[1])
                        return (Answer){ .value = strv_get_u64(&t.fields, owner),
                                         .file.mode = (unsigned) strtoul(field(&t, 2), NULL, 8) };
        return (Answer){ .result = -ENOENT };
}

static Answer find_owner(pid_t pid) {
        _cleanup_(held_process_done) HeldProcess p = { 0 };

        /* The kernel's threads have no memory of their own. */
        if (held_process_open(pid, &p) < 0 || held_process_status_number(&p, "VmSize", 0) == UINT64_MAX)
                return (Answer){ .result = -ESRCH };
        return (Answer){ .value = held_process_status_number(&p, "Uid", 0) };
}

static Answer read_number(const HeldProcess *manager, const char *directory, const char *name) {
        _cleanup_free_ char *path = xformat("root%s/%s", directory, name), *text = NULL;
        Answer a = { .result = held_process_read(manager, path, &text) };

        if (a.result >= 0)
                a.result = parse_u64(text, 10, &a.value);
        return a;
}

static Answer find_most_tasks(const HeldProcess *manager, const Actor *actor, const char *unit) {
        _cleanup_(held_process_done) HeldProcess p = { 0 };

        if (held_process_open((pid_t) actor->pid, &p) < 0)
                return (Answer){ .result = -ESRCH };

        _cleanup_free_ char *cgroup = held_process_cgroup(&p), *name = xformat("/%s", unit);
        const char *found = strstr(cgroup, name);
        if (!found)
                return (Answer){ .result = -EUNSEEN };

        _cleanup_free_ char *directory =
                xformat("/sys/fs/cgroup%.*s%s", (int) (found - cgroup), cgroup, name);
        return read_number(manager, directory, "pids.peak");
}

Answer answer_from_kernel(const HeldProcess *manager, const Actor *actor, const Question *q) {
        switch (q->topic) {
        case ASK_ROUTE:
                return find_route(manager, q->subject);
        case ASK_LISTENER:
                return find_listener(manager, actor, q);
        case ASK_FAMILY:
                return find_family(manager, q->subject);
        case ASK_IPC_OBJECT:
                return find_ipc_object(manager, q);
        case ASK_PROCESS_OWNER:
                return find_owner((pid_t) q->arguments[0]);
        case ASK_MOST_TASKS:
                return find_most_tasks(manager, actor, q->subject);
        case ASK_SYSCTL:
                return read_number(manager, "/proc/sys", q->subject);
        default:
                return (Answer){ .result = -EUNSEEN };
        }
}
