/* SPDX-License-Identifier: MIT */

/* Leaves out each switch that would hide from a service what it looks at, or change what it sees. */

#include "generator/lib/basic/path.h"
#include "rules.h"

#define HOMES "/home /home/* /root/* /run/user/*"
#define ALL_MOUNTS                                                                                   \
        "ProtectSystem ProtectHome PrivateTmp PrivateDevices ProtectKernelTunables "                 \
        "ProtectKernelModules ProtectKernelLogs ProtectControlGroups ProtectProc InaccessiblePaths " \
        "PrivateNetwork"

/* A use of one of the paths rules the switch out. */
static const struct {
        const char *key;
        PathUse use;
        const char *paths;
} hidden_paths[] = {
        { "ProtectHome=read-only", PATH_READ, HOMES },
        { "ProtectHome=read-only", PATH_EXECUTE, HOMES },
        { "ProtectHome=read-only", PATH_CONNECT, HOMES },
        { "PrivateTmp", PATH_LISTEN, "/tmp/* /var/tmp/*" },
        { "PrivateTmp", PATH_CONNECT, "/tmp/* /var/tmp/*" },
        { "ProtectKernelTunables", PATH_READ, "/proc/kallsyms /proc/kcore" },
        { "ProtectKernelTunables", PATH_WRITE,
          "/proc/acpi/* /proc/bus/* /proc/fs/* /proc/irq/* /proc/scsi/* /proc/sys* /sys/[!f]* "
          "/sys/firmware/* /sys/fs/[!c]*" },
        { "ProtectKernelTunables", PATH_CREATE, "/sys/fs/bpf/*" },
        { "ProtectControlGroups", PATH_WRITE, "/sys/fs/cgroup/*" },
        { "ProtectControlGroups", PATH_CREATE, "/sys/fs/cgroup/*" },
        { "ProtectKernelModules", PATH_READ, "/usr/lib/modules/*" },
        { "ProtectKernelLogs", PATH_READ, "/dev/kmsg /proc/kmsg" },
        { "ProtectKernelLogs", PATH_WRITE, "/dev/kmsg" },
        { "ProtectHostname", PATH_WRITE, "/proc/sys/kernel/hostname /proc/sys/kernel/domainname" },
        { "PrivateNetwork", PATH_WRITE, "/proc/sys/net/* /sys/*/net/*" },
        { "PrivateNetwork", PATH_READ, "/proc/net* /proc/*/net/* /proc/sys/net/* /sys/*/net /sys/*/net/*" },
};

static const char *const verbs[_PATH_USE_MAX] = {
        [PATH_READ] = "reads",   [PATH_WRITE] = "writes",      [PATH_CREATE] = "makes",
        [PATH_EXECUTE] = "runs", [PATH_LISTEN] = "listens on", [PATH_CONNECT] = "connects to",
};

static bool is_in_private_dev(const char *path) {
        const char *rest = path_below(path, "/dev");
        _cleanup_free_ char *name = xstrndup(rest, strcspn(rest, "/"));

        return isempty(name) ||
                word_in(name,
                        "fd full hugepages log mqueue null ptmx pts random shm stderr stdin stdout tty "
                        "urandom zero");
}

/* Before systemd 254, ProtectClock= closes every device but the clock. */
static void except_devices(const Profile *p, Exceptions *list) {
        for (PathUse use = 0; use < _PATH_USE_MAX; use++)
                FOREACH_USED_PATH(used, p, use)
                        if (path_below(used->path, "/dev") &&
                            (!is_in_private_dev(used->path) ||
                             (used->is_folded && streq(used->path, "/dev"))))
                                exceptions_add_each(list, EXCEPT_SETTING, "PrivateDevices ProtectClock",
                                                    "%s %s", verbs[use], used->path);

        if (p->sandbox.device_allow.has_lines || p->sandbox.device_policy.has_lines)
                exceptions_add_each(list, EXCEPT_SETTING, "PrivateDevices ProtectClock",
                                    "has rules of its own for devices");
}

/* A file in /tmp that it did not make is someone else's. One that it leaves there under a fixed name is for
 * someone else. */
static void except_shared_tmp(const Profile *p, Exceptions *list) {
        struct stat st;

        if (profile_used(p, PATH_READ, "/home") && profile_used(p, PATH_READ, "/tmp"))
                exceptions_add(list, EXCEPT_SETTING, "PrivateTmp",
                               "goes through /home and /tmp, as a backup does");

        FOREACH_ELEMENT(use, ((const PathUse[]){ PATH_READ, PATH_WRITE, PATH_EXECUTE }))
                FOREACH_USED_PATH(used, p, *use) {
                        const char *name =
                                path_below(used->path, "/tmp") ?: path_below(used->path, "/var/tmp");

                        if (name && isempty(name) && used->is_folded &&
                            !profile_used(p, PATH_CREATE, used->path))
                                exceptions_add(list, EXCEPT_SETTING, "PrivateTmp", "%s many files in %s",
                                               verbs[*use], used->path);
                        if (!isempty(name) && profile_stat(p, used->path, &st) &&
                            (!profile_used(p, PATH_CREATE, used->path) ||
                             (S_ISREG(st.st_mode) && in_charset(name, LOWERCASE "-_./"))))
                                exceptions_add(list, EXCEPT_SETTING, "PrivateTmp", "shares %s", used->path);
                }
}

static void except_homes(const Profile *p, Exceptions *list) {
        _cleanup_(strv_done) Strv named = { 0 };
        const Sandbox *s = &p->sandbox;
        const char *dir = unit_text_value(p->text, "WorkingDirectory");

        strv_add(&named, dir + (dir[0] == '-'));
        FOREACH_EXCEPTION(x, list, EXCEPT_WRITE)
                strv_add(&named, x->item);
        FOREACH_PROGRAM(program, p)
                strv_add(&named, program->path);
        FOREACH_ELEMENT(paths,
                        ((const Setting *[]){ &s->read_write_paths, &s->read_only_paths, &s->bind_paths,
                                              &s->bind_read_only_paths }))
                FOREACH_ENTRY(entry, *paths)
                        strv_add(&named, entry->path);

        STRV_FOREACH(path, &named)
                if (streq(*path, "~") || path_below(*path, "/home") || path_below(*path, "/root") ||
                    path_below(*path, "/run/user"))
                        exceptions_add(list, EXCEPT_SETTING, "ProtectHome=read-only", "uses %s", *path);
}

static void except_configured(const Profile *p, Exceptions *list) {

        struct stat st;

        STRV_FOREACH(path, &p->configured_paths) {
                const char *key = path_below(*path, "/home") || !isempty(path_below(*path, "/root")) ?
                        "ProtectHome=read-only" :
                        !isempty(path_below(*path, "/tmp") ?: path_below(*path, "/var/tmp")) ? "PrivateTmp" :
                                                                                               NULL;

                if (key && profile_stat(p, *path, &st))
                        exceptions_add(list, EXCEPT_SETTING, key, "has %s in its configuration", *path);
        }
}

/* A runtime reads the mounts too, but only to find its own cgroup. */
static const char *sign_of_watching_host(const Profile *p) {
        const char *disks = profile_used(p, PATH_READ, "/proc/diskstats /proc/partitions");

        if (disks || !profile_called(p, "statfs statfs64") ||
            profile_used(p, PATH_READ, "/proc/self/cgroup"))
                return disks;
        return profile_used(p, PATH_READ, "/etc/mtab /proc/mounts /proc/*/mounts /proc/*/mountinfo");
}

static void except_processes(const Profile *p, Exceptions *list) {
        const char *path = profile_used(p, PATH_READ, "/proc/N /proc/N/*");

        /* One that does not list them mostly looks at its own, and a trial can tell. */
        if (path && (!p->will_be_tried || profile_used(p, PATH_READ, "/proc")))
                exceptions_add(list, EXCEPT_SETTING, "ProtectProc", "looks at processes, as in %s", path);
}

void except_views(const Profile *p, Exceptions *list) {
        const char *what;

        if (p->is_of_early_boot)
                exceptions_add(list, EXCEPT_SETTING, "PrivateTmp",
                               "has DefaultDependencies=no, and may start before /tmp is ready");
        if (sandbox_has_root(&p->sandbox))
                exceptions_add_each(list, EXCEPT_SETTING,
                                    "ProtectSystem ProtectHome PrivateTmp InaccessiblePaths",
                                    "has a root of its own");
        if ((what = profile_called(p, "mount umount2 move_mount")))
                exceptions_add_each(list, EXCEPT_SETTING, ALL_MOUNTS,
                                    "calls %s(), which the host would not see", what);
        if ((what = sign_of_watching_host(p)))
                exceptions_add_each(
                        list, EXCEPT_SETTING,
                        "ProtectSystem ProtectHome PrivateTmp ProtectProc ProtectHostname PrivateNetwork",
                        "reports on the host (it reads %s), and must see it as it is", what);

        if ((what = profile_sign_of_logins(p)))
                exceptions_add_each(list, EXCEPT_SETTING, "ProtectSystem=full ProtectHome PrivateTmp",
                                    "%s, and may act for users who log in", what);

        FOREACH_ELEMENT(hidden, hidden_paths)
                if ((what = profile_used(p, hidden->use, hidden->paths)))
                        exceptions_add(list, EXCEPT_SETTING, hidden->key, "%s %s", verbs[hidden->use], what);

        except_devices(p, list);
        except_shared_tmp(p, list);
        except_homes(p, list);
        except_configured(p, list);
        except_processes(p, list);
}
