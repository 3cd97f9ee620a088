/* SPDX-License-Identifier: MIT */

/* Our tables of keys and groups against those of the installed systemd. */

#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/vocabulary.h"
#include "installed-systemd.h"
#include "tap.h"

static bool key_is_listed(const char *section, const char *key) {
        return directive_find(key) || word_in(key, other_service_keys) ||
                (streq(section, "[Socket]") && word_in(key, other_socket_keys));
}

static void test_keys(unsigned version) {
        _cleanup_(strv_done) Strv lines = { 0 }, service_keys = { 0 }, unlisted = { 0 }, misdated = { 0 };
        const char *section = "";

        read_command("/lib/systemd/systemd --dump-configuration-items", &lines);
        STRV_FOREACH(line, &lines) {
                *strchrnul(*line, '=') = '\0';

                if (**line == '[')
                        section = *line;
                else if (!isempty(*line) && STR_IN_SET(section, "[Service]", "[Socket]") &&
                         !key_is_listed(section, *line))
                        strv_add_unique(&unlisted, *line);
                if (streq(section, "[Service]"))
                        strv_add(&service_keys, *line);
        }

        FOREACH_DIRECTIVE(d)
                if (strv_contains(&service_keys, d->key) !=
                    (version >= d->since && (d->until == 0 || version < d->until)))
                        strv_add(&misdated, d->key);

        is(strv_join(&unlisted, " "), "",
           "each key of systemd is checked, or listed as outside the sandbox");
        is(strv_join(&misdated, " "), "",
           "systemd has the directives that its version should have, and no others");
}

/* The members of each group, as a Strv. */
static void read_groups(const char *command, Map *ret) {
        _cleanup_(strv_done) Strv lines = { 0 };
        const char *group = NULL;

        read_command(command, &lines);
        STRV_FOREACH(line, &lines) {
                char *name = strip_whitespace(*line);

                if (**line != ' ')
                        group = **line == '@' ? *line : NULL;
                else if (group && name[0] != '#')
                        strv_map_add(ret, group, strsep(&name, " "));
        }
}

/* NOLINTNEXTLINE(misc-no-recursion): no group of systemd's includes itself. */
static void expand(const Map *groups, const char *name, Map *ret) {
        const Strv *members = map_get(groups, name) ?: &(Strv){ 0 };

        if (name[0] != '@')
                (void) map_add_key(ret, name);
        STRV_FOREACH(member, members)
                expand(groups, *member, ret);
}

/* Stable releases add new calls to their groups. */
static bool may_differ(const char *call) {
        const Member *member = member_find(&system_call_table, call);

        return member && member->since > 0;
}

static void test_system_call_groups(unsigned version) {
        _cleanup_(strv_map_done) Map groups = { 0 };
        _cleanup_(strv_done) Strv differences = { 0 };

        read_groups("systemd-analyze --no-pager syscall-filter 2>/dev/null", &groups);
        ok(map_contains(&groups, "@system-service"), "systemd lists its groups of calls");

        MAP_FOREACH(group, &groups) {
                _cleanup_free_ char *value = xformat("~%s", group->key), *why = NULL;
                _cleanup_(map_done) Map theirs = { 0 };
                _cleanup_(sandbox_done) Sandbox s;

                sandbox_init(&s, SCOPE_SYSTEM, version);
                if (setting_from_value(&s, directive_find("SystemCallFilter"), value, &why) < 0)
                        strv_add(&differences, why);
                if (streq(value, "~@known"))
                        continue;

                expand(&groups, group->key, &theirs);
                MAP_FOREACH(call, &theirs)
                        if (!strv_contains(&s.system_call_filter.words, call->key) && !may_differ(call->key))
                                strv_consume(&differences, xformat("%s lacks %s", value + 1, call->key));
                STRV_FOREACH(call, &s.system_call_filter.words)
                        if (!map_contains(&theirs, *call) && !may_differ(*call))
                                strv_consume(&differences, xformat("%s has %s", value + 1, *call));
        }
        is(strv_join(&differences, ", "), "", "each group expands to the calls that systemd has in it");
}

static void test_order(const NameTable *table, const char *description) {
        size_t n_found = 0;

        FOREACH_ARRAY(member, table->members, table->n_members)
                n_found += member_find(table, member->name) == member;
        ok(n_found == table->n_members, description);
}

int main(void) {
        unsigned version = installed_version();

        test_order(&system_call_table, "the table of calls is sorted");
        test_order(&file_system_table, "the table of file systems is sorted");
        if (ok(version > 0, "systemd is installed")) {
                test_keys(version);
                test_system_call_groups(version);
        }
        return 0;
}
