/* SPDX-License-Identifier: MIT */

/* Chooses the narrowest path that mends a denial, and writes it as systemd's order of mounts demands. */

#include "grants.h"
#include <linux/capability.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/watch/blame/calls/settings.h"
#include "probe/evidence/mount-table.h"

/* In a directory with this many files, a line for each would never end. */
#define CROWDED 32

static bool is_below_any(const char *path, const char *const *directories) {
        for (; *directories; directories++)
                if (path_below(path, *directories))
                        return true;
        return false;
}

bool directory_is_shared(const char *path) {
        _cleanup_free_ char *parent = xstrdup(path);

        (void) path_to_parent(parent);
        return STR_IN_SET(parent, "/", "/home", "/var", "/usr", "/usr/local", "/run/user") ||
                STR_IN_SET(path, "/run/user", "/run/lock", "/run/systemd") ||
                is_below_any(path, STRINGS("/proc", "/sys", "/dev"));
}

static bool is_named_after_service(const Access *a, const char *name) {
        _cleanup_free_ char *prefix = service_name_prefix(a->blame->unit);

        return streq(name, prefix) || (a->sandbox->user.on && streq(name, a->sandbox->user.word));
}

bool is_in_own_directory(const Access *a, const Target *t) {
        const char *directory =
                S_ISDIR(t->node.mode) && !t->changes_directory ? t->on_host : t->directory_on_host;

        if (!directory)
                return false;
        if (a->event->actor.uid != 0 && access_node(a, directory).uid == a->event->actor.uid)
                return true;

        FOREACH_STRING(base, "/var/lib", "/var/log", "/var/spool", "/var/cache", "/var/opt", "/srv",
                       "/run") {
                const char *rest = path_below(directory, base) ?: "";
                _cleanup_free_ char *name = xstrndup(rest, strcspn(rest, "/"));

                if (is_named_after_service(a, name))
                        return true;
        }
        return false;
}

bool name_is_stable(const Access *a, const char *name) {
        bool has_number = false;

        for (const char *p = name; *p; p++)
                has_number = has_number || strspn(p, DIGITS) >= 3;

        return (in_charset(name, LOWERCASE DIGITS "-_.") && !has_number) ||
                (in_charset(name, ALPHANUMERIC "-_.") && is_named_after_service(a, name));
}

const char *grant_choose(const Access *a, const Target *t, const MountRule *rule) {
        if (t->changes_directory)
                return t->directory;
        if (S_ISDIR(t->node.mode) || streq(rule->path, t->path) || directory_is_shared(t->directory))
                return t->path;

        /* A mount on a file is lost when that is replaced, as a log is by its rotation and a socket by its
         * server. */
        if (S_ISSOCK(t->node.mode) ||
            (t->writes && !streq(rule->path, t->directory) &&
             (path_below(t->path, "/var/log") || is_in_own_directory(a, t))))
                return t->directory;

        bool is_crowded = t->directory_on_host &&
                ASK(a->blame->outside, ASK_ENTRIES, .subject = t->directory_on_host,
                    .arguments = { CROWDED })
                                .value >= CROWDED;
        return is_crowded ? t->directory : t->path;
}

static bool may_be_missing(const Access *a, const char *path, const char *on_host) {
        if (STR_IN_SET(path, "/run", "/tmp", "/var/tmp"))
                return false;

        return is_below_any(
                       path,
                       STRINGS("/run", "/tmp", "/var/tmp", "/dev", "/proc", "/sys", "/media", "/mnt")) ||
                !S_ISDIR(access_node(a, on_host).mode);
}

/* A list of paths names them as the host does, unless the root is an image. */
static Change *add_path(const Access *a, Denial *denial, DirectiveId list, const char *path) {
        bool below_root =
                directives[list].syntax == SYNTAX_PATHS && rule_is_from(&a->root, DIRECTIVE_root_directory);
        _cleanup_free_ char *item = path_join(below_root ? a->sandbox->root_directory.word : "", path);

        return denial_add_change(denial, CHANGE_ALLOW, directives[list].key, item);
}

void grant_add(const Access *a, Denial *denial, DirectiveId list, const char *path) {
        _cleanup_free_ char *on_host =
                directives[list].syntax == SYNTAX_PATHS ? access_on_host(a, path) : NULL;

        add_path(a, denial, list, path)->optional = may_be_missing(a, path, on_host ?: path);
}

void grant_lift(const Access *a, Denial *denial, const MountRule *rule) {
        const Directive *d = rule->from;

        if (rule->entry) {
                (void) denial_add_change(denial, CHANGE_REMOVE, d->key, rule->entry->path);
                return;
        }
        if (rule_is_from(rule, DIRECTIVE_protect_system) && streq(rule->named, "/etc")) {
                (void) denial_add_change(denial, CHANGE_SET, d->key, "yes");
                return;
        }

        /* Reading the kernel's log takes the capability too. */
        FOREACH_ELEMENT(effect, side_effects)
                if (rule_is_from(rule, effect->of)) {
                        denial_switch_off(denial, a->sandbox, effect, "",
                                          a->event->access & R_OK ? CAPABILITY(CAP_SYSLOG) : 0);
                        return;
                }

        (void) denial_add_change(denial, CHANGE_SET, d->key, "no");
        if (!rule_is_from(rule, DIRECTIVE_protect_system) && !rule_is_from(rule, DIRECTIVE_protect_home))
                return;

        DirectiveId list = rule->kind == RULE_INACCESSIBLE ? DIRECTIVE_inaccessible_paths :
                rule->kind == RULE_READ_ONLY               ? DIRECTIVE_read_only_paths :
                                                             DIRECTIVE_temporary_file_system;
        FOREACH_MOUNT_RULE(other, &a->rules)
                if (other->from == d && other != rule)
                        add_path(a, denial, list, other->named)->optional = rule->kind != RULE_TMPFS;
}

bool rule_is_read_only(const MountRule *rule) {
        if (rule && (rule->kind & RULE_TMPFS))
                return !rule->entry || has_option(rule->entry->options, "ro");
        return rule && (rule->kind & RULE_READ_ONLY);
}

const MountRule *grant_write_rule(const Access *a, const char *path) {
        return mount_rules_decide(&a->rules, path, RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS);
}

/* The rule that decides a path once another on that very path is gone. */
static const MountRule *rule_behind(const Access *a, const MountRule *lifted) {
        _cleanup_free_ char *parent = xstrdup(lifted->path);

        FOREACH_MOUNT_RULE(rule, &a->rules)
                if (rule->from != lifted->from && streq(rule->path, lifted->path) &&
                    (rule->kind & (RULE_WRITABLE | RULE_IMPLICIT)))
                        return NULL;

        const MountRule *above = path_to_parent(parent) ? grant_write_rule(a, parent) : NULL;
        return above && (above->entry || above->from != lifted->from) ? above : NULL;
}

void grant_write(const Access *a, Denial *denial, const char *path, const MountRule *lifted) {
        const MountRule *rule = lifted ? rule_behind(a, lifted) : grant_write_rule(a, path);

        if (!rule_is_read_only(rule))
                return;

        if (streq(path, "/"))
                denial->advice = xstrdup("Have the service write into a directory of its own, since only "
                                         "ReadWritePaths=/ would allow this.");
        else if (!streq(rule->path, path))
                grant_add(a, denial, DIRECTIVE_read_write_paths, path);
        else if (rule_is_from(rule, DIRECTIVE_bind_read_only_paths))
                denial_add_change(denial, CHANGE_ALLOW, "BindPaths", rule->entry->path)->optional =
                        rule->entry->optional;
        else {
                /* On one path, read-only wins. */
                grant_lift(a, denial, rule);
                if (rule_is_read_only(rule_behind(a, rule)))
                        grant_add(a, denial, DIRECTIVE_read_write_paths, path);
        }
}
