/* SPDX-License-Identifier: MIT */

/* The table of those switches. */

#include <linux/capability.h>

#include "generator/lib/unit/groups.h"
#include "side-effects.h"

/* ProtectKernelTunables= denies only _sysctl(), which Linux has removed. */
const SideEffect side_effects[] = {
        { DIRECTIVE_private_devices, "@raw-io", CAPABILITY(CAP_MKNOD) | CAPABILITY(CAP_SYS_RAWIO) },
        { DIRECTIVE_protect_kernel_modules, "@module", CAPABILITY(CAP_SYS_MODULE) },
        { DIRECTIVE_protect_kernel_logs, "syslog", CAPABILITY(CAP_SYSLOG) },
        { DIRECTIVE_protect_clock, "@clock", CAPABILITY(CAP_SYS_TIME) | CAPABILITY(CAP_WAKE_ALARM) },
        { DIRECTIVE_protect_hostname, "sethostname setdomainname", 0 },
};

bool side_effect_applies(const SideEffect *effect, const Sandbox *s) {
        const Setting *setting = s->settings + effect->of;

        return effect->of == DIRECTIVE_protect_hostname ? streq(setting->word, "yes") : setting->on;
}

bool side_effect_has_call(const SideEffect *effect, const char *name, unsigned version) {
        const Group *group = group_find(&system_call_table, effect->calls);
        const Member *member = member_find(&system_call_table, name);

        return group ? member && group_has(group, member, version) : word_in(name, effect->calls);
}
