/* SPDX-License-Identifier: MIT */

/* Predicts the probe's findings about mounts from the list that systemd will make them from. */

/* Of several entries for one path systemd keeps one, and it leaves each entry out of what it does to a
 * parent. The guest group "forecast" holds this file and the probe to the same verdicts. */

#include <linux/capability.h>

#include "generator/lib/basic/path.h"
#include "mounts.h"
#include "probe/rules/conflicts.h"

#define GRANT_LOST_FORMAT "%s is granted, but %s through %s="

/* The mounts that systemd will make on this host. */
typedef struct Layout {
        Run *run;
        const Sandbox *sandbox;
        Evidence *host;   /* or NULL */
        const char *root; /* "" for none */
        MountTable host_mounts;
        MountRules rules; /* with links followed, and without those that systemd skips */
        Map own_dirs;     /* StateDirectory= and its like: its name → where it is mounted */
        Map reported;
} Layout;

static void layout_done(Layout *l) {
        mount_table_done(&l->host_mounts);
        mount_rules_done(&l->rules);
        map_done(&l->own_dirs);
        map_done(&l->reported);
}

static bool is_from(const MountRule *rule, DirectiveId id) {
        return rule && rule->from == directives + id;
}

/* With DynamicUser=, the directory is below "private", and a link has its name. */
static void load_own_dirs(Layout *l) {
        const Strv *dirs = &l->sandbox->directories;
        size_t step = l->sandbox->dynamic_user.on ? 2 : 1;

        for (size_t i = 0; i + step <= dirs->n; i += step) {
                bool is_private = step == 2 && path_below(dirs->items[i], "/var") && isempty(l->root);

                for (size_t j = i; j < i + step; j++)
                        *map_ensure(&l->own_dirs, dirs->items[j]) = dirs->items[i + is_private];
        }
}

static char *resolve_on_host(const Layout *l, const char *root, const char *path) {
        _cleanup_free_ char *joined = path_join(root, path);

        return ASK(l->host, ASK_RESOLVED, .subject = joined, .arguments = { strlen(root) }).text ?:
                xstrdup(path);
}

static char *resolve(const Layout *l, const char *path) {
        _cleanup_free_ char *simplified = path_simplify(path);

        if (sandbox_has_image_root(l->sandbox))
                return TAKE(simplified);
        return resolve_on_host(l, l->root, map_get(&l->own_dirs, simplified) ?: simplified);
}

static bool is_on_host(const Layout *l, const char *root, const char *path) {
        _cleanup_free_ char *resolved = resolve_on_host(l, root, path), *joined = path_join(root, resolved);

        return ask(l->host, ASK_FILE, joined).result >= 0;
}

static bool is_in_root(const Layout *l, const char *path) {
        return map_contains(&l->own_dirs, path) ||
                (!sandbox_has_image_root(l->sandbox) && is_on_host(l, l->root, path));
}

static bool rule_is_skipped(const Layout *l, const MountRule *rule) {
        if (!rule->from)
                return false;
        if (sandbox_get(l->sandbox, rule->from)->escaped)
                return true;
        if (rule->entry)
                return rule->from->syntax == SYNTAX_PATHS && rule->entry->optional &&
                        !is_in_root(l, rule->named);

        /* The paths that a switch stands for are optional, unless it makes them. */
        return !startswith(rule->from->key, "Private") && !is_in_root(l, rule->named);
}

static char *resolve_rule(const MountRule *rule, const void *layout) {
        return rule_is_skipped(layout, rule) ? NULL : resolve(layout, rule->named);
}

static const MountRule *decide(const Layout *l, const char *path, unsigned kinds) {
        return mount_rules_decide(&l->rules, path, RULE_INACCESSIBLE | kinds);
}

static const MountRule *rule_at(const Layout *l, const char *path, unsigned kinds) {
        const MountRule *rule = decide(l, path, kinds);

        return rule && (rule->kind & kinds) && streq(rule->path, path) ? rule : NULL;
}

static const MountRule *rule_above(const Layout *l, const char *path, unsigned kinds) {
        _cleanup_free_ char *parent = xstrdup(path);

        return path_to_parent(parent) ? decide(l, parent, kinds) : NULL;
}

static const MountRule *mask_of(const Layout *l, const char *path) {
        return decide(l, path, RULE_INACCESSIBLE);
}

static const char *key_of(const MountRule *rule) {
        return rule->from ? rule->from->key : "*Directory";
}

/* The item picks the line that a finding cites. */
static Check check_of(const Layout *l, const Directive *d, const char *item, const char *path) {
        Check c = check_begin(l->run, d);

        c.entry = item;
        c.path = path;
        return c;
}

/* An entry without "-" must be there. With it, the host must have the path, with no mount over it. */
static bool entry_is_there(const Layout *l, const Entry *entry, const char *path) {
        if (!entry->optional || !l->host)
                return !entry->optional;

        const MountRule *cover = decide(l, path, RULE_REPLACES);
        return !(cover && (cover->kind & RULE_REPLACES)) && is_in_root(l, path);
}

/* Read-only wins on one path, and nothing can be granted below an inaccessible one. */
static void forecast_read_write_paths(const Layout *l, const MountRules *by_name) {
        FOREACH_MOUNT_RULE(grant, by_name) {
                if (!is_from(grant, DIRECTIVE_read_write_paths) || l->sandbox->read_write_paths.escaped)
                        continue;

                const MountRule *rival =
                        mount_rules_decide(by_name, grant->path, RULE_INACCESSIBLE | RULE_READ_ONLY);
                bool hidden = rival && rival->kind == RULE_INACCESSIBLE;
                if (!rival || !rival->from || (!hidden && !streq(rival->path, grant->path)))
                        continue;

                Check c = check_of(l, grant->from, grant->entry->path, grant->path);
                (entry_is_there(l, grant->entry, grant->path) ? check_fail : check_warn)(
                        &c, CODE_GRANT_LOST, codes[CODE_GRANT_LOST].fix, GRANT_LOST_FORMAT, grant->path,
                        hidden ? "inaccessible" : "read-only", rival->from->key);
        }
}

static void forecast_dropped_entries(const Layout *l, const MountRules *by_name) {
        static const struct {
                DirectiveId id;
                RuleKind kind, opposite;
                bool grants;
                const char *state;
        } lists[] = {
                { .id = DIRECTIVE_read_only_paths,
                  .kind = RULE_READ_ONLY | RULE_INACCESSIBLE,
                  .opposite = RULE_WRITABLE,
                  .state = "not made read-only" },
                { .id = DIRECTIVE_inaccessible_paths, .kind = RULE_INACCESSIBLE, .state = "not hidden" },
                { .id = DIRECTIVE_no_exec_paths,
                  .kind = RULE_NOEXEC | RULE_INACCESSIBLE,
                  .opposite = RULE_EXEC,
                  .state = "left executable" },
                { .id = DIRECTIVE_read_write_paths,
                  .kind = RULE_READ_ONLY,
                  .opposite = RULE_WRITABLE,
                  .grants = true,
                  .state = "left read-only" },
                { .id = DIRECTIVE_exec_paths,
                  .kind = RULE_NOEXEC,
                  .opposite = RULE_EXEC,
                  .grants = true,
                  .state = "left not executable" },
        };

        const Sandbox *s = l->sandbox;

        FOREACH_ELEMENT(list, lists)
                FOREACH_ENTRY(entry, s->settings + list->id) {
                        _cleanup_free_ char *inside = sandbox_locate(s, entry),
                                            *path = path_simplify(entry->path);

                        if (inside || s->settings[list->id].escaped)
                                continue;

                        /* Every root has these. */
                        bool is_there =
                                word_in(path, "/ /usr /etc /tmp /var /var/tmp /run /dev /proc /sys") ||
                                entry_is_there(l, entry, entry->path);
                        const MountRule *rule = mount_rules_decide(
                                by_name, path, RULE_INACCESSIBLE | list->kind | list->opposite);
                        bool harms = is_there && (rule && (rule->kind & list->kind)) == list->grants;
                        Check c = check_begin(l->run, directives + list->id);

                        report_dropped_entry(&c, entry, harms ? list->state : NULL);
                }
}

/* systemd keeps the first bind for a path, even one that it then skips for want of a source. */
static const Entry *bind_at(const Layout *l, const char *path) {
        const MountRule *rule = mount_rules_at(&l->rules, path, RULE_BIND);

        return rule && rule->from->syntax == SYNTAX_BINDS ? rule->entry : NULL;
}

static void forecast_binds(const Layout *l) {
        FOREACH_MOUNT_RULE(rule, &l->rules) {
                const Entry *bind = rule->entry;

                if (!bind || rule->from->syntax != SYNTAX_BINDS ||
                    (bind->optional && !is_on_host(l, "", bind->source)))
                        continue;

                _cleanup_free_ char *source = resolve_on_host(l, "", bind->source),
                                    *shown = resolve_on_host(l, "", bind_at(l, rule->path)->source);
                const MountRule *mask = mask_of(l, rule->path);
                Check c = check_of(l, rule->from, bind->source, bind->path);

                if (mask)
                        check_fail(&c, CODE_GRANT_LOST, NULL, GRANT_LOST_FORMAT, bind->path, "inaccessible",
                                   key_of(mask));
                else if (!streq(path_basename(source), path_basename(shown)) && is_on_host(l, "", source))
                        fail_second_bind(&c, bind);
        }
}

static void forecast_bound_over(const Layout *l) {
        static const struct {
                const char *path;
                DirectiveId id;
                bool by_itself; /* Only a bind of the host's own does harm there. */
        } mounts[] = {
                { .id = DIRECTIVE_private_tmp, .path = "/tmp" },
                { .id = DIRECTIVE_private_tmp, .path = "/var/tmp" },
                { .id = DIRECTIVE_private_devices, .path = "/dev", .by_itself = true },
                { .id = DIRECTIVE_protect_proc, .path = "/proc", .by_itself = true },
                { .id = DIRECTIVE_proc_subset, .path = "/proc", .by_itself = true },
        };

        FOREACH_ELEMENT(m, mounts) {
                _cleanup_free_ char *path = resolve(l, m->path);
                const Entry *bind = bind_at(l, path);
                Check c = check_of(l, directives + m->id, /* item= */ NULL, m->path);

                if (c.setting->on && !c.setting->escaped && bind && !mask_of(l, path) &&
                    (!m->by_itself || streq(bind->source, m->path)))
                        fail_bind_wins(&c, m->path, "not the service's own");
        }
}

static void forecast_hidden_null(const Layout *l) {
        Check c = check_begin(l->run, directives + DIRECTIVE_private_devices);

        if (c.setting->on && !c.setting->escaped && rule_at(l, "/dev/null", RULE_INACCESSIBLE))
                fail_hidden_null(&c);
}

/* MountAPIVFS=, which several switches imply, has entries for /dev and /sys that win over a list's. Newer
 * managers find these mounted already, and then set no flag on them. */
static void forecast_skipped_api_mounts(const Layout *l) {
        const Sandbox *s = l->sandbox;

        if (s->version < 256 || sandbox_has_root(s) || rule_at(l, "/", RULE_REPLACES))
                return;

        FOREACH_MOUNT_RULE(rule, &l->rules) {
                const Mount *mount = map_get(&l->host_mounts.by_path, rule->path);
                bool is_hosts = streq(rule->path, "/dev") ?
                        !s->private_devices.on :
                        streq(rule->path, "/sys") && !s->private_network.on && !s->network_namespace_path.on;

                if (!rule->from || !is_hosts || !mount || !rule_at(l, rule->path, RULE_IMPLICIT) ||
                    rule_at(l, rule->path, RULE_BIND))
                        continue;

                Check c = check_of(l, rule->from, rule->path, rule->path);
                if ((is_from(rule, DIRECTIVE_read_only_paths) && !mount->read_only) ||
                    (is_from(rule, DIRECTIVE_no_exec_paths) && !mount->noexec))
                        check_fail(&c, CODE_OVERRIDDEN,
                                   streq(rule->path, "/dev") ?
                                           "Add PrivateDevices=yes, or remove the entry." :
                                           "Write BindReadOnlyPaths=/sys instead.",
                                   "%s stays %s: this systemd skips it where MountAPIVFS= is on or implied",
                                   rule->path, rule->kind & RULE_NOEXEC ? "executable" : "writable");
        }
}

/* Nearly every other entry for its path takes the place of a tmpfs. */
static void forecast_lost_tmpfs(const Layout *l) {
        FOREACH_MOUNT_RULE(rival, &l->rules) {
                const MountRule *tmpfs = rule_at(l, rival->path, RULE_TMPFS);

                if (!tmpfs || (rival->kind & (RULE_TMPFS | RULE_IMPLICIT)) ||
                    rule_at(l, rival->path, RULE_INACCESSIBLE) ||
                    (rival->from && rival->from->syntax < SYNTAX_PATHS && !(rival->kind & RULE_READ_ONLY)) ||
                    (l->sandbox->private_tmp.on && STR_IN_SET(rival->path, "/tmp", "/var/tmp")) ||
                    (l->sandbox->private_devices.on && streq(rival->path, "/dev")))
                        continue;

                Check c = check_of(l, tmpfs->from, tmpfs->path, tmpfs->path);
                check_fail(&c, CODE_OVERRIDDEN, "Remove one of the two settings.",
                           "%s is not a new tmpfs: %s= on the same path wins", tmpfs->path, key_of(rival));
        }
}

static void forecast_exec_paths(const Layout *l) {
        uint64_t capabilities = sandbox_credentials(l->sandbox).capabilities;
        bool may_look = capability_in(capabilities, CAP_DAC_OVERRIDE) ||
                capability_in(capabilities, CAP_DAC_READ_SEARCH);

        FOREACH_MOUNT_RULE(grant, &l->rules) {
                if (!is_from(grant, DIRECTIVE_exec_paths))
                        continue;

                /* Who may look into an inaccessible directory finds it empty, as the "-" allows. */
                const MountRule *rival = mask_of(l, grant->path) ?: rule_at(l, grant->path, RULE_NOEXEC);
                if (!rival || (grant->entry->optional && may_look && !streq(rival->path, grant->path)))
                        continue;

                Check c = check_of(l, grant->from, grant->entry->path, grant->named);
                check_fail(&c, CODE_GRANT_LOST, NULL, GRANT_LOST_FORMAT, grant->named,
                           rival->kind == RULE_NOEXEC ? "not executable" : "inaccessible", key_of(rival));
        }
}

static void fail_executable(Layout *l, const MountRule *no_exec, const char *path) {
        Check c = check_of(l, no_exec->from, no_exec->path, path);

        if (map_add_key(&l->reported, path))
                fail_stays_executable(&c, path);
}

static bool mount_lets_programs_in(const Mount *m) {
        return m && !m->read_only && !m->noexec && !mount_is_kernel_api(m) && !mount_may_block(m);
}

/* The host's mounts below it come along, with their own flags. */
static void judge_host_directory(Layout *l, const MountRule *no_exec, const char *path,
                                 const char *on_host) {
        size_t n;

        if (mount_lets_programs_in(mount_table_find(&l->host_mounts, on_host)) &&
            ask(l->host, ASK_WRITABLE, on_host).result > 0)
                fail_executable(l, no_exec, path);

        const Mount *below = mount_table_below(&l->host_mounts, on_host, &n);
        FOREACH_ARRAY(m, below, n) {
                _cleanup_free_ char *inside = path_join(path, path_below(m->path, on_host));

                if (streq(decide(l, inside, RULE_ANY)->path, path) && mount_lets_programs_in(m) &&
                    ask(l->host, ASK_WRITABLE, m->path).result > 0)
                        fail_executable(l, no_exec, inside);
        }
}

/* A tmpfs belongs to root. Whether somebody else may write to it is known only for the usual options. */
static bool tmpfs_lets_programs_in(const Layout *l, const MountRule *tmpfs) {
        bool root = sandbox_credentials(l->sandbox).root_user;

        if (is_from(tmpfs, DIRECTIVE_protect_home))
                return root && l->sandbox->version <= 252;

        const char *options = tmpfs->entry->options;
        return !has_option(options, "ro") && !has_option(options, "noexec") &&
                (root || has_option(options, "mode=1777") || has_option(options, "mode=0777"));
}

/* systemd makes no mount for a writable path in a writable path. */
static bool is_redundant(const Layout *l, const char *path) {
        const MountRule *parent = rule_above(l, path, RULE_ANY);

        return parent && is_from(rule_at(l, path, RULE_WRITABLE), DIRECTIVE_read_write_paths) &&
                is_from(rule_at(l, parent->path, RULE_WRITABLE), DIRECTIVE_read_write_paths) &&
                !rule_at(l, parent->path, RULE_READ_ONLY | RULE_BIND);
}

static bool is_own_dir(const MountRule *rule) {
        return !rule->from && rule->kind == RULE_WRITABLE;
}

static bool own_dir_lets_programs_in(const Layout *l, const char *path) {
        /* From 257 on, that of a dynamic user may be an ID-mapped mount, which is not executable. */
        if (l->sandbox->dynamic_user.on && l->sandbox->version >= 257 && path_below(path, "/var"))
                return false;

        /* Only a ConfigurationDirectory= that exists keeps its owner. */
        return !path_below(path, "/etc") || !is_on_host(l, "", path) ||
                ask(l->host, ASK_WRITABLE, path).result > 0;
}

static void judge_own_mount(Layout *l, const MountRule *rule, const MountRule *no_exec) {
        const char *path = rule->path;
        _cleanup_free_ char *on_host =
                path_join(is_own_dir(rule) || is_from(rule, DIRECTIVE_private_tmp) ? "" : l->root, path);
        const Mount *mount = mount_table_find(&l->host_mounts, on_host);
        const MountRule *tmpfs = rule_at(l, path, RULE_TMPFS),
                        *cover = rule_above(l, path, RULE_REPLACES | RULE_WRITABLE);
        const Entry *bind = bind_at(l, path);
        bool stays = false;

        if (bind) {
                _cleanup_free_ char *source = resolve_on_host(l, "", bind->source);

                judge_host_directory(l, no_exec, path, source);
        } else if (is_from(rule, DIRECTIVE_private_tmp))
                stays = streq(l->sandbox->private_tmp.word, "disconnected") || mount_lets_programs_in(mount);
        else if (is_own_dir(rule))
                stays = mount_lets_programs_in(mount) && own_dir_lets_programs_in(l, path);
        else if (tmpfs)
                stays = tmpfs_lets_programs_in(l, tmpfs);
        else if (streq(path, "/dev") && l->sandbox->private_devices.on) {
                if (!rule_at(l, "/dev/shm", RULE_ANY))
                        judge_host_directory(l, no_exec, "/dev/shm", "/dev/shm");
        } else if (!sandbox_has_image_root(l->sandbox) && !is_redundant(l, path) &&
                   !rule_at(l, path, RULE_BIND) && !rule_above(l, path, RULE_REPLACES) &&
                   !is_from(cover, DIRECTIVE_private_tmp))
                judge_host_directory(l, no_exec, path, on_host);

        if (stays)
                fail_executable(l, no_exec, path);
}

/* NoExecPaths= passes over each path below it that has an entry of its own. */
static void forecast_executable_mounts(Layout *l) {
        FOREACH_MOUNT_RULE(rule, &l->rules) {
                const MountRule *no_exec = decide(l, rule->path, RULE_NOEXEC | RULE_EXEC);

                if (no_exec && no_exec->kind == RULE_NOEXEC && !streq(no_exec->path, rule->path) &&
                    !rule_at(l, rule->path, RULE_READ_ONLY))
                        judge_own_mount(l, rule, no_exec);
        }
}

static bool names_paths(const Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_MOUNT && sandbox_get(s, d)->n_entries > 0)
                        return true;
        return false;
}

void forecast_mounts(Run *run, Evidence *host) {
        const Sandbox *s = run->sandbox;
        _cleanup_(layout_done)
                Layout l = { .run = run,
                             .sandbox = s,
                             .host = host,
                             .root = streq(s->root_directory.word, "/") ? "" : s->root_directory.word };
        _cleanup_(mount_rules_done) MountRules by_name = { 0 };
        char *mountinfo;

        /* The switches alone never get in each other's way, so most units need no look at the host. */
        if (!names_paths(s))
                return;

        if (host) {
                if (ask_text(host, ASK_MOUNTS, NULL, &mountinfo) >= 0)
                        mount_table_parse(mountinfo, &l.host_mounts);
                load_own_dirs(&l);
                mount_rules_load_resolved(s, resolve_rule, &l, &l.rules);
        }

        mount_rules_load(s, &by_name);
        forecast_read_write_paths(&l, &by_name);
        forecast_dropped_entries(&l, &by_name);
        if (!host)
                return;

        forecast_binds(&l);
        forecast_bound_over(&l);
        forecast_hidden_null(&l);
        forecast_skipped_api_mounts(&l);
        forecast_lost_tmpfs(&l);
        forecast_exec_paths(&l);
        forecast_executable_mounts(&l);
}
