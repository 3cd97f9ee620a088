/* SPDX-License-Identifier: MIT */

/* Matches the sockets in /proc/PID/net against those in /proc/PID/fd. */

#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdio.h>

#include "generator/lib/basic/fileio.h"
#include "listeners.h"

enum {
        FIELD_LOCAL_ADDRESS = 1,
        FIELD_STATE = 3,
        FIELD_INODE = 9
};
#define HEX_PER_WORD 8

void listeners_done(Listeners *l) {
        map_done(&l->namespaces);
        map_done_with(&l->by_link, free);
}

/* The kernel prints each 32 bits of the address as a number of this machine. */
static bool is_loopback(const char *hex) {
        size_t n = MIN(strcspn(hex, ":") / HEX_PER_WORD, 4);
        struct in6_addr address = { 0 };

        for (size_t i = 0; i < n; i++) {
                _cleanup_free_ char *word = xstrndup(hex + i * HEX_PER_WORD, HEX_PER_WORD);

                address.s6_addr32[4 - n + i] = (uint32_t) strtoul(word, NULL, 16);
        }
        return IN6_IS_ADDR_LOOPBACK(&address) ||
                ((n == 1 || IN6_IS_ADDR_V4MAPPED(&address)) && address.s6_addr[12] == IN_LOOPBACKNET);
}

static void read_table(Listeners *l, const HeldProcess *p, const char *table) {
        _cleanup_free_ char *path = xformat("net/%s", table), *line = NULL;
        bool tcp = startswith(table, "tcp");
        size_t size = 0;

        int fd = openat(p->dir_fd, path, O_RDONLY | O_CLOEXEC);
        FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
        if (!file)
                return;

        while (getline(&line, &size, file) > 0) {
                _cleanup_(strv_done) Strv fields = { 0 };

                strv_split(&fields, line, WHITESPACE);
                const char *address = strv_get(&fields, FIELD_LOCAL_ADDRESS), *port = strchr(address, ':');
                bool waits =
                        strtoul(strv_get(&fields, FIELD_STATE), NULL, 16) == (tcp ? TCP_LISTEN : TCP_CLOSE);

                /* The listening ones come first, and a busy server has very many others. */
                if (port && !waits && tcp)
                        break;
                if (!port || !waits)
                        continue;

                _cleanup_free_ char *link = xformat("socket:[%s]", strv_get(&fields, FIELD_INODE));
                replace_string((char **) map_ensure(&l->by_link, link),
                               xformat("%.3s/%lu%s", table, strtoul(port + 1, NULL, 16),
                                       is_loopback(address) ? LOOPBACK_MARK : ""));
        }
        (void) fclose(file);
}

static void find_held(Listeners *l, const HeldProcess *p, Strv *ret) {
        int fd = openat(p->dir_fd, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _cleanup_closedir_ DIR *dir = fd < 0 ? NULL : fdopendir(fd);
        _cleanup_free_ char *namespace = xformat("%" PRIu64, held_process_namespace(p, "net").inode);

        if (!dir)
                return;
        if (map_add_key(&l->namespaces, namespace))
                FOREACH_STRING(table, "tcp", "tcp6", "udp", "udp6")
                        read_table(l, p, table);

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *link = NULL;

                if (l->by_link.n > 0 && read_link_at(fd, entry->d_name, &link) >= 0 &&
                    map_contains(&l->by_link, link))
                        strv_add_unique(ret, map_get(&l->by_link, link));
        }
}

void listeners_find(Listeners *l, const Pids *pids, Strv *ret) {
        FOREACH_ARRAY(pid, pids->items, pids->n) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                if (held_process_open(*pid, &p) >= 0)
                        find_held(l, &p, ret);
        }
        strv_sort(ret);
}
