/* SPDX-License-Identifier: MIT */

/* Mounts of the sandbox that are read-only or not executable. */

#include <sys/statvfs.h>
#include <unistd.h>

#include "deny.h"
#include "generator/lib/basic/path.h"
#include "grants.h"
#include "probe/evidence/mount-table.h"
#include "rules.h"
#include "unconfined.h"

/* Has systemd make a directory that does not exist yet, which is then writable. It gives the directory to
 * the unit's user at each start, so this is only for a process of that user. */
static bool grant_own_directory(const Access *a, Denial *denial, const Target *t, bool may_be_nested) {
        static const char *const kinds[][2] = { { "/var/lib", "StateDirectory" },
                                                { "/var/log", "LogsDirectory" },
                                                { "/var/cache", "CacheDirectory" },
                                                { "/run", "RuntimeDirectory" } };

        if (!access_is_call(a, "mkdir mkdirat") || a->sandbox->scope != SCOPE_SYSTEM || a->root.from ||
            (a->event->actor.uid == 0) != sandbox_credentials(a->sandbox).root_user)
                return false;

        FOREACH_ELEMENT(kind, kinds) {
                const char *name = path_below(t->path, (*kind)[0]);

                if (!isempty(name) && !path_below(name, "private") &&
                    (may_be_nested ? in_charset(name, ALPHANUMERIC "-_./") : name_is_stable(a, name))) {
                        (void) denial_add_change(denial, CHANGE_ALLOW, (*kind)[1], name);
                        return true;
                }
        }
        return false;
}

/* The unit lets the service write here, but the mounts were made when it did not. */
static void blame_missed_grant(const Access *a, const Target *t, const MountRule *grant) {
        _cleanup_free_ char *parent = xstrdup(grant->path);

        (void) path_to_parent(parent);
        const MountRule *rule = mount_rules_decide(&a->rules, parent, RULE_READ_ONLY);
        if (!rule || !rule->from)
                return;

        bool is_optional = grant->entry && grant->entry->optional;
        Denial *denial = deny_by_rule(a, t, CODE_DENIED_WRITE, is_optional ? grant : rule);

        denial->is_granted = true;
        if (is_optional)
                denial_explain(denial,
                               "%s was missing at the start or has been replaced, so %s= applies to it",
                               grant->path, rule->from->key);

        /* A file that was replaced has lost its mount, and will again. */
        Node node = access_node(a, grant->path);
        if (node.error != -ENOENT && !S_ISREG(node.mode))
                denial->advice =
                        xformat("Restart the service, and see that %s exists before each start and is "
                                "not replaced.",
                                grant->path);
        else if (!streq(t->path, grant->path) ||
                 !grant_own_directory(a, denial, t, /* may_be_nested= */ true))
                grant_write(a, denial, parent, /* lifted= */ NULL);
}

static void blame_unwritable(const Access *a, const Target *t) {
        const char *written = t->changes_directory ? t->directory : t->path;
        const MountRule *rule = grant_write_rule(a, written), *own = grant_write_rule(a, t->path);
        bool is_proved = a->event->error == EROFS;

        if (a->sandbox->protect_hostname.on && is_proved &&
            STR_IN_SET(t->path, "/proc/sys/kernel/hostname", "/proc/sys/kernel/domainname"))
                grant_lift(a, deny(a, t, CODE_DENIED_WRITE, DIRECTIVE_protect_hostname, NULL),
                           &(MountRule){ .from = directives + DIRECTIVE_protect_hostname });

        /* Whether systemd leaves /home and /run writable, only the error tells. */
        if (!is_proved && mount_rules_decide(&a->rules, written, RULE_READ_ONLY | RULE_IMPLICIT) != rule)
                return;

        /* Of a rename, only one side may be at fault. */
        if (is_proved && rule_is_from(own, DIRECTIVE_read_write_paths) &&
            (own == rule ? a->n_targets == 1 : t->node.error == -ENOENT)) {
                blame_missed_grant(a, t, own);
                return;
        }
        if (is_proved && a->n_targets == 1 && rule && !rule->from && rule->kind == RULE_WRITABLE) {
                Denial *denial = deny_by_rule(a, t, CODE_DENIED_WRITE, rule);

                denial->is_granted = true;
                denial->advice =
                        xformat("Take the flag \"ro\" off %s. If it has none, the directory was replaced: "
                                "restart the service.",
                                rule->named);
                return;
        }
        if (!rule || !rule->from || !rule_is_read_only(rule))
                return;

        Denial *denial = deny_by_rule(a, t, CODE_DENIED_WRITE, rule);
        if (!is_proved)
                denial_explain(denial, "it is read-only as well");
        if (!grant_own_directory(a, denial, t, /* may_be_nested= */ false))
                grant_write(a, denial, grant_choose(a, t, rule), /* lifted= */ NULL);
}

void blame_read_only(const Access *a) {
        if (!access_may_work_unconfined(a))
                return;

        /* Devices, sockets and FIFOs are writable on any mount. An empty file system hides what it denies.
         */
        FOREACH_ARRAY(t, a->targets, a->n_targets) {
                const MountRule *cover = access_cover(a, t->path);
                bool is_special =
                        node_is_device(&t->node) || S_ISFIFO(t->node.mode) || S_ISSOCK(t->node.mode);

                if (t->writes && (!cover || (cover->kind & RULE_BIND)) &&
                    (!is_special || t->changes_directory || a->event->act == ACT_CHANGE) &&
                    !(t->is_second && a->event->act == ACT_RENAME &&
                      streq(t->directory, a->targets[0].directory)))
                        blame_unwritable(a, t);
        }
}

void blame_no_exec(const Access *a) {
        const Target *t = a->targets;
        const MountRule *rule = mount_rules_decide(&a->rules, t->path, RULE_NOEXEC | RULE_EXEC),
                        *cover = access_cover(a, t->path);
        const Event *e = a->event;

        if (e->act == ACT_EXECUTE ? e->error != (access_is_call(a, "mmap mmap2") ? EPERM : EACCES) :
                                    e->act != ACT_LOOK || e->error != EACCES || !(e->access & X_OK) ||
                            !S_ISREG(t->node.mode))
                return;

        /* From 257 on, where the kernel can map its owner. */
        const char *private = access_private_directory(a, t->path);
        if (private && a->sandbox->version >= 257 && S_ISREG(t->node.mode) &&
            ((t->node.mode & S_IXUSR) || e->error == EPERM) && !host_mount_has(a, t->on_host, ST_NOEXEC)) {
                grant_add(a, deny(a, t, CODE_DENIED_EXECUTE, DIRECTIVE_dynamic_user, NULL),
                          DIRECTIVE_exec_paths, private);
                return;
        }

        if (!rule && rule_is_from(cover, DIRECTIVE_temporary_file_system) &&
            has_option(cover->entry->options, "noexec"))
                rule = cover;
        if (!rule || rule->kind == RULE_EXEC || !rule->from || !access_may_work_unconfined(a))
                return;

        /* What the service made in its own /tmp is not there at a start, and has another name the next time.
         */
        const char *path = cover && !t->on_host ? cover->path : grant_choose(a, t, rule);
        Denial *denial = deny_by_rule(a, t, CODE_DENIED_EXECUTE, rule);

        if (rule->kind == RULE_NOEXEC && streq(path, rule->path)) {
                grant_lift(a, denial, rule);
                if (!mount_rules_decide(&a->rules, t->directory, RULE_NOEXEC) || streq(path, t->directory))
                        return;
        }
        grant_add(a, denial, DIRECTIVE_exec_paths, path);

        /* systemd leaves an entry of ExecPaths= out of a read-only parent, and drops ReadOnlyPaths= on it as
         * redundant. */
        if (!cover && rule_is_read_only(grant_write_rule(a, path)) &&
            (sandbox_credentials(a->sandbox).root_user || access_node(a, path).uid == e->actor.uid ||
             ASK(a->blame->outside, ASK_ACCESS, .subject = path, .arguments = { W_OK }).result >= 0))
                grant_add(a, denial, DIRECTIVE_bind_read_only_paths, path);
}
