/* SPDX-License-Identifier: MIT */

/* Settings that systemd loads, and that do nothing because of what else the unit has or lacks. */

#include <linux/capability.h>
#include <linux/sched.h>

#include "generator/lib/finding/cite.h"
#include "no-effect.h"
#include "reset.h"

static bool has_dropped_line(const Report *report, DirectiveId id) {
        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL && streq(f->directive, directives[id].key))
                        return true;
        return false;
}

static void lint_lone_allow_list(const Lint *lint, const Sandbox *s) {
        const Citation citation = { .sandbox = s, .directive = directives + DIRECTIVE_ip_address_allow };

        if (!s->ip_address_allow.on || s->ip_address_deny.on || s->slice_denies_addresses ||
            lint->is_partial || (lint->unit.has_placeholders && template_inserts_lines(lint->text)) ||
            has_dropped_line(lint->report, DIRECTIVE_ip_address_deny))
                return;

        if (s->private_network.on && !s->network_namespace_path.on)
                report_cite(
                        lint->report, &citation, &(Finding){ .status = STATUS_INFO },
                        "an allow list alone restricts nothing, but PrivateNetwork= cuts the network off");
        else
                report_cite(
                        lint->report, &citation,
                        &(Finding){ .status = STATUS_WARN,
                                    .code = CODE_NO_EFFECT,
                                    .fix = "Add IPAddressDeny=any, once the list has all the service's "
                                           "peers and name servers." },
                        "an allow list alone restricts nothing: neither the unit nor a slice above it has "
                        "IPAddressDeny=");
}

/* A user's manager makes the other namespaces from within the user namespace, which then owns them. */
static bool owns_namespace(const Sandbox *s, uint64_t flag) {
        return s->delegate_namespaces.on ? s->delegate_namespaces.number & flag : s->scope == SCOPE_USER;
}

/* The kernel asks for the others in the host's user namespace, or in the one that owns the object. */
static uint64_t useful_in_user_namespace(const Sandbox *s) {
        uint64_t useful = CAPABILITY(CAP_CHOWN) | CAPABILITY(CAP_DAC_OVERRIDE) |
                CAPABILITY(CAP_DAC_READ_SEARCH) | CAPABILITY(CAP_FOWNER) | CAPABILITY(CAP_FSETID) |
                CAPABILITY(CAP_SETFCAP) | CAPABILITY(CAP_SETUID) | CAPABILITY(CAP_SETGID) |
                CAPABILITY(CAP_SETPCAP) | CAPABILITY(CAP_SYS_CHROOT);

        if (owns_namespace(s, UINT64_MAX))
                useful |= CAPABILITY(CAP_SYS_ADMIN);
        if (s->private_network.on && owns_namespace(s, CLONE_NEWNET))
                useful |= CAPABILITY(CAP_NET_BIND_SERVICE) | CAPABILITY(CAP_NET_BROADCAST) |
                        CAPABILITY(CAP_NET_ADMIN) | CAPABILITY(CAP_NET_RAW);
        return useful;
}

/* Every mode of PrivateUsers= makes a user namespace. They differ only in the users that it maps. */
static void lint_confined_capabilities(const Lint *lint, const Sandbox *s) {
        const Citation citation = { .sandbox = s, .directive = directives + DIRECTIVE_ambient_capabilities };
        const Setting *ambient = &s->ambient_capabilities;

        if (!ambient->on || ambient->escaped || !s->private_users.on ||
            (s->private_users.unknown && lint->unit.has_placeholders))
                return;

        uint64_t granted = ambient->number & all_capabilities() &
                (s->capability_bounding_set.on ? s->capability_bounding_set.number : UINT64_MAX);
        uint64_t useless = granted & ~useful_in_user_namespace(s);
        _cleanup_free_ char *names = describe_capabilities(useless ?: granted);

        if (useless != 0)
                report_cite(
                        lint->report, &citation,
                        &(Finding){ .status = STATUS_WARN,
                                    .code = CODE_GRANT_LOST,
                                    .fix = "Remove PrivateUsers=, or the capability if the service can do "
                                           "without it, as with a socket unit for a port below 1024." },
                        "PrivateUsers= makes %s useless: in a user namespace, a capability gives no "
                        "power over the host",
                        names);
        else if (granted != 0)
                report_cite(lint->report, &citation, &(Finding){ .status = STATUS_INFO },
                            "under PrivateUsers=, the service can use %s only on what its user namespace "
                            "maps or owns",
                            names);
}

/* Only a process shows whether its user has such groups. */
static void note_empty_groups(const Lint *lint, Sandbox *s) {
        const Directive *d = directives + DIRECTIVE_supplementary_groups;
        const Line *line = unit_text_last(lint->text, d->key);

        if (!line || !isempty(line->value) || s->supplementary_groups.on || !s->user.on || s->user.escaped ||
            s->scope != SCOPE_SYSTEM)
                return;

        s->empty_groups = (Source){ .file = sandbox_keep(s, line->path), .line = line->number, .value = "" };
        if (!lint->written)
                lint_add(lint, STATUS_INFO, CODE_GROUPS_KEPT, d, line, /* fix= */ NULL,
                         "an empty value drops none of the groups that the user has on the machine");
}

void lint_settings_without_effect(const Lint *lint, Sandbox *s) {
        note_empty_groups(lint, s);
        lint_lone_allow_list(lint, s);
        lint_confined_capabilities(lint, s);
}
