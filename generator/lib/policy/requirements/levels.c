/* SPDX-License-Identifier: MIT */

/* The values of each choice, from the loosest to the strictest. */

#include "levels.h"

#define LEVELS_MAX 4

/* Element i names the values whose bits are the i + 1 lowest. */
static const char *const ladders[_DIRECTIVE_MAX][LEVELS_MAX] = {
        [DIRECTIVE_protect_system] = { "yes", "full", "strict" },
        [DIRECTIVE_protect_home] = { "read-only", "tmpfs", "yes" },
        [DIRECTIVE_private_tmp] = { "yes connected", "disconnected" },
        [DIRECTIVE_protect_proc] = { "noaccess", "invisible", "ptraceable" },
        [DIRECTIVE_proc_subset] = { "pid" },
        [DIRECTIVE_mount_flags] = { "slave", "private" },
        [DIRECTIVE_private_users] = { "full", "identity", "yes self" },
        [DIRECTIVE_protect_hostname] = { "private", "yes" },
        [DIRECTIVE_keyring_mode] = { "shared", "private" },
        [DIRECTIVE_notify_access] = { "all", "exec", "main", "none" },
        [DIRECTIVE_device_policy] = { "closed", "strict" },
};

unsigned level_of(const Directive *d, const char *word) {
        const char *const *ladder = ladders[d - directives];

        /* One makes the tree read-only, one hides the host's, and one does both. */
        if (d == directives + DIRECTIVE_protect_control_groups)
                return STR_IN_SET(word, "yes", "strict") |
                        (unsigned) STR_IN_SET(word, "private", "strict") << 1;
        if (!ladder[0])
                return streq(word, directive_boolean(d, true));

        for (unsigned i = 0; i < LEVELS_MAX && ladder[i]; i++)
                if (word_in(word, ladder[i]))
                        return (2U << i) - 1;
        return 0;
}
