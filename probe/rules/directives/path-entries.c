/* SPDX-License-Identifier: MIT */

/* Walks a directive's paths, and words the findings about them. */

#include <sys/stat.h>

#include "generator/lib/basic/path.h"
#include "path-entries.h"
#include "probe/rules/conflicts.h"

#define PATHS_NAMED_MAX 4

void tally_done(Tally *tally) {
        strv_done(&tally->held);
        strv_done(&tally->held_anyway);
}

static void test_entry(Check *c, Covered entry, EntryTest test, Tally *tally) {
        c->path = entry.path;
        place_inspect(c->tree, entry.path, &entry.place);

        Outcome outcome = test(c, &entry);
        if (outcome != OUTCOME_NOTHING)
                strv_add(outcome == OUTCOME_HOLDS && !entry.dropped ? &tally->held : &tally->held_anyway,
                         entry.path);

        if (outcome != OUTCOME_NOTHING && entry.dropped)
                report_dropped_entry(c, entry.dropped, NULL);

        c->path = NULL;
        place_done(&entry.place);
}

void test_listed_paths(Check *c, EntryTest test, Tally *tally) {
        FOREACH_ENTRY(entry, c->setting) {
                _cleanup_free_ char *inside = sandbox_locate(c->sandbox, entry);

                c->entry = entry->path;
                test_entry(c,
                           (Covered){ .path = inside ?: entry->path,
                                      .optional = entry->optional,
                                      .dropped = inside ? NULL : entry,
                                      .listed = true },
                           test, tally);
        }
        c->entry = NULL;
}

void test_implied_paths(Check *c, RuleKind kind, EntryTest test, Tally *tally) {
        FOREACH_MOUNT_RULE(rule, &c->tree->rules)
                if (rule->kind == kind && rule->from == c->directive)
                        test_entry(c,
                                   (Covered){ .path = rule->named,
                                              .optional = !STR_IN_SET(rule->named, "/", "/usr", "/etc") },
                                   test, tally);
}

static char *describe(const Strv *paths, const char *state) {
        Strv named = { .items = paths->items, .n = MIN(paths->n, PATHS_NAMED_MAX) };
        _cleanup_free_ char *names = strv_join(&named, ", ");

        if (paths->n > named.n)
                return xformat("%s and %zu more are %s", names, paths->n - named.n, state);
        return xformat("%s %s %s", names, paths->n > 1 ? "are" : "is", state);
}

void tally_report(Check *c, const Tally *tally, const char *state) {
        _cleanup_free_ char *text = describe(tally->held.n > 0 ? &tally->held : &tally->held_anyway, state);

        if (tally->held.n > 0)
                check_pass(c, "%s", text);
        else if (tally->held_anyway.n > 0)
                check_info(c, "%s, but would be without this directive too", text);
}

void tally_report_subtrees(Check *c, const Tally *tally, const char *state) {
        tally_report(c, tally, state);
        if (c->tree->mounts_error < 0 && tally->held.n > 0)
                check_warn(c, CODE_NOT_VERIFIED, NULL,
                           "mounts further down were not looked at, because /proc is not readable");
}

static void report_drifted_entry(Check *c, const Covered *entry, const char *state) {
        const Place *place = &entry->place;

        /* The services of early boot start before it is made. */
        if (streq(entry->path, "/run/user") && !entry->listed && !place->is_mount_point &&
            !process_predates_line(c))
                check_warn(c, CODE_PATH_APPEARED,
                           "Add After=systemd-tmpfiles-setup.service, unless the service must start before "
                           "that.",
                           "%s is %s: it was created after the start", entry->path, state);
        else if (place->is_mount_point && !place->mount->covers_read_only &&
                 STR_IN_SET(state, "writable", "executable") &&
                 (!place->mount->above || mount_is_self_bind(place->mount)))
                check_drifted(c, CODE_REMOUNTED, "it was remounted after the start", "%s is %s", entry->path,
                              state);
        else if (place->is_mount_point)
                check_drifted(c, CODE_NOT_IN_FORCE, "its mount was changed or covered after the start",
                              "%s is %s", entry->path, state);
        else
                check_drifted(c, CODE_MOUNT_DETACHED,
                              "it was replaced, created or unmounted after the start", "%s is %s",
                              entry->path, state);
}

Outcome entry_fail(Check *c, const Covered *entry, const char *state) {
        const HostPath *host = entry->place.host;

        if (entry->dropped)
                report_dropped_entry(c, entry->dropped, state);
        else if (entry->place.error == -EUNSEEN && !entry->place.is_mount_point)
                check_unverified(c, -EUNSEEN, "cannot look at %s", entry->path);
        else if (entry->optional && !c->evidence->running && c->tree->own_namespace > 0 &&
                 !host_path_exists(host) && !entry->place.is_mount_point &&
                 !path_below(entry->path, "/proc") && !path_below(entry->path, "/sys") &&
                 !path_below(entry->path, "/dev"))
                check_warn(c, CODE_PATH_APPEARED, "Order the service after whatever creates it.",
                           "%s is %s: it seems to have appeared just after systemd looked", entry->path,
                           state);
        else if (mount_rules_at(&c->tree->rules, entry->place.path, RULE_BIND))
                fail_bind_wins(c, entry->path, state);
        else if (c->evidence->running && c->tree->own_namespace > 0)
                report_drifted_entry(c, entry, state);
        else
                check_not_enforced(c, "%s is %s", entry->path, state);
        return OUTCOME_NOTHING;
}

void report_late_mount(Check *c, const Mount *m, const char *state) {
        _cleanup_free_ char *fix = xformat(
                "Restart the service, and add RequiresMountsFor=%s so that it starts after the mount.",
                m->path);

        check_fail(c, CODE_LATE_MOUNT, fix, "%s was mounted after the start and is %s", m->path, state);
}

bool source_is_gone(Check *c, const char *path, const Place *place) {
        if (!c->evidence->running || !place->is_mount_point || !endswith(place->mount->root, "//deleted"))
                return false;

        check_drifted(c, CODE_SOURCE_REPLACED, "it was removed or replaced on the host after the start",
                      "%s shows what no longer exists", path);
        return true;
}

static void load_relocations(const Sandbox *s, Map *by_source) {
        FOREACH_ELEMENT(binds, ((const Setting *[]){ &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(bind, *binds)
                        if (!streq(bind->source, bind->path))
                                strv_map_add(by_source, bind->source, bind->path);
}

void warn_of_second_paths(Check *c, RuleKind kind, bool (*is_open)(const Check *c, const Place *place)) {
        _cleanup_(strv_map_done) Map by_source = { 0 };

        load_relocations(c->sandbox, &by_source);

        FOREACH_ARRAY(rule, c->tree->rules.items, by_source.n > 0 ? c->tree->rules.n : 0) {
                if (rule->kind != kind || rule->from != c->directive)
                        continue;

                _cleanup_free_ char *on_host = path_join(c->sandbox->root_directory.word, rule->named),
                                    *source = xstrdup(on_host);
                do {
                        const Strv *targets = map_get(&by_source, source);
                        if (!targets)
                                continue;

                        STRV_FOREACH(target, targets) {
                                _cleanup_free_ char *second =
                                        path_join(*target, path_below(on_host, source));
                                _cleanup_free_ char *fix = xformat(
                                        "Cover %s too, or bind only what the service needs.", second);
                                _cleanup_(place_done) Place place = { 0 };

                                place_inspect(c->tree, second, &place);
                                c->entry = rule->named;
                                c->path = second;
                                if (place.error == 0 && is_open(c, &place))
                                        check_warn(
                                                c, CODE_SECOND_PATH, fix,
                                                "the bind mount of %s shows %s again, unrestricted, as %s",
                                                source, rule->named, second);
                        }
                } while (path_to_parent(source));
        }

        c->entry = c->path = NULL;
}

void warn_if_absent(Check *c, const Covered *entry) {
        if (entry->dropped)
                report_dropped_entry(c, entry->dropped, NULL);
        else if (entry->listed && entry->optional &&
                 (c->setting == &c->sandbox->read_write_paths || c->setting == &c->sandbox->exec_paths))
                /* The unit expects that, and a grant that is skipped opens nothing. */
                report_cite(
                        c->run->report,
                        &(Citation){ .sandbox = c->sandbox, .directive = c->directive, .path = entry->path },
                        &(Finding){ .status = STATUS_INFO, .code = CODE_PATH_MISSING },
                        "%s is not there, so the entry grants nothing", entry->path);
        else if (entry->listed)
                check_warn(c, CODE_PATH_MISSING,
                           "Create it before the start, name its parent, or remove the entry.",
                           "%s is not there, so the entry does nothing", entry->path);
        else if (S_ISLNK(ask(c->evidence, ASK_LINK, entry->path).file.mode))
                check_warn(
                        c, CODE_PATH_MISSING, "Order the service after the mount that provides it.",
                        "%s leads to %s, which is not there yet, and will be unrestricted when it appears",
                        entry->path, entry->place.path);
}

bool entry_has_flags(Check *c, const Covered *entry) {
        if (place_is_absent(&entry->place))
                warn_if_absent(c, entry);
        else if (entry->place.flags_error < 0)
                check_unverified(c, entry->place.flags_error, "cannot read the mount flags of %s",
                                 entry->path);
        else
                return true;
        return false;
}

bool grant_is_taken_away(Check *c, const char *path, const Place *place) {
        if (!place_is_masked(c->tree, place))
                return false;

        const MountRule *mask = mount_rules_decide(&c->tree->rules, place->path, RULE_INACCESSIBLE);
        _cleanup_free_ char *fix = mask && mask->from == directives + DIRECTIVE_protect_home ?
                xstrdup("Use ProtectHome=read-only, or ProtectHome=tmpfs with BindPaths=.") :
                xformat("Hide its siblings instead, or use TemporaryFileSystem= on the parent with "
                        "BindPaths=%s.",
                        path);

        check_fail(c, CODE_GRANT_LOST, fix, "%s is granted, but %s is inaccessible", path,
                   mask ? mask->path : "it");
        return true;
}
