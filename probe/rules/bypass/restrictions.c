/* SPDX-License-Identifier: MIT */

/* Sums the settings up by what they restrict. */

#include <sys/socket.h>

#include "generator/lib/unit/address-families.h"
#include "restrictions.h"

const Directive *restriction_of_files(const Sandbox *s) {
        /* PrivateTmp= is not among them: it keeps others from the service's files. */
        static const DirectiveId ids[] = {
                DIRECTIVE_root_image,
                DIRECTIVE_root_mstack,
                DIRECTIVE_root_directory,
                DIRECTIVE_protect_system,
                DIRECTIVE_protect_home,
                DIRECTIVE_inaccessible_paths,
                DIRECTIVE_read_only_paths,
                DIRECTIVE_no_exec_paths,
                DIRECTIVE_temporary_file_system,
                DIRECTIVE_private_devices,
                DIRECTIVE_protect_kernel_tunables,
                DIRECTIVE_protect_kernel_modules,
                DIRECTIVE_protect_kernel_logs,
                DIRECTIVE_protect_control_groups,
        };

        FOREACH_ELEMENT(id, ids)
                if (is_restricting(s->settings + *id))
                        return directives + *id;
        return NULL;
}

const Directive *restriction_of_privileges(const Sandbox *s) {
        if (is_restricting(&s->dynamic_user))
                return directives + DIRECTIVE_dynamic_user;
        if (is_restricting(&s->user) && !sandbox_credentials(s).root_user)
                return directives + DIRECTIVE_user;
        if (is_restricting(&s->capability_bounding_set) && s->capability_bounding_set.number != UINT64_MAX)
                return directives + DIRECTIVE_capability_bounding_set;
        return NULL;
}

static bool denies_every_address(const Sandbox *s) {
        FOREACH_ARRAY(allowed, s->ip_address_allow.prefixes, s->ip_address_allow.n_prefixes)
                if (allowed->length == 0)
                        return false;

        FOREACH_ARRAY(denied, s->ip_address_deny.prefixes, s->ip_address_deny.n_prefixes)
                if (denied->length == 0)
                        return is_restricting(&s->ip_address_deny);
        return false;
}

const Directive *restriction_of_packets(const Sandbox *s) {
        const Setting *interfaces = &s->restrict_network_interfaces;

        if (is_restricting(&s->private_network))
                return directives + DIRECTIVE_private_network;
        if (denies_every_address(s))
                return directives + DIRECTIVE_ip_address_deny;
        if (is_restricting(interfaces) && interfaces->allow_list && interfaces->words.n == 1 &&
            strv_contains(&interfaces->words, "lo"))
                return directives + DIRECTIVE_restrict_network_interfaces;
        return NULL;
}

const Directive *restriction_of_network(const Sandbox *s) {
        const Directive *d = restriction_of_packets(s);

        if (!d && !family_is_allowed(s, AF_INET) && !family_is_allowed(s, AF_INET6))
                return directives + DIRECTIVE_restrict_address_families;
        return d;
}

bool family_is_allowed(const Sandbox *s, int family) {
        const Setting *list = &s->restrict_address_families;
        bool listed = false;

        STRV_FOREACH(name, &list->words)
                listed = listed || address_family_from_name(*name) == family;
        return !is_restricting(list) || listed == list->allow_list;
}

bool may_open_family(const Sandbox *s, const CallFilter *filter, int family) {
        return family_is_allowed(s, family) && call_filter_allows(filter, "socket");
}
