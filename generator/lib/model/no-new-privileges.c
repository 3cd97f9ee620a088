/* SPDX-License-Identifier: MIT */

/* The kernel takes a seccomp filter only from a process with CAP_SYS_ADMIN or with no_new_privs. */

#include "no-new-privileges.h"
#include "call-filter.h"

static const Directive *first_with_filter(const Sandbox *s) {
        static const DirectiveId also_filtered[] = {
                DIRECTIVE_private_devices, DIRECTIVE_protect_kernel_tunables,
                DIRECTIVE_protect_kernel_modules, DIRECTIVE_protect_kernel_logs, DIRECTIVE_protect_hostname
        };

        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_SECCOMP && d->syntax != SYNTAX_ERRNO && sandbox_get(s, d)->on)
                        return d;
        FOREACH_ELEMENT(id, also_filtered)
                if (s->settings[*id].on)
                        return directives + *id;
        return NULL;
}

/* From 255 on, systemd keeps the capability while it loads the filters, if they let it drop it later. */
static bool can_drop_capability_afterwards(const Sandbox *s) {
        CallFilter filter;

        call_filter_load(s, &filter);
        return s->version >= 255 && call_filter_allows(&filter, "capget") &&
                call_filter_allows(&filter, "capset") && call_filter_allows(&filter, "prctl");
}

/* In it, the process has every capability. From 254 on, a user manager makes one where it needs one. */
static bool has_user_namespace(const Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on && s->version >= 254 &&
                    (d->mechanism == BY_MOUNT || d->mechanism == BY_NAMESPACE ||
                     streq(d->key, "ProtectClock")) &&
                    !STR_IN_SET(d->key, "ProtectProc", "ProcSubset", "MountFlags"))
                        return true;
        return s->private_users.on;
}

const Directive *no_new_privileges_implied_by(const Sandbox *s) {
        const Directive *d = first_with_filter(s);

        if (!d || s->no_new_privileges.on)
                return NULL;
        if (s->scope == SCOPE_USER)
                return has_user_namespace(s) || sandbox_credentials(s).root_user ? NULL : d;
        return sandbox_credentials(s).root_user || can_drop_capability_afterwards(s) ? NULL : d;
}
