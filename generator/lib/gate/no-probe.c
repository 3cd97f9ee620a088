/* SPDX-License-Identifier: MIT */

/* Each reason why no probe can run, and whether it applies on this host. */

#include <assert.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/other-settings.h"
#include "host.h"
#include "no-probe.h"

/* Setting up a sandbox and probing it takes some 20 ms of CPU time. This leaves room for a busy machine. */
#define CPU_NEEDED_USEC (2 * USEC_PER_SEC)
#define DEFAULT_TIMEOUT_USEC (90 * USEC_PER_SEC)

static NoProbe because_of_line(const Line *line, const char *why) {
        return (NoProbe){ .key = line->key, .file = line->path, .line = line->number, .why = why };
}

/* For a single value that is on and that nothing implies, so that it has a line. */
static NoProbe because_of_setting(DirectiveId id, const Setting *setting, const char *why) {
        const Source *source = setting_source(setting, NULL);

        return (NoProbe){
                .key = directives[id].key, .file = source->file, .line = source->line, .why = why
        };
}

static NoProbe find_unshareable_namespace(const Sandbox *s) {
        static const struct {
                int flag;
                DirectiveId own, joined;
        } kinds[] = {
                { .flag = CLONE_NEWNET,
                  .own = DIRECTIVE_private_network,
                  .joined = DIRECTIVE_network_namespace_path },
                { .flag = CLONE_NEWIPC,
                  .own = DIRECTIVE_private_ipc,
                  .joined = DIRECTIVE_ipc_namespace_path },
        };

        /* Each command of a user's service gets a user namespace of its own. From there it cannot join the
         * network or IPC namespace that the first one made, and systemd runs it in the host's. */
        FOREACH_ELEMENT(kind, kinds)
                if (s->scope == SCOPE_USER && s->settings[kind->own].on &&
                    ((getuid() != 0 && s->private_users.on) || host_implies_private_users()) &&
                    host_allows_namespaces(CLONE_NEWUSER | kind->flag))
                        return because_of_setting(
                                kind->own, s->settings + kind->own,
                                "a user manager gives that namespace to the first command alone");

        /* A delegated namespace belongs to the first command's user namespace, so the same holds for it. */
        FOREACH_ELEMENT(kind, kinds) {
                DirectiveId id = s->settings[kind->own].on ? kind->own : kind->joined;

                if (s->delegate_namespaces.on && (s->delegate_namespaces.number & (uint64_t) kind->flag) &&
                    s->settings[id].on)
                        return because_of_setting(
                                id, s->settings + id,
                                "DelegateNamespaces= gives that namespace to the first command alone");
        }
        return (NoProbe){ 0 };
}

/* Takes names that count as one. */
static bool file_system_is_denied(const Setting *list, const char *const *names) {
        STRV_FOREACH(word, &list->words)
                if (string_in(*word, names))
                        return !list->allow_list;
        return list->on && list->allow_list;
}

/* The restriction sticks to the cgroup, so it binds systemd's own setup of every later command. */
static bool setup_is_denied(const Sandbox *s) {
        const Setting *list = &s->restrict_file_systems;

        /* The filter goes by magic number, which tmpfs and devtmpfs share. */
        return file_system_is_denied(list, STRINGS("tmpfs", "devtmpfs")) ||
                file_system_is_denied(list, STRINGS("proc")) ||
                file_system_is_denied(list, STRINGS("cgroup2"));
}

/* A service in a root of its own may well deny the host's file system. */
static bool probe_is_denied(const Sandbox *s) {
        if (!s->restrict_file_systems.on || !sandbox_has_root(s))
                return false;

        const char *type = host_file_system_of_probe();
        return file_system_is_denied(&s->restrict_file_systems,
                                     type ? STRINGS(type) : STRINGS("ext4", "xfs", "btrfs"));
}

static unsigned file_type(const UnitContext *unit, const char *path) {
        _cleanup_free_ char *resolved = specifiers_resolve(unit, path);

        return resolved ? host_file_type(resolved) : 0;
}

/* Whoever is at the other end of a FIFO or socket takes the first command for the service. */
static NoProbe find_stream(const UnitText *text, const UnitContext *unit) {
        FOREACH_STRING(key, "StandardInput", "StandardOutput", "StandardError") {
                const Line *line = unit_text_stream(text, key);
                if (!line)
                        continue;

                const char *path = stream_path(line->value);
                if (startswith(line->value, "fd") && host_systemd_version() < 262)
                        return because_of_line(line, "systemd hands a named descriptor to ExecStart= alone");
                if (!path)
                        continue;

                /* systemd creates a missing output as a regular file. A missing input may be anything. */
                unsigned type = file_type(unit, path);
                if (S_ISFIFO(type) || S_ISSOCK(type) || (streq(key, "StandardInput") && !S_ISREG(type)))
                        return because_of_line(line,
                                               "systemd opens it for each command, and it is not known to "
                                               "be a regular file");
        }
        return (NoProbe){ 0 };
}

static bool may_be_socket(const UnitContext *unit, const char *path) {
        _cleanup_free_ char *resolved = specifiers_resolve(unit, path);

        if (!resolved)
                return false;

        /* At boot, its server has not made it yet. */
        unsigned type = host_file_type(resolved);
        return S_ISSOCK(type) || S_ISFIFO(type) ||
                (type == 0 &&
                 (startswith(resolved, "/run/") || startswith(resolved, "/var/run/") ||
                  endswith(resolved, ".sock") || endswith(resolved, ".socket")));
}

static const Line *find_credential_socket(const UnitText *text, const UnitContext *unit) {
        const Line *found = NULL;

        FOREACH_LINE(line, text) {
                if (!startswith(line->key, "LoadCredential") || !line_is_in(line, unit_text_section(text)))
                        continue;

                const char *colon = strchr(line->value, ':');
                if (isempty(line->value))
                        found = NULL;
                else if (colon && may_be_socket(unit, colon + 1))
                        found = line;
        }
        return found;
}

/* Each command has TimeoutStartSec= to itself, and in it the share of a CPU that CPUQuota= leaves. */
static NoProbe find_lack_of_time(const UnitText *text, const Setting *quota) {
        static const char why[] = "a probe might not finish in the time that the service has to start";
        uint64_t usec;
        const Line *line = unit_text_start_timeout(text, &usec);

        if (line && usec < CPU_NEEDED_USEC)
                return because_of_line(line, why);
        if (quota && MIN(usec, DEFAULT_TIMEOUT_USEC) * quota->number / USEC_PER_SEC < CPU_NEEDED_USEC)
                return because_of_setting(DIRECTIVE_cpu_quota, quota, why);
        return (NoProbe){ 0 };
}

/* Where the host skips such a directive, the probe can run, and has to say so. */
NoProbe no_probe_find(const UnitText *text, const UnitContext *unit, const Sandbox *s,
                      const Limits *limits) {
        assert(s->scope == unit->scope);

        /* This comes first, because an earlier command of the unit's own is then a FAIL. */
        NoProbe found = find_unshareable_namespace(s);
        if (found.key)
                return found;

        if (s->scope == SCOPE_SYSTEM && setup_is_denied(s) && host_restricts_file_systems())
                return because_of_line(unit_text_last(text, "RestrictFileSystems"),
                                       "systemd needs a denied file system to set up a second command");
        if (s->scope == SCOPE_SYSTEM && probe_is_denied(s) && host_restricts_file_systems())
                return because_of_line(unit_text_last(text, "RestrictFileSystems"),
                                       "the probe is on a denied file system");

        /* From 256, a command is born in the cgroup while the one before it is still a zombie there. */
        if (limits->one_task && host_systemd_version() >= 256)
                return because_of_setting(DIRECTIVE_tasks_max, limits->one_task,
                                          "with one task, systemd cannot start a second command");

        found = find_lack_of_time(text, limits->cpu_quota);
        if (found.key)
                return found;

        const Line *line = find_credential_socket(text, unit);
        if (line)
                return because_of_line(
                        line, "systemd fetches it for each command, and it is not known to be a file");
        return find_stream(text, unit);
}
