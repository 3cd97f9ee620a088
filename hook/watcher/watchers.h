/* SPDX-License-Identifier: MIT */

/* Which services have a watcher, and the counts that each shows to every user. */

#pragma once

#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/unit-tree.h"

/* As in STORE_DIR, a file's name is that of its service, and a suffix. */
#define WATCHER_RUNTIME_DIR "/run/" WATCHER_NAME
#define COUNTS_SUFFIX ".counts"

/* The service that an instance of the watcher is for, or NULL if the tree has none. */
char *watched_service(const UnitTree *tree, const char *instance);

typedef struct WatcherUnit {
        char *name;
        bool is_running;
} WatcherUnit;

/* Maps each service to the WatcherUnit that runs or is enabled for it. */
void watchers_find(const UnitTree *tree, const Strv *running_units, Map *ret);
void watchers_done(Map *watchers);

typedef struct DenialCounts {
        uint64_t n_fail, n_warn, n_lost;
        bool is_partial; /* They are not those of the stored file, which could not be read or written. */
} DenialCounts;

int denial_counts_read(const char *path, DenialCounts *ret);
int denial_counts_write(const char *path, const DenialCounts *counts);
