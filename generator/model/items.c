/* SPDX-License-Identifier: MIT */

/* Which words systemd's parsers accept. */

#include <arpa/inet.h>
#include <limits.h>
#include <sys/capability.h>
#include <sys/resource.h>

#include "generator/basic/path.h"
#include "generator/unit/address-families.h"
#include "generator/unit/numbers.h"
#include "generator/unit/system-calls.h"
#include "generator/unit/vocabulary.h"
#include "items.h"

#define SPECIFIERS "aAbBcCdDEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY"
#define PATH_SPECIFIERS "cCdDEfhiIJLPrRsStTVyY"

static Acceptance accept_if(bool condition) {
        return condition ? ACCEPTED : REJECTED;
}

/* For a list whose words may end in ":VERSION". */
static Acceptance accept_from(const char *list, const char *word, unsigned version) {
        _cleanup_(strv_done) Strv names = { 0 };

        strv_split(&names, list, " ");
        STRV_FOREACH(name, &names) {
                const char *rest = startswith(*name, word);

                if (rest && !isempty(word) && (*rest == '\0' || *rest == ':'))
                        return *rest == ':' && strtoul(rest + 1, NULL, 10) > version ? TOO_NEW : ACCEPTED;
        }
        return REJECTED;
}

static char *without_versions(const char *list) {
        _cleanup_(strv_done) Strv names = { 0 };

        strv_split(&names, list, " ");
        STRV_FOREACH(name, &names)
                if (streq(*name, "BOOL"))
                        replace_string(name, xstrdup("yes no"));
                else
                        *strchrnul(*name, ':') = '\0';
        return strv_join(&names, " ");
}

static const char *fixed_names(const Directive *d) {
        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
                return "yes no true false";
        case SYNTAX_CHOICE:
                return d->choices;
        case SYNTAX_DELEGATE:
                return "cpu cpuacct cpuset io blkio memory devices pids bpf-firewall bpf-devices "
                       "bpf-foreign bpf-socket-bind bpf-restrict-network-interfaces";
        case SYNTAX_SECURE_BITS:
                return "keep-caps keep-caps-locked no-setuid-fixup no-setuid-fixup-locked noroot "
                       "noroot-locked";
        case SYNTAX_NAMESPACES:
                return "cgroup ipc net mnt pid user uts time";
        case SYNTAX_ARCHITECTURES:
                return architecture_names;
        case SYNTAX_FILE_SYSTEMS:
                return file_system_names;
        default:
                return "any localhost link-local multicast";
        }
}

static char *names_fixed(const Directive *d) {
        return without_versions(fixed_names(d));
}

static Acceptance accept_fixed(const Item *item) {
        return accept_from(fixed_names(item->directive), item->word, item->version);
}

static Acceptance accept_anything(_unused_ const Item *item) {
        return ACCEPTED;
}

static Acceptance accept_boolean(const Item *item) {
        return accept_if(parse_boolean(item->word) >= 0);
}

static Acceptance accept_choice(const Item *item) {
        if (word_in("BOOL", item->directive->choices) && parse_boolean(item->word) >= 0)
                return ACCEPTED;
        return streq(item->word, "BOOL") ? REJECTED : accept_fixed(item);
}

static bool is_path(const char *path) {
        for (const char *c = path; (c = strchr(c, '%')) && c[1]; c += 2)
                if (strchr(ALPHANUMERIC, c[1]) && !strchr(SPECIFIERS, c[1]))
                        return false;

        return (path[0] == '/' || (path[0] == '%' && path[1] && strchr(PATH_SPECIFIERS, path[1]))) &&
                !strstr(path, "/../") && !endswith(path, "/..") && strlen(path) < PATH_MAX;
}

static Acceptance accept_path(const Item *item) {
        return accept_if(is_path(item->word));
}

static Acceptance accept_path_entry(const Item *item) {
        return accept_if(is_path(path_entry_parse(item->word, NULL, NULL)));
}

static Acceptance accept_bind(const Item *item) {
        _cleanup_free_ char *copy = xstrdup(item->word + (item->word[0] == '-'));
        char *options = copy;
        const char *source = strsep(&options, ":"), *target = strsep(&options, ":");

        if (is_path(source) && (!target || is_path(target)) &&
            (!options || STR_IN_SET(options, "", "rbind", "norbind")))
                return ACCEPTED;

        /* A colon in quotes, or after a backslash, is part of the path. */
        return target && is_path(source) && strpbrk(item->value, "\"'\\") ? UNHEARD_OF : REJECTED;
}

static Acceptance accept_tmpfs(const Item *item) {
        _cleanup_free_ char *path = xstrndup(item->word, strcspn(item->word, ":"));

        return accept_if(is_path(path));
}

static Acceptance accept_mode(const Item *item) {
        uint64_t mode;

        return accept_if(in_charset(item->word, "01234567") && parse_u64(item->word, 8, &mode) >= 0 &&
                         mode <= 07777);
}

static Acceptance accept_oom_score(const Item *item) {
        return accept_if(is_number_between(item->word + (item->word[0] == '-'), 0, 1000));
}

static Acceptance accept_errno(const Item *item) {
        return accept_if(streq(item->word, "kill") || errno_from_string(item->word) > 0);
}

static Acceptance accept_memory(const Item *item) {
        bool takes_zero = item->directive->zero_is_off || strstr(item->directive->key, "Swap");
        uint64_t value;

        if (streq(item->word, "infinity"))
                return ACCEPTED;
        return accept_if(
                (parse_share(item->word, &value) ? value <= 10000 : parse_size(item->word, &value)) &&
                (value > 0 || takes_zero));
}

static Acceptance accept_tasks(const Item *item) {
        uint64_t share;

        return accept_if(streq(item->word, "infinity") ||
                         (parse_share(item->word, &share) && share <= 10000) ||
                         is_number_between(item->word, 1, UINT64_MAX - 1));
}

static Acceptance accept_weight(const Item *item) {
        if (streq(item->word, "idle") && streq(item->directive->key, "CPUWeight"))
                return item->version >= 252 ? ACCEPTED : TOO_NEW;
        return accept_if(is_number_between(item->word, 1, 10000));
}

static Acceptance accept_quota(const Item *item) {
        uint64_t share;

        return accept_if(parse_share(item->word, &share) && share > 0);
}

static bool parse_limit(int resource, const char *s, uint64_t *ret) {
        *ret = UINT64_MAX;

        switch (resource) {
        case RLIMIT_NICE:
                if (s[0] != '+' && s[0] != '-')
                        return parse_number(s, ret) && *ret <= 40;
                if (!parse_number(s + 1, ret) || *ret > (s[0] == '+' ? 19U : 20U))
                        return false;
                *ret = s[0] == '+' ? 20 - *ret : 20 + *ret;
                return true;
        case RLIMIT_CPU:
        case RLIMIT_RTTIME:
                return streq(s, "infinity") ||
                        parse_duration(s, resource == RLIMIT_CPU ? USEC_PER_SEC : 1, ret);
        case RLIMIT_NOFILE:
        case RLIMIT_NPROC:
        case RLIMIT_LOCKS:
        case RLIMIT_SIGPENDING:
        case RLIMIT_RTPRIO:
                return streq(s, "infinity") || (parse_number(s, ret) && *ret < UINT64_MAX);
        default:
                return streq(s, "infinity") || parse_size(s, ret);
        }
}

static Acceptance accept_rlimit(const Item *item) {
        _cleanup_free_ char *copy = xstrdup(item->word);
        char *hard_text = copy;
        const char *soft_text = strsep(&hard_text, ":");
        uint64_t soft, hard;

        return accept_if(parse_limit(item->directive->resource, soft_text, &soft) &&
                         parse_limit(item->directive->resource, hard_text ?: soft_text, &hard) &&
                         soft <= hard);
}

static Acceptance accept_device(const Item *item) {
        _cleanup_(strv_done) Strv words = { 0 };

        if (strv_split_words(&words, item->word) < 0 || words.n == 0 || words.n > 2 ||
            !in_charset(strv_get(&words, 1), "rwm"))
                return REJECTED;

        FOREACH_STRING(start, "/dev/", "char-", "block-", "/run/systemd/inaccessible/", "%")
                if (!isempty(startswith(words.items[0], start)))
                        return ACCEPTED;
        return REJECTED;
}

static Acceptance accept_socket_bind(const Item *item) {
        const char *rest = item->word;

        FOREACH_STRING(pair, "ipv4 ipv6", "tcp udp") {
                _cleanup_free_ char *token = xstrndup(rest, strcspn(rest, ":"));

                if (!word_in(token, pair))
                        continue;

                rest += strlen(token);
                if (*rest++ == '\0')
                        return ACCEPTED;
        }
        return accept_if(streq(rest, "any") ||
                         is_range_between(rest, item->version >= 257 ? 0 : 1, UINT16_MAX));
}

static Acceptance accept_cpus(const Item *item) {
        return accept_if(strchr(item->word, '%') || is_range_between(item->word, 0, 8191));
}

static Acceptance accept_address(const Item *item) {
        _cleanup_free_ char *copy = xstrdup(item->word);
        char *length = copy;
        const char *address = strsep(&length, "/");
        bool v6 = strchr(address, ':');
        struct in6_addr bytes;

        if (accept_fixed(item) == ACCEPTED || strcaseeq(item->word, "localhost") ||
            endswith(item->word, "localhost.localdomain"))
                return ACCEPTED;
        return accept_if(inet_pton(v6 ? AF_INET6 : AF_INET, address, &bytes) > 0 &&
                         (!length || is_number_between(length, 0, v6 ? 128 : 32)));
}

static char *names_capabilities(_unused_ const Directive *d) {
        Buffer b = { 0 };

        for (cap_value_t capability = 0; capability < 64; capability++) {
                _cleanup_free_ char *name = capability_name(capability);

                buffer_addf(&b, " %s", name);
        }
        return buffer_finish(&b);
}

static Acceptance accept_capability(const Item *item) {
        cap_value_t capability;

        /* libcap stops reading at a comma, and systemd does not. */
        return accept_if(is_number_between(item->word, 0, 62) ||
                         (in_charset(item->word, ALPHANUMERIC "_") &&
                          strncasecmp(item->word, "cap_", 4) == 0 &&
                          cap_from_name(item->word, &capability) >= 0));
}

static char *names_families(_unused_ const Directive *d) {
        Buffer b = { 0 };

        FOREACH_ARRAY(family, address_families, n_address_families)
                buffer_addf(&b, " %s", family->name);
        return buffer_finish(&b);
}

static Acceptance accept_family(const Item *item) {
        return accept_if(address_family_from_name(item->word) >= 0);
}

static char *names_syscalls(_unused_ const Directive *d) {
        _cleanup_free_ char *groups = without_versions(system_call_groups);
        Buffer b = { 0 };

        buffer_add(&b, groups);
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                buffer_addf(&b, " %s", call->name);
        return buffer_finish(&b);
}

static Acceptance accept_syscall(const Item *item) {
        _cleanup_free_ char *copy = xstrdup(item->word);
        char *answer = copy;
        const char *name = strsep(&answer, ":");

        /* Only a denied call can have an answer of its own. */
        if (answer && (item->value[0] != '~' || (!streq(answer, "kill") && errno_from_string(answer) < 0)))
                return REJECTED;
        if (name[0] == '@')
                return accept_from(system_call_groups, name, item->version);
        if (system_call_find(name) || word_in(name, foreign_system_calls) || startswith(name, "osf_"))
                return ACCEPTED;
        return in_charset(name, LOWERCASE DIGITS "_") ? UNHEARD_OF : REJECTED;
}

static Acceptance accept_file_system(const Item *item) {
        if (accept_fixed(item) == ACCEPTED || STR_IN_SET(item->word, "zfs", "jfs", "ufs", "hfs"))
                return ACCEPTED;
        return in_charset(item->word, LOWERCASE DIGITS "_-") ? UNHEARD_OF : REJECTED;
}

static Acceptance accept_interface(const Item *item) {
        return accept_if(!strpbrk(item->word, ":/%, ") && !in_charset(item->word, DIGITS) &&
                         strlen(item->word) < 128);
}

const ItemSyntax *item_syntax(Syntax syntax) {
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
        /* clang-format off */
        static const ItemSyntax table[] = {
                [SYNTAX_BOOLEAN]       = { accept_boolean, "yes or no, without quotes", names_fixed, .rejects_empty = true },
                [SYNTAX_CHOICE]        = { accept_choice, "", names_fixed, .rejects_empty = true },
                [SYNTAX_TEXT]          = { accept_anything },
                [SYNTAX_PATH]          = { accept_path, "an absolute path, without quotes" },
                [SYNTAX_MODE]          = { accept_mode, "an octal mode such as 0077", .rejects_empty = true },
                [SYNTAX_OOM_SCORE]     = { accept_oom_score, "a number from -1000 to 1000" },
                [SYNTAX_ERRNO]         = { accept_errno, "an errno such as EPERM, or kill" },
                [SYNTAX_MEMORY]        = { accept_memory, "a size such as 512M or 2G (not MB, not m), a percentage, or infinity" },
                [SYNTAX_TASKS]         = { accept_tasks, "a number from 1, a percentage, or infinity" },
                [SYNTAX_WEIGHT]        = { accept_weight, "a number from 1 to 10000" },
                [SYNTAX_QUOTA]         = { accept_quota, "a percentage such as 50%" },
                [SYNTAX_RLIMIT]        = { accept_rlimit, "a value or soft:hard, in this limit's units, or infinity",
                                           .rejects_empty = true },
                [SYNTAX_DELEGATE]      = { accept_fixed, "yes, no, or controllers", names_fixed, SPLIT_QUOTED },
                [SYNTAX_DEVICE]        = { accept_device, "one device in /dev, or char-NAME or block-NAME, and then any of rwm" },
                [SYNTAX_SOCKET_BIND]   = { accept_socket_bind, "one rule a line, such as any or ipv4:tcp:80-89" },
                [SYNTAX_WORDS]         = { accept_anything, .split = SPLIT_QUOTED },
                [SYNTAX_PATHS]         = { accept_path_entry, "an absolute path without \"..\", after any \"-\" and then any \"+\"",
                                           .split = SPLIT_QUOTED },
                [SYNTAX_BINDS]         = { accept_bind, "/source, /source:/target or /source:/target:norbind", .split = SPLIT_QUOTED },
                [SYNTAX_TMPFS]         = { accept_tmpfs, "/path or /path:options", .split = SPLIT_QUOTED },
                [SYNTAX_CPUS]          = { accept_cpus, "numbers or ranges such as 0-3", .split = SPLIT_PLAIN, .all_or_nothing = true },
                [SYNTAX_ADDRESSES]     = { accept_address, "addresses or prefixes with spaces between them, not host names",
                                           names_fixed, SPLIT_PLAIN },
                [SYNTAX_SECURE_BITS]   = { accept_fixed, "flags such as noroot", names_fixed, SPLIT_QUOTED },
                [SYNTAX_ARCHITECTURES] = { accept_fixed, "native, or a name such as x86-64", names_fixed, SPLIT_QUOTED },
                [SYNTAX_CAPABILITIES]  = { accept_capability, "names such as CAP_CHOWN, with spaces between them",
                                           names_capabilities, SPLIT_QUOTED, .takes_tilde = true },
                [SYNTAX_NAMESPACES]    = { accept_fixed, "yes, no, or any of cgroup ipc net mnt pid user uts",
                                           names_fixed, SPLIT_PLAIN, .takes_tilde = true, .all_or_nothing = true },
                [SYNTAX_FAMILIES]      = { accept_family, "none, or names such as AF_UNIX with spaces between them",
                                           names_families, SPLIT_QUOTED, .takes_tilde = true },
                [SYNTAX_SYSCALLS]      = { accept_syscall, "calls or @groups with spaces between them, and :ERRNO only after \"~\"",
                                           names_syscalls, SPLIT_PLAIN, .takes_tilde = true },
                [SYNTAX_FILE_SYSTEMS]  = { accept_file_system, "names from \"systemd-analyze filesystems\"",
                                           names_fixed, SPLIT_QUOTED, .takes_tilde = true },
                [SYNTAX_INTERFACES]    = { accept_interface, "interface names with spaces between them",
                                           .split = SPLIT_QUOTED, .takes_tilde = true },
        };
        /* clang-format on */

        return table + syntax;
}
