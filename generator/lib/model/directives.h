/* SPDX-License-Identifier: MIT */

/* What we know of each directive: its key, how it is written, and how systemd enforces it. */

#pragma once

#include "generator/lib/basic/map.h"

/* The newest systemd whose keys and values are all in the table. What we do not know is a mistake up to this
 * version, and perhaps a novelty after it. */
#define KNOWN_SYSTEMD_VERSION 257

/* The keys alone are known up to this one. */
#define KNOWN_KEYS_VERSION 262

/* How a value is written. values.c has a grammar for each, and merge.c relies on the order. */
typedef enum Syntax {
        SYNTAX_BOOLEAN,
        SYNTAX_CHOICE,
        SYNTAX_TEXT,
        SYNTAX_PATH,
        SYNTAX_MODE,
        SYNTAX_OOM_SCORE,
        SYNTAX_ERRNO,
        SYNTAX_MEMORY,
        SYNTAX_TASKS,
        SYNTAX_WEIGHT,
        SYNTAX_QUOTA,
        SYNTAX_RLIMIT,
        SYNTAX_DELEGATE,
        /* From here on, lines add up: first those with one item a line, … */
        SYNTAX_DEVICE,
        SYNTAX_SOCKET_BIND,
        SYNTAX_IO_LIMIT,
        SYNTAX_PROGRAM,
        /* … and then lists of words. */
        SYNTAX_WORDS,
        SYNTAX_PATHS,
        SYNTAX_BINDS,
        SYNTAX_TMPFS,
        SYNTAX_IMAGES,
        SYNTAX_CPUS,
        SYNTAX_ADDRESSES,
        SYNTAX_SECURE_BITS,
        SYNTAX_ARCHITECTURES,
        SYNTAX_CAPABILITIES,
        SYNTAX_NAMESPACES,
        SYNTAX_FAMILIES,
        SYNTAX_SYSCALLS,
        SYNTAX_FILE_SYSTEMS,
        SYNTAX_INTERFACES,
} Syntax;

/* What systemd enforces a directive with. It tells why a host may have skipped it. */
typedef enum Mechanism {
        BY_PROCESS,
        BY_MOUNT,
        BY_NAMESPACE,
        BY_SECCOMP,
        BY_LSM,
        BY_CGROUP,
        BY_BPF,
        BY_LIBBPF,
        BY_MANAGER,
} Mechanism;

typedef enum DirectiveId {
#define DIRECTIVE(member, ...) DIRECTIVE_##member,
#include "directives.def"
#undef DIRECTIVE
        _DIRECTIVE_MAX,
} DirectiveId;

typedef struct Directive {
        const char *key;
        const char *name; /* of its check */
        Syntax syntax;
        Mechanism mechanism;
        const char *choices; /* Space-separated. "BOOL" admits booleans; "word:257" needs that version. */
        const char *old_key;
        const char *property; /* if it is not named like the key */
        const char *subject;  /* For a shared check: the cgroup attribute, namespace or security module. */
        int resource;         /* The same for Limit*=. */
        unsigned since; /* If after 247, the systemd that introduced it. "lint" reads for any of those. */
        unsigned until; /* The systemd that dropped it, if any. */
        unsigned resets_since; /* For a choice that an empty value resets, the systemd from which it does. */
        bool has_default;      /* The manager may show a value unasked, so only a written one counts. */
        bool yes_is_off;       /* A boolean that restricts when it is "no". */
        bool zero_is_off;
        bool kept_by_plus; /* Still applies to a command with the "+" prefix, as all cgroup settings do. */
} Directive;

extern const Directive directives[_DIRECTIVE_MAX];

#define FOREACH_DIRECTIVE(d) FOREACH_ARRAY(d, directives, _DIRECTIVE_MAX)

static inline bool directive_has_key(const Directive *d, const char *key) {
        return streq(key, d->key) || (d->old_key && streq(key, d->old_key));
}

/* The boolean that switches it on or off. */
static inline const char *directive_boolean(const Directive *d, bool on) {
        return yes_no(on != d->yes_is_off);
}

const Directive *directive_find(const char *key);

/* Its name on D-Bus, without the "Ex" of a newer form. */
static inline const char *directive_property(const Directive *d) {
        return d->property ?: d->key;
}

bool directive_word_is_off(const Directive *d, const char *word);
bool directive_is_lifted_by_plus(const Directive *d);

/* Whether it shuts a service in, rather than giving it a user or a limit. */
bool directive_isolates(const Directive *d);
