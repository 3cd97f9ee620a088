/* SPDX-License-Identifier: MIT */

/* Asks the sandbox's mount rules whether a file is hidden, and where a bind could show it. */

#include <sched.h>
#include <unistd.h>

#include "bind.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/unit/quote.h"
#include "generator/lib/unit/specifiers.h"
#include "host.h"

/* What the service sees at a path. */
typedef enum View {
        VIEW_HOST,
        VIEW_TMPFS,        /* systemd creates mount points there as needed. */
        VIEW_FOREIGN,      /* Another directory or an image, where no mount point should be created. */
        VIEW_INACCESSIBLE, /* Nothing can be mounted there. */
} View;

static bool has_new_root(const Sandbox *s) {
        return sandbox_has_image_root(s) || (s->root_directory.on && !streq(s->root_directory.word, "/"));
}

/* Only these lead to our files through a symlink. Looking at any other path could trigger an automount,
 * which the manager cannot serve while it waits for its generators. */
static char *follow_known_links(const MountRule *rule, const void *sandbox) {
        if (!has_new_root(sandbox) &&
            (path_below(rule->named, "/lib") || path_below(rule->named, "/var/run")))
                return path_resolve("", rule->named);
        return xstrdup(rule->named);
}

static bool shows_other_files(const MountRule *rule) {
        return (rule->kind & RULE_REPLACES) && rule->entry && !streq(rule->entry->source, rule->entry->path);
}

static View view_of(const Sandbox *s, const MountRules *rules, const char *path) {
        const MountRule *rule = mount_rules_decide(rules, path, RULE_INACCESSIBLE | RULE_REPLACES);

        if (rule && (rule->kind & RULE_INACCESSIBLE))
                return VIEW_INACCESSIBLE;
        if (has_new_root(s) && (!rule || streq(rule->path, "/")))
                return path_below(path, "/run") ? VIEW_TMPFS : VIEW_FOREIGN;
        if (!rule)
                return VIEW_HOST;
        if (rule->kind & RULE_TMPFS)
                return VIEW_TMPFS;

        /* Of several binds on one path, systemd may keep any. */
        FOREACH_MOUNT_RULE(other, rules)
                if ((other->kind & RULE_BIND) && streq(other->path, rule->path) && shows_other_files(other))
                        return VIEW_FOREIGN;
        return VIEW_HOST;
}

static bool is_noexec(const MountRules *rules, const char *path) {
        const MountRule *rule = mount_rules_decide(rules, path, RULE_NOEXEC | RULE_EXEC);

        return rule && (rule->kind & RULE_NOEXEC);
}

static bool namespace_will_be_made(const Sandbox *s, const MountRules *rules) {
        /* For these, systemd fails the start rather than go without one. */
        if (has_new_root(s) || s->private_users.on)
                return true;
        FOREACH_MOUNT_RULE(rule, rules)
                if (shows_other_files(rule))
                        return true;

        if (s->scope == SCOPE_USER && getuid() != 0)
                return host_implies_private_users() && host_allows_namespaces(CLONE_NEWUSER | CLONE_NEWNS);
        return host_allows_namespaces(CLONE_NEWNS);
}

/* The generator asks about the same two paths for every unit. */
static const char *resolve_once(const char *path) {
        static Map known;
        void **slot = map_ensure(&known, path);

        return *slot = *slot ?: path_resolve("", path);
}

void bind_choose(const Sandbox *s, BindOf what, const char *path, bool unreadable, Bind *ret) {
        /* The probe's first place has the name under which its standard error should appear in the journal.
         * The last places exist already, so they need no right to create a mount point. */
        static const char *const places[][2] = {
                [BIND_OF_PROBE] = { "/run/" PLAN_DIR_NAME "/" PROGRAM_NAME, PROBE_PATH },
                [BIND_OF_PLAN] = { "/run/" PLAN_DIR_NAME "/plan", LIBEXEC_DIR "/plan" },
        };
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        _cleanup_free_ char *expanded = specifiers_resolve(&(UnitContext){ .scope = s->scope }, path);
        const char *real = resolve_once(expanded ?: path);

        mount_rules_load_resolved(s, follow_known_links, s, &rules);
        *ret = (Bind){ .path = xstrdup(path) };

        View view = view_of(s, &rules, real);
        if (!unreadable &&
            (view == VIEW_HOST || (view == VIEW_TMPFS && (!has_new_root(s) || what == BIND_OF_PLAN)))) {
                /* A mount of its own is exempt from NoExecPaths=. ExecPaths= would make it writable. */
                ret->needed = view == VIEW_TMPFS || (what == BIND_OF_PROBE && is_noexec(&rules, real));
                return;
        }

        /* Without a namespace nothing is hidden, and a bind to another place would fail the start. */
        if (!unreadable && !namespace_will_be_made(s, &rules))
                return;

        const char *best = NULL;
        int best_score = 0;
        FOREACH_ELEMENT(place, places[what]) {
                View there = view_of(s, &rules, *place);
                bool may_create = s->scope == SCOPE_SYSTEM || access(*place, F_OK) >= 0;
                int score = there == VIEW_TMPFS || (there == VIEW_HOST && may_create) ?
                        2 :
                        there == VIEW_FOREIGN;

                if (score > best_score) {
                        best = *place;
                        best_score = score;
                }
        }

        if (best)
                replace_string(&ret->path, xstrdup(best));
        ret->needed = best;
}

void bind_done(Bind *bind) {
        free(bind->path);
}

void bind_add_line(const Bind *bind, const char *path, Buffer *drop_in) {
        if (!bind->needed)
                return;

        /* The paths keep their specifiers. With "-", a missing file fails the probe alone, and so cannot
         * stop a service in warn mode. */
        _cleanup_free_ char *source = quote_unit_word(path, QUOTE_BACKSLASH | QUOTE_COLON),
                            *target = quote_unit_word(bind->path, QUOTE_BACKSLASH | QUOTE_COLON);
        buffer_addf(drop_in, "BindReadOnlyPaths=\"-%s\":\"%s\"\n", source, target);
}
