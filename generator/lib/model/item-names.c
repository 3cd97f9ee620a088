/* SPDX-License-Identifier: MIT */

/* Items that are names: of a level, a flag, a call, a user. */

#include <limits.h>
#include <linux/sched.h>
#include <linux/securebits.h>
#include <sys/capability.h>

#include "generator/lib/unit/address-families.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/system-calls.h"
#include "generator/lib/unit/vocabulary.h"
#include "items.h"
#include "setting.h"

typedef struct Flag {
        const char *name;
        Syntax syntax;
        uint64_t bit;
} Flag;

static const Flag flags[] = {
        { "cgroup", SYNTAX_NAMESPACES, CLONE_NEWCGROUP },
        { "ipc", SYNTAX_NAMESPACES, CLONE_NEWIPC },
        { "net", SYNTAX_NAMESPACES, CLONE_NEWNET },
        { "mnt", SYNTAX_NAMESPACES, CLONE_NEWNS },
        { "pid", SYNTAX_NAMESPACES, CLONE_NEWPID },
        { "user", SYNTAX_NAMESPACES, CLONE_NEWUSER },
        { "uts", SYNTAX_NAMESPACES, CLONE_NEWUTS },
        { "time", SYNTAX_NAMESPACES, CLONE_NEWTIME },
        { "keep-caps", SYNTAX_SECURE_BITS, SECBIT_KEEP_CAPS },
        { "keep-caps-locked", SYNTAX_SECURE_BITS, SECBIT_KEEP_CAPS_LOCKED },
        { "no-setuid-fixup", SYNTAX_SECURE_BITS, SECBIT_NO_SETUID_FIXUP },
        { "no-setuid-fixup-locked", SYNTAX_SECURE_BITS, SECBIT_NO_SETUID_FIXUP_LOCKED },
        { "noroot", SYNTAX_SECURE_BITS, SECBIT_NOROOT },
        { "noroot-locked", SYNTAX_SECURE_BITS, SECBIT_NOROOT_LOCKED },
};

static bool directive_takes_flag(const Directive *d, const Flag *flag) {
        return flag->syntax == d->syntax &&
                !(flag->bit == CLONE_NEWUSER && streq(d->key, "DelegateNamespaces"));
}

void flag_names(const Directive *d, uint64_t mask, Strv *ret) {
        FOREACH_ELEMENT(flag, flags)
                if (directive_takes_flag(d, flag) && (mask & flag->bit))
                        strv_add(ret, flag->name);
}

/* A word may end in ":VERSION". */
static const char *listed_names(const Directive *d) {
        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
                return "BOOL true false";
        case SYNTAX_CHOICE:
                return d->choices;
        case SYNTAX_DELEGATE:
                return "cpu cpuacct cpuset io blkio memory devices pids bpf-firewall bpf-devices "
                       "bpf-foreign "
                       "bpf-socket-bind bpf-restrict-network-interfaces";
        case SYNTAX_ARCHITECTURES:
                return architecture_names;
        case SYNTAX_ADDRESSES:
                return "any localhost link-local multicast";
        default:
                return "";
        }
}

static void add_table_names(Strv *names, const NameTable *table) {
        FOREACH_ARRAY(group, table->groups, table->n_groups)
                strv_add(names, group->name);
        FOREACH_ARRAY(member, table->members, table->n_members)
                strv_add(names, member->name);
}

char *item_names(const Directive *d) {
        _cleanup_(strv_done) Strv names = { 0 };

        strv_split(&names, listed_names(d), " ");
        STRV_FOREACH(name, &names)
                if (streq(*name, "BOOL"))
                        replace_string(name, xstrdup("yes no"));
                else
                        *strchrnul(*name, ':') = '\0';

        FOREACH_ELEMENT(flag, flags)
                if (directive_takes_flag(d, flag))
                        strv_add(&names, flag->name);

        if (d->syntax == SYNTAX_CAPABILITIES)
                for (cap_value_t capability = 0; capability < 64; capability++)
                        strv_consume(&names, capability_name(capability));
        else if (d->syntax == SYNTAX_FAMILIES)
                FOREACH_ARRAY(family, address_families, n_address_families)
                        strv_add(&names, family->name);
        else if (d->syntax == SYNTAX_FILE_SYSTEMS)
                add_table_names(&names, &file_system_table);
        else if (d->syntax == SYNTAX_SYSCALLS)
                add_table_names(&names, &system_call_table);
        return strv_join(&names, " ");
}

static Acceptance accept_listed(const ItemParser *p, const char *word) {
        size_t length = strlen(word);

        for (const char *name = listed_names(p->directive); *name; name += strspn(name, " ")) {
                if (strcspn(name, " :") == length && strncmp(name, word, length) == 0 &&
                    !streq(word, "BOOL"))
                        return name[length] == ':' &&
                                        strtoul(name + length + 1, NULL, 10) > p->unit->version ?
                                TOO_NEW :
                                ACCEPTED;
                name += strcspn(name, " ");
        }
        return REJECTED;
}

Acceptance parse_listed_name(const ItemParser *p, Item *item) {
        return accept_listed(p, item->written);
}

static bool is_host_name(const char *name) {
        return !isempty(name) && strlen(name) <= HOST_NAME_MAX && in_charset(name, ALPHANUMERIC ".-%") &&
                !strchr(".-", name[0]) && !strchr(".-", name[strlen(name) - 1]) && !strstr(name, "..") &&
                !strstr(name, ".-") && !strstr(name, "-.");
}

static Acceptance parse_level(const ItemParser *p, const char *word, Item *item) {
        int boolean = startswith(listed_names(p->directive), "BOOL") ? parse_boolean(word) : -EINVAL;

        item->word = boolean >= 0 ? yes_no(boolean) : choice_canonical(word);
        return boolean >= 0 ? ACCEPTED : accept_listed(p, word);
}

Acceptance parse_choice(const ItemParser *p, Item *item) {
        const char *colon = streq(p->directive->key, "ProtectHostname") ? strchr(item->written, ':') : NULL;

        if (!colon)
                return parse_level(p, item->written, item);

        const char *level = strv_keep(p->strings, xstrndup(item->written, (size_t) (colon - item->written)));
        _cleanup_free_ char *host = specifiers_resolve(p->unit, colon + 1);

        if (parse_level(p, level, item) == REJECTED || streq(item->word, "no") || !is_host_name(host))
                return REJECTED;
        return p->unit->version >= 258 ? ACCEPTED : TOO_NEW;
}

Acceptance parse_flag(const ItemParser *p, Item *item) {
        FOREACH_ELEMENT(flag, flags)
                if (flag->syntax == p->directive->syntax && streq(flag->name, item->written)) {
                        item->number = flag->bit;
                        return accept_if(p->inverted || directive_takes_flag(p->directive, flag));
                }
        return REJECTED;
}

Acceptance parse_capability(_unused_ const ItemParser *p, Item *item) {
        const char *name = item->written;
        cap_value_t capability;

        /* libcap stops reading at a comma, and systemd does not. */
        if (!parse_integer(name, 0, CAPABILITY_MAX, &capability) &&
            !(in_charset(name, LOWERCASE UPPERCASE "_") && strncasecmp(name, "cap_", 4) == 0 &&
              cap_from_name(name, &capability) >= 0))
                return REJECTED;

        item->number = UINT64_C(1) << capability;
        return ACCEPTED;
}

Acceptance parse_family(_unused_ const ItemParser *p, Item *item) {
        item->word = address_family_name(address_family_from_name(item->written));
        return accept_if(item->word);
}

Acceptance parse_errno(_unused_ const ItemParser *p, Item *item) {
        int number = errno_from_string(item->written);

        item->number = (uint64_t) MAX(number, 0);
        return accept_if(number > 0 || streq(item->written, "kill"));
}

static Acceptance accept_group(const ItemParser *p, const NameTable *table, const char *name) {
        const Group *group = group_find(table, name);

        return !group ? REJECTED : group->since > p->unit->version ? TOO_NEW : ACCEPTED;
}

Acceptance parse_system_call(const ItemParser *p, Item *item) {
        _cleanup_free_ char *name = xstrndup(item->written, strcspn(item->written, ":"));
        const char *colon = strchr(item->written, ':');

        /* Only a denied call can have an answer of its own. */
        if (colon && !p->inverted)
                return REJECTED;
        if (colon && !streq(colon + 1, "kill")) {
                int number = errno_from_string(colon + 1);
                if (number < 0)
                        return REJECTED;

                const char *known = number > 0 ? strerrorname_np(number) : NULL;
                item->word = strv_keep(
                        p->strings, known ? xformat("%s:%s", name, known) : xformat("%s:%i", name, number));
        }

        if (name[0] == '@')
                return accept_group(p, &system_call_table, name);
        if (system_call_find(name) || member_find(&system_call_table, name) || startswith(name, "osf_"))
                return ACCEPTED;
        return in_charset(name, LOWERCASE DIGITS "_") ? UNHEARD_OF : REJECTED;
}

Acceptance parse_file_system(const ItemParser *p, Item *item) {
        if (item->written[0] == '@')
                return accept_group(p, &file_system_table, item->written);
        if (member_find(&file_system_table, item->written) ||
            STR_IN_SET(item->written, "zfs", "jfs", "ufs", "hfs"))
                return ACCEPTED;
        return in_charset(item->written, LOWERCASE DIGITS "_-") ? UNHEARD_OF : REJECTED;
}

Acceptance parse_interface(_unused_ const ItemParser *p, Item *item) {
        const char *name = item->written;
        int index;

        for (const char *c = name; *c; c++)
                if ((uint8_t) *c <= ' ' || (uint8_t) *c > '~' || strchr(":/%,", *c))
                        return REJECTED;
        return accept_if(!in_charset(name, DIGITS) && !parse_integer(name, 1, INT_MAX, &index) &&
                         !STR_IN_SET(name, ".", "..", "all", "default") && strlen(name) < 128);
}

Acceptance parse_name(const ItemParser *p, Item *item) {
        item->word = strv_keep(p->strings, specifiers_resolve(p->unit, item->written));
        return accept_if(item->word);
}

Acceptance parse_label(const ItemParser *p, Item *item) {
        if (parse_name(p, item) != ACCEPTED)
                return REJECTED;

        /* The number tells whether it is optional. */
        item->number = p->directive->mechanism == BY_LSM && item->word[0] == '-';
        item->word += item->number;
        return ACCEPTED;
}
