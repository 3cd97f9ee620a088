/* SPDX-License-Identifier: MIT */

/* Looks up a group or a member by its name. */

#include "groups.h"

const Group *group_find(const NameTable *table, const char *name) {
        FOREACH_ARRAY(group, table->groups, table->n_groups)
                if (streq(group->name, name))
                        return group;
        return NULL;
}

static int compare_name(const void *name, const void *member) {
        return strcmp(name, ((const Member *) member)->name);
}

const Member *member_find(const NameTable *table, const char *name) {
        return bsearch(name, table->members, table->n_members, sizeof(Member), compare_name);
}
