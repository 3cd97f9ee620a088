/* SPDX-License-Identifier: MIT */

#include "obstacle.h"
#include "basic/fileio.h"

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

static bool file_mentions(const char *path, const char *word) {
        _cleanup_(buffer_done) Buffer content = { 0 };

        return read_file(path, &content) >= 0 && strstr(content.text, word);
}

/* Where the host skips the directive, the probe can run, and has to say so. */
static bool host_restricts_file_systems(Scope scope) {
        return scope == SCOPE_SYSTEM && file_mentions("/sys/kernel/security/lsm", "bpf") &&
                file_mentions("/proc/1/maps", "/libbpf.");
}

Obstacle obstacle_find(const UnitText *text, Scope scope) {
        FOREACH_STRING(key, "StandardInput", "StandardOutput", "StandardError") {
                const Line *line = unit_text_last(text, key);

                if (line && (streq(line->value, "fd") || startswith(line->value, "fd:")))
                        return (Obstacle){ line, "systemd hands a named descriptor to ExecStart= alone" };
        }

        if (setup_is_denied(text) && host_restricts_file_systems(scope))
                return (Obstacle){ unit_text_last(text, "RestrictFileSystems"),
                                   "systemd needs a denied file system to set up a second command" };

        /* From 257, a command is born in the cgroup while the one before it is still a zombie there. */
        uint64_t tasks;
        if (parse_u64(unit_text_value(text, "TasksMax"), 0, &tasks) >= 0 && tasks == 1 &&
            installed_systemd_version() >= 257)
                return (Obstacle){ unit_text_last(text, "TasksMax"),
                                   "with one task, systemd cannot start a second command" };

        return (Obstacle){ 0 };
}
