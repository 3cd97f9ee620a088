/* SPDX-License-Identifier: MIT */

#include <arpa/inet.h>

#include "conflicts.h"

unsigned conflicts_of_memory_limit(const Sandbox *s, Report *report) {
        if (s->memory_max.on ||
            !(s->memory_high.on || s->memory_swap_max.on || s->memory_zswap_max.on || s->memory_min.on ||
              s->memory_low.on))
                return 0;

        report_cite(report, &(Citation){ .sandbox = s, .directive = directives + DIRECTIVE_memory_limit },
                    &(Finding){ .status = STATUS_FAIL,
                                .code = CODE_OVERRIDDEN,
                                .fix = "Write MemoryMax= instead." },
                    "systemd ignores it beside any newer Memory*= setting");
        return 1;
}

unsigned conflicts_of_address_deny(const Sandbox *s, Report *report) {
        const Citation citation = { .sandbox = s, .directive = directives + DIRECTIVE_ip_address_deny };
        Finding f = {
                .status = STATUS_FAIL,
                .code = CODE_ALLOW_WINS,
                .fix = "Move the service to another slice, or list it in the unit's own IPAddressAllow=.",
        };
        bool all_allowed = true;
        unsigned n = 0;

        FOREACH_ARRAY(denied, s->ip_address_deny.prefixes, s->ip_address_deny.n_prefixes) {
                all_allowed = all_allowed && setting_covers(&s->ip_address_allow, denied);

                /* An allow list anywhere above wins over the unit's deny list. */
                FOREACH_ARRAY(allowed, s->slice_allows, s->n_slice_allows) {
                        const Prefix *both = prefix_contains(denied, allowed) ? allowed :
                                prefix_contains(allowed, denied)              ? denied :
                                                                                NULL;
                        char text[INET6_ADDRSTRLEN];

                        if (!both || setting_covers(&s->ip_address_allow, both))
                                continue;

                        report_cite(report, &citation, &f,
                                    "%s/%u is denied, but %s allows it, and that wins",
                                    inet_ntop((int) both->family, both->bytes, text, sizeof(text)) ?: "?",
                                    both->length, allowed->slice);
                        n++;
                }
        }

        f.fix = "Narrow IPAddressAllow=, which always wins.";
        if (all_allowed)
                report_cite(report, &citation, &f, "every denied address is also allowed");
        return n + all_allowed;
}
