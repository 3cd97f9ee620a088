/* SPDX-License-Identifier: MIT */

/* Builds the table of directives from directives.def, and looks things up in it. */

#include <sys/resource.h>

#include "directives.h"

const Directive directives[_DIRECTIVE_MAX] = {
#define DIRECTIVE(member, ...) [DIRECTIVE_##member] = { .name = #member, __VA_ARGS__ },
#include "directives.def"
#undef DIRECTIVE
};

const Directive *directive_find(const char *key) {
        FOREACH_DIRECTIVE(d)
                if (directive_has_key(d, key))
                        return d;
        return NULL;
}

bool directive_word_is_off(const Directive *d, const char *word) {
        if (d->zero_is_off && streq(word, "0"))
                return true;

        switch (d->syntax) {
        case SYNTAX_TEXT:
        case SYNTAX_WORDS:
        case SYNTAX_RLIMIT:
        case SYNTAX_CPUS:
                return isempty(word);
        case SYNTAX_BOOLEAN:
                return !streq(word, directive_boolean(d, true));
        case SYNTAX_CHOICE:
                return STR_IN_SET(word, "", "no", "default", "auto", "inherit", "none", "member") ||
                        (streq(word, "all") && streq(d->key, "ProcSubset"));
        default:
                return STR_IN_SET(word, "", "no", "18446744073709551615");
        }
}

bool directive_is_lifted_by_plus(const Directive *d) {
        return !d->kept_by_plus && d->mechanism != BY_CGROUP && d->mechanism != BY_BPF &&
                d->mechanism != BY_MANAGER;
}

bool directive_isolates(const Directive *d) {
        if (d->mechanism == BY_PROCESS)
                return STR_IN_SET(d->key, "DynamicUser", "CapabilityBoundingSet", "NoNewPrivileges");
        return d->mechanism != BY_CGROUP && d->mechanism != BY_MANAGER;
}
