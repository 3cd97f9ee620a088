/* SPDX-License-Identifier: MIT */

/* Whether a value asks for anything, for each syntax. */

#include <linux/sched.h>

#include "setting.h"

uint64_t namespace_flags_all(unsigned version) {
        return CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER |
                CLONE_NEWUTS | (version >= 258 ? CLONE_NEWTIME : 0);
}

const NameTable *syntax_name_table(Syntax syntax) {
        return syntax == SYNTAX_SYSCALLS      ? &system_call_table :
                syntax == SYNTAX_FILE_SYSTEMS ? &file_system_table :
                                                NULL;
}

const char *choice_canonical(const char *word) {
        return STR_IN_SET(word, "connected", "self") ? "yes" : word;
}

size_t setting_length(const Setting *setting) {
        return setting->words.n + setting->n_entries + setting->n_prefixes + setting->n_ports;
}

bool setting_asks_for_something(const Directive *d, const Setting *setting, unsigned version) {
        uint64_t namespaces = setting->number & namespace_flags_all(version);

        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_CHOICE:
        case SYNTAX_DELEGATE:
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
        case SYNTAX_CPUS:
                return !directive_word_is_off(d, setting->word);
        case SYNTAX_MODE:
        case SYNTAX_OOM_SCORE:
        case SYNTAX_ERRNO:
        case SYNTAX_RLIMIT:
                return true;
        case SYNTAX_MEMORY:
        case SYNTAX_TASKS:
        case SYNTAX_WEIGHT:
        case SYNTAX_QUOTA:
                return setting->number != UINT64_MAX && !(d->zero_is_off && setting->number == 0);
        case SYNTAX_SECURE_BITS:
        case SYNTAX_CAPABILITIES:
                return setting->number != (d->zero_is_off ? 0 : UINT64_MAX);
        case SYNTAX_NAMESPACES:
                return setting->number != UINT64_MAX &&
                        namespaces !=
                        (streq(d->key, "DelegateNamespaces") ? 0 : namespace_flags_all(version));
        default:
                return setting_length(setting) > 0 ||
                        (setting->allow_list && d->syntax != SYNTAX_INTERFACES);
        }
}
