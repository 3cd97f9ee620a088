/* SPDX-License-Identifier: MIT */

/* A unit's requirements and waivers. */

#pragma once

#include "generator/lib/unit/unit-file.h"

/* What a unit must have, and which findings it accepts. No string is NULL, and all belong to the Policy. */

/* One word of X-SandboxCheckIgnore=. */
typedef struct Waiver {
        const char *name; /* a directive, a check or a code */
        const char *path; /* "" for all findings under that name */
        const char *reason;
        const char *review; /* YYYY-MM-DD, or whatever was written in its place */
        const char *file;
        unsigned line;
        bool bad_review; /* That is no date. */
        bool overdue;    /* The review date is past. */
        bool declared;   /* The unit writes, or may imply, the directive that it names. */
        bool shared;     /* Its file applies to a whole family of services. */
        bool has_placeholder;
} Waiver;

/* One word of X-SandboxCheckRequire=. */
typedef struct Requirement {
        const char *key;
        const char *value;
        const char *file;
        unsigned line;
        bool bare; /* It has no "=", and asks for the directive in any form. */
        bool has_placeholder;
} Requirement;

/* A line whose key is no directive, and is spelt exactly like a waiver. */
typedef struct WaivedKey {
        const char *key;
        const char *file;
        unsigned line;
} WaivedKey;

typedef struct Policy {
        Waiver *waivers;
        size_t n_waivers;
        Requirement *requirements;
        size_t n_requirements;
        WaivedKey *waived_keys;
        size_t n_waived_keys;
        Strv strings;
} Policy;

#define FOREACH_WAIVER(w, policy) FOREACH_ARRAY(w, (policy)->waivers, (policy)->n_waivers)
#define FOREACH_REQUIREMENT(r, policy) FOREACH_ARRAY(r, (policy)->requirements, (policy)->n_requirements)

void policy_parse(const UnitText *text, Policy *ret);
void policy_done(Policy *policy);

/* The file name under which the values of --require= join a unit's lines. */
#define REQUIRE_OPTION "--require"
void unit_text_require(UnitText *text, const Strv *lists);

/* Whether "enable --pin" wrote it. That asks for settings no looser than they were, and for no more proof
 * that they hold than an unpinned unit has to give. */
bool requirement_is_pinned(const Requirement *r);
bool line_is_pinned(const Line *line);

/* The directive that a waiver names, by its key or its check, or NULL. */
const struct Directive *waiver_directive(const Waiver *w);

/* "NAME" or "NAME:/path", and "Key" or "Key=value". */
char *waiver_format(const Waiver *w);
char *requirement_format(const Requirement *r);

/* Whether a drop-in is in service.d, or in the directory of a prefix or a template. */
bool drop_in_is_shared(const char *path);
