/* SPDX-License-Identifier: MIT */

/* What the rules about bypasses share. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/mount-rules.h"
#include "probe/evidence/evidence.h"
#include "probe/evidence/mount-table.h"
#include "restrictions.h"

#define CHECK_NAME_WAY_OUT "way_out"

/* Where the evidence cannot tell, the rules go by the settings. */
typedef struct Search {
        const Sandbox *sandbox;
        Evidence *evidence; /* evidence_none for the settings alone */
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

/* Whether the settings put something else in the place of a path of the host's. bind_target is the target of
 * the bind mount that brings the path in, or NULL. */
bool settings_hide(const Search *search, const char *path, const char *bind_target);

/* A finding before it is reported. */
typedef struct Bypass {
        const Directive *undone; /* It gives the line. NULL if no bypass was found. */
        Finding finding;
        char *path, *seen, *fix;
} Bypass;

void bypass_done(Bypass *bypass);
void bypass_report(const Search *search, const Bypass *bypass);
