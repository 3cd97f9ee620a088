/* SPDX-License-Identifier: MIT */

/* Compares a setting with a required value, by the syntax of its directive. */

#include <arpa/inet.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/sched.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/model/format.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/side-effects.h"
#include "generator/lib/unit/vocabulary.h"
#include "levels.h"
#include "spans.h"
#include "strictness.h"

#define ITEMS_SHOWN_MAX 8

bool directive_grants(const Directive *d) {
        return word_in(d->key,
                       "AmbientCapabilities BindPaths BindReadOnlyPaths Delegate DelegateNamespaces "
                       "DeviceAllow ExecPaths ExtensionDirectories IPAddressAllow NotifyAccess "
                       "ReadWritePaths SocketBindAllow SupplementaryGroups SystemCallErrorNumber") ||
                startswith(d->key, "BPFDelegate");
}

const Setting *comparison_setting(const Comparison *c) {
        const Setting *loaded = sandbox_get(c->loaded, c->directive),
                      *written = sandbox_get(c->written, c->directive);
        const Directive *cause = directive_find(written->implied_by);

        if (loaded->on)
                return loaded;
        return cause && sandbox_get(c->loaded, cause)->on ? written : NULL;
}

static char *name_items(const char *verb, const Strv *items) {
        _cleanup_free_ char *shown =
                strv_join(&(Strv){ .items = items->items, .n = MIN(items->n, ITEMS_SHOWN_MAX) }, " ");

        if (items->n > ITEMS_SHOWN_MAX)
                return xformat("%s %s and %zu more", verb, shown, items->n - ITEMS_SHOWN_MAX);
        return items->n > 0 ? xformat("%s %s", verb, shown) : NULL;
}

static char *compare_words(const Directive *d, const Setting *have, const Setting *wanted) {
        unsigned level = level_of(d, wanted->word);
        bool by_level = d->syntax == SYNTAX_BOOLEAN || d->syntax == SYNTAX_CHOICE;

        if (by_level ? (level_of(d, have->word) & level) != level : !streq(have->word, wanted->word))
                return xformat("it is %s", have->word);
        return have->optional && !wanted->optional ? xstrdup("its \"-\" lets it be skipped") : NULL;
}

static char *compare_amounts(const Directive *d, uint64_t have, uint64_t wanted) {
        /* MemoryMin= and MemoryLow= guarantee an amount, where the others cap one. */
        if (d->zero_is_off ? have >= wanted : have <= wanted)
                return NULL;
        if (have == UINT64_MAX)
                return xstrdup("it has no limit");
        if (d->syntax == SYNTAX_QUOTA)
                return xformat("it is %" PRIu64 "%%", have / 10000);
        return xformat("it is %" PRIu64, have);
}

static char *compare_limits(const Directive *d, const Setting *have, const Setting *wanted) {
        char *shortfall = compare_amounts(d, have->number, wanted->number);

        if (!shortfall && d->syntax == SYNTAX_RLIMIT && have->soft > wanted->soft)
                return xformat("its soft limit is %" PRIu64, have->soft);
        return shortfall;
}

static char *compare_capabilities(const Setting *have, const Setting *wanted) {
        _cleanup_(strv_done) Strv excess = { 0 };

        for (unsigned i = 0; i <= CAP_LAST_CAP; i++)
                if (capability_in(have->number & ~wanted->number, i))
                        strv_consume(&excess, capability_name((int) i));
        return name_items("it keeps", &excess);
}

static char *compare_namespaces(const Setting *have, const Setting *wanted) {
        _cleanup_(strv_done) Strv excess = { 0 };

        /* A pin from before systemd knew the time namespace must still be met. */
        mask_format(directives + DIRECTIVE_restrict_namespaces,
                    have->number & ~wanted->number & ~(uint64_t) CLONE_NEWTIME, &excess);
        return name_items("it allows", &excess);
}

static bool ranges_have(const char *ranges, unsigned long first, unsigned long last) {
        for (char *end; *ranges; ranges = end + (*end != '\0')) {
                unsigned long from = strtoul(ranges, &end, 10),
                              to = *end == '-' ? strtoul(end + 1, &end, 10) : from;

                if (from <= first && last <= to)
                        return true;
        }
        return false;
}

/* Both are merged into the longest ranges. */
static char *compare_ranges(const Setting *have, const Setting *wanted) {
        _cleanup_(strv_done) Strv ranges = { 0 };

        strv_split(&ranges, have->word, ",");
        STRV_FOREACH(range, &ranges) {
                const char *dash = strchr(*range, '-');

                if (!ranges_have(wanted->word, strtoul(*range, NULL, 10),
                                 strtoul(dash ? dash + 1 : *range, NULL, 10)))
                        return xformat("it is %s", have->word);
        }
        return NULL;
}

/* The names of one list that are in the other, or that are not. */
static char *name_those(const char *verb, const Strv *names, const Strv *other, bool in_other) {
        _cleanup_(strv_done) Strv found = { 0 };

        STRV_FOREACH(name, names)
                if (strv_contains(other, *name) == in_other)
                        strv_add(&found, *name);
        return name_items(verb, &found);
}

static char *compare_filters(const Setting *have, const Setting *wanted) {
        if (have->allow_list)
                return name_those("it allows", &have->words, &wanted->words, !wanted->allow_list);
        if (wanted->allow_list)
                return xstrdup("it is a deny list, which allows all that it does not name");
        return name_those("it allows", &wanted->words, &have->words, /* in_other= */ false);
}

/* The native one is always allowed, under either of its names. */
static char *compare_architectures(const Setting *have, const Setting *wanted) {
        _cleanup_(strv_done) Strv allowed = { 0 };

        strv_add(&allowed, "native");
#if defined(__x86_64__)
        strv_add(&allowed, "x86-64");
#elif defined(__aarch64__)
        strv_add(&allowed, "arm64");
#endif
        STRV_FOREACH(word, &wanted->words)
                strv_add(&allowed, *word);
        return name_those("it allows", &have->words, &allowed, /* in_other= */ false);
}

/* PrivateDevices= and its like come with filters of their own, which SystemCallFilter= does not show. */
static bool switch_denies(const Sandbox *s, const char *call) {
        FOREACH_ELEMENT(effect, side_effects)
                if (side_effect_applies(effect, s) && side_effect_has_call(effect, call, s->version))
                        return true;
        return false;
}

/* The manager's groups differ a little from ours, and its libseccomp drops the names that it lacks. So a
 * call counts as allowed only if the loaded and the written filter agree. */
static char *compare_calls(const Comparison *c) {
        _cleanup_(strv_done) Strv excess = { 0 };
        CallFilter wanted, loaded, written;

        call_filter_load(c->wanted, &wanted);
        call_filter_load(c->loaded, &loaded);
        call_filter_load(c->loaded->system_call_filter.on ? c->written : c->loaded, &written);

        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (!call_filter_allows(&wanted, call->name) && call_filter_allows(&loaded, call->name) &&
                    call_filter_allows(&written, call->name) && !switch_denies(c->loaded, call->name))
                        strv_add(&excess, call->name);
        return name_items("it allows", &excess);
}

/* Any directive may be what protects the path. */
static char *compare_protected_paths(const Comparison *c, const Setting *wanted, RuleKind kind,
                                     RuleKind opposite) {
        _cleanup_(strv_done) Strv open = { 0 };

        FOREACH_ENTRY(entry, wanted) {
                _cleanup_free_ char *path = path_simplify(entry->path);
                const MountRule *rule =
                        mount_rules_decide(c->rules, path, RULE_INACCESSIBLE | kind | opposite);

                if (!rule || !(rule->kind & (kind | RULE_INACCESSIBLE)))
                        strv_add(&open, path);
        }
        return name_items("nothing does that for", &open);
}

static bool is_below(const char *path, const char *dir) {
        _cleanup_free_ char *a = path_simplify(path), *b = path_simplify(dir);

        return path_below(a, b);
}

static bool has_option(const Entry *entry, const char *option) {
        _cleanup_(strv_done) Strv options = { 0 };

        strv_split(&options, entry->options, ",");
        return strv_contains(&options, option);
}

/* Whether an entry of the service is no worse than one of the wanted list. */
static bool entry_is_within(const Directive *d, const Entry *have, const Entry *wanted) {
        switch (d->syntax) {
        case SYNTAX_PATHS:
                return is_below(have->path, wanted->path);
        case SYNTAX_BINDS:
                return is_below(have->source, wanted->source);
        case SYNTAX_DEVICE:
                return streq(have->path, wanted->path) &&
                        in_charset(isempty(have->options) ? "rwm" : have->options,
                                   isempty(wanted->options) ? "rwm" : wanted->options);
        case SYNTAX_IMAGES:
                return streq(have->source, wanted->source) && streq(have->path, wanted->path);
        case SYNTAX_TMPFS:
                return is_below(wanted->path, have->path) &&
                        (has_option(have, "ro") || !has_option(wanted, "ro"));
        default:
                return streq(have->path, wanted->path) && have->limit <= wanted->limit;
        }
}

/* The gate's own binds, and the clock that ProtectClock= lets a service read. */
static bool entry_is_implied(const Sandbox *s, const Entry *entry) {
        return strv_contains(&s->own_binds, entry->path) ||
                (s->protect_clock.on && streq(entry->path, "char-rtc") && streq(entry->options, "r"));
}

/* As ReadWritePaths=/srv/keys/a does, where /srv is writable and /srv/keys is read-only. */
static bool opens_restricted_part(const Comparison *c, const Entry *have, const Entry *wanted) {
        DirectiveId id = (DirectiveId) (c->directive - directives);
        bool is_bind = c->directive->syntax == SYNTAX_BINDS;

        if (!is_bind && c->directive->syntax != SYNTAX_PATHS)
                return false;

        const char *path = is_bind ? have->source : have->path,
                   *dir = is_bind ? wanted->source : wanted->path;
        RuleKind undone = id == DIRECTIVE_exec_paths ? RULE_NOEXEC :
                id == DIRECTIVE_bind_read_only_paths ? RULE_INACCESSIBLE :
                                                       RULE_READ_ONLY;
        const MountRule *rule = mount_rules_decide(c->rules, path, RULE_INACCESSIBLE | undone);

        return rule && !isempty(path_below(rule->path, dir));
}

static char *compare_entries(const Comparison *c, const Setting *have, const Setting *wanted) {
        _cleanup_(strv_done) Strv unmatched = { 0 };
        bool grants = directive_grants(c->directive);

        FOREACH_ENTRY(entry, grants ? have : wanted) {
                bool matched = grants && entry_is_implied(c->loaded, entry);

                FOREACH_ENTRY(other, grants ? wanted : have)
                        matched = matched ||
                                (entry_is_within(c->directive, grants ? entry : other,
                                                 grants ? other : entry) &&
                                 !(grants && c->is_pin && opens_restricted_part(c, entry, other)));
                if (!matched)
                        strv_add(&unmatched,
                                 c->directive->syntax == SYNTAX_BINDS ? entry->source : entry->path);
        }
        return name_items(grants ? "it allows" : "it does less for", &unmatched);
}

/* The prefixes of one setting that the other covers, or that it does not. */
static char *name_prefixes(const char *verb, const Setting *inner, const Setting *outer, bool covered) {
        _cleanup_(spans_done) Spans spans = { 0 };
        _cleanup_(strv_done) Strv found = { 0 };

        spans_load(outer, &spans);
        FOREACH_ARRAY(prefix, inner->prefixes, inner->n_prefixes) {
                char text[INET6_ADDRSTRLEN] = "?";

                if (spans_cover_prefix(&spans, prefix) != covered)
                        continue;

                (void) inet_ntop((int) prefix->family, prefix->bytes, text, sizeof(text));
                strv_consume(&found, xformat("%s/%u", text, prefix->length));
        }
        return name_items(verb, &found);
}

static size_t count_covered_ports(const Setting *inner, const Setting *outer) {
        _cleanup_(spans_done) Spans spans = { 0 };
        size_t n = 0;

        spans_load(outer, &spans);
        FOREACH_ARRAY(rule, inner->ports, inner->n_ports)
                n += spans_cover_ports(&spans, rule);
        return n;
}

static char *compare_ports(const Setting *inner, const Setting *outer) {
        return count_covered_ports(inner, outer) < inner->n_ports ?
                xstrdup("it lets the service bind more") :
                NULL;
}

static char *compare_settings(const Comparison *c, const Setting *have, const Setting *wanted) {
        const Directive *d = c->directive;
        bool grants = directive_grants(d);

        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_CHOICE:
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
                return compare_words(d, have, wanted);
        case SYNTAX_DELEGATE:
                return wanted->on ? NULL : xstrdup("it is on");
        case SYNTAX_MODE:
                return wanted->number & ~have->number ? xformat("it is %04" PRIo64, have->number) : NULL;
        case SYNTAX_SECURE_BITS:
                return wanted->number & ~have->number ? xstrdup("it lacks one of those bits") : NULL;
        case SYNTAX_OOM_SCORE:
                return (int) have->number < (int) wanted->number ? xformat("it is %d", (int) have->number) :
                                                                   NULL;
        case SYNTAX_ERRNO:
                return have->number != wanted->number ? xstrdup("denied calls get another answer") : NULL;
        case SYNTAX_MEMORY:
        case SYNTAX_TASKS:
        case SYNTAX_WEIGHT:
        case SYNTAX_QUOTA:
        case SYNTAX_RLIMIT:
                return compare_limits(d, have, wanted);
        case SYNTAX_CPUS:
                return compare_ranges(have, wanted);
        case SYNTAX_CAPABILITIES:
                return compare_capabilities(have, wanted);
        case SYNTAX_NAMESPACES:
                return compare_namespaces(have, wanted);
        case SYNTAX_ARCHITECTURES:
                return compare_architectures(have, wanted);
        case SYNTAX_SYSCALLS:
                return compare_calls(c);
        case SYNTAX_FAMILIES:
        case SYNTAX_FILE_SYSTEMS:
        case SYNTAX_INTERFACES:
                return compare_filters(have, wanted);
        case SYNTAX_ADDRESSES:
                return grants ? name_prefixes("it allows", have, wanted, /* covered= */ false) :
                                name_prefixes("it does not deny all of", wanted, have, /* covered= */ false);
        case SYNTAX_SOCKET_BIND:
                return grants ? compare_ports(have, wanted) : compare_ports(wanted, have);
        case SYNTAX_WORDS:
        case SYNTAX_PROGRAM:
                return grants ? name_those("it has", &have->words, &wanted->words, /* in_other= */ false) :
                                name_those("it lacks", &wanted->words, &have->words, /* in_other= */ false);
        default:
                return compare_entries(c, have, wanted);
        }
}

static bool implies_mount_namespace(const Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_MOUNT && sandbox_get(s, d)->on && !directive_grants(d))
                        return true;
        return false;
}

static bool restricts_nothing(const Directive *d, const Setting *have) {
        switch (d - directives) {
        case DIRECTIVE_capability_bounding_set:
                return !have->on;
        case DIRECTIVE_umask:
                return have->number == 0;
        case DIRECTIVE_root_directory:
                return streq(have->word, "/");
        case DIRECTIVE_apparmor_profile:
                return streq(have->word, "unconfined");
        default:
                return d->syntax == SYNTAX_RLIMIT && have->soft == UINT64_MAX;
        }
}

char *comparison_bare_shortfall(const Comparison *c) {
        const Sandbox *s = c->loaded;
        const Setting *have = comparison_setting(c);
        const Credentials credentials =
                s->scope == SCOPE_SYSTEM ? sandbox_credentials(s) : (Credentials){ 0 };

        switch (c->directive - directives) {
        case DIRECTIVE_user:
                return credentials.root_user ? xstrdup("the service runs as root") : NULL;
        case DIRECTIVE_group:
                return credentials.root_group ? xstrdup("the service is in group root") : NULL;
        case DIRECTIVE_dynamic_user:
                if (have && credentials.root_user)
                        return xstrdup("User= makes the service run as root");
                break;
        case DIRECTIVE_private_mounts:
                if (implies_mount_namespace(s))
                        return NULL;
                break;
        default:
                break;
        }

        if (!have)
                return xstrdup("it is off");
        return restricts_nothing(c->directive, have) ? xstrdup("its value restricts nothing") : NULL;
}

char *comparison_shortfall(const Comparison *c) {
        const Setting *have = comparison_setting(c), *wanted = sandbox_get(c->wanted, c->directive);
        const Sandbox *s = c->loaded;

        switch (c->directive - directives) {
        case DIRECTIVE_read_only_paths:
                return compare_protected_paths(c, wanted, RULE_READ_ONLY, RULE_WRITABLE | RULE_IMPLICIT);
        case DIRECTIVE_inaccessible_paths:
                return compare_protected_paths(c, wanted, RULE_INACCESSIBLE, 0);
        case DIRECTIVE_no_exec_paths:
                return compare_protected_paths(c, wanted, RULE_NOEXEC, RULE_EXEC);
        case DIRECTIVE_system_call_filter:
                return compare_calls(c);
        case DIRECTIVE_dynamic_user:
        case DIRECTIVE_private_mounts:
                return comparison_bare_shortfall(c);
        case DIRECTIVE_device_allow:
                if (!have && !s->device_policy.on && !s->private_devices.on)
                        return xstrdup("nothing restricts devices");
                break;
        default:
                break;
        }

        if (have)
                return compare_settings(c, have, wanted);
        return directive_grants(c->directive) ? NULL : xstrdup("it is off");
}

/* The source of a bind is the host's, so it shows what is hidden or read-only in its own place. */
static void add_second_paths(const Comparison *c, const Setting *binds, RuleKind kind, Strv *ret) {
        _cleanup_(strv_map_done) Map targets = { 0 };

        FOREACH_ENTRY(bind, binds) {
                _cleanup_free_ char *source = path_simplify(bind->source),
                                    *target = path_simplify(bind->path);

                strv_map_add(&targets, source, target);
        }

        FOREACH_ENTRY(entry, sandbox_get(c->wanted, c->directive)) {
                _cleanup_free_ char *path = path_simplify(entry->path), *source = xstrdup(path);

                do {
                        const Strv *found = map_get(&targets, source) ?: &(Strv){ 0 };

                        STRV_FOREACH(target, found) {
                                _cleanup_free_ char *joined = path_join(*target, path_below(path, source)),
                                                    *route = path_simplify(joined);
                                const MountRule *rule = mount_rules_decide(
                                        c->rules, route, RULE_INACCESSIBLE | kind | RULE_WRITABLE);

                                if (!rule || !(rule->kind & (kind | RULE_INACCESSIBLE)))
                                        strv_add(ret, route);
                        }
                } while (path_to_parent(source));
        }
}

char *comparison_given_back(const Comparison *c) {
        const Setting *wanted = sandbox_get(c->wanted, c->directive);
        const Sandbox *s = c->loaded;
        _cleanup_(strv_done) Strv routes = { 0 };

        switch (c->directive - directives) {
        case DIRECTIVE_ip_address_deny:
                return name_prefixes("IPAddressAllow= gives back", wanted, &s->ip_address_allow,
                                     /* covered= */ true);
        case DIRECTIVE_socket_bind_deny:
                return count_covered_ports(wanted, &s->socket_bind_allow) > 0 ?
                        xstrdup("SocketBindAllow= gives those ports back") :
                        NULL;
        case DIRECTIVE_inaccessible_paths:
                add_second_paths(c, &s->bind_paths, RULE_INACCESSIBLE, &routes);
                add_second_paths(c, &s->bind_read_only_paths, RULE_INACCESSIBLE, &routes);
                return name_items("a bind mount shows it again as", &routes);
        case DIRECTIVE_read_only_paths:
                add_second_paths(c, &s->bind_paths, RULE_READ_ONLY, &routes);
                return name_items("a bind mount makes it writable as", &routes);
        default:
                return NULL;
        }
}
