/* SPDX-License-Identifier: MIT */

/* The parsers for one scalar value or one word of a list. */

#pragma once

#include "generator/lib/basic/words.h"
#include "generator/lib/unit/specifiers.h"
#include "sandbox.h"

#define CPUS_MAX 8192
#define CAPABILITY_MAX 62
#define PERMYRIAD_ALL 10000

/* One scalar value, or one word of a list. Its syntax tells which members hold what it means. */
typedef struct Item {
        const char *written; /* without quotes */
        const char *word;    /* as the manager spells it, with specifiers resolved */
        union {
                struct {
                        uint64_t number;
                        uint64_t soft; /* of a limit; of a range, the start */
                };
                Entry entry;
                PortRule port;
                Prefix prefixes[2]; /* The second has no family unless a name stands for both. */
        };
} Item;

typedef struct ItemParser {
        const Directive *directive;
        const UnitContext *unit;
        bool inverted; /* The line starts with "~". */
        bool is_last;  /* of its line */
        Strv *strings; /* owns those of the items */
} ItemParser;

typedef enum Acceptance {
        REJECTED,
        ACCEPTED,
        FLAWED,     /* systemd takes it, but drops a part. */
        TOO_NEW,    /* for this systemd */
        UNHEARD_OF, /* A well-formed name that we do not know. Only one near a known name is a typo. */
} Acceptance;

static inline Acceptance accept_if(bool condition) {
        return condition ? ACCEPTED : REJECTED;
}

typedef Acceptance ParseItem(const ItemParser *parser, Item *item);

/* item-amounts.c */
ParseItem parse_mode_item, parse_oom_score, parse_memory, parse_tasks, parse_weight, parse_quota,
        parse_rlimit, parse_cpus, parse_address, parse_socket_bind;

bool rlimit_is_size(int resource);

/* "localhost" or the like, if these two prefixes are what it stands for. Otherwise NULL. */
const char *prefixes_name(const Prefix pair[2]);

/* item-names.c */
ParseItem parse_choice, parse_listed_name, parse_flag, parse_capability, parse_family, parse_errno,
        parse_system_call, parse_file_system, parse_interface, parse_name, parse_label;

/* The valid words, for "did you mean". Empty where there is no such list. */
char *item_names(const Directive *d);

/* Appends the names of the namespaces or secure bits in a mask. */
void flag_names(const Directive *d, uint64_t mask, Strv *ret);

/* item-paths.c */
ParseItem parse_path, parse_path_entry, parse_bind, parse_tmpfs, parse_image, parse_device, parse_io_limit,
        parse_program;

/* Whether a simplified path is without "..", and short enough. */
bool path_is_normalized(const char *path);

/* For the members of an Entry that keep specifiers. */
static inline const char *if_specifier(const char *written) {
        return written && strchr(written, '%') ? written : NULL;
}
