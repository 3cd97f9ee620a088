/* SPDX-License-Identifier: MIT */

/* Finds two paths to one directory: the mount table gives both the same device, and place on it. */

#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/unit/quote.h"
#include "probe/plan/hidden-mounts.h"
#include "second-mounts.h"

/* A directory that a rule restricts, with all that its file system has below it. */
typedef struct Origin {
        const MountRule *rule;
        const char *top; /* the rule's path, resolved */
        char *path;
} Origin;

typedef struct Survey {
        Run *run;
        const FileTree *tree;
        bool hidden;  /* The origins are, or else they are read-only. */
        Map origins;  /* key → Origin */
        Map reported; /* the second paths */
} Survey;

static void origin_free(void *origin) {
        free(((Origin *) origin)->path);
        free(origin);
}

static void survey_done(Survey *survey) {
        map_done_with(&survey->origins, origin_free);
        map_done(&survey->reported);
}

/* A directory's key is a path, "/DEVICE/PLACE", so that keys nest as the directories do. */
static char *make_key(const char *device, const char *place) {
        _cleanup_free_ char *top = path_join("/", device);

        return path_join(top, place);
}

static char *key_of_path(const Mount *m, const char *path) {
        _cleanup_free_ char *place = mount_locate(m, path);

        return make_key(m->device, place);
}

static bool path_has_key(const FileTree *tree, const char *path, const char *key) {
        const Mount *m = mount_table_find(&tree->mounts, path);
        _cleanup_free_ char *own = m ? key_of_path(m, path) : NULL;

        return own && streq(own, key);
}

/* Takes the key over. */
static void add_origin(Survey *survey, const MountRule *rule, const char *top, const char *path, char *key) {
        void **slot = map_ensure(&survey->origins, key);

        if (!*slot) {
                Origin *origin = *slot = xcalloc(1, sizeof(Origin));

                *origin = (Origin){ .rule = rule, .top = top, .path = xstrdup(path) };
        }
        free(key);
}

static const char *resolved_path(const FileTree *tree, const char *path) {
        const HostPath *host = map_get(&tree->host_paths, path);

        return host && host_path_exists(host) ? host->resolved : path;
}

static bool restricts(const Survey *survey, const MountRule *rule) {
        return rule->from && !sandbox_get(survey->run->sandbox, rule->from)->escaped &&
                (survey->hidden ? rule->kind & (RULE_INACCESSIBLE | RULE_TMPFS) :
                                  rule->kind == RULE_READ_ONLY);
}

/* The plan may be older than a mount, as at boot. PID 1 has those of the moment, if the service can see it.
 * A security module would log the attempt. */
static bool ask_for_hidden_mounts(const Run *run, Host *ret) {
        _cleanup_(mount_table_done) MountTable mounts = { 0 };
        const Sandbox *s = run->sandbox;
        char *text;

        if (run->host->n_hidden == 0 || run->evidence->running || s->private_pids.on ||
            s->apparmor_profile.on || s->selinux_context.on || s->smack_process_label.on ||
            ask_text(run->evidence, ASK_PEER_MOUNTS, "1", &text) < 0)
                return false;

        mount_table_parse(text, &mounts);
        host_add_hidden_mounts(s, &run->tree.rules, &mounts, run->host, ret);
        return ret->n_hidden > 0;
}

static void add_hidden_origins(Survey *survey) {
        _cleanup_(map_done) Map rules = { 0 };
        _cleanup_(host_done) Host now = { 0 };
        const Host *host = ask_for_hidden_mounts(survey->run, &now) ? &now : survey->run->host;

        FOREACH_MOUNT_RULE(rule, &survey->tree->rules)
                if (restricts(survey, rule))
                        *map_ensure(&rules, rule->named) = rule;

        FOREACH_ARRAY(m, host->hidden, host->n_hidden) {
                const MountRule *rule = map_get(&rules, m->rule);

                if (rule)
                        add_origin(survey, rule, resolved_path(survey->tree, rule->named), m->path,
                                   make_key(m->device, m->root));
        }
}

static void add_read_only_tree(Survey *survey, const MountRule *rule, const char *path) {
        const Mount *holder = mount_table_find(&survey->tree->mounts, path);
        size_t n;

        if (holder)
                add_origin(survey, rule, path, path, key_of_path(holder, path));

        const Mount *below = mount_table_below(&survey->tree->mounts, path, &n);
        FOREACH_ARRAY(m, below, n)
                if (m->read_only && !mount_is_inaccessible(m) && !mount_is_self_bind(m))
                        add_origin(survey, rule, path, m->path, make_key(m->device, m->root));
}

static void add_read_only_origins(Survey *survey) {
        FOREACH_MOUNT_RULE(rule, &survey->tree->rules)
                if (!restricts(survey, rule))
                        continue;
                else if (!streq(rule->named, "/"))
                        add_read_only_tree(survey, rule, resolved_path(survey->tree, rule->named));
                else /* Whatever is writable there was granted, but hardly so as to reach these. */
                        FOREACH_STRING(path, "/usr", "/etc", "/boot")
                                add_read_only_tree(survey, rule, path);
}

/* Either the unit means it, or warn_of_second_paths() has it. */
static bool is_bound_by_unit(const Sandbox *s, const Origin *origin, const char *second) {
        _cleanup_free_ char *on_host = path_join(s->root_directory.word, origin->rule->named);

        FOREACH_ELEMENT(binds, ((const Setting *[]){ &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(bind, *binds)
                        if (path_below(second, bind->path) &&
                            (streq(second, bind->path) || path_below(bind->source, on_host) ||
                             (path_below(on_host, bind->source) && !streq(bind->source, bind->path))))
                                return true;
        return strv_contains(&s->own_binds, second);
}

/* ReadWritePaths= may name a subdirectory by its second path, just as by its first. */
static bool is_exception(const FileTree *tree, const Origin *origin, const char *shown, const char *second) {
        return mount_rules_at(&tree->rules, second, RULE_WRITABLE) && !streq(shown, origin->top) &&
                !streq(shown, origin->rule->named);
}

static bool is_open(const Survey *survey, const char *shown, const char *second, const char *key) {
        const Mount *there = mount_table_find(&survey->tree->mounts, second),
                    *here = mount_table_find(&survey->tree->mounts, shown);

        /* The unit may have given the files back under their first path, which is no mistake. */
        if (survey->hidden)
                return !path_has_key(survey->tree, shown, key) &&
                        (mount_may_block(there) ||
                         ASK(survey->run->evidence, ASK_ACCESS, .subject = second, .arguments = { R_OK })
                                         .result >= 0 ||
                         ASK(survey->run->evidence, ASK_ACCESS, .subject = second, .arguments = { X_OK })
                                         .result >= 0);

        return !there->read_only && here && here->read_only && service_can_write(survey->tree, second);
}

/* The directory with this key is at or below both the origin's and the mount's. */
static void try_second_path(Survey *survey, const char *key, const char *origin_key, const Mount *m) {
        const Origin *origin = map_get(&survey->origins, origin_key);
        _cleanup_free_ char *mount_key = make_key(m->device, m->root),
                            *second = path_join(m->path, path_below(key, mount_key)),
                            *shown = path_join(origin->path, path_below(key, origin_key));

        if (path_below(second, origin->top) || !path_has_key(survey->tree, second, key) ||
            map_contains(&survey->reported, second) ||
            is_bound_by_unit(survey->run->sandbox, origin, second) ||
            is_exception(survey->tree, origin, shown, second) || !is_open(survey, shown, second, key))
                return;

        Check c = check_begin(survey->run, origin->rule->from);
        _cleanup_free_ char *word = xformat("%s%s", c.sandbox->root_directory.on ? "+" : "", second),
                            *entry = quote_unit_word(word, QUOTE_WORD),
                            *fix = xformat(survey->hidden ?
                                                   "Add InaccessiblePaths=%s, unless the service uses it." :
                                                   "Add ReadOnlyPaths=%s, unless the service writes there.",
                                           entry);

        (void) map_add_key(&survey->reported, second);
        c.entry = origin->rule->named;
        c.path = second;
        check_warn(&c, CODE_SECOND_PATH, fix, "%s is %s, but a second mount has the same files %s as %s",
                   shown, survey->hidden ? "hidden" : "read-only", survey->hidden ? "in reach" : "writable",
                   second);
}

/* Origins and mounts meet by their keys, because there may be thousands of both. */
static void find_second_paths(Survey *survey) {
        _cleanup_(strv_map_done) Map mount_points = { 0 };
        _cleanup_(strv_done) Strv origin_keys = { 0 };

        FOREACH_ARRAY(m, survey->tree->mounts.mounts,
                      survey->origins.n > 0 ? survey->tree->mounts.n_mounts : 0) {
                if (mount_is_inaccessible(m) || mount_is_self_bind(m))
                        continue;

                _cleanup_free_ char *key = make_key(m->device, m->root), *above = xstrdup(key);
                strv_map_add(&mount_points, key, m->path);
                while (path_to_parent(above))
                        if (map_contains(&survey->origins, above))
                                try_second_path(survey, key, above, m);
        }

        MAP_FOREACH(slot, &survey->origins)
                strv_borrow(&origin_keys, slot->key);
        strv_sort(&origin_keys);

        STRV_FOREACH(key, &origin_keys) {
                _cleanup_free_ char *above = xstrdup(*key);

                do {
                        const Strv *paths = map_get(&mount_points, above);

                        if (paths)
                                STRV_FOREACH(path, paths)
                                        try_second_path(survey, *key, *key,
                                                        mount_table_find(&survey->tree->mounts, *path));
                } while (path_to_parent(above));
        }
}

void warn_of_second_mounts(Run *run) {
        /* No directive has looked at the files, or none can be in force. */
        if (!run->tree.sandbox || run->tree.own_namespace == 0)
                return;

        _cleanup_(survey_done) Survey hidden = { .run = run, .tree = &run->tree, .hidden = true },
                                      read_only = { .run = run, .tree = &run->tree };

        add_hidden_origins(&hidden);
        find_second_paths(&hidden);
        add_read_only_origins(&read_only);
        find_second_paths(&read_only);
}
