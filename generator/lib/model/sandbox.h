/* SPDX-License-Identifier: MIT */

/* The effective settings of one service, typed, each with its lines. */

#pragma once

#include "directives.h"
#include "generator/lib/unit/specifiers.h"

/* A Sandbox is filled from the manager's properties, or from the text alone
 * where there is no manager. No string is NULL, and all belong to the Sandbox or are constants. */

/* A line that makes up a setting. */
typedef struct Source {
        const char *file;
        unsigned line;
        const char *value; /* It tells which line an entry is from, and whether TasksMax= is a share. */
} Source;

/* An item of a list of paths, mounts or devices. */
typedef struct Entry {
        const char *path;    /* without prefixes; of a mount, the target */
        const char *source;  /* of a bind mount or an image */
        const char *options; /* mount options, or a device's rights */
        uint64_t limit;      /* of IO*Max= */
        bool optional;       /* "-" */
        bool in_root;        /* "+" */
        bool implied;        /* by another setting, as ProtectClock= allows char-rtc */

        /* The paths before their specifiers were expanded. NULL if they had none. */
        const char *written_path;
        const char *written_source;
} Entry;

typedef struct Prefix {
        unsigned family;
        uint8_t bytes[16];
        unsigned length;
        const char *slice; /* The slice that lists it, if the unit does not. */
} Prefix;

/* Zero matches any. */
typedef struct PortRule {
        unsigned family;
        unsigned protocol;
        unsigned n_ports;
        unsigned first_port;
} PortRule;

/* A directive's syntax tells which members hold its value. */
typedef struct Setting {
        bool on;        /* It is declared or implied, and asks for something. */
        bool unknown;   /* Its value or type is newer than this check. */
        bool escaped;   /* The probe and ExecStart= differ in it, so the probe cannot speak for it. */
        bool has_lines; /* since the last reset, even if they come to nothing */
        const char *implied_by;
        Source *sources;
        size_t n_sources;

        const char *word; /* A choice (a boolean is "yes" or "no"), a name, a path, or CPUs as "0-3,7". */
        bool optional;    /* A label with "-". */
        uint64_t number;  /* An amount or hard limit (UINT64_MAX for none), a mode, an errno, or a mask. */
        uint64_t soft;
        bool has_startup; /* A Startup*= value rules during boot and shutdown. */
        uint64_t startup_number;
        const char *startup_word;

        bool allow_list;
        Strv words;    /* Names. A denied call may end in ":ERRNO" or ":kill". */
        Strv answered; /* The calls that an allow list denies with an answer of their own: "mount:EPERM". */
        Strv terms;    /* The calls or file systems as the lines name them, in order: "@mount", "~chroot". */
        Entry *entries;
        size_t n_entries;
        Prefix *prefixes;
        size_t n_prefixes;
        PortRule *ports;
        size_t n_ports;

        /* The value or its words as written, if there is a specifier or a share among them. It goes stale if
         * the value is changed without setting_clear(). */
        Strv written;
} Setting;

typedef struct Sandbox {
        union {
                Setting settings[_DIRECTIVE_MAX];
                struct {
#define DIRECTIVE(member, ...) Setting member;
#include "directives.def"
#undef DIRECTIVE
                };
        };

        /* What no directive is named after, but changes what one does. */
        Scope scope;
        unsigned version;             /* of systemd */
        bool is_partial;              /* Not a whole service: a drop-in alone, or a socket. */
        const char *user_runtime_dir; /* %t under a user's manager, or else "" */
        bool mount_api_vfs;
        bool has_pam;
        bool has_subgroup;
        Source empty_groups; /* an empty SupplementaryGroups= that no list follows, or line 0 */
        bool slice_denies_addresses;
        Prefix *slice_allows;
        size_t n_slice_allows;
        Strv directories; /* RuntimeDirectory= and its like, as absolute paths */
        /* The same by kind. An entry's path is the name, its source a link, and its option "ro". */
        Setting directory_settings[ELEMENTSOF(directory_kinds)];
        Strv own_binds;    /* Where the gate binds the probe and the plan. The unit did not ask for them. */
        Strv call_answers; /* Of "kill", "ENOSYS" and "errno", those that calls in an allow list have. */

        Strv strings;
} Sandbox;

#define FOREACH_ENTRY(entry, setting) FOREACH_ARRAY(entry, (setting)->entries, (setting)->n_entries)

/* Everything is off afterwards. */
void sandbox_init(Sandbox *s, Scope scope, unsigned version);
void sandbox_done(Sandbox *s);

/* Returns a copy that lasts as long as the Sandbox. */
const char *sandbox_keep(Sandbox *s, const char *string);

/* Copies the entry's strings, of which NULL means "". */
void sandbox_add_entry(Sandbox *s, Setting *setting, Entry entry);
void sandbox_add_source(Sandbox *s, Setting *setting, Source source);

/* Frees the value, and leaves the setting off. */
void setting_clear(Setting *setting);

static inline const Setting *sandbox_get(const Sandbox *s, const Directive *d) {
        return s->settings + (d - directives);
}

/* The last line that has this item (or any, for NULL), or else the last line. NULL if it has none. */
const Source *setting_source(const Setting *setting, const char *item);

bool prefix_contains(const Prefix *p, const Prefix *inner);

/* Whether one prefix of a list of addresses contains this one. */
bool setting_covers(const Setting *list, const Prefix *inner);

bool port_rule_matches(const PortRule *rule, unsigned family, unsigned protocol, unsigned port);

/* Whether one rule of SocketBindAllow= or SocketBindDeny= does. */
bool setting_has_port(const Setting *list, unsigned family, unsigned protocol, unsigned port);

/* RootImage= or RootMStack=: systemd puts the root together at each start, so the host does not show it. */
bool sandbox_has_image_root(const Sandbox *s);
bool sandbox_has_root(const Sandbox *s);

/* Where systemd applies an entry of a path list, seen from inside. NULL if it names a host path outside of
 * RootDirectory=, which systemd drops. */
char *sandbox_locate(const Sandbox *s, const Entry *entry);

/* Who a process is, as far as that decides what a restriction is worth. */
typedef struct Credentials {
        bool root_user;
        bool root_group;
        uint64_t capabilities; /* effective, and over the host rather than in a user namespace */
} Credentials;

/* What the settings give a command that has no prefix. */
Credentials sandbox_credentials(const Sandbox *s);

#define CAPABILITY(number) (UINT64_C(1) << (number))

static inline bool capability_in(uint64_t set, unsigned capability) {
        return set >> capability & 1;
}

static inline bool uid_is_dynamic(uint64_t uid) {
        return uid >= 61184 && uid <= 65519;
}
