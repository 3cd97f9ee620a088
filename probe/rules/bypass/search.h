/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/mount-rules.h"
#include "probe/evidence/evidence.h"
#include "probe/evidence/mount-table.h"
#include "restrictions.h"

#define CHECK_NAME_WAY_OUT "way_out"

/* What the rules about ways out share. Where the evidence cannot tell, they go by the settings. */
typedef struct Search {
        const Sandbox *sandbox;
        Evidence *evidence; /* For lint, one that knows nothing. */
        bool has_evidence;
        Report *report;
        CallFilter filter;
        Credentials credentials;
        MountRules rules;
        MountTable mounts; /* through search_mounts() */
} Search;

void search_init(Search *search, const Sandbox *s, Evidence *e, Report *report);
void search_done(Search *search);

/* Empty if they are not known. */
const MountTable *search_mounts(Search *search);

/* Spells /var/run as /run. */
char *path_without_var_run(const char *path);

/* Whether the settings put something else in the place of a path of the host's. If the path is in a bind
 * mount, that is its target, or else NULL. */
bool settings_hide(const Search *search, const char *path, const char *bind_target);

/* A finding before it is reported. */
typedef struct Bypass {
        const Directive *undone; /* It gives the line. NULL if there is no such door. */
        Finding finding;
        char *path, *seen, *fix;
} Bypass;

void bypass_done(Bypass *bypass);
void bypass_report(const Search *search, const Bypass *bypass);
