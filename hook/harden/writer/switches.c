/* SPDX-License-Identifier: MIT */

/* The settings that have one value. */

#include "sections.h"

/* Not here: UMask=, which changes the mode of files, and ProcSubset=, PrivateUsers=, PrivateIPC= and
 * RemoveIPC=, which break work without an error that a short watch would see. */
static const struct {
        const char *key;
        const char *value;
        const char *weaker; /* what an exception may leave of it */
} switches[] = {
        { .key = "NoNewPrivileges", .value = "yes" },
        { .key = "ProtectSystem", .value = "strict", .weaker = "full" },
        { .key = "ProtectHome", .value = "yes", .weaker = "read-only" },
        { .key = "PrivateTmp", .value = "yes" },
        { .key = "PrivateDevices", .value = "yes" },
        { .key = "PrivateNetwork", .value = "yes" },
        { .key = "ProtectClock", .value = "yes" },
        { .key = "ProtectControlGroups", .value = "yes" },
        { .key = "ProtectHostname", .value = "yes" },
        { .key = "ProtectKernelLogs", .value = "yes" },
        { .key = "ProtectKernelModules", .value = "yes" },
        { .key = "ProtectKernelTunables", .value = "yes" },
        { .key = "ProtectProc", .value = "invisible" },
        { .key = "LockPersonality", .value = "yes" },
        { .key = "MemoryDenyWriteExecute", .value = "yes" },
        { .key = "RestrictNamespaces", .value = "yes" },
        { .key = "RestrictRealtime", .value = "yes" },
        { .key = "RestrictSUIDSGID", .value = "yes" },
        { .key = "SystemCallArchitectures", .value = "native" },
};

static void write_switch(Writer *w, const char *key, const char *value, const char *weaker) {
        const Setting *own = sandbox_get(w->own, directive_find(key));
        _cleanup_free_ char *capped = xformat("%s=%s", key, weaker ?: "");
        const Exception *cap = exceptions_find(w->exceptions, EXCEPT_SETTING, capped);

        /* A unit that says "no" or "full" has its reason. */
        if (own->on || own->has_lines ||
            (streq(key, "PrivateNetwork") &&
             (!writer_has_no_network(w) || w->own->network_namespace_path.on)) ||
            writer_leaves_out(w, key))
                return;

        /* Group 0 sees through any other value. */
        if (streq(key, "ProtectProc") && (w->profile->starts_as_root || w->profile->gid == 0))
                value = "ptraceable";

        if (!cap)
                buffer_addf(&w->text, "%s=%s\n", key, value);
        else
                buffer_addf(&w->text, "# It %s.\n%s\n", cap->reason, capped);
}

void write_switches(Writer *w) {
        FOREACH_ELEMENT(s, switches)
                write_switch(w, s->key, s->value, s->weaker);
}
