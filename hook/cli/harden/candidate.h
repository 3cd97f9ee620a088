/* SPDX-License-Identifier: MIT */

/* A sandbox for a service, with the pin that goes with it, and the gate's verdict on both. */

#pragma once

#include "generator/lib/finding/report.h"
#include "hook/files/subject.h"
#include "hook/harden/exceptions.h"
#include "hook/harden/profile.h"
#include "hook/manager/session.h"

typedef struct Candidate {
        Subject present; /* the unit as its files are */
        char *path;      /* of the drop-in */
        UnitText before; /* the lines that come before it */

        Profile profile;
        Exceptions exceptions;

        char *text;
        char *opt_in;   /* the text for the drop-in of "enable" */
        Subject future; /* the unit with both */
        Report report;
} Candidate;

/* The path is that of a drop-in that the new one is to replace, or NULL. The profile is ready for its usage
 * afterwards. */
void candidate_begin(const Session *session, const char *id, unsigned version, const char *path,
                     Candidate *ret);
void candidate_done(Candidate *c);

/* Writes the texts from the exceptions, and checks them in a temporary unit. A setting that does not hold on
 * this machine becomes an exception. This says why it failed. */
int candidate_check(Candidate *c, const Session *session);

/* Makes exceptions of the drop-in's settings that have a FAIL. Returns whether there were any. */
bool candidate_drop_failing(Candidate *c, const Report *report);

/* Whether the exceptions now give other settings than this text has. */
bool candidate_differs(const Candidate *c, const char *text);

/* A drop-in that gives the running unit the candidate's sandbox, if it sorts last. Says why it
 * failed. */
int candidate_trial_text(const Candidate *c, char **ret);
