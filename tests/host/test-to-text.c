/* SPDX-License-Identifier: MIT */

/* test-to-text [SEED [ROUNDS]]: what is written from a Sandbox parses to the same Sandbox. */

#include <inttypes.h>

#include "generator/lib/model/to-text.h"
#include "tap.h"
#include "writer-inputs.h"

#define FAILURES_SHOWN_MAX 5

static const unsigned versions[] = { 252, 257, 260 };

static void parse(const char *lines, unsigned version, Sandbox *ret) {
        _cleanup_free_ char *data = xformat("[Unit]\nDefaultDependencies=no\n[Service]\n%s", lines);
        _cleanup_(unit_text_done) UnitText text = { 0 };

        unit_text_parse(&text, "/a.service", data, strlen(data));
        sandbox_from_text(&text, &(UnitContext){ .name = "a-b@c.service", .version = version }, ret);
}

/* Every member that holds a value, spelt without the writer's help. Only mounts have an order. */
static char *dump(const char *key, const Setting *s, bool in_order) {
        _cleanup_(strv_done) Strv parts = { 0 };
        Buffer b = { 0 };

        STRV_FOREACH(word, &s->words)
                strv_add(&parts, *word);
        STRV_FOREACH(word, &s->answered)
                strv_consume(&parts, xformat("~%s", *word));
        FOREACH_ENTRY(e, s)
                strv_consume(&parts,
                             xformat("%d%d<%s><%s><%s>%" PRIu64, e->optional, e->in_root, e->source, e->path,
                                     e->options, e->limit));
        FOREACH_ARRAY(p, s->ports, s->n_ports)
                strv_consume(&parts,
                             xformat("%u:%u:%u+%u", p->family, p->protocol, p->first_port, p->n_ports));
        FOREACH_ARRAY(p, s->prefixes, s->n_prefixes)
                strv_consume(&parts,
                             xformat("%u:%" PRIx64 "/%u", p->family,
                                     hash_bytes(0, p->bytes, sizeof(p->bytes)), p->length));
        if (!in_order)
                strv_sort(&parts);

        buffer_addf(&b, "%s:", key);
        if (s->on)
                buffer_addf(&b, " on %d%d <%s> %" PRIu64 ":%" PRIu64, s->optional, s->allow_list, s->word,
                            s->soft, s->number);
        if (s->has_startup)
                buffer_addf(&b, " startup <%s> %" PRIu64, s->startup_word, s->startup_number);
        STRV_FOREACH(part, &parts)
                if (in_order || part == parts.items || !streq(part[-1], *part))
                        buffer_addf(&b, " [%s]", *part);
        return buffer_finish(&b);
}

static void dump_sandbox(const Sandbox *s, Strv *ret) {
        FOREACH_DIRECTIVE(d)
                strv_consume(ret,
                             dump(d->key, sandbox_get(s, d),
                                  (d->syntax >= SYNTAX_BINDS && d->syntax <= SYNTAX_IMAGES) ||
                                          streq(d->key, "ExtensionDirectories")));
        for (size_t i = 0; i < ELEMENTSOF(directory_kinds); i++)
                strv_consume(ret, dump(directory_kinds[i].key, s->directory_settings + i, false));
        strv_consume(ret, xformat("MountAPIVFS: %d", s->mount_api_vfs));
}

typedef struct Tally {
        unsigned n_tried, n_failed;
} Tally;

static void tally(Tally *t, const char *failure) {
        t->n_tried++;
        if (failure && t->n_failed++ < FAILURES_SHOWN_MAX) {
                _cleanup_free_ char *shown = escape_unprintable(failure);

                printf("#   %.1500s\n", shown);
        }
}

static void conclude(const Tally *t, const char *description) {
        printf("# %u tried, %u failed\n", t->n_tried, t->n_failed);
        ok(t->n_tried > 0 && t->n_failed == 0, description);
}

/* Writes the wanted Sandbox, or its difference from that of a text, and reads the result. */
static void round_trip(Tally *t, const char *before, const Sandbox *wanted) {
        _cleanup_(sandbox_done) Sandbox from = { 0 }, got = { 0 };
        _cleanup_(strv_done) Strv want = { 0 }, have = { 0 };
        _cleanup_free_ char *text = NULL, *why = NULL;

        parse(before ?: "", wanted->version, &from);
        if ((before ? sandbox_difference_to_text(&from, wanted, &text, &why) :
                      sandbox_to_text(wanted, &text, &why)) >= 0) {
                _cleanup_free_ char *all = xformat("%s%s", before ?: "", text);

                parse(all, wanted->version, &got);
                dump_sandbox(wanted, &want);
                dump_sandbox(&got, &have);
        }

        for (size_t i = 0; i < want.n && !why; i++)
                if (!streq(want.items[i], have.items[i]))
                        why = xformat("systemd %u: wanted %.600s, got %.600s", wanted->version,
                                      want.items[i], have.items[i]);
        tally(t, why);
}

/* With what random_unit() lacks, because the manager's properties have no match for it. */
static char *random_text(uint64_t *seed, const char *first) {
        static const char *const more[] = {
                "StateDirectory=a \"b c\"",
                "StateDirectory=",
                "StateDirectory=%p/d:e",
                "RuntimeDirectory=a::ro",
                "CacheDirectory=a\\:b",
                "LogsDirectory=%i",
                "ConfigurationDirectory=a/b",
                "MountAPIVFS=yes",
                "MountAPIVFS=no",
                "MemoryMax=1G\nStartupMemoryMax=2G",
                "CPUWeight=5\nStartupCPUWeight=7",
                "AllowedCPUs=1\nStartupAllowedCPUs=0-3",
        };
        _cleanup_free_ char *unit = unrelated_unit(seed, first);
        Buffer b = { 0 };

        buffer_add(&b, unit);
        for (unsigned n = random_below(seed, 5); n > 0; n--)
                buffer_addf(&b, "%s\n", more[random_below(seed, ELEMENTSOF(more))]);
        return buffer_finish(&b);
}

static void test_random_units(uint64_t seed, unsigned rounds) {
        Tally whole = { 0 }, unrelated = { 0 }, grown = { 0 }, unchanged = { 0 };
        bool seen[_DIRECTIVE_MAX] = { 0 };

        for (unsigned i = 0; i < rounds; i++) {
                _cleanup_free_ char *first = random_text(&seed, ""), *second = random_text(&seed, first),
                                    *both = xformat("%s%s", first, second), *text = NULL, *why = NULL;
                _cleanup_(sandbox_done) Sandbox a = { 0 }, b = { 0 }, a_and_b = { 0 };
                unsigned version = versions[i % ELEMENTSOF(versions)];

                parse(first, version, &a);
                parse(second, version, &b);
                parse(both, version, &a_and_b);

                round_trip(&whole, NULL, &a);
                round_trip(&unrelated, first, &b);
                round_trip(&grown, first, &a_and_b);
                (void) sandbox_difference_to_text(&a, &a, &text, &why);
                tally(&unchanged, isempty(text) ? why : text);

                FOREACH_DIRECTIVE(d)
                        seen[d - directives] |= sandbox_get(&a, d)->on || sandbox_get(&b, d)->on;
        }

        conclude(&whole, "the text of a Sandbox parses to that Sandbox");
        conclude(&unrelated, "a text and the difference to any other Sandbox parse to that one");
        conclude(&grown, "so do a text and the difference that more lines make");
        conclude(&unchanged, "there is no difference between a Sandbox and itself");

        _cleanup_(strv_done) Strv unseen = { 0 };
        FOREACH_DIRECTIVE(d)
                if (!seen[d - directives] && d->since <= versions[ELEMENTSOF(versions) - 1])
                        strv_add(&unseen, d->key);
        is(strv_join(&unseen, " "), "", "each directive was on in some unit");
}

static void try_hostile(Tally *t, const Sandbox *s, bool writable) {
        _cleanup_free_ char *text = NULL, *why = NULL;

        if (writable)
                round_trip(t, NULL, s);
        else if (sandbox_to_text(s, &text, &why) != -EINVAL)
                tally(t, text);
        else
                tally(t, strchr(why, '\n') || !utf8_is_valid(why) ? why : NULL);
}

static void test_hostile_paths(uint64_t seed, unsigned rounds) {
        Tally kept = { 0 }, refused = { 0 };

        for (unsigned i = 0; i < 2 * rounds; i++) {
                _cleanup_(sandbox_done) Sandbox s = { 0 }, alone = { 0 };
                _cleanup_free_ char *bad = random_hostile_name(&seed, /* writable= */ false);
                unsigned version = i % 2 ? 252 : KNOWN_KEYS_VERSION;

                hostile_sandbox(&seed, version, &s);
                try_hostile(&kept, &s, /* writable= */ true);

                sandbox_init(&alone, SCOPE_SYSTEM, version);
                if (i % 8 == 0)
                        sandbox_add_directory(&alone, directory_kinds, bad);
                else
                        while (!add_hostile_path(&alone, directives + random_below(&seed, _DIRECTIVE_MAX),
                                                 bad, &seed))
                                continue;
                try_hostile(&refused, &alone, /* writable= */ false);
        }

        conclude(&kept,
                 "paths with spaces, quotes, backslashes, percent signs and colons come back as they were");
        conclude(&refused,
                 "those with a line break, a control character or bad UTF-8 are refused in one line");
}

static char *outcome(const Sandbox *from, const Sandbox *to) {
        char *text = NULL, *why = NULL;

        if ((from ? sandbox_difference_to_text(from, to, &text, &why) : sandbox_to_text(to, &text, &why)) <
            0)
                return why;

        for (char *c = text; (c = strchr(c, '\n'));)
                *c = c[1] ? ';' : '\0';
        return text;
}

static void test_ambiguous_strings(void) {
        _cleanup_(sandbox_done) Sandbox s = { 0 };

        FOREACH_STRING(path, "-/a", "+/a", "a", "", "%h", "/a/../b", "/a/..")
                FOREACH_ELEMENT(id,
                                ((const DirectiveId[]){ DIRECTIVE_read_write_paths, DIRECTIVE_bind_paths,
                                                        DIRECTIVE_temporary_file_system,
                                                        DIRECTIVE_device_allow, DIRECTIVE_mount_images })) {
                        sandbox_done(&s);
                        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
                        s.settings[*id].on = true;
                        sandbox_add_entry(&s, s.settings + *id, (Entry){ .path = path, .source = path });

                        _cleanup_free_ char *got = outcome(NULL, &s),
                                            *description =
                                                    xformat("%s= refuses \"%s\"", directives[*id].key, path);
                        ok(strstr(got, "cannot be written"), description);
                }

        FOREACH_STRING(name, "/a", "", ".", "a/../b", "private", "private/a") {
                sandbox_done(&s);
                sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
                sandbox_add_directory(&s, directory_kinds, name);

                _cleanup_free_ char *got = outcome(NULL, &s),
                                    *description = xformat("RuntimeDirectory= refuses \"%s\"", name);
                ok(strstr(got, "cannot be written"), description);
        }

        FOREACH_STRING(name, "@known", "mount ptrace", "~mount", "mount:EPERM") {
                sandbox_done(&s);
                sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
                s.system_call_filter.on = s.system_call_filter.allow_list = true;
                strv_add(&s.system_call_filter.words, name);

                _cleanup_free_ char *got = outcome(NULL, &s),
                                    *description = xformat("an allow list refuses the call \"%s\"", name);
                ok(strstr(got, "cannot be written"), description);
        }
}

/* As a trial makes up its changes. */
static void test_made_up(void) {
        _cleanup_(sandbox_done) Sandbox s;

        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
        s.remove_ipc.word = "no";
        sandbox_add_entry(&s, &s.temporary_file_system, (Entry){ .path = "/a:b", .options = "ro" });
        sandbox_add_entry(&s, s.directory_settings, (Entry){ .path = "a b", .options = "ro" });
        is(outcome(NULL, &s), "TemporaryFileSystem=/a\\\\:b:ro;RemoveIPC=no;RuntimeDirectory=\"a b\"::ro",
           "words and entries are written without being marked as on");
}

/* Lines have ";" between them. Without a first text, the second is written whole. */
static const struct {
        const char *from, *to, *written;
} examples[] = {
        { NULL, "MemoryMax=1024M;MemoryHigh=1025;LimitAS=4096:2097152;LimitNOFILE=1024;CPUQuota=12.50%",
          "MemoryMax=1G;MemoryHigh=1025;CPUQuota=12.5%;LimitNOFILE=1024;LimitAS=4K:2M" },
        { NULL, "TasksMax=50%;User=%i;ReadWritePaths=%t/%i /100%%;SupplementaryGroups=a %p;AllowedCPUs=%U",
          "ReadWritePaths=%t/%i;ReadWritePaths=/100%%;User=%i;SupplementaryGroups=a "
          "%p;TasksMax=50%;AllowedCPUs=%U" },
        { NULL, "TasksMax=infinity;KeyringMode=inherit", "KeyringMode=inherit;TasksMax=infinity" },
        { NULL, "DynamicUser=yes;PrivateDevices=yes;ProtectClock=yes",
          "ProtectClock=yes;PrivateDevices=yes;DynamicUser=yes" },
        { NULL, "SystemCallFilter=~@swap @mount ptrace @reboot:EPERM",
          "SystemCallFilter=~@mount @swap ptrace @reboot:EPERM" },
        { NULL, "SystemCallFilter=@system-service;SystemCallFilter=~@privileged @resources",
          "SystemCallFilter=@system-service;SystemCallFilter=~@privileged @resources" },
        { NULL, "IPAddressDeny=any;IPAddressAllow=localhost 10.0.0.1/32",
          "IPAddressDeny=any;IPAddressAllow=localhost 10.0.0.1" },
        { NULL, "BindPaths=/a:/a /b:/c:norbind;MountImages=/a:/b:ro",
          "BindPaths=/a;BindPaths=/b:/c:norbind;MountImages=/a:/b:ro" },
        { "ReadWritePaths=/a", "ReadWritePaths=\"/b c\" /a", "ReadWritePaths=\"/b c\"" },
        { "ReadWritePaths=/a /b", "ReadWritePaths=/b", "ReadWritePaths=;ReadWritePaths=/b" },
        { "BindPaths=/a;BindReadOnlyPaths=/b /c", "BindPaths=/a;BindReadOnlyPaths=/b",
          "BindPaths=;BindPaths=/a;BindReadOnlyPaths=/b" },
        { "StateDirectory=a", "StateDirectory=a b", "StateDirectory=b" },
        { "SystemCallFilter=@system-service", "SystemCallFilter=@system-service mount",
          "SystemCallFilter=mount" },
        { "SystemCallFilter=~@mount", "SystemCallFilter=~@mount;SystemCallFilter=chroot",
          "SystemCallFilter=chroot" },
        { "SystemCallFilter=swapon", "SystemCallFilter=@swap", "SystemCallFilter=swapoff" },
        { "SystemCallFilter=~@mount", "SystemCallFilter=@swap", "SystemCallFilter=;SystemCallFilter=@swap" },
        { "CapabilityBoundingSet=CAP_KILL", "CapabilityBoundingSet=CAP_KILL CAP_CHOWN",
          "CapabilityBoundingSet=CAP_CHOWN" },
        { "CapabilityBoundingSet=CAP_KILL CAP_MKNOD;PrivateDevices=yes", "CapabilityBoundingSet=CAP_KILL",
          "PrivateDevices=no;CapabilityBoundingSet=;CapabilityBoundingSet=CAP_KILL" },
        { "CapabilityBoundingSet=", "", "CapabilityBoundingSet=~" },
        { "RestrictNamespaces=yes", "RestrictNamespaces=net", "RestrictNamespaces=net" },
        { "ProtectSystem=strict;MemoryMax=1G", "", "ProtectSystem=no;MemoryMax=" },
        { "UMask=0077", "", "UMask= cannot be written: no line takes the earlier value back" },
};

static void parse_example(const char *lines, Sandbox *ret) {
        _cleanup_free_ char *text = xstrdup(lines);

        for (char *c = text; (c = strchr(c, ';'));)
                *c = '\n';
        parse(text, KNOWN_SYSTEMD_VERSION, ret);
}

int main(int argc, char **argv) {
        uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
        unsigned rounds = argc > 2 ? (unsigned) strtoul(argv[2], NULL, 10) : 150;

        FOREACH_ELEMENT(e, examples) {
                _cleanup_(sandbox_done) Sandbox from = { 0 }, to = { 0 };
                _cleanup_free_ char *description = xformat("[%s] after [%s]", e->to, e->from ?: "");

                parse_example(e->from ?: "", &from);
                parse_example(e->to, &to);
                is(outcome(e->from ? &from : NULL, &to), e->written, description);
        }

        test_made_up();
        test_ambiguous_strings();
        test_random_units(seed, rounds);
        test_hostile_paths(seed, rounds);
        return 0;
}
