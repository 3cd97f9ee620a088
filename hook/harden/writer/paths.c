/* SPDX-License-Identifier: MIT */

/* Opens again what the switches made read-only, and closes the ways out that they leave to root. */

#include "generator/lib/basic/path.h"
#include "generator/lib/model/mount-rules.h"
#include "hook/harden/rules/own-directories.h"
#include "hook/watch/fix/spelling.h"
#include "probe/rules/bypass/broker-table.h"
#include "sections.h"

#define BINFMT_MISC "/proc/sys/fs/binfmt_misc"
#define WRITE_RULES (RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS | RULE_IMPLICIT)

typedef struct Grants {
        Lines paths;
        Lines directories[ELEMENTSOF(directory_kinds)];
        mode_t modes[ELEMENTSOF(directory_kinds)];
} Grants;

static void grants_done(Grants *g) {
        lines_done(&g->paths);
        FOREACH_ELEMENT(lines, g->directories)
                lines_done(lines);
}

static char *resolve(const MountRule *rule, const void *root) {
        return path_resolve(root, rule->named);
}

/* A unit may say /var/run for /run. */
static void load_rules(const Writer *w, const Sandbox *s, MountRules *ret) {
        mount_rules_load_resolved(s, resolve, w->profile->root, ret);
}

static bool is_closed(const MountRules *rules, const char *path) {
        const MountRule *rule = mount_rules_decide(rules, path, WRITE_RULES);

        return rule && rule->kind & (RULE_INACCESSIBLE | RULE_READ_ONLY);
}

static const Exception *find_write_below(const Writer *w, const char *dir) {
        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_WRITE)
                if (path_below(x->item, dir))
                        return x;
        return NULL;
}

/* The path as one word of a list. One that no unit file can hold gives way to a directory above it. */
static char *spell(const char *path) {
        _cleanup_free_ char *item = xstrdup(path);

        do {
                _cleanup_free_ char
                        *why = NULL,
                        *line = change_spell(
                                &(Change){ .kind = CHANGE_ALLOW,
                                           .key = "ReadWritePaths",
                                           .item = item,
                                           .optional = !word_in(
                                                   item, "/etc /run /tmp /var /var/lib /var/log /var/tmp") },
                                &why);
                if (line)
                        return xstrdup(strchr(line, '=') + 1);
        } while (path_to_parent(item));
        return NULL;
}

static void add_grant(const Writer *w, const Exception *x, Grants *g) {
        mode_t mode;
        const DirectoryKind *kind = directory_kind_for(w->profile, x->item, &mode);
        const size_t i = kind ? (size_t) (kind - directory_kinds) : 0;

        if (kind && (g->directories[i].words.n == 0 || g->modes[i] == mode)) {
                lines_add(g->directories + i, path_basename(x->item), x->reason);
                g->modes[i] = mode;
                return;
        }

        _cleanup_free_ char *word = spell(x->item);
        if (word)
                lines_add(&g->paths, word, x->reason);
}

static void write_grants(Writer *w) {
        _cleanup_(mount_rules_done) MountRules before = { 0 }, after = { 0 };
        _cleanup_(grants_done) Grants g = { 0 };
        _cleanup_(sandbox_done) Sandbox s;
        const char *last = NULL;

        writer_sandbox(w, &s);
        load_rules(w, w->own, &before);
        load_rules(w, &s, &after);

        /* The list has a directory before what is in it. */
        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_WRITE) {
                const bool is_run = streq(x->item, "/run") && streq(s.protect_system.word, "strict") &&
                        !streq(w->own->protect_system.word, "strict");

                if (is_closed(&before, x->item) || (!is_closed(&after, x->item) && !is_run) ||
                    (last && path_below(x->item, last) &&
                     mount_rules_decide(&after, x->item, WRITE_RULES) ==
                             mount_rules_decide(&after, last, WRITE_RULES)))
                        continue;

                add_grant(w, x, &g);
                last = x->item;
        }

        for (size_t i = 0; i < ELEMENTSOF(directory_kinds); i++) {
                const char *key = directory_kinds[i].key;

                lines_write(g.directories + i, key, w);
                if (g.directories[i].words.n > 0 && g.modes[i] != 0755)
                        buffer_addf(&w->text, "%sMode=%04o\n", key, g.modes[i]);
                if (g.directories[i].words.n > 0 && streq(key, "RuntimeDirectory"))
                        buffer_add(&w->text, "RuntimeDirectoryPreserve=yes\n");
        }
        lines_write(&g.paths, "ReadWritePaths", w);
}

static bool unit_names(const Writer *w, const char *path) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };

        load_rules(w, w->own, &rules);
        return mount_rules_at(&rules, path, RULE_ANY & ~RULE_IMPLICIT);
}

/* ProtectKernelTunables= and its like keep /run out of ProtectSystem=strict. */
static void write_read_only(Writer *w) {
        _cleanup_(sandbox_done) Sandbox s;
        _cleanup_(strv_done) Strv words = { 0 };

        writer_sandbox(w, &s);
        if (!streq(s.protect_system.word, "strict") ||
            exceptions_find(w->exceptions, EXCEPT_SETTING, "ReadOnlyPaths"))
                return;

        if (!exceptions_find(w->exceptions, EXCEPT_WRITE, "/run") && !unit_names(w, "/run")) {
                buffer_add(&w->text, "ReadOnlyPaths=/run\n");
                return;
        }

        FOREACH_STRING(dir, "/run/systemd", "/run/udev")
                if (w->profile->starts_as_root && !find_write_below(w, dir) && !unit_names(w, dir))
                        strv_consume(&words, xformat("-%s", dir));

        _cleanup_free_ char *list = strv_join(&words, " ");
        if (words.n > 0)
                buffer_addf(&w->text,
                            "# As root, it could have programs run by a file in these.\nReadOnlyPaths=%s\n",
                            list);
}

static void write_hidden_sockets(Writer *w) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        _cleanup_(strv_done) Strv words = { 0 };
        struct stat st;

        load_rules(w, w->own, &rules);
        FOREACH_ARRAY(b, brokers, n_brokers) {
                _cleanup_free_ char *path = xstrdup(b->socket);

                if (b->hide_directory)
                        (void) path_to_parent(path);
                if (b->socket[0] != '/' || (b->obeys == OBEYS_ROOT && !w->profile->starts_as_root) ||
                    (b->only_network && !writer_has_no_network(w)) ||
                    (!b->always_there && !profile_stat(w->profile, b->socket, &st)) ||
                    mount_rules_decide(&rules, b->socket, RULE_INACCESSIBLE) || find_write_below(w, path))
                        continue;

                const Exception *x = exceptions_find(w->exceptions, EXCEPT_SOCKET, b->socket) ?:
                        exceptions_find(w->exceptions, EXCEPT_SOCKET, path);
                if (x)
                        buffer_addf(&w->text, "# %s stays within reach: it %s.\n", b->socket, x->reason);
                else
                        strv_consume(&words, xformat("-%s", path));
        }

        _cleanup_free_ char *list = strv_join(&words, " ");
        if (words.n > 0 && !writer_leaves_out(w, "InaccessiblePaths"))
                buffer_addf(&w->text,
                            "# These daemons would act for it, outside its sandbox.\nInaccessiblePaths=%s\n",
                            list);
}

static bool setting_has_path(const Setting *setting, const char *path) {
        FOREACH_ENTRY(entry, setting)
                if (streq(entry->path, path))
                        return true;
        return false;
}

/* Only root could write there. */
static void complete_kernel_tunables(Writer *w) {
        _cleanup_(sandbox_done) Sandbox s;

        writer_sandbox(w, &s);
        if (!w->profile->starts_as_root || !s.protect_kernel_tunables.on || sandbox_has_root(&s) ||
            exceptions_find(w->exceptions, EXCEPT_SETTING, "ProtectKernelTunables"))
                return;

        const bool hides = !s.proc_subset.on && !unit_names(w, BINFMT_MISC) &&
                !exceptions_find(w->exceptions, EXCEPT_SETTING, "InaccessiblePaths"),
                   binds = streq(s.protect_control_groups.word, "yes") && !s.private_network.on &&
                !setting_has_path(&s.bind_read_only_paths, "/sys") &&
                !exceptions_find(w->exceptions, EXCEPT_SETTING, "BindReadOnlyPaths");
        if (hides || binds)
                buffer_addf(&w->text, "# ProtectKernelTunables= alone may leave these writable.\n%s%s",
                            hides ? "InaccessiblePaths=-" BINFMT_MISC "\n" : "",
                            binds ? "BindReadOnlyPaths=/sys\n" : "");
}

void write_paths(Writer *w) {
        write_read_only(w);
        write_grants(w);
        write_hidden_sockets(w);
        complete_kernel_tunables(w);
}
