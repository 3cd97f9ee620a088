/* SPDX-License-Identifier: MIT */

/* The verb "harden": proposes a sandbox, applies it, or reverts it. */

#include <stdio.h>

#include "apply.h"
#include "generator/lib/basic/escape.h"
#include "hook/cli/exercise/target.h"
#include "hook/cli/output/listing.h"
#include "hook/cli/verbs.h"
#include "hook/trial/temporary-unit.h"
#include "install.h"
#include "propose.h"

static int open_watch(Job *j) {
        Exercise *e = &j->exercise;
        int r;

        if ((r = watch_open(&e->watch)) < 0 || (r = exercise_load_unit(e, j->id)) < 0)
                return r;
        if (!e->watch.tracer)
                return log_error_errno(EOPNOTSUPP, "Cannot harden %s without watching it. %s", j->id,
                                       e->watch.why_untraced);

        return j->applies ? exercise_load_changes(e, j->id) : 0;
}

static int harden(Job *j, const Options *options) {
        int r = job_open(j, options);
        if (r < 0)
                return r;
        if (options->revert)
                return revert(j);

        r = open_watch(j);
        if (r < 0)
                return r;
        if (j->applies)
                return apply(j);

        if ((r = watch_unchanged(j)) < 0 || (r = propose(j)) < 0)
                return r;

        report_candidate(j,
                         j->is_hardened && !candidate_differs(&j->candidate, j->earlier.text) ?
                                 j->earlier.text :
                                 j->candidate.text);
        return 0;
}

static void print_drop_in(const Job *j) {
        _cleanup_free_ char *path = escape_unprintable(j->candidate.path);

        if (j->applies)
                printf("\n# %s\n", path);
        else
                printf("\n# This drop-in was not tried. --apply would prove it, and save it as\n# %s\n",
                       path);
        fputs(j->result->suggested, stdout);
}

ExitStatus verb_harden(const Options *options) {
        _cleanup_(results_done) Results results = { 0 };
        _cleanup_(job_done)
                Job j = { .exercise.seconds = options->duration_seconds, .applies = options->apply };
        _cleanup_free_ char *name = NULL;

        if (child_init(&j.exercise.command, options->command) < 0 ||
            target_open_session(options, &j.exercise.session, &name) < 0)
                return EXIT_CANNOT_CHECK;

        signals_block();

        Result *result = j.result = results_add(&results, name);
        result->is_diagnosis = result->is_hardening = true;
        result->exposure_before = result->exposure_after = -ENODATA;
        result->action = ACTION_NONE;

        int r = harden(&j, options);
        result->n_restarts = j.exercise.n_restarts;
        report_sort(&result->report);

        listing_conclude(options, &results, r);
        if (options->output == OUTPUT_TEXT && result->suggested)
                print_drop_in(&j);
        return listing_finish(options, &results);
}
