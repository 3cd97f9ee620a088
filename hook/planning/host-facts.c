/* SPDX-License-Identifier: MIT */

#include <linux/keyctl.h>
#include <sys/capability.h>
#include <sys/resource.h>

#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/model/directives.h"
#include "generator/unit/vocabulary.h"
#include "host-facts.h"
#include "probe/evidence/file-tree.h"
#include "selinux.h"

static void add_namespaces(Table *host) {
        FOREACH_STRING(type, "mnt", "net", "ipc", "uts", "pid", "user", "cgroup") {
                _cleanup_free_ char *key = xformat("Namespace-%s", type),
                                    *path = xformat("/proc/self/ns/%s", type), *identity = NULL;

                if (identity_of(path, &identity) >= 0)
                        table_add(host, key, identity);
        }
}

void host_facts_add_directory_bases(Scope scope, unsigned version, Table *host) {
        bool user = scope == SCOPE_USER;
        _cleanup_free_ char *runtime = scope_runtime_dir(scope);
        _cleanup_free_ char *cache = xdg_home_dir("XDG_CACHE_HOME", ".cache"),
                            *config = xdg_home_dir("XDG_CONFIG_HOME", ".config");
        _cleanup_free_ char *state =
                version >= 254 ? xdg_home_dir("XDG_STATE_HOME", ".local/state") : xstrdup(config);
        _cleanup_free_ char *logs = path_join(state, "log");

        table_add(host, "RuntimeDirectory", runtime);
        table_add(host, "StateDirectory", user ? state : "/var/lib");
        table_add(host, "CacheDirectory", user ? cache : "/var/cache");
        table_add(host, "LogsDirectory", user ? logs : "/var/log");
        table_add(host, "ConfigurationDirectory", user ? config : "/etc");
}

/* Adds a row that host_path_from_row() reads. Nothing on an automount or a file server is looked at: the
 * mount may be waiting for the very service that is waiting for us. */
static void add_path(Table *host, const MountTable *mounts, const char *key, const char *root,
                     const char *path) {
        _cleanup_free_ char *written = path_join(root, path), *identity = NULL;
        const Mount *mount = mount_table_find(mounts, written);

        if (mount && mount_may_block(mount) && !streq(mount->path, "/"))
                return;

        _cleanup_free_ char *resolved = path_resolve(root, path), *on_host = path_join(root, resolved);
        (void) identity_of(on_host, &identity);

        mount = mount_table_find(mounts, on_host);
        _cleanup_free_ char *flags = xformat("%s %s",
                                             !mount || !mount->read_only          ? "rw" :
                                                     mount->file_system_read_only ? "fs-ro" :
                                                                                    "ro",
                                             mount && mount->noexec ? "noexec" : "exec");
        table_add(host, key, path, resolved, identity ?: "", flags);
}

static void add_paths(Plan *plan) {
        _cleanup_(mount_table_done) MountTable mounts = { 0 };
        _cleanup_(rule_list_done) RuleList list = { 0 };
        _cleanup_(map_done) Map seen = { 0 };
        _cleanup_free_ char *host_root = NULL;
        const char *root = table_get(&plan->loaded, "RootDirectory");

        if (identity_of("/", &host_root) >= 0)
                table_add(&plan->host, "Root", host_root);

        (void) mount_table_read(&mounts);
        rule_list_load(plan, &list);

        /* What an image holds cannot be seen from here. */
        if (isempty(table_get(&plan->loaded, "RootImage")))
                FOREACH_ARRAY(rule, list.rules, list.n_rules)
                        if (isempty(path_below(rule->path, "/proc")) && map_add_key(&seen, rule->path))
                                add_path(&plan->host, &mounts, "Path", root, rule->path);

        FOREACH_STRING(key, "BindPaths", "BindReadOnlyPaths")
                FOREACH_ROW(row, table_record(&plan->loaded, key))
                        add_path(&plan->host, &mounts, "Source", "", strv_get(row, 0));

        FOREACH_STRING(key, "RootDirectory", "NetworkNamespacePath", "IPCNamespacePath")
                if (!isempty(table_get(&plan->loaded, key)))
                        add_path(&plan->host, &mounts, key, "", table_get(&plan->loaded, key));
}

/* Both files have the name first and the number third. */
static void add_id(Table *host, const char *key, const char *database, const char *name) {
        _cleanup_(buffer_done) Buffer text = { 0 };

        if (isempty(name))
                return;
        if (in_charset(name, DIGITS)) {
                table_add(host, key, name, name);
                return;
        }
        if (read_file(database, &text) < 0)
                return;

        for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));)
                if (streq(strsep(&line, ":"), name) && strsep(&line, ":") && line) {
                        table_add(host, key, name, strsep(&line, ":"));
                        return;
                }
}

static void add_ids(Plan *plan) {
        add_id(&plan->host, "Uid", "/etc/passwd", table_get(&plan->loaded, "User"));
        FOREACH_STRING(key, "Group", "SupplementaryGroups")
                FOREACH_ROW(row, table_record(&plan->loaded, key))
                        add_id(&plan->host, "Gid", "/etc/group", strv_get(row, 0));
}

static void add_capability_names(Table *host) {
        Strv names = { 0 };

        for (cap_value_t capability = 0; capability < cap_max_bits(); capability++)
                strv_consume(&names, capability_name(capability));
        table_add_row(host, "Capabilities", &names);
}

static void add_drivers(Table *host) {
        _cleanup_(buffer_done) Buffer text = { 0 };
        const char *type = "char";

        if (read_file("/proc/devices", &text) < 0)
                return;

        for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));) {
                _cleanup_(strv_done) Strv words = { 0 };

                strv_split(&words, line, " ");
                if (streq(line, "Block devices:"))
                        type = "block";
                else if (words.n == 2 && in_charset(words.items[0], DIGITS))
                        table_add(host, "Driver", type, words.items[0], words.items[1]);
        }
}

/* systemd settles for less where the kernel refuses a limit. It would refuse us too. */
static void add_limits_out_of_reach(Plan *plan) {
        Strv keys = { 0 };

        FOREACH_DIRECTIVE(d) {
                struct rlimit own;

                if (d->syntax != SYNTAX_RLIMIT || !table_has(&plan->promises, d->key) ||
                    getrlimit((unsigned) d->resource, &own) < 0)
                        continue;

                const struct rlimit raised = { own.rlim_cur,
                                               MAX(own.rlim_max, table_get_u64(&plan->loaded, d->key)) };
                if (setrlimit((unsigned) d->resource, &raised) < 0)
                        strv_add(&keys, d->key);
        }

        if (keys.n > 0)
                table_add_row(&plan->host, "LimitsOutOfReach", &keys);
}

void host_facts_collect(const LoadedUnit *unit, Plan *plan) {
        Table *host = &plan->host;

        table_add(host, "Scope", unit->scope == SCOPE_USER ? "user" : "system");
        table_addf(host, "Version", "%u", unit->version);
        table_add(host, "BpfFramework",
                  yes_no(!word_in("-BPF_FRAMEWORK", table_get(&unit->properties, "Features"))));

        add_namespaces(host);
        host_facts_add_directory_bases(unit->scope, unit->version, host);
        add_paths(plan);
        add_ids(plan);
        add_capability_names(host);
        add_limits_out_of_reach(plan);
        FOREACH_ARRAY(record, unit->slices.records, unit->slices.n_records)
                FOREACH_ROW(row, *record)
                        table_add_copy(host, (*record)->key, row);

        if (table_has(&plan->promises, "DevicePolicy") || table_has(&plan->promises, "DeviceAllow"))
                add_drivers(host);
        if (table_has(&plan->promises, "SELinuxContext"))
                selinux_add_facts(strv_get(table_row(&plan->loaded, "SELinuxContext"), 1), host);
        if (table_has(&plan->promises, "KeyringMode"))
                table_addf(host, "SessionKeyring", "%ld",
                           syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, (long) KEY_SPEC_SESSION_KEYRING, 0L));
}
