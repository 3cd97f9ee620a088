/* SPDX-License-Identifier: MIT */

#include <sched.h>
#include <unistd.h>

#include "host.h"
#include "obstacle.h"

/* The first line makes it an allow list or a deny list, and later ones add to that or take from it. */
static bool file_system_is_denied(const UnitText *text, const char *names) {
        bool restricted = false, denied = false;

        FOREACH_LINE(line, text) {
                _cleanup_(strv_done) Strv words = { 0 };
                bool inverted = line->value[0] == '~';

                if (!streq(line->key, "RestrictFileSystems") || !line_is_in(line, "Service"))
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
        return (!isempty(unit_text_value(text, "RootImage")) ||
                !isempty(unit_text_value(text, "RootDirectory"))) &&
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

/* Where the host skips such a directive, the probe can run, and has to say so. */
Obstacle obstacle_find(const UnitText *text, Scope scope) {
        FOREACH_STRING(key, "StandardInput", "StandardOutput", "StandardError") {
                const Line *line = unit_text_last(text, key);

                if (line && (streq(line->value, "fd") || startswith(line->value, "fd:")))
                        return (Obstacle){ line, "systemd hands a named descriptor to ExecStart= alone" };
        }

        if (scope == SCOPE_SYSTEM && setup_is_denied(text) && host_restricts_file_systems())
                return (Obstacle){ unit_text_last(text, "RestrictFileSystems"),
                                   "systemd needs a denied file system to set up a second command" };

        /* From 257, a command is born in the cgroup while the one before it is still a zombie there. */
        uint64_t tasks;
        if (parse_u64(unit_text_value(text, "TasksMax"), 0, &tasks) >= 0 && tasks == 1 &&
            host_systemd_version() >= 257)
                return (Obstacle){ unit_text_last(text, "TasksMax"),
                                   "with one task, systemd cannot start a second command" };

        return (Obstacle){ scope == SCOPE_USER ? find_unshareable_namespace(text) : NULL,
                           "a user manager gives that namespace to the first command alone" };
}
