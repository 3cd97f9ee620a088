/* SPDX-License-Identifier: MIT */

/* The hook: the part of the gate that runs outside the sandbox. Each of the gate's units runs one job. */

#include <sys/stat.h>
#include <unistd.h>

#include "generator/basic/log.h"
#include "generator/gate/layout.h"
#include "hook/planning/failure.h"
#include "hook/planning/forecast.h"
#include "hook/planning/renew.h"
#include "hook/planning/unit-log.h"

#define RETRY_USEC 100000
#define RETRIES_MAX 6000

/* One function is set. It returns an ExitStatus or an error. */
typedef struct Job {
        const char *option;
        int (*for_unit)(sd_bus *bus, Scope scope, const char *instance);
        int (*for_all)(sd_bus *bus, Scope scope);
        const char *unit; /* that runs for_all */
} Job;

static const Job jobs[] = {
        { .option = "", .for_unit = renew_plan },
        { .option = "--failed", .for_unit = failure_record },
        { .option = "--pending", .for_all = renew_pending_plans, .unit = PLANNER_UNIT },
        { .option = "--forecast", .for_all = forecast_refusals, .unit = FORECAST_UNIT },
};

static int try_job(const Job *job, Scope scope, const char *instance) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;

        int r = manager_connect(scope, &bus);
        if (r < 0)
                return r;

        /* The unit's time limit is the only one, so that a busy manager is waited for. */
        (void) sd_bus_set_method_call_timeout(bus, UINT64_MAX);
        return job->for_unit ? job->for_unit(bus, scope, instance) : job->for_all(bus, scope);
}

static int run(const Job *job, Scope scope, const char *instance) {
        int r;

        unit_log_errors(scope, instance ?: job->unit);
        umask(0022);

        /* "systemctl daemon-reexec" drops the connection, and the socket is gone for a moment. */
        for (unsigned tries = 0;
             manager_error_is_transient(r = try_job(job, scope, instance)) && tries < RETRIES_MAX; tries++)
                (void) usleep(RETRY_USEC);

        if (r >= 0)
                return r;

        (void) log_error_errno(r, "Cannot ask the service manager about %s: %m", instance ?: "its units");
        return EXIT_CANNOT_CHECK;
}

int main(int argc, char **argv) {
        bool has_option = argc > 1 && argv[1][0] == '-';
        char **args = argv + 1 + has_option;

        FOREACH_ELEMENT(job, jobs)
                if (streq(job->option, has_option ? argv[1] : "") &&
                    argv + argc - args == (job->for_unit ? 2 : 1) && args[0][0] == '/' &&
                    !strchr(args[1] ?: "", '/'))
                        return run(job, streq(args[0], "/run") ? SCOPE_SYSTEM : SCOPE_USER, args[1]);

        log_error("Usage: %s [--failed] RUNTIME-DIR UNIT | --pending RUNTIME-DIR | --forecast RUNTIME-DIR",
                  argv[0]);
        return EXIT_CANNOT_CHECK;
}
