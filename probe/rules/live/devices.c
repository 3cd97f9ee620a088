/* SPDX-License-Identifier: MIT */

/* Devices. None is opened: access() asks the cgroup's device filter too, and for F_OK no file permission
 * stands in the way, so EPERM is the filter's answer for any user. */

#include <fcntl.h>
#include <fnmatch.h>
#include <linux/capability.h>
#include <sys/sysmacros.h>

#include "checks.h"
#include "generator/basic/fileio.h"
#include "generator/basic/path.h"

typedef struct Node {
        char *path;
        bool block;
        dev_t number;
        bool bound; /* The unit put it there. */
} Node;

typedef struct Nodes {
        Node *nodes;
        size_t n;
} Nodes;

static void nodes_done(Nodes *l) {
        FOREACH_ARRAY(node, l->nodes, l->n)
                free(node->path);
        free(l->nodes);
}

static bool stat_node(const char *path, int flags, Node *ret) {
        struct stat st;

        if (TRY_CALL(SYS_newfstatat, AT_FDCWD, path, &st, flags) < 0 ||
            !(S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode)))
                return false;

        *ret = (Node){ .block = S_ISBLK(st.st_mode), .number = st.st_rdev };
        return st.st_rdev != 0; /* 0:0 is an inaccessible node */
}

static int list_nodes(const Check *c, Nodes *ret) {
        if (!may_call(SYS_getdents64) || !may_call(SYS_newfstatat) || !may_call(SYS_faccessat))
                return -EFILTERED;

        _cleanup_closedir_ DIR *dir = opendir("/dev");
        if (!dir)
                return negative_errno();

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *path = path_join("/dev", entry->d_name);
                const MergedRule *rule = map_get(&c->tree->merged_rules, path);
                Node node;

                if (!stat_node(path, AT_SYMLINK_NOFOLLOW, &node))
                        continue;

                node.path = TAKE(path);
                node.bound = rule && (rule->kinds & RULE_BIND);
                ARRAY_APPEND(ret->nodes, ret->n, node);
        }
        return 0;
}

/* null, zero, full, random, urandom, tty and ptmx. */
static bool is_pseudo_device(const Node *node) {
        static const unsigned numbers[][2] = { { 1, 3 }, { 1, 5 }, { 1, 7 }, { 1, 8 },
                                               { 1, 9 }, { 5, 0 }, { 5, 2 } };

        FOREACH_ELEMENT(n, numbers)
                if (!node->block && node->number == makedev((*n)[0], (*n)[1]))
                        return true;
        return false;
}

static bool filter_denies(const char *path, int mode) {
        return TRY_CALL(SYS_faccessat, AT_FDCWD, path, mode) == -EPERM;
}

void check_private_devices(Check *c) {
        _cleanup_(place_done) Place dev = { 0 };
        _cleanup_(nodes_done) Nodes list = { 0 };
        Node null;

        expect_capability_dropped(c, CAP_MKNOD);
        expect_capability_dropped(c, CAP_SYS_RAWIO);
#ifdef SYS_ioperm
        expect_privileged_call_denied(c, SYS_ioperm, "raw port access");
#endif

        place_inspect(c->tree, "/dev", &dev);
        if (place_is_masked(c->tree, &dev)) {
                check_info(c, "/dev is not accessible at all");
                return;
        }

        int r = list_nodes(c, &list);
        if (r < 0 && r != -ENOENT) {
                check_unverified(c, r, "cannot list /dev");
                return;
        }

        FOREACH_ARRAY(node, list.nodes, list.n)
                if (!is_pseudo_device(node) && !node->bound) {
                        check_fail(c, NULL, "/dev has physical devices, such as %s", node->path);
                        return;
                }

        if (dev.flags_error == 0 && !place_is_fresh_tmpfs(c, &dev))
                check_fail(c, NULL, "/dev is not a private one");
        else if (!stat_node("/dev/null", 0, &null))
                check_fail(c, "Remove the setting that hides it.", "/dev/null is not there");
        else if (filter_denies("/dev/null", R_OK | W_OK))
                check_warn(c, "Add DeviceAllow=/dev/null rw.", "the device policy denies /dev/null");
        else
                check_pass(c, "/dev is private and has only pseudo devices, and raw I/O is denied");
}

/* Errs towards yes. */
static bool group_may_cover(const Check *c, const char *entry, const Node *node) {
        const char *type = node->block ? "block" : "char",
                   *pattern = startswith(entry, node->block ? "block-" : "char-");
        bool driver_known = false;
        uint64_t number;

        if (!pattern)
                return false;
        if (parse_u64(pattern, 10, &number) >= 0)
                return number == major(node->number);

        FOREACH_ROW(row, table_record(&c->plan->host, "Driver")) {
                if (!streq(strv_get(row, 0), type) || row_get_u64(row, 1) != major(node->number))
                        continue;
                if (fnmatch(pattern, strv_get(row, 2), 0) == 0)
                        return true;
                driver_known = true;
        }
        return !driver_known;
}

static bool may_be_allowed(const Check *c, const Node *node) {
        if (node->bound || (is_pseudo_device(node) && !table_is(c->loaded, "DevicePolicy", "strict")))
                return true;

        FOREACH_ROW(row, table_record(c->loaded, "DeviceAllow")) {
                Node listed;

                if (stat_node(strv_get(row, 0), 0, &listed) ?
                            listed.block == node->block && listed.number == node->number :
                            group_may_cover(c, strv_get(row, 0), node))
                        return true;
        }
        return false;
}

void check_device_policy(Check *c) {
        _cleanup_(nodes_done) Nodes list = { 0 };
        const Node *forbidden = NULL;

        if (!STR_IN_SET(table_get(c->loaded, "DevicePolicy"), "", "auto", "closed", "strict")) {
                check_unknown_value(c);
                return;
        }

        int r = list_nodes(c, &list);
        if (r < 0) {
                check_unverified(c, r, "cannot list /dev");
                return;
        }

        FOREACH_ARRAY(node, list.nodes, list.n) {
                if (filter_denies(node->path, F_OK)) {
                        check_pass(c, "the device filter refuses %s", node->path);
                        return;
                }
                if (!forbidden && !may_be_allowed(c, node))
                        forbidden = node;
        }

        if (forbidden)
                check_fail(c, NULL, "no device filter refuses %s", forbidden->path);
        else
                check_unverified(c, 0, "/dev has no device that the filter should refuse");
}

void check_device_allow(Check *c) {
        FOREACH_ROW(row, c->record) {
                const char *rights = strv_get(row, 1);
                Node node;

                c->entry = strv_get(row, 0);
                if (stat_node(c->entry, 0, &node) &&
                    filter_denies(c->entry,
                                  (strchr(rights, 'r') ? R_OK : 0) | (strchr(rights, 'w') ? W_OK : 0)))
                        check_fail(
                                c,
                                "Allow it in the parent slices too, and order the service after the device.",
                                "%s is granted, but refused", c->entry);
        }

        c->entry = NULL;
        check_device_policy(c);
}
