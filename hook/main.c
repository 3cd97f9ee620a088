/* SPDX-License-Identifier: MIT */

/* The hook: the part of the gate that runs outside the sandbox. Each of our units runs one of its jobs. */

#include <sys/stat.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/failure.h"
#include "hook/gate/hooks.h"
#include "hook/journal/unit-log.h"
#include "hook/trial/put-back.h"

typedef struct Job {
        const char *option;
        ManagerTask task;
        bool takes_unit;
} Job;

static const Job jobs[] = {
        { .option = "", .task = plan_own_start, .takes_unit = true },
        { .option = "--failed", .task = failure_record, .takes_unit = true },
        { .option = "--pending", .task = plan_waiting_starts },
};

static int run(const Job *job, Scope scope, char *instance) {
        unit_log_errors(scope, instance ?: PLANNER_UNIT);

        int r = manager_ask(scope, job->task, instance);
        if (r >= 0)
                return r;

        (void) log_error_errno(r, "Cannot ask the service manager about %s: %m", instance ?: "its units");
        return EXIT_CANNOT_CHECK;
}

static Scope scope_of(const char *runtime_dir) {
        return streq(runtime_dir, "/run") ? SCOPE_SYSTEM : SCOPE_USER;
}

int main(int argc, char **argv) {
        bool has_option = argc > 1 && argv[1][0] == '-';
        char **args = argv + 1 + has_option;

        umask(0022);

        if (argc >= 4 && streq(argv[1], PUT_BACK_OPTION) && service_name_kind(args[1]) != NAME_INVALID)
                return put_back(scope_of(args[0]), args[1],
                                &(Strv){ .items = args + 2, .n = (size_t) argc - 4 }) < 0 ?
                        EXIT_CANNOT_CHECK :
                        EXIT_SUCCESS;

        FOREACH_ELEMENT(job, jobs)
                if (streq(job->option, has_option ? argv[1] : "") &&
                    argv + argc - args == 1 + job->takes_unit && args[0][0] == '/' &&
                    !strchr(args[1] ?: "", '/'))
                        return run(job, scope_of(args[0]), args[1]);

        log_error("Usage: %s [--failed] RUNTIME-DIR UNIT | --pending RUNTIME-DIR | " PUT_BACK_OPTION
                  " RUNTIME-DIR UNIT [RUNNING-UNIT...]",
                  argv[0]);
        return EXIT_CANNOT_CHECK;
}
