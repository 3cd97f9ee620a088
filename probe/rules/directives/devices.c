/* SPDX-License-Identifier: MIT */

/* PrivateDevices=, DevicePolicy= and DeviceAllow=. */

/* No device is opened: access() asks the cgroup's device filter too, and for F_OK no file permission stands
 * in the way, so EPERM is the filter's answer for any user. */

#include <fnmatch.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "index.h"
#include "probe/rules/conflicts.h"

typedef struct Node {
        bool block;
        dev_t number;
        bool bound; /* The unit put it there. */
} Node;

static bool look_at_node(const Check *c, const char *path, Node *ret) {
        FileInfo file = ask(c->evidence, ASK_FILE, path).file;

        *ret = (Node){ .block = S_ISBLK(file.mode),
                       .number = file.device_number,
                       .bound = mount_rules_at(&c->tree->rules, path, RULE_BIND) };

        /* 0:0 is an inaccessible node. */
        return (S_ISCHR(file.mode) || S_ISBLK(file.mode)) && file.device_number != 0;
}

static int list_nodes(const Check *c, Strv *ret_paths) {
        _cleanup_(answer_done) Answer names = ask(c->evidence, ASK_DEVICES, NULL);

        strv_split(ret_paths, names.text ?: "", " ");
        STRV_FOREACH(path, ret_paths)
                replace_string(path, path_join("/dev", *path));
        return names.result;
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

static int try_device(const Check *c, const char *path, unsigned mode) {
        return ASK(c->evidence, ASK_DEVICE_ACCESS, .subject = path, .arguments = { mode }).result;
}

void check_private_devices(Check *c) {
        _cleanup_(place_done) Place dev = { 0 };
        _cleanup_(strv_done) Strv paths = { 0 };
        Node node;

        expect_capability_dropped(c, CAP_MKNOD);
        expect_capability_dropped(c, CAP_SYS_RAWIO);
        if (system_call_find("ioperm"))
                expect_privileged_call_denied(c, "ioperm", "raw port access");

        place_inspect(c->tree, "/dev", &dev);
        if (place_is_masked(c->tree, &dev)) {
                check_info(c, "/dev is not accessible at all");
                return;
        }

        int r = list_nodes(c, &paths);
        if (r < 0 && r != -ENOENT) {
                check_unverified(c, r, "cannot list /dev");
                return;
        }

        STRV_FOREACH(path, &paths)
                if (look_at_node(c, *path, &node) && !is_pseudo_device(&node) && !node.bound) {
                        c->path = *path;
                        check_not_enforced(c, "/dev has physical devices, such as %s", *path);
                        return;
                }

        if (dev.flags_error == 0 && !place_is_fresh_tmpfs(c->tree, &dev))
                check_not_enforced(c, "/dev is not a private one");
        else if (!look_at_node(c, "/dev/null", &node))
                fail_hidden_null(c);
        else if (try_device(c, "/dev/null", R_OK | W_OK) == -EPERM)
                check_warn(c, CODE_GRANT_LOST, "Add DeviceAllow=/dev/null rw.",
                           "the device policy denies /dev/null");
        else
                check_pass(c, "/dev is private and has only pseudo devices, and raw I/O is denied");
}

/* Whether an entry such as "char-rtc" covers the node. In doubt, it does. */
static bool group_may_cover(const Check *c, const char *entry, const Node *node) {
        const char *pattern = startswith(entry, node->block ? "block-" : "char-");
        bool driver_known = false;
        uint64_t number;

        if (!pattern)
                return false;
        if (parse_u64(pattern, 10, &number) >= 0)
                return number == major(node->number);

        FOREACH_ARRAY(driver, c->host->drivers, c->host->n_drivers) {
                if (driver->block != node->block || driver->major != major(node->number))
                        continue;
                if (fnmatch(pattern, driver->name, 0) == 0)
                        return true;
                driver_known = true;
        }
        return !driver_known;
}

static bool may_be_allowed(const Check *c, const Node *node) {
        if (node->bound || (is_pseudo_device(node) && !streq(c->sandbox->device_policy.word, "strict")))
                return true;

        FOREACH_ENTRY(entry, &c->sandbox->device_allow) {
                Node listed;

                if (look_at_node(c, entry->path, &listed) ?
                            listed.block == node->block && listed.number == node->number :
                            group_may_cover(c, entry->path, node))
                        return true;
        }
        return false;
}

void check_device_policy(Check *c) {
        _cleanup_(strv_done) Strv paths = { 0 };
        const char *forbidden = NULL;

        if (c->sandbox->device_policy.unknown) {
                check_unknown_value(c);
                return;
        }

        int r = list_nodes(c, &paths);
        if (r < 0) {
                check_unverified(c, r, "cannot list /dev");
                return;
        }

        STRV_FOREACH(path, &paths) {
                Node node;

                if (!look_at_node(c, *path, &node))
                        continue;

                r = try_device(c, *path, F_OK);
                if (r == -EPERM)
                        check_pass(c, "the device filter refuses %s", *path);
                else if (r == -EUNSEEN)
                        check_unverified(c, r, "cannot try %s", *path);
                if (r == -EPERM || r == -EUNSEEN)
                        return;
                if (!forbidden && !may_be_allowed(c, &node))
                        forbidden = *path;
        }

        if (forbidden)
                check_not_enforced(c, "no device filter refuses %s", forbidden);
        else
                check_nothing_to_refuse(c, "/dev has no device that the filter should refuse");
}

void check_device_allow(Check *c) {
        FOREACH_ENTRY(entry, c->setting) {
                unsigned mode =
                        (strchr(entry->options, 'r') ? R_OK : 0) | (strchr(entry->options, 'w') ? W_OK : 0);
                Node node;

                c->entry = c->path = entry->path;
                if (look_at_node(c, entry->path, &node) && try_device(c, entry->path, mode) == -EPERM)
                        check_fail(
                                c, CODE_GRANT_LOST,
                                "Allow it in the parent slices too, and order the service after the device.",
                                "%s is granted, but refused", c->entry);
        }

        c->entry = c->path = NULL;
        check_device_policy(c);
}
