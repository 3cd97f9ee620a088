/* SPDX-License-Identifier: MIT */

/* test-fix [loaded]: the drop-in for each kind of change, and what is said of it.
 *
 * loaded: the running manager loads the values that the table expects. It writes to /run, so it is for
 * guests. */

#include <linux/capability.h>
#include <linux/sched.h>
#include <unistd.h>

#include "fix-cases.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/model/describe.h"
#include "generator/lib/model/setting.h"
#include "hook/manager/from-properties.h"
#include "hook/manager/loaded-text.h"
#include "hook/watch/fix/draft.h"
#include "hook/watch/fix/fix.h"
#include "installed-systemd.h"
#include "tap.h"
#include "writer-inputs.h"

#define UNIT_HEAD "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n"

static void make_unit(const char *text, unsigned version, LoadedUnit *ret) {
        loaded_unit_init(ret, SCOPE_SYSTEM, "web@a.service");
        ret->version = version;
        unit_text_parse(&ret->text, "web@.service", text, strlen(text));
}

static Denial *add_denial(Denials *denials) {
        return denials_add(denials, CODE_NONE, DIRECTIVE_protect_system, /* item= */ NULL, "was denied");
}

/* See FixCase.changes. */
static void parse_changes(const char *text, Denials *ret, Strv *keys) {
        _cleanup_(strv_done) Strv groups = { 0 };

        strv_split(&groups, text, "|");
        STRV_FOREACH(group, &groups) {
                _cleanup_(strv_done) Strv changes = { 0 };
                Denial *denial = add_denial(ret);

                strv_split(&changes, *group, "&");
                STRV_FOREACH(change, &changes) {
                        static const ChangeKind kinds[] = {
                                ['+'] = CHANGE_ALLOW,    ['*'] = CHANGE_ALLOW, ['-'] = CHANGE_REMOVE,
                                ['?'] = CHANGE_OPTIONAL, ['='] = CHANGE_SET,   ['~'] = CHANGE_DENY,
                                ['!'] = CHANGE_SPARE,
                        };
                        size_t n = strcspn(*change + 1, " ");
                        const char *key = strv_keep(keys, xstrndup(*change + 1, n)), *item = *change + 1 + n;

                        denial_add_change(denial, kinds[(uint8_t) * *change], key, item + (*item == ' '))
                                ->optional = **change == '*';
                }
        }
}

/* NULL for no drop-in. The denials are taken in an order that the seed decides. */
static char *write_shuffled(const LoadedUnit *unit, const Denials *denials, uint64_t seed, Report *report) {
        _cleanup_free_ const Denial **order = xcalloc(denials->n + 1, sizeof(Denial *));

        for (size_t i = 0; i < denials->n; i++) {
                size_t other = seed == 0 ? i : random_below(&seed, i + 1);

                order[i] = order[other];
                order[other] = denials->items + i;
        }
        return fix_write(unit, order, denials->n, report);
}

static char *write_case(const char *settings, const char *changes, unsigned version, uint64_t seed,
                        Report *report) {
        _cleanup_free_ char *text = xformat(UNIT_HEAD "%s\n", settings);
        _cleanup_(loaded_unit_done) LoadedUnit unit;
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_(strv_done) Strv keys = { 0 };

        make_unit(text, version, &unit);
        parse_changes(changes, &denials, &keys);
        return write_shuffled(&unit, &denials, seed, report);
}

/* Takes the drop-in over. */
static char *assignments_of(char *drop_in) {
        _cleanup_(strv_done) Strv lines = { 0 }, kept = { 0 };

        strv_split(&lines, drop_in ?: "", "\n");
        STRV_FOREACH(line, &lines)
                if (**line != '#' && !streq(*line, "[Service]"))
                        strv_add(&kept, *line);
        free(drop_in);
        return strv_join(&kept, "\n");
}

static void test_cases(void) {
        FOREACH_ELEMENT(c, fix_cases) {
                _cleanup_free_ char *first = write_case(c->unit, c->changes, 257, 0, NULL);
                bool is_stable = true;

                for (uint64_t seed = 1; seed <= 4; seed++) {
                        _cleanup_free_ char *again =
                                write_case(c->unit, c->changes, seed % 2 ? 252 : 257, seed, NULL);

                        is_stable = is_stable && streq(again ?: "", first ?: "");
                }
                is(is_stable ? assignments_of(TAKE(first)) : xstrdup("another text in another order"),
                   c->lines, c->name);
        }
}

static char *report_on(const char *settings, const char *changes, bool with_text) {
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(strv_done) Strv lines = { 0 };

        free(write_case(settings, changes, 257, 0, &report));
        FOREACH_FINDING(f, &report)
                strv_consume(&lines,
                             xformat("%s %s %s", status_to_string(f->status), codes[f->code].name,
                                     with_text ? f->seen : f->directive));
        return strv_join(&lines, "\n");
}

static void test_report(void) {
#define CAN "INFO fix-cost with the fix, any process of the service can "
        is(report_on("ProtectSystem=strict\nSystemCallFilter=~@resources",
                     "+ReadWritePaths /srv/x|+SystemCallFilter setrlimit", true),
           CAN "write /srv/x; call setrlimit()", "one INFO says what is given up");
        is(report_on("ProcSubset=pid", "=ProcSubset all|+SystemCallFilter mount", true),
           CAN "read the files in /proc that are about the whole machine",
           "a change without a line costs nothing");
        is(report_on("InaccessiblePaths=/srv",
                     "-InaccessiblePaths /srv&+TemporaryFileSystem /srv&+BindReadOnlyPaths /srv/a", true),
           CAN "read the host's /srv/a", "nor does an entry whose place another takes");
        is(report_on("", "+StateDirectory web", true),
           CAN "write /var/lib/web, which systemd creates and gives to its user",
           "a directory is named by its path");

        is(report_on("User=web\nRestrictAddressFamilies=AF_UNIX\nSystemCallArchitectures="
                     "native\nSystemCallFilter=~@aio",
                     "+SystemCallFilter io_uring_setup&+SystemCallFilter io_uring_enter", false),
           "INFO fix-cost SystemCallFilter\nWARN fix-opens-way-out RestrictAddressFamilies",
           "a new way out gets a WARN");
        is(report_on("User=web\nRestrictAddressFamilies=AF_UNIX", "+RestrictAddressFamilies AF_NETLINK",
                     false),
           "INFO fix-cost RestrictAddressFamilies", "one that was there before does not");

        is(report_on("ProtectSystem=strict\nCapabilityBoundingSet=\nRestrictAddressFamilies=AF_INET",
                     "+CapabilityBoundingSet CAP_SYS_ADMIN", false),
           "INFO fix-cost CapabilityBoundingSet\nWARN fix-opens-way-out CapabilityBoundingSet",
           "the power to unmount is a way out");
        is(report_on("ProtectSystem=strict\nInaccessiblePaths=/run/dbus /run/systemd/private",
                     "-InaccessiblePaths /run/dbus", false),
           "INFO fix-cost InaccessiblePaths\nWARN fix-opens-way-out User", "and so is the bus for root");

        const char *required =
                "X-SandboxCheck=yes\nX-SandboxCheckRequire=ProcSubset=pid PrivateTmp\nProcSubset=pid";
        _cleanup_free_ char *refused = report_on(required, "=ProcSubset all", true),
                            *ungated = report_on(strchr(required, '\n'), "=ProcSubset all", true);
        is(report_on(required, "=ProcSubset all", false),
           "INFO fix-cost ProcSubset\nWARN fix-fails-check ProcSubset",
           "a broken requirement gets a WARN, unless it was broken before");
        ok(strstr(refused, "the gate would refuse the start") && strstr(ungated, "the check would fail"),
           "which says whether the service would still start");
        is(report_on("X-SandboxCheckRequire=CapabilityBoundingSet=CAP_KILL\nCapabilityBoundingSet=CAP_KILL",
                     "+CapabilityBoundingSet CAP_CHOWN", false),
           "INFO fix-cost CapabilityBoundingSet\nWARN fix-fails-check CapabilityBoundingSet",
           "so does a list that outgrows its requirement");

        is(report_on("", "+ReadWritePaths /a\nUser=root|+ReadWritePaths /b", false),
           "WARN fix-incomplete ReadWritePaths\nINFO fix-cost ReadWritePaths",
           "a path that cannot be written gets a WARN");
        is(report_on("DynamicUser=yes", "=NoNewPrivileges no", true),
           "WARN fix-incomplete the fix lacks a line: NoNewPrivileges=no would do nothing, because "
           "DynamicUser= overrules it",
           "as does a line that would do nothing");
        is(report_on("", "-ReadOnlyPaths /a", false), "WARN fix-incomplete ReadOnlyPaths",
           "and an entry that is not there");
        is(report_on("", "+ReadOnlyPaths /a|-ReadOnlyPaths /a", false), "",
           "unless only another denial would have added it");
}

static char *sentence_for(const char *changes, const char *advice) {
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_(strv_done) Strv keys = { 0 };

        parse_changes(changes, &denials, &keys);
        denials.items->advice = advice ? xstrdup(advice) : NULL;
        return denial_describe_fix(denials.items) ?: xstrdup("nothing");
}

static void test_sentences(void) {
        static const char *const pairs[][2] = {
                { "+ReadWritePaths /var/lib/x", "Add ReadWritePaths=/var/lib/x." },
                { "*ReadWritePaths /a b/100%", "Add ReadWritePaths=\"-/a b/100%%\"." },
                { "=ProcSubset all", "Set ProcSubset=all." },
                { "=SecureBits", "Add an empty SecureBits=." },
                { "+DeviceAllow /dev/fuse rw", "Add DeviceAllow=/dev/fuse rw." },
                { "?ReadWritePaths /a", "Put a \"-\" before /a in ReadWritePaths=." },
                { "?BindPaths /a", "Put a \"-\" before the entry for /a in BindPaths=." },
                { "-InaccessiblePaths /a&+BindPaths /a/b",
                  "Take /a out of InaccessiblePaths=, and add BindPaths=/a/b." },
                { "=ProtectClock no&!SystemCallFilter adjtimex&~SystemCallFilter "
                  "settimeofday:EPERM&~SystemCallFilter clock_settime:EPERM",
                  "Set ProtectClock=no, and add SystemCallFilter=~settimeofday:EPERM clock_settime:EPERM." },
                { "+ReadWritePaths /a\nUser=root", "nothing" },
        };

        FOREACH_ELEMENT(pair, pairs)
                is(sentence_for((*pair)[0], NULL), (*pair)[1], (*pair)[1]);
        is(sentence_for("!SystemCallFilter mount", "Move the file."), "Move the file.",
           "without a line there is the advice");
}

static void test_comments(void) {
        is(write_case("ProtectClock=yes",
                      "=ProtectClock no&~SystemCallFilter stime:EPERM&~CapabilityBoundingSet CAP_SYS_TIME",
                      257, 0, NULL),
           "[Service]\n# It was denied.\nProtectClock=no\n# This stays "
           "closed.\nCapabilityBoundingSet=~CAP_SYS_TIME\nSystemCallFilter=~stime:EPERM\n",
           "the lines have their reason above them");
}

/* Of all settings and directories, those that differ. */
static char *list_differences(const Sandbox *a, const Sandbox *b) {
        _cleanup_(strv_done) Strv keys = { 0 };

        FOREACH_DIRECTIVE(d) {
                _cleanup_free_ char *x = setting_describe(d, sandbox_get(a, d)),
                                    *y = setting_describe(d, sandbox_get(b, d));

                if (!streq(x, y))
                        strv_add(&keys, d->key);
        }

        _cleanup_free_ char *x = strv_join(&a->directories, "\n"), *y = strv_join(&b->directories, "\n");
        if (!streq(x, y))
                strv_add(&keys, "directories");
        return strv_join(&keys, " ");
}

static void take_name_out(Strv *names, const char *name) {
        _cleanup_(strv_done) Strv all = TAKE(*names);

        STRV_FOREACH(each, &all)
                if (strcspn(*each, ":") != strlen(name) || !startswith(*each, name))
                        strv_add(names, *each);
}

/* Picks a change, and makes it in the Sandbox by hand. */
static void add_random_change(uint64_t *seed, unsigned i, Sandbox *s, Denial *denial) {
        static const struct {
                DirectiveId id;
                const char *name;
                uint64_t bit;
        } names[] = {
                { DIRECTIVE_system_call_filter, "mount", 0 },
                { DIRECTIVE_system_call_filter, "ptrace", 0 },
                { DIRECTIVE_restrict_address_families, "AF_NETLINK", 0 },
                { DIRECTIVE_restrict_file_systems, "ext4", 0 },
                { DIRECTIVE_restrict_network_interfaces, "lo", 0 },
                { DIRECTIVE_restrict_namespaces, "net", CLONE_NEWNET },
                { DIRECTIVE_capability_bounding_set, "CAP_KILL", 1 << CAP_KILL },
        };
        static const DirectiveId lists[] = { DIRECTIVE_bind_paths, DIRECTIVE_exec_paths,
                                             DIRECTIVE_read_write_paths };

        if (i < ELEMENTSOF(lists)) {
                _cleanup_free_ char *name = random_hostile_name(seed, /* writable= */ true),
                                    *path = xformat("/new%u/%s", i, name);
                bool is_bind = lists[i] == DIRECTIVE_bind_paths;

                denial_add_change(denial, CHANGE_ALLOW, directives[lists[i]].key, path);
                sandbox_add_entry(s, s->settings + lists[i],
                                  (Entry){ .path = path,
                                           .source = is_bind ? path : NULL,
                                           .in_root = !is_bind && s->root_directory.on });
                s->settings[lists[i]].on = true;
        } else if (i == ELEMENTSOF(lists)) {
                Setting *list = &s->inaccessible_paths;
                const char *path = list->n_entries > 0 ? list->entries->path : "";
                size_t n = 0;

                FOREACH_ENTRY(entry, list)
                        if (!streq(entry->path, path))
                                list->entries[n++] = *entry;
                list->on = (list->n_entries = n) > 0;
                if (!isempty(path))
                        denial_add_change(denial, CHANGE_REMOVE, "InaccessiblePaths", path);
        } else {
                const __typeof__(names[0]) *pick = names + random_below(seed, ELEMENTSOF(names));
                Setting *setting = s->settings + pick->id;

                denial_add_change(denial, CHANGE_ALLOW, directives[pick->id].key, pick->name);
                if (!setting->on)
                        return;

                setting->number |= pick->bit;
                take_name_out(&setting->words, pick->name);
                if (setting->allow_list) {
                        strv_add(&setting->words, pick->name);
                        strv_sort(&setting->words);
                }
                setting->on = setting_asks_for_something(directives + pick->id, setting, s->version);
        }
}

static void test_random_units(void) {
        unsigned n_wrong = 0, n_written = 0;

        for (uint64_t round = 1; round <= 150; round++) {
                uint64_t seed = round;
                _cleanup_free_ char *text = random_unit(&seed);
                _cleanup_(loaded_unit_done) LoadedUnit unit;
                _cleanup_(denials_done) Denials denials = { 0 };
                _cleanup_(draft_done) Draft wanted, got;

                make_unit(text, round % 2 ? 252 : 257, &unit);
                draft_read(&unit, /* lines= */ NULL, &wanted);
                for (unsigned i = 0; i < 10; i++)
                        if (random_below(&seed, 2))
                                add_random_change(&seed, i, &wanted.sandbox, add_denial(&denials));

                _cleanup_free_ char *drop_in = write_shuffled(&unit, &denials, round, NULL);
                draft_read(&unit, drop_in, &got);

                _cleanup_free_ char *keys = list_differences(&wanted.sandbox, &got.sandbox);
                n_written += !!drop_in;
                if (!isempty(keys) && n_wrong++ < 5)
                        printf("#   round %u: %s\n", (unsigned) round, keys);
        }
        ok(n_wrong == 0 && n_written > 100, "read back, a random unit differs in just the changes");
}

/* In each key that takes a path or a name, and in the comment. */
static void test_hostile_items(void) {
        _cleanup_(loaded_unit_done) LoadedUnit unit;
        unsigned n_wrong = 0, n_left_out = 0;

        make_unit(UNIT_HEAD "DevicePolicy=strict\nRestrictNetworkInterfaces=lo\nSystemCallFilter="
                            "read\nRestrictFileSystems=ext4\n",
                  257, &unit);
        for (uint64_t seed = 1, round = 0; round < 40; round++)
                FOREACH_STRING(key, "ReadWritePaths", "BindPaths", "DeviceAllow", "StateDirectory",
                               "RestrictNetworkInterfaces", "RestrictFileSystems", "SystemCallFilter",
                               "SupplementaryGroups") {
                        const bool is_path = strstr(key, "Paths") || streq(key, "DeviceAllow"),
                                   writable = round % 4 > 0;
                        _cleanup_free_ char *name = random_hostile_name(&seed, writable),
                                            *item = xformat("%s%s", is_path ? "/dev/" : "", name);
                        _cleanup_(denials_done) Denials denials = { 0 };
                        _cleanup_free_ char *with_rights =
                                xformat("%s%s", item, streq(key, "DeviceAllow") ? " r" : "");
                        _cleanup_(draft_done) Draft before, after;

                        denial_add_change(
                                denials_add(&denials, CODE_NONE, 0, NULL, "could not use %s", item),
                                CHANGE_ALLOW, key, with_rights);
                        denial_add_change(denials_add(&denials, CODE_NONE, 0, NULL, "saw %s\\", item),
                                          CHANGE_ALLOW, "ExecPaths", "/b");

                        _cleanup_free_ char *drop_in = write_shuffled(&unit, &denials, 0, NULL);
                        draft_read(&unit, /* lines= */ NULL, &before);
                        draft_read(&unit, drop_in, &after);

                        const Setting *list = draft_setting(&after, key);
                        size_t n_added = setting_length(list) - setting_length(draft_setting(&before, key));
                        bool is_there = list->n_entries > 0 ? streq(list->entries->path, item) :
                                                              strv_contains(&list->words, item);

                        n_left_out += n_added == 0;
                        if (n_added != is_there || after.drop_in.n_lines != 1 + n_added ||
                            after.sandbox.exec_paths.n_entries != 1 || !utf8_is_valid(drop_in) ||
                            strpbrk(drop_in, "\r\x1b") || (writable ? is_path && !is_there : is_there)) {
                                _cleanup_free_ char *shown = escape_unprintable(drop_in);

                                n_wrong++;
                                printf("#   %s: %s\n", key, shown);
                        }
                }
        ok(n_wrong == 0 && n_left_out >= 80,
           "a hostile item is that very item or is left out, and the other line stays");

        _cleanup_free_ char *changes = xformat("+ReadWritePaths /%0*d|+SystemCallFilter a%0*d|+ExecPaths /b",
                                               2 << 20, 0, 2 << 20, 0);
        is(assignments_of(write_case("SystemCallFilter=read", changes, 257, 0, NULL)), "ExecPaths=/b",
           "a very long one is left out");
}

static void load_unit(sd_bus *bus, const char *name, Sandbox *ret) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(draft_done) Draft draft = { 0 };

        sandbox_init(ret, SCOPE_SYSTEM, 0);
        if (loaded_unit_fetch(bus, SCOPE_SYSTEM, name, &unit) < 0 || unit.text.n_lines == 0) {
                ok(false, "the unit is loaded");
                return;
        }
        draft_read(&unit, /* lines= */ NULL, &draft);
        ret->version = unit.version;
        sandbox_from_properties(&unit, &draft.sandbox, ret);
}

/* Without a reload, the manager has these values from the bus, and the text from the files that it wrote. */
static void test_set_property(sd_bus *bus) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_(strv_done) Strv keys = { 0 }, output = { 0 };

        (void) write_file("/run/systemd/system/fix.service",
                          "[Service]\nExecStart=/bin/sleep infinity\nDeviceAllow=/dev/full r\n");
        read_command("systemctl start fix && systemctl set-property --runtime fix MemoryMax=1G "
                     "'DeviceAllow=/dev/zero r' 'DeviceAllow=/dev/null r'",
                     &output);
        if (!ok(loaded_unit_fetch(bus, SCOPE_SYSTEM, "fix.service", &unit) >= 0,
                "a unit with set properties is loaded"))
                return;

        parse_changes("-DeviceAllow /dev/null|=MemoryMax 512M", &denials, &keys);
        is(assignments_of(write_shuffled(&unit, &denials, 0, NULL)),
           "DeviceAllow=\nDeviceAllow=/dev/zero r\nDeviceAllow=/dev/full r",
           "its values survive a reset, and its limit does not go down");
        read_command("systemctl stop fix; rm -r /run/systemd/system/fix.service "
                     "/run/systemd/system.control/fix.service.d",
                     &output);
}

static void test_with_manager(void) {
        _cleanup_(sd_bus_flush_close_unrefp) sd_bus *bus = NULL;
        unsigned version = installed_version();

        if (!ok(manager_connect(SCOPE_SYSTEM, &bus) >= 0, "there is a manager"))
                return;

        FOREACH_ELEMENT(c, fix_cases) {
                _cleanup_free_ char *drop_in = write_case(c->unit, c->changes, version, 0, NULL);
                _cleanup_(sandbox_done) Sandbox fixed = { 0 }, wanted = { 0 };

                if (!c->same_as)
                        continue;

                for (unsigned i = 0; i < 2; i++) {
                        _cleanup_free_ char *name = xformat("fix-%zu-%u@a.service", (size_t) (c - fix_cases),
                                                            i),
                                            *path = xformat("/run/systemd/system/%s", name),
                                            *text = xformat(UNIT_HEAD "%s\n%s", i ? c->same_as : c->unit,
                                                            i || !drop_in ? "" : drop_in);

                        (void) write_file(path, text);
                        load_unit(bus, name, i ? &wanted : &fixed);
                        (void) unlink(path);
                }
                is(list_differences(&fixed, &wanted), "", c->name);
        }
        test_set_property(bus);
}

int main(int argc, char **argv) {
        if (argc > 1 && streq(argv[1], "loaded")) {
                test_with_manager();
                return 0;
        }

        test_cases();
        test_report();
        test_sentences();
        test_comments();
        test_random_units();
        test_hostile_items();
        return 0;
}
