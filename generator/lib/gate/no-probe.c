/* SPDX-License-Identifier: MIT */

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/numbers.h"
#include "host.h"
#include "no-probe.h"

/* Setting up a sandbox and probing it takes some 20 ms of CPU time. This leaves room for a busy machine. */
#define CPU_NEEDED_USEC (2 * USEC_PER_SEC)
#define DEFAULT_TIMEOUT_USEC (90 * USEC_PER_SEC)

/* The first line makes it an allow list or a deny list, and later ones add to that or take from it. */
static bool file_system_is_denied(const UnitText *text, const char *names) {
        bool restricted = false, denied = false;

        FOREACH_LINE(line, text) {
                _cleanup_(strv_done) Strv words = { 0 };
                bool inverted = line->value[0] == '~';

                if (!streq(line->key, "RestrictFileSystems") || !line_is_in(line, unit_text_section(text)))
                        continue;

                if (!restricted)
                        denied = !inverted;
                restricted = !isempty(line->value);

                (void) strv_split_words(&words, line->value + inverted);
                STRV_FOREACH(word, &words)
                        if (word_in(*word, names))
                                denied = inverted;
        }
        return restricted && denied;
}

/* The restriction sticks to the cgroup, so it binds systemd's own setup of every later command. */
static bool setup_is_denied(const UnitText *text) {
        /* The filter goes by magic number, which tmpfs and devtmpfs share. */
        FOREACH_STRING(names, "tmpfs devtmpfs @temporary @basic-api @known", "proc @basic-api @known",
                       "cgroup2 @basic-api @known")
                if (file_system_is_denied(text, names))
                        return true;

        /* A service in a root of its own need not allow the file system that systemd's programs are on. */
        return (unit_text_has_image_root(text) || !isempty(unit_text_value(text, "RootDirectory"))) &&
                file_system_is_denied(text, "ext4 xfs btrfs @common-block @known");
}

/* Each command of a user's service gets a user namespace of its own. From there it cannot join the network
 * or IPC namespace that the first one made, and systemd runs it in the host's. */
static const Line *find_unshareable_namespace(const UnitText *text) {
        FOREACH_STRING(key, "PrivateNetwork", "PrivateIPC")
                if (parse_boolean(unit_text_value(text, key)) > 0 &&
                    ((getuid() != 0 && parse_boolean(unit_text_value(text, "PrivateUsers")) > 0) ||
                     host_implies_private_users()) &&
                    host_allows_namespaces(CLONE_NEWUSER |
                                           (streq(key, "PrivateIPC") ? CLONE_NEWIPC : CLONE_NEWNET)))
                        return unit_text_last(text, key);
        return NULL;
}

/* As in file_system_is_denied(), but a boolean may stand for the list. */
static bool namespace_is_delegated(const UnitText *text, const char *type) {
        bool begun = false, delegated = false;

        FOREACH_LINE(line, text) {
                bool inverted = line->value[0] == '~';

                if (!streq(line->key, "DelegateNamespaces") || !line_is_in(line, unit_text_section(text)))
                        continue;

                int all = parse_boolean(line->value);
                if (all >= 0 || isempty(line->value))
                        delegated = all > 0;
                else if (word_in(type, line->value + inverted))
                        delegated = !inverted;
                else if (!begun)
                        delegated = inverted;
                begun = !isempty(line->value);
        }
        return delegated;
}

/* A delegated namespace belongs to the first command's user namespace, so the same holds for it. */
static const Line *find_delegated_namespace(const UnitText *text) {
        static const struct {
                const char *type, *private_key, *path_key;
        } kinds[] = {
                { .type = "net", .private_key = "PrivateNetwork", .path_key = "NetworkNamespacePath" },
                { .type = "ipc", .private_key = "PrivateIPC", .path_key = "IPCNamespacePath" },
        };

        FOREACH_ELEMENT(kind, kinds) {
                if (!namespace_is_delegated(text, kind->type) || host_systemd_version() < 258)
                        continue;
                if (parse_boolean(unit_text_value(text, kind->private_key)) > 0)
                        return unit_text_last(text, kind->private_key);
                if (!isempty(unit_text_value(text, kind->path_key)))
                        return unit_text_last(text, kind->path_key);
        }
        return NULL;
}

static unsigned file_type(const UnitContext *unit, const char *path) {
        _cleanup_free_ char *resolved = specifiers_resolve(unit, path);

        return resolved ? host_file_type(resolved) : 0;
}

/* Whoever is at the other end of a FIFO or socket takes the first command for the service. */
static NoProbe find_stream(const UnitText *text, const UnitContext *unit) {
        FOREACH_STRING(key, "StandardInput", "StandardOutput", "StandardError") {
                const Line *line = unit_text_last(text, key);
                const char *value = line ? line->value : "";
                const char *path = startswith(value, "file:") ?:
                        startswith(value, "append:")          ?:
                                                                startswith(value, "truncate:");

                if ((streq(value, "fd") || startswith(value, "fd:")) && host_systemd_version() < 262)
                        return (NoProbe){ line, "systemd hands a named descriptor to ExecStart= alone" };
                if (!path)
                        continue;

                /* systemd creates a missing output as a regular file. A missing input may become anything.
                 */
                unsigned type = file_type(unit, path);
                if (S_ISFIFO(type) || S_ISSOCK(type) || (streq(key, "StandardInput") && !S_ISREG(type)))
                        return (NoProbe){
                                line,
                                "systemd opens it for each command, and it is not known to be a regular file"
                        };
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
static const Line *find_lack_of_time(const UnitText *text, const Limits *limits) {
        uint64_t timeout = DEFAULT_TIMEOUT_USEC, usec;
        const Line *set_by = NULL;

        FOREACH_LINE(line, text)
                if (STR_IN_SET(line->key, "TimeoutSec", "TimeoutStartSec") &&
                    line_is_in(line, unit_text_section(text)) &&
                    parse_duration(streq(line->value, "infinity") ? "0" : line->value, USEC_PER_SEC,
                                   &usec)) {
                        timeout = usec == 0 ? DEFAULT_TIMEOUT_USEC : MIN(usec, DEFAULT_TIMEOUT_USEC);
                        set_by = line;
                }

        if (timeout < CPU_NEEDED_USEC)
                return set_by;
        return timeout * limits->cpu_permyriad / 10000 < CPU_NEEDED_USEC ? limits->cpu_quota : NULL;
}

/* Where the host skips such a directive, the probe can run, and has to say so. */
NoProbe no_probe_find(const UnitText *text, const UnitContext *unit, const Limits *limits) {
        const Line *line;

        /* These come first, because an earlier command of the unit's own is then a FAIL. */
        if (unit->scope == SCOPE_USER && (line = find_unshareable_namespace(text)))
                return (NoProbe){ line, "a user manager gives that namespace to the first command alone" };
        if ((line = find_delegated_namespace(text)))
                return (NoProbe){ line,
                                  "DelegateNamespaces= gives that namespace to the first command alone" };

        if (unit->scope == SCOPE_SYSTEM && setup_is_denied(text) && host_restricts_file_systems())
                return (NoProbe){ unit_text_last(text, "RestrictFileSystems"),
                                  "systemd needs a denied file system to set up a second command" };

        /* From 256, a command is born in the cgroup while the one before it is still a zombie there. */
        if (limits->one_task && host_systemd_version() >= 256)
                return (NoProbe){ limits->one_task, "with one task, systemd cannot start a second command" };

        if ((line = find_lack_of_time(text, limits)))
                return (NoProbe){ line,
                                  "a probe might not finish in the time that the service has to start" };
        if ((line = find_credential_socket(text, unit)))
                return (NoProbe){ line,
                                  "systemd fetches it for each command, and it is not known to be a file" };
        return find_stream(text, unit);
}
