/* SPDX-License-Identifier: MIT */

/* What the checks of paths share: finding the entries, and wording the findings. */

#include <fcntl.h>

#include "generator/basic/path.h"
#include "path-entries.h"

#define PATHS_NAMED_MAX 4

void tally_done(Tally *tally) {
        strv_done(&tally->held);
        strv_done(&tally->held_anyway);
}

static void test_entry(Check *c, Covered entry, EntryTest test, Tally *tally) {
        place_inspect(c->tree, entry.path, &entry.place);

        Outcome outcome = test(c, &entry);
        if (outcome != OUTCOME_NOTHING)
                strv_add(outcome == OUTCOME_HOLDS && !entry.dropped ? &tally->held : &tally->held_anyway,
                         entry.path);

        if (outcome != OUTCOME_NOTHING && entry.dropped) {
                _cleanup_free_ char *fix = xformat("Write +%s.", entry.path);

                check_warn(c, fix, "%s names a host path outside RootDirectory=, so systemd drops the entry",
                           entry.path);
        }

        place_done(&entry.place);
}

void test_listed_paths(Check *c, EntryTest test, Tally *tally) {
        FOREACH_ROW(row, c->record) {
                _cleanup_free_ char *inside =
                        path_entry_inside(strv_get(row, 0), table_get(c->loaded, "RootDirectory"));
                Covered entry = { .dropped = !inside, .listed = true };

                c->entry = path_entry_parse(strv_get(row, 0), &entry.optional, NULL);
                entry.path = inside ?: c->entry;
                test_entry(c, entry, test, tally);
        }
        c->entry = NULL;
}

void test_implied_paths(Check *c, RuleKind kind, EntryTest test, Tally *tally) {
        FOREACH_ARRAY(rule, c->tree->rules.rules, c->tree->rules.n_rules)
                if (rule->kind == kind && streq(rule->key, c->directive->key))
                        test_entry(c,
                                   (Covered){ .path = rule->path,
                                              .optional = !STR_IN_SET(rule->path, "/", "/usr", "/etc") },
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
                check_warn(c, "", "mounts further down were not looked at, because /proc is not readable");
}

Outcome entry_fail(Check *c, const Covered *entry, const char *state) {
        const HostPath *host = &entry->place.host;
        const MergedRule *bind = file_tree_rule(c->tree, entry->place.path, RULE_BIND);

        if (entry->dropped) {
                _cleanup_free_ char *fix = xformat("Write %s=%s+%s.", c->directive->key,
                                                   entry->optional ? "-" : "", entry->path);

                check_fail(c, fix, "%s is %s: under RootDirectory=, a path without + names the host's",
                           entry->path, state);
        } else if (entry->optional && c->tree->own_namespace > 0 && !host->exists &&
                   !entry->place.is_mount_point && !path_below(entry->path, "/proc") &&
                   !path_below(entry->path, "/sys") && !path_below(entry->path, "/dev"))
                check_warn(c, "Order the service after whatever creates it.",
                           "%s is %s: it seems to have appeared just after systemd looked", entry->path,
                           state);
        else if (bind && streq(bind->path, entry->place.path))
                check_fail(c, "Remove the bind mount, or this setting.",
                           "%s is %s: a bind mount on the same path wins", entry->path, state);
        else
                check_fail(c, NULL, "%s is %s", entry->path, state);
        return OUTCOME_NOTHING;
}

static void load_relocations(const Check *c, Map *by_source) {
        FOREACH_STRING(key, "BindPaths", "BindReadOnlyPaths")
                FOREACH_ROW(row, table_record(c->loaded, key))
                        if (!streq(strv_get(row, 0), strv_get(row, 1)))
                                strv_map_add(by_source, strv_get(row, 0), strv_get(row, 1));
}

void warn_of_second_routes(Check *c, RuleKind kind, bool (*is_open)(const Check *c, const Place *place)) {
        _cleanup_(strv_map_done) Map by_source = { 0 };

        load_relocations(c, &by_source);

        FOREACH_ARRAY(rule, c->tree->rules.rules, by_source.n > 0 ? c->tree->rules.n_rules : 0) {
                if (rule->kind != kind || !streq(rule->key, c->directive->key))
                        continue;

                _cleanup_free_ char *on_host = path_join(table_get(c->loaded, "RootDirectory"), rule->path),
                                    *source = xstrdup(on_host);
                do {
                        const Strv *targets = map_get(&by_source, source);
                        if (!targets)
                                continue;

                        STRV_FOREACH(target, targets) {
                                _cleanup_free_ char *route = path_join(*target, path_below(on_host, source));
                                _cleanup_free_ char *fix = xformat("Cover %s too.", route);
                                _cleanup_(place_done) Place place = { 0 };

                                place_inspect(c->tree, route, &place);
                                c->entry = rule->path;
                                if (place.error == 0 && is_open(c, &place))
                                        check_warn(
                                                c, fix,
                                                "the bind mount of %s shows %s again, unrestricted, as %s",
                                                source, rule->path, route);
                        }
                } while (path_to_parent(source));
        }

        c->entry = NULL;
}

static bool is_symlink(const char *path) {
        struct stat st;

        return TRY_CALL(SYS_newfstatat, AT_FDCWD, path, &st, AT_SYMLINK_NOFOLLOW) >= 0 &&
                S_ISLNK(st.st_mode);
}

void warn_if_absent(Check *c, const Covered *entry) {
        if (entry->listed && entry->dropped) {
                _cleanup_free_ char *fix = xformat("Write +%s.", entry->path);

                check_warn(c, fix, "%s is not in RootDirectory=, so the entry does nothing", entry->path);
        } else if (entry->listed)
                check_warn(c, "Create it before the start, name its parent, or remove the entry.",
                           "%s is not there, so the entry does nothing", entry->path);
        else if (is_symlink(entry->path))
                check_warn(
                        c, "Order the service after the mount that provides it.",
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
