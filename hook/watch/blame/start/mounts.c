/* SPDX-License-Identifier: MIT */

/* Follows systemd as it mounts one path after the other, parents first. It stops at the first that fails. */

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "mounts.h"

/* What systemd puts into the /dev of PrivateDevices=, and what ProcSubset=pid leaves besides numbers. */
#define PRIVATE_DEV_NAMES \
        "null zero full random urandom tty ptmx pts shm mqueue hugepages log char fd stdin stdout stderr"
#define PID_SUBSET_NAMES "self thread-self"

typedef struct Mounting {
        const Sandbox *sandbox;
        Evidence *host;
        uid_t manager_uid;
        MountRules rules;
        Denials *denials;
} Mounting;

/* What a path in the sandbox shows before anything is mounted on it. */
typedef struct Place {
        char *on_host;          /* NULL if the host cannot tell */
        const Directive *cover; /* Or else the setting whose new file system lacks it. */
} Place;

static void place_done(Place *p) {
        free(p->on_host);
}

static char *resolve_rule(const MountRule *rule, const void *userdata) {
        const Mounting *m = userdata;

        if (sandbox_has_root(m->sandbox) || path_below(rule->named, "/proc"))
                return xstrdup(rule->named);
        return ask(m->host, ASK_RESOLVED, rule->named).text ?: xstrdup(rule->named);
}

/* systemd makes StateDirectory= and its like before it mounts, and may have removed them since. */
static bool is_missing(const Mounting *m, const char *on_host) {
        STRV_FOREACH(dir, &m->sandbox->directories)
                if (path_below(*dir, on_host))
                        return false;

        int r = ask(m->host, ASK_FILE, on_host).result;
        return r == -ENOENT || r == -ENOTDIR;
}

static bool is_below_but_for(const char *path, const char *dir, const char *names) {
        const char *rest = path_below(path, dir) ?: "";
        _cleanup_free_ char *name = xstrndup(rest, strcspn(rest, "/"));

        return !isempty(name) && !word_in(name, names);
}

static const Directive *switch_that_covers(const Sandbox *s, const char *path) {
        if (s->private_tmp.on &&
            (is_below_but_for(path, "/tmp", "") || is_below_but_for(path, "/var/tmp", "")))
                return directives + DIRECTIVE_private_tmp;
        if (s->private_devices.on && is_below_but_for(path, "/dev", PRIVATE_DEV_NAMES))
                return directives + DIRECTIVE_private_devices;
        if (s->proc_subset.on && is_below_but_for(path, "/proc", PID_SUBSET_NAMES) &&
            strspn(path + strlen("/proc/"), DIGITS) == 0)
                return directives + DIRECTIVE_proc_subset;
        return NULL;
}

static Place find_place(const Mounting *m, const char *path) {
        const Sandbox *s = m->sandbox;
        _cleanup_free_ char *parent = xstrdup(path);
        const MountRule *over =
                path_to_parent(parent) ? mount_rules_decide(&m->rules, parent, RULE_REPLACES) : NULL;

        STRV_FOREACH(dir, &s->directories)
                if (path_below(path, *dir))
                        return (Place){ .on_host = xstrdup(path) };

        if (over && over->from->syntax == SYNTAX_BINDS && !is_missing(m, over->entry->source))
                return (Place){ .on_host = path_join(over->entry->source, path_below(path, over->path)) };
        if (over && over->from->syntax != SYNTAX_BINDS)
                return (Place){ .cover = over->kind & RULE_TMPFS ? over->from : NULL };

        const Directive *cover = switch_that_covers(s, path);
        if (cover || sandbox_has_image_root(s))
                return (Place){ .cover = cover };

        /* MountAPIVFS= brings these into a root that lacks them. */
        bool is_api = path_below(path, "/proc") || path_below(path, "/sys") || path_below(path, "/dev") ||
                streq(path, "/run") || (s->private_tmp.on && STR_IN_SET(path, "/tmp", "/var/tmp"));
        return (Place){ .on_host = path_join(is_api ? "" : s->root_directory.word, path) };
}

_printf_(5, 6) static Denial *add_denial(const Mounting *m, const Directive *d, const char *item,
                                         const char *path, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *why = xvformat(format, ap);
        va_end(ap);

        Denial *denial = denials_add(m->denials, CODE_MOUNT_PATH_MISSING, (DirectiveId) (d - directives),
                                     item, "could not mount %s: %s", path, why);
        denial->path = xstrdup(path);
        return denial;
}

/* A directory in the place of a socket or a log would break the service in another way. */
static bool looks_like_file(const char *path) {
        return word_in(strrchr(path_basename(path), '.') ?: "",
                       ".pid .sock .socket .lock .log .db .sqlite .state .json .txt .conf");
}

/* The service may mean to create the directory itself, which a "-" alone would not let it. */
static bool propose_own_directory(const Mounting *m, const char *path, Denial *denial) {
        const UnitContext context = { .scope = m->sandbox->scope, .version = m->sandbox->version };

        if (context.scope != SCOPE_SYSTEM || looks_like_file(path))
                return false;

        FOREACH_STRING(dir, "/run/user", "/run/systemd", "/run/lock", "/run/credentials", "/var/lib/private",
                       "/var/cache/private", "/var/log/private", "/etc")
                if (path_below(path, dir))
                        return false;

        FOREACH_ELEMENT(kind, directory_kinds) {
                _cleanup_free_ char *base = specifier_value(&context, kind->specifier);
                const char *name = path_below(path, base);

                if (!isempty(name)) {
                        (void) denial_add_change(denial, CHANGE_ALLOW, kind->key, name);
                        return true;
                }
        }
        return false;
}

static void judge_listed_path(const Mounting *m, const MountRule *rule) {
        const char *path = rule->path, *key = rule->from->key;
        bool grants = rule->from == directives + DIRECTIVE_read_write_paths;

        /* A mount on the same path takes the entry's place, and its mount point is made. */
        if (rule->entry->optional ||
            (rule->kind != RULE_INACCESSIBLE && mount_rules_at(&m->rules, path, RULE_BIND)))
                return;

        _cleanup_(place_done) Place place = find_place(m, path);
        if (!place.cover && !(place.on_host && is_missing(m, place.on_host)))
                return;

        bool is_covered = place.cover && !is_missing(m, path);
        Denial *denial = is_covered ?
                add_denial(m, rule->from, rule->entry->path, rule->named, "%s= hides it", place.cover->key) :
                add_denial(m, rule->from, rule->entry->path, rule->named, "it does not exist");

        if (grants && is_covered && !path_below(path, "/proc"))
                (void) denial_add_change(denial, CHANGE_ALLOW, "BindPaths", path);
        else if (!grants || !propose_own_directory(m, path, denial))
                (void) denial_add_change(denial, CHANGE_OPTIONAL, key, rule->entry->path);
}

/* Why the manager cannot make a mount point that is missing, or NULL. */
static const char *why_not_made(const Mounting *m, const char *on_host) {
        _cleanup_free_ char *dir = xstrdup(on_host);

        while (is_missing(m, dir) && path_to_parent(dir))
                continue;

        _cleanup_(answer_done) Answer mount = ask(m->host, ASK_MOUNT, dir);
        if (mount.result < 0)
                return NULL;
        if ((mount.value & ST_RDONLY) || STR_IN_SET(mount.text, "proc", "sysfs"))
                return "its file system takes no new files";
        if (m->manager_uid != 0 &&
            ASK(m->host, ASK_ACCESS_AS, .subject = dir,
                .arguments = { W_OK, m->manager_uid, m->manager_uid })
                            .result == -EACCES)
                return "the user may not create it";
        return NULL;
}

static void judge_mount_point(const Mounting *m, const MountRule *rule, bool is_directory) {
        _cleanup_(place_done) Place place = find_place(m, rule->path);
        const char *why;

        if (!place.on_host)
                return;

        Answer there = ask(m->host, ASK_FILE, place.on_host);
        if (there.result >= 0 && S_ISDIR(there.file.mode) != is_directory)
                add_denial(m, rule->from, rule->entry->path, rule->named, "it is %s directory",
                           is_directory ? "not a" : "a")
                        ->advice = xstrdup("Mount a file on a file, and a directory on a directory.");
        else if (is_missing(m, place.on_host) && (why = why_not_made(m, place.on_host)))
                add_denial(m, rule->from, rule->entry->path, rule->named, "it does not exist, and %s", why)
                        ->advice = xformat("Create %s, or mount it elsewhere.", place.on_host);
}

static void judge_mount(const Mounting *m, const MountRule *rule) {
        const Entry *entry = rule->entry;

        if (isempty(entry->source)) {
                judge_mount_point(m, rule, /* is_directory= */ true);
                return;
        }

        Answer source = ask(m->host, ASK_FILE, entry->source);
        if (source.result >= 0)
                judge_mount_point(m, rule, rule->from->syntax != SYNTAX_BINDS || S_ISDIR(source.file.mode));
        if (entry->optional || !is_missing(m, entry->source))
                return;

        Denial *denial = add_denial(m, rule->from, entry->source, entry->source, "it does not exist");

        /* What is bound from /run is mostly another service's. */
        if (rule->from != directives + DIRECTIVE_bind_paths || !path_below(entry->source, "/var") ||
            !propose_own_directory(m, entry->source, denial))
                (void) denial_add_change(denial, CHANGE_OPTIONAL, rule->from->key, entry->path);
}

/* Those that the rules do not list. Nothing in the unit can stand in for them. */
static void judge_sources(const Mounting *m, DirectiveId id) {
        const Setting *setting = m->sandbox->settings + id;
        _cleanup_(strv_done) Strv paths = { 0 };

        if (setting->on && directives[id].syntax == SYNTAX_PATH)
                strv_add(&paths, setting->word);
        FOREACH_ENTRY(entry, setting)
                if (!entry->optional)
                        strv_add(&paths, isempty(entry->source) ? entry->path : entry->source);

        STRV_FOREACH(path, &paths)
                if (is_missing(m, *path))
                        add_denial(m, directives + id, *path, *path, "it does not exist")->advice =
                                xformat("Create %s before the service starts, or correct the path.", *path);
}

void blame_mounts(const Blame *b, uid_t manager_uid, Denials *denials) {
        Mounting m = {
                .sandbox = b->sandbox, .host = b->outside, .manager_uid = manager_uid, .denials = denials
        };
        size_t n_before = denials->n;

        /* Without its root, each other path would be missing too. */
        judge_sources(&m, b->sandbox->root_image.on ? DIRECTIVE_root_image : DIRECTIVE_root_directory);
        if (denials->n > n_before)
                return;

        judge_sources(&m, DIRECTIVE_extension_images);
        judge_sources(&m, DIRECTIVE_extension_directories);

        mount_rules_load_resolved(b->sandbox, resolve_rule, &m, &m.rules);
        FOREACH_MOUNT_RULE(rule, &m.rules) {
                const MountRule *mask = mount_rules_decide(&m.rules, rule->path, RULE_INACCESSIBLE);

                /* systemd drops what an inaccessible path covers. */
                if (!rule->entry || (mask && mask != rule))
                        continue;

                if (rule->kind & RULE_REPLACES)
                        judge_mount(&m, rule);
                else
                        judge_listed_path(&m, rule);
        }
        mount_rules_done(&m.rules);
}
