/* SPDX-License-Identifier: MIT */

/* Prints each report as it is finished, and works out the exit status. */

#include <assert.h>
#include <stdio.h>

#include "listing.h"
#include "output.h"
#include "terminal.h"

static void print_result(const Result *result, bool first) {
        if (!result->reported && result->report.n_findings == 0)
                return;

        if (!first)
                putchar('\n');
        print_heading(result);
        print_report(result);
        if (result->command)
                printf("\n# The same sandbox. Stop the service first, because this shares its directories.\n"
                       "# If the sandbox bars /bin/sh, name another program.\n%s\n",
                       result->command);
        (void) fflush(stdout);
}

void listing_conclude(const Options *options, Results *results, int outcome) {
        assert(results->n > 0);

        Result *result = results->items + results->n - 1;

        result->reported = outcome >= 0;
        if (outcome < 0)
                result_take_error(result);
        if (options->output == OUTPUT_TEXT && !options->all)
                print_result(result, results->n == 1);
}

static bool has_open_warning(const Results *results) {
        FOREACH_RESULT(result, results)
                FOREACH_FINDING(f, &result->report)
                        if (f->status == STATUS_WARN && !f->waived)
                                return true;
        return false;
}

ExitStatus listing_finish(const Options *options, const Results *results) {
        ExitStatus status = results_exit_status(results);

        results_print(options->output, results);
        return status == EXIT_NO_FAIL && options->fail_on_warn && has_open_warning(results) ? EXIT_FAIL :
                                                                                              status;
}
