/* SPDX-License-Identifier: MIT */

/* InaccessiblePaths=, ProtectHome= and PrivateTmp=: paths that the service must not see. */

#include "index.h"
#include "path-entries.h"

Outcome test_inaccessible(Check *c, const Covered *entry) {
        const Place *place = &entry->place;

        if (place_is_masked(c->tree, place))
                return OUTCOME_HOLDS;

        if (place_is_absent(place)) {
                /* Gone with a tmpfs or bind above it. */
                if (host_path_exists(place->host) && !entry->dropped)
                        return OUTCOME_HOLDS_ANYWAY;
                warn_if_absent(c, entry);
        } else if (place->error < 0 && !place->mount)
                check_unverified(c, place->error, "cannot look at %s", entry->path);
        else
                return entry_fail(c, entry,
                                  place->error < 0 ? "guarded only by file permissions" : "accessible");
        return OUTCOME_NOTHING;
}

static bool is_visible(const Check *c, const Place *place) {
        return !place_is_masked(c->tree, place);
}

void check_inaccessible_paths(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_listed_paths(c, test_inaccessible, &tally);
        tally_report(c, &tally, "inaccessible");
        warn_of_second_paths(c, RULE_INACCESSIBLE, is_visible);
}

static Outcome test_empty_home(Check *c, const Covered *entry) {
        const Place *place = &entry->place;

        if (place_is_masked(c->tree, place))
                return OUTCOME_HOLDS_ANYWAY;
        if (!entry_has_flags(c, entry))
                return OUTCOME_NOTHING;
        if (!place_is_fresh_tmpfs(c->tree, place))
                return entry_fail(c, entry, "not replaced by an empty tmpfs");

        if (!place->read_only && service_can_write(c->tree, place->path))
                check_warn(
                        c, CODE_STAYS_WRITABLE,
                        "Use TemporaryFileSystem= with :ro, or ProtectHome=yes if nothing is bound there.",
                        "the tmpfs on %s is writable, although the manual says read-only", entry->path);
        return OUTCOME_HOLDS;
}

void check_protect_home(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        if (streq(c->setting->word, "read-only"))
                check_implied_read_only(c);
        else if (streq(c->setting->word, "yes")) {
                test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &tally);
                tally_report(c, &tally, "inaccessible");
                warn_of_second_paths(c, RULE_INACCESSIBLE, is_visible);
        } else {
                test_implied_paths(c, RULE_TMPFS, test_empty_home, &tally);
                tally_report(c, &tally, "hidden by an empty tmpfs");
        }
}

static Outcome test_private_tmp(Check *c, const Covered *entry) {
        const Place *place = &entry->place;
        bool bound_over = mount_rules_at(&c->tree->rules, place->path, RULE_BIND);
        Covered required = *entry;

        if (place_is_masked(c->tree, place))
                return OUTCOME_HOLDS_ANYWAY;
        if (place_is_absent(place) || source_is_gone(c, entry->path, place))
                return OUTCOME_NOTHING;

        bool shared = c->tree->own_namespace == 0 || place_is_hosts(place);
        if (!shared && !bound_over && place->mount && endswith(place->mount->root, "/systemd/empty")) {
                check_warn(c, CODE_PRIVATE_TMP_UNUSABLE, "Free some space there, or make it writable.",
                           "%s is empty and read-only, because systemd could not create a private one",
                           entry->path);
                return OUTCOME_HOLDS;
        }

        if (!shared && !bound_over && !place->mount && place->error < 0) {
                check_unverified(c, place->error, "cannot look at %s", entry->path);
                return OUTCOME_NOTHING;
        }

        if (!shared && !bound_over &&
            (!place->mount || (place->is_mount_point && strstr(place->mount->root, "/systemd-private-")) ||
             ((streq(c->setting->word, "disconnected") || c->evidence->running) &&
              place_is_fresh_tmpfs(c->tree, place))))
                return OUTCOME_HOLDS;

        if (streq(entry->path, "/var/tmp") && streq(c->setting->word, "disconnected") && !bound_over &&
            c->sandbox->version > KNOWN_SYSTEMD_VERSION) {
                check_warn(c, CODE_TMP_SHARED, codes[CODE_TMP_SHARED].fix,
                           "/var/tmp is the host's, as newer managers leave it for early services");
                return OUTCOME_NOTHING;
        }

        required.optional = false;
        return entry_fail(c, &required, "not the service's private directory");
}

void check_private_tmp(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_WRITABLE, test_private_tmp, &tally);
        tally_report(c, &tally, "private");
}
