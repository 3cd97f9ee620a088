/* SPDX-License-Identifier: MIT */

/* systemd's groups of system calls and of file systems. */

#pragma once

#include "generator/lib/basic/text.h"

#define GROUP_KNOWN UINT32_MAX

/* An "@name" in SystemCallFilter= or RestrictFileSystems=. */
typedef struct Group {
        const char *name;
        uint32_t mask;  /* its own bit, and those of the groups in it */
        unsigned since; /* If after 247, the systemd that introduced it. */
} Group;

typedef struct Member {
        const char *name;
        uint32_t groups;
        unsigned since; /* The systemd in which it joined them. */
        uint32_t earlier_groups;
} Member;

typedef struct NameTable {
        const Group *groups;
        size_t n_groups;
        const Member *members; /* sorted by name */
        size_t n_members;
} NameTable;

extern const NameTable system_call_table, file_system_table;

const Group *group_find(const NameTable *table, const char *name);
const Member *member_find(const NameTable *table, const char *name);

static inline bool group_has(const Group *group, const Member *member, unsigned version) {
        return group->mask == GROUP_KNOWN ||
                (group->mask & (version >= member->since ? member->groups : member->earlier_groups));
}
