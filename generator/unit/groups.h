/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/strv.h"

/* An "@name" in SystemCallFilter= or RestrictFileSystems=. */
typedef struct Group {
        const char *name;
        unsigned since;      /* If after 247, the systemd that introduced it. */
        const char *members; /* Names and groups. One that ends in ":VERSION" joined in that systemd. */
} Group;

/* Both end in a row without a name. */
extern const Group system_call_groups[];
extern const Group file_system_groups[];

const Group *group_find(const Group *groups, const char *name);

/* Appends the names that a word stands for, perhaps more than once. What is no group stands for itself. */
void group_expand(const Group *groups, const char *word, unsigned version, Strv *names);
