/* SPDX-License-Identifier: MIT */

/* One function, and one wording, for each way in which a setting defeats another. */

#include <arpa/inet.h>

#include "conflicts.h"
#include "generator/lib/model/items.h"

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

uint64_t ambient_capabilities_wanted(const Sandbox *s, uint64_t bounding_set, size_t n_known) {
        uint64_t listed = s->ambient_capabilities.number;

        /* Only an inverted list has so high a bit, and it means "whatever else there is". */
        if (capability_in(listed, CAPABILITY_MAX))
                return listed & bounding_set;
        return n_known < 64 ? listed & ((UINT64_C(1) << n_known) - 1) : listed;
}

void fail_ambient_outside_bounding_set(Check *c, const char *names) {
        check_fail(c, CODE_GRANT_LOST,
                   "Keep it in CapabilityBoundingSet=, and remove any Protect*= or PrivateDevices= that "
                   "drops it.",
                   "the service does not get %s", names);
}

void fail_hidden_null(Check *c) {
        check_fail(c, CODE_GRANT_LOST, "Remove the setting that hides it.", "/dev/null is not there");
}

void fail_second_bind(Check *c, const Entry *bind) {
        check_fail(c, CODE_OVERRIDDEN, "Keep one of the bind mounts.",
                   "%s does not show %s: another bind mount has the same target", bind->path, bind->source);
}

void fail_bind_wins(Check *c, const char *path, const char *state) {
        check_fail(c, CODE_OVERRIDDEN, "Remove the bind mount, or this setting.",
                   "%s is %s: a bind mount on the same path wins", path, state);
}

char *advise_on_executable_mount(const Sandbox *s, const char *path) {
        return xformat("Add NoExecPaths=%s%s, or ExecPaths= if the service runs or loads code from there.",
                       s->root_directory.on ? "+" : "", path);
}

void fail_stays_executable(Check *c, const char *path) {
        _cleanup_free_ char *fix = advise_on_executable_mount(c->sandbox, path);

        check_fail(c, CODE_STAYS_EXECUTABLE, fix,
                   "%s is both writable and executable: systemd skips it for having a mount of its own",
                   path);
}

void report_dropped_entry(Check *c, const Entry *entry, const char *state) {
        const Citation citation = {
                .sandbox = c->sandbox, .directive = c->directive, .item = entry->path, .path = entry->path
        };
        _cleanup_free_ char *fix =
                xformat("Write %s=%s+%s.", c->directive->key, entry->optional ? "-" : "", entry->path);
        const Finding f = { .status = state ? STATUS_FAIL : STATUS_WARN,
                            .code = CODE_PATH_WITHOUT_PLUS,
                            .fix = fix };

        c->n_problems++;
        if (state)
                report_cite(c->run->report, &citation, &f,
                            "%s is %s: under RootDirectory=, a path without + names the host's", entry->path,
                            state);
        else
                report_cite(c->run->report, &citation, &f,
                            "%s names a host path outside RootDirectory=, so systemd drops the entry",
                            entry->path);
}
