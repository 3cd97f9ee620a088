/* SPDX-License-Identifier: MIT */

/* One run of "harden" on one service. */

#pragma once

#include "candidate.h"
#include "hook/cli/exercise/exercise.h"
#include "hook/cli/options.h"
#include "hook/cli/output/result.h"
#include "hook/harden/hardening.h"
#include "hook/trial/commit.h"
#include "hook/trial/live-trial.h"

typedef struct Job {
        Exercise exercise;
        LiveTrial trial;
        Result *result;
        const char *id;
        bool applies;

        Hardening earlier;      /* Of the last --apply. A first one fills in how a reload and a stop fail. */
        bool is_hardened;       /* Its drop-in is there. */
        Usage usage;            /* from the record, and from this run */
        bool outlasts_duration; /* COMMAND or a oneshot does so even without the sandbox. */
        uint64_t n_lost;        /* events */

        Candidate candidate;
} Job;

void job_done(Job *j);

/* These say why they failed. The first reads what an earlier run has stored. */
int job_open(Job *j, const Options *options);

/* Has the guard make the commit, and waits for that. Returns whether it was made. */
int job_commit(Job *j, const Commit *commit);

/* Waits until a service that was restarted is ready. */
void job_await_service(Job *j);

void job_remark(Job *j, Status status, Code code, const char *format, ...) _printf_(4, 5);
