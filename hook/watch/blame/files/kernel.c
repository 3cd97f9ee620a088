/* SPDX-License-Identifier: MIT */

/* What the kernel itself keeps from a service: parts of /proc, devices, and types of file systems. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "deny.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/file-systems.h"
#include "rules.h"
#include "unconfined.h"

static void deny_by_switch(const Access *a, DirectiveId id, const char *value) {
        (void) denial_add_change(deny(a, a->targets, CODE_DENIED_PROC, id, NULL), CHANGE_SET,
                                 directives[id].key, value);
}

/* The group root sees all processes, except with "ptraceable". */
static bool sees_all_processes(const Access *a) {
        Identity as = identity_confined(a);

        return !a->sandbox->protect_proc.on || capability_in(as.capabilities, CAP_SYS_PTRACE) ||
                (as.gid == 0 && !streq(a->sandbox->protect_proc.word, "ptraceable"));
}

static void blame_other_process(const Access *a, const char *pid, const char *file) {
        _cleanup_free_ char *stat = xformat("/proc/%s/stat", pid),
                            *name = xstrndup(file, strcspn(file, "/"));
        const Actor *actor = &a->event->actor;
        Node process = access_node(a, stat);

        if (process.error < 0 || strtoull(pid, NULL, 10) == actor->pid)
                return;

        /* Their modes do not show that these are only for who may trace the process. */
        if (process.uid != actor->uid &&
            !capability_in(identity_unconfined(a).capabilities, CAP_SYS_PTRACE) &&
            word_in(name, "cwd exe fdinfo maps ns numa_maps root smaps smaps_rollup"))
                return;

        if (a->sandbox->private_pids.on && a->event->error == ENOENT)
                deny_by_switch(a, DIRECTIVE_private_pids, "no");
        if (!sees_all_processes(a) && (process.uid != actor->uid || actor->uid == 0))
                deny_by_switch(a, DIRECTIVE_protect_proc, "default");
}

void blame_proc(const Access *a) {
        const char *rest = path_below(a->targets->path, "/proc");
        const Event *e = a->event;

        if (!rest)
                return;

        if (e->kind == EVENT_USE) {
                if (!isempty(rest) || e->act != ACT_OPEN || (e->open_flags & O_PATH))
                        return;
                if (a->sandbox->private_pids.on)
                        deny_by_switch(a, DIRECTIVE_private_pids, "no");
                if (!sees_all_processes(a))
                        deny_by_switch(a, DIRECTIVE_protect_proc, "default");
                return;
        }

        _cleanup_free_ char *name = xstrndup(rest, strcspn(rest, "/"));
        if ((e->error != ENOENT && e->error != EPERM) || STR_IN_SET(name, "", "self", "thread-self") ||
            access_try(a, identity_unconfined(a)) < 0)
                return;

        if (in_charset(name, DIGITS))
                blame_other_process(a, name, path_below(rest, name));
        else if (a->sandbox->proc_subset.on && e->error == ENOENT)
                deny_by_switch(a, DIRECTIVE_proc_subset, "all");
}

static bool restricts_devices(const Sandbox *s) {
        return s->device_policy.on || s->device_allow.n_entries > 0 || s->private_devices.on;
}

static const char *device_rights(const Access *a, const Target *t) {
        return !t->writes ? "r" : a->event->access & R_OK ? "rw" : "w";
}

/* The entry of DeviceAllow= with a path that leads to the target. */
static const Entry *find_device(const Access *a, const Target *t) {
        FileId id = ask(a->blame->outside, ASK_FILE, t->on_host).file.id;

        FOREACH_ENTRY(entry, &a->sandbox->device_allow)
                if (entry->path[0] == '/' &&
                    same_file(ask(a->blame->outside, ASK_FILE, entry->path).file.id, id))
                        return entry;
        return NULL;
}

static bool is_device_listed(const Access *a, const Target *t, const Entry *entry) {
        return entry && in_charset(device_rights(a, t), entry->options);
}

void grant_device(const Access *a, Denial *denial, const Target *t) {
        if (!node_is_device(&t->node) || !restricts_devices(a->sandbox) ||
            is_device_listed(a, t, find_device(a, t)))
                return;

        /* A terminal has another number each time. */
        _cleanup_free_ char *item = xformat("%s %s", streq(t->directory, "/dev/pts") ? "char-pts" : t->path,
                                            device_rights(a, t));
        (void) denial_add_change(denial, CHANGE_ALLOW, "DeviceAllow", item);
}

static DirectiveId device_filter(const Sandbox *s) {
        if (s->device_policy.on && isempty(s->device_policy.implied_by))
                return DIRECTIVE_device_policy;
        if (s->private_devices.on)
                return DIRECTIVE_private_devices;

        /* Before 251, what ProtectClock= allows closes the policy by itself. */
        return s->device_allow.n_sources == 0 && s->protect_clock.on ? DIRECTIVE_protect_clock :
                                                                       DIRECTIVE_device_allow;
}

static void blame_new_device(const Access *a) {
        const uint64_t *arguments = a->event->arguments + (access_is_call(a, "mknodat") ? 2 : 1);
        const uint64_t mode = arguments[0], number = (uint32_t) arguments[1];

        if (!S_ISCHR(mode) && !S_ISBLK(mode))
                return;

        _cleanup_free_ char *item =
                xformat("/dev/%s/%u:%u m", S_ISCHR(mode) ? "char" : "block", major(number), minor(number));
        (void) denial_add_change(deny(a, a->targets, CODE_DENIED_DEVICE, device_filter(a->sandbox), NULL),
                                 CHANGE_ALLOW, "DeviceAllow", item);
}

void blame_device(const Access *a) {
        const Target *t = a->targets;
        const Event *e = a->event;

        /* A driver may ask for a capability, and mknod() does. */
        uint64_t other = e->lacked & ~(CAPABILITY(CAP_DAC_OVERRIDE) | CAPABILITY(CAP_DAC_READ_SEARCH));
        if (e->error != EPERM || other != 0 || !restricts_devices(a->sandbox) ||
            !access_may_work_unconfined(a))
                return;

        if (access_is_call(a, "mknod mknodat"))
                blame_new_device(a);
        if ((e->act != ACT_OPEN && e->act != ACT_LOOK) || !node_is_device(&t->node))
                return;

        const Entry *entry = find_device(a, t);
        if (!is_device_listed(a, t, entry))
                grant_device(a,
                             deny(a, t, CODE_DENIED_DEVICE,
                                  entry ? DIRECTIVE_device_allow : device_filter(a->sandbox),
                                  entry ? entry->path : NULL),
                             t);
}

void blame_file_system(const Access *a) {
        const Setting *list = &a->sandbox->restrict_file_systems;
        const Target *t = a->targets;
        const Event *e = a->event;

        if (!list->on || e->error != EPERM || (e->act != ACT_OPEN && e->act != ACT_EXECUTE))
                return;

        const MountRule *cover = access_cover(a, t->path);
        bool is_own_tmpfs = cover &&
                ((cover->kind & RULE_TMPFS) || rule_is_from(cover, DIRECTIVE_private_devices) ||
                 (rule_is_from(cover, DIRECTIVE_private_tmp) &&
                  streq(a->sandbox->private_tmp.word, "disconnected")));
        _cleanup_(answer_done) Answer mount = ask(a->blame->outside, ASK_MOUNT, t->on_host ?: t->path);
        const char *type = is_own_tmpfs ? "tmpfs" : mount.text;

        if (!type || !file_system_is_denied(list, type) || !access_may_work_unconfined(a))
                return;

        Denial *denial = deny(a, t, CODE_DENIED_FILE_SYSTEM, DIRECTIVE_restrict_file_systems, type);
        denial_explain(denial, "it is on %s", type);

        if (list->allow_list)
                (void) denial_add_change(denial, CHANGE_ALLOW, "RestrictFileSystems", type);
        else
                STRV_FOREACH(name, &list->words)
                        if (file_systems_are_alike(*name, type))
                                (void) denial_add_change(denial, CHANGE_ALLOW, "RestrictFileSystems", *name);
}
