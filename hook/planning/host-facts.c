/* SPDX-License-Identifier: MIT */

/* Looks at the paths, namespaces, users and limits that a Sandbox names. */

#include <linux/keyctl.h>
#include <sys/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/unit/vocabulary.h"
#include "host-facts.h"
#include "probe/evidence/mount-table.h"
#include "probe/plan/hidden-mounts.h"
#include "selinux.h"

static const char *keep(Host *host, const char *s) {
        return strv_keep(&host->strings, xstrdup(s));
}

/* Nothing on an automount or a file server is looked at: the mount may be waiting for the very service that
 * is waiting for us. */
static bool look_at(Host *host, Evidence *outside, const MountTable *mounts, const char *root,
                    const char *path, HostPath *ret) {
        _cleanup_free_ char *written = path_join(root, path);
        const Mount *mount = mount_table_find(mounts, written);

        if (mount && mount_may_block(mount) && !streq(mount->path, "/"))
                return false;

        _cleanup_(answer_done) Answer resolved =
                ASK(outside, ASK_RESOLVED, .subject = written, .arguments = { strlen(root) });
        if (resolved.result < 0)
                return false;

        _cleanup_free_ char *on_host = path_join(root, resolved.text);
        Answer file = ask(outside, ASK_FILE, on_host);
        if (file.result == -EUNSEEN)
                return false;

        mount = mount_table_find(mounts, on_host);
        *ret = (HostPath){
                .path = keep(host, path),
                .resolved = keep(host, resolved.text),
                .id = file.file.id,
                .mode = file.file.mode,
                .read_only = mount && mount->read_only && !mount->file_system_read_only,
                .file_system_read_only = mount && mount->file_system_read_only,
                .noexec = mount && mount->noexec,
        };
        return true;
}

static void add_source(Host *host, Evidence *outside, const MountTable *mounts, const char *path) {
        HostPath source;

        if (!isempty(path) && look_at(host, outside, mounts, "", path, &source))
                ARRAY_APPEND(host->sources, host->n_sources, source);
}

static void add_paths(const Sandbox *s, Evidence *outside, Host *host) {
        _cleanup_(mount_table_done) MountTable mounts = { 0 };
        _cleanup_(mount_rules_done) MountRules list = { 0 };
        _cleanup_(map_done) Map seen = { 0 };
        HostPath path;
        char *mountinfo;

        mount_rules_load(s, &list);
        if ((list.n > 0 || sandbox_has_root(s) || s->network_namespace_path.on || s->ipc_namespace_path.on ||
             s->user_namespace_path.on || s->extension_images.on || s->extension_directories.on ||
             s->directories.n > 0) &&
            ask_text(outside, ASK_MOUNTS, NULL, &mountinfo) >= 0)
                mount_table_parse(mountinfo, &mounts);

        /* What an image holds cannot be seen from here. */
        FOREACH_ARRAY(rule, list.items, sandbox_has_image_root(s) ? 0 : list.n)
                if (isempty(path_below(rule->path, "/proc")) && map_add_key(&seen, rule->path) &&
                    look_at(host, outside, &mounts, s->root_directory.word, rule->path, &path))
                        ARRAY_APPEND(host->paths, host->n_paths, path);
        host_add_hidden_mounts(s, &list, &mounts, host, host);

        FOREACH_STRING(each, sandbox_has_root(s) ? "/" : "", s->root_directory.word,
                       s->network_namespace_path.word, s->ipc_namespace_path.word,
                       s->user_namespace_path.word)
                add_source(host, outside, &mounts, each);
        if (s->extension_images.on || s->extension_directories.on)
                FOREACH_STRING(each, "/usr", "/opt", "/etc")
                        add_source(host, outside, &mounts, each);
        FOREACH_ELEMENT(binds, ((const Setting *[]){ &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(bind, *binds)
                        add_source(host, outside, &mounts, bind->source);
        STRV_FOREACH(directory, &s->directories)
                add_source(host, outside, &mounts, *directory);
}

static void add_namespaces(Evidence *outside, Host *host) {
        FOREACH_STRING(type, "mnt", "net", "ipc", "uts", "pid", "user", "cgroup") {
                const char *path = strv_keep(&host->strings, xformat("/proc/self/ns/%s", type));

                ARRAY_APPEND(host->sources, host->n_sources,
                             (HostPath){ .path = path,
                                         .resolved = "",
                                         .id = ask(outside, ASK_NAMESPACE, type).file.id });
        }
}

static void add_id(Host *host, const char *name, bool is_group) {
        _cleanup_free_ char *database = NULL;

        if (isempty(name) || read_attribute(is_group ? "/etc/group" : "/etc/passwd", &database) < 0)
                return;

        Answer id = answer_from_database(database, name);
        if (id.result >= 0)
                ARRAY_APPEND(host->ids, host->n_ids,
                             (HostId){ .name = keep(host, name),
                                       .is_group = is_group,
                                       .id = (unsigned) id.value });
}

/* So that a finding can name them. */
static void add_groups_of_user(Host *host, const char *user) {
        _cleanup_(buffer_done) Buffer database = { 0 };

        if (read_file("/etc/group", &database) < 0)
                return;

        for (char *rest = database.text, *line; (line = strsep(&rest, "\n"));) {
                _cleanup_(strv_done) Strv members = { 0 };

                strv_split(&members, strrchr(line, ':') ?: "", ":,");
                if (strv_contains(&members, user))
                        add_id(host, strsep(&line, ":"), /* is_group= */ true);
        }
}

static void add_drivers(Host *host) {
        _cleanup_(buffer_done) Buffer text = { 0 };
        bool block = false;

        if (read_file("/proc/devices", &text) < 0)
                return;

        for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));) {
                _cleanup_(strv_done) Strv words = { 0 };

                strv_split(&words, line, " ");
                if (streq(line, "Block devices:"))
                        block = true;
                else if (words.n == 2 && in_charset(words.items[0], DIGITS))
                        ARRAY_APPEND(host->drivers, host->n_drivers,
                                     (Driver){ .name = keep(host, words.items[1]),
                                               .block = block,
                                               .major = (unsigned) strv_get_u64(&words, 0) });
        }
}

static bool allows_a_device_group(const Sandbox *s) {
        FOREACH_ENTRY(entry, &s->device_allow)
                if (entry->path[0] != '/')
                        return true;
        return false;
}

/* Where the kernel refuses a limit, systemd sets a lower one. We have its privileges, so we can try. */
static void add_limits_out_of_reach(const Sandbox *s, Host *host) {
        FOREACH_DIRECTIVE(d) {
                struct rlimit own;

                if (d->syntax != SYNTAX_RLIMIT || !sandbox_get(s, d)->on ||
                    getrlimit((unsigned) d->resource, &own) < 0)
                        continue;

                const struct rlimit raised = { .rlim_cur = own.rlim_cur,
                                               .rlim_max = MAX(own.rlim_max, sandbox_get(s, d)->number) };
                if (setrlimit((unsigned) d->resource, &raised) < 0)
                        strv_add(&host->limits_out_of_reach, d->key);
                (void) setrlimit((unsigned) d->resource, &own);
        }
}

static void add_container(Evidence *outside, Host *host) {
        char *container;

        if (read_attribute("/run/systemd/container", &container) < 0)
                return;

        _cleanup_(answer_done) Answer users = ask(outside, ASK_PROCESS_FILE, "uid_map");
        Answer bounding = ask(outside, ASK_BOUNDING_SET, NULL);

        host->container = strv_keep(&host->strings, container);
        host->withheld_capabilities = bounding.result < 0 ? 0 : ~bounding.value;

        /* It takes the capability in the first user namespace, which maps every user. */
        host->oom_score_is_withheld = capability_in(host->withheld_capabilities, CAP_SYS_RESOURCE) ||
                (users.text && !strstr(users.text, "4294967295"));
}

void host_facts_collect(const Sandbox *s, Evidence *outside, Host *host) {
        struct sysinfo info;

        host->has_swap = sysinfo(&info) >= 0 && info.totalswap > 0;
        add_container(outside, host);
        add_namespaces(outside, host);
        add_paths(s, outside, host);
        add_limits_out_of_reach(s, host);

        add_id(host, s->user.word, /* is_group= */ false);
        add_id(host, s->group.word, /* is_group= */ true);
        STRV_FOREACH(group, &s->supplementary_groups.words)
                add_id(host, *group, /* is_group= */ true);
        if (s->empty_groups.line > 0)
                add_groups_of_user(host, s->user.word);

        for (cap_value_t capability = 0; capability < cap_max_bits(); capability++)
                strv_consume(&host->capabilities, capability_name(capability));

        if ((s->device_policy.on || s->device_allow.on) && allows_a_device_group(s))
                add_drivers(host);
        if (s->selinux_context.on)
                selinux_add_facts(s->selinux_context.word, host);
        if (s->keyring_mode.on)
                host->session_keyring = (uint64_t) syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID,
                                                           (long) KEY_SPEC_SESSION_KEYRING, 0L);
}
