/* SPDX-License-Identifier: MIT */

/* The denials of a service that were logged and are not mended yet. The watcher stores them for "status". */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/policy/policy.h"
#include "hook/watch/stored-file.h"

#define DENIALS_SUFFIX ".denials"

/* How long a denial is a FAIL in "status". */
typedef enum Hold {
        HOLD_NONE,
        HOLD_UNTIL_RUN, /* The service failed with it, so a run that gets going ends it. */
        HOLD_UNTIL_MENDED,
} Hold;

/* The finding's strings are as in a report. No other is NULL. */
typedef struct KeptDenial {
        Finding finding; /* as it was logged, but for a waiver */
        Hold hold;
        uint64_t cause; /* a hash, which is equal where denial_has_same_cause() is true */

        /* To ask again whether it is denied: */
        const char *event; /* as event_format() gives it, or "" if the manager gave up a start */
        const char *process;
        uint64_t settings;    /* a hash of those that can decide it */
        uint64_t limit, soft; /* of its directive */

        Strv strings;
} KeptDenial;

typedef struct KeptDenials {
        KeptDenial *items;
        size_t n;
        uint64_t n_lost;  /* events that the watcher has missed */
        bool has_changed; /* since it was read or written */
} KeptDenials;

#define FOREACH_KEPT_DENIAL(denial, kept) FOREACH_ARRAY(denial, (kept)->items, (kept)->n)

void kept_denials_done(KeptDenials *kept);

/* It copies the strings. */
void kept_denials_append(KeptDenials *kept, const KeptDenial *denial);

/* The caller gets the denial's strings. */
KeptDenial kept_denials_take(KeptDenials *kept, KeptDenial *denial);

/* Adds the findings as they stand, after the waivers, with the FAILs last. */
void kept_denials_report(const KeptDenials *kept, const Policy *policy, Report *report);

/* These return what the functions of stored-file.h do. A failed read leaves no denials. */
int kept_denials_read(const char *path, KeptDenials *ret, char **ret_why);
int kept_denials_write(const char *path, KeptDenials *kept);
