/* SPDX-License-Identifier: MIT */

/* The probe: runs inside a unit's sandbox, tests the restrictions in its plan, and gives the verdict. */

#include <malloc.h>
#include <sys/stat.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/policy/verdict.h"
#include "journal.h"
#include "probe/evidence/calls.h"
#include "probe/evidence/self/self.h"
#include "probe/plan/freshness.h"
#include "probe/rules/rules.h"
#include "time-limit.h"

typedef struct Arguments {
        const char *plan_path;
        const char *stamp;
        uint64_t refusal_status; /* If not 0, it takes the place of every exit status but 0. */
        bool warn;               /* The exit status is always 0. */
        bool thorough;
        bool records; /* Write the report to standard output, in a plan's format, and not to the journal. */
} Arguments;

/* Static glibc reads /proc/self/exe at start-up, for dlopen(). A plain program makes no such call, so a
 * filter may well kill for it. This takes the place of glibc's function, and says "unknown". */
const char *_dl_get_origin(void);
const char *_dl_get_origin(void) {
        return (const char *) -1; /* NOLINT(performance-no-int-to-ptr) */
}

static int parse_arguments(char **argv, Arguments *ret) {
        for (char **arg = argv + 1; *arg; arg++)
                if (startswith(*arg, STAMP_OPTION))
                        ret->stamp = startswith(*arg, STAMP_OPTION);
                else if (startswith(*arg, REFUSAL_OPTION)) {
                        if (parse_u64(startswith(*arg, REFUSAL_OPTION), 10, &ret->refusal_status) < 0 ||
                            ret->refusal_status > UINT8_MAX)
                                return -EINVAL;
                } else if (streq(*arg, WARN_OPTION))
                        ret->warn = true;
                else if (streq(*arg, "--thorough"))
                        ret->thorough = true;
                else if (streq(*arg, "--records"))
                        ret->records = true;
                else if (startswith(*arg, "--") || ret->plan_path)
                        return -EINVAL;
                else
                        ret->plan_path = *arg;

        return ret->plan_path ? 0 : -EINVAL;
}

static int load_plan(const Arguments *args, Plan *plan) {
        int r = plan_read_stamped(args->plan_path, args->stamp, args->warn ? MODE_WARN : MODE_YES, plan);
        if (r >= 0 || r == -ESTALE)
                return r;

        /* With no plan, no call is known to be safe: under a filter, use not even the journal's socket. */
        _cleanup_free_ char *status = NULL;
        if (getenv("JOURNAL_STREAM") &&
            (read_attribute("/proc/self/status", &status) < 0 || !strstr(status, "\nSeccomp:\t0"))) {
                plan->sandbox.system_call_filter.allow_list = true;
                strv_add(&plan->sandbox.system_call_filter.words, "write");
                calls_load_filter(&plan->sandbox);
        }
        return r;
}

static void report_no_plan(Plan *plan, const char *path, int error) {
        const char *instance = endswith(path, ".service") ? path_basename(path) : "*";
        const char *what = error == -ENOENT ? "is missing" :
                error == -ENODATA           ? "is empty: it has served an earlier start" :
                error == -ESTALE  ? "is stale: it was made for other settings than those now loaded" :
                error == -EBADMSG ? "is damaged or cut short" :
                error == -EPROTONOSUPPORT ? "is of another version than this probe" :
                                            "cannot be read";

        _cleanup_free_ char *fix = error == -EACCES ?
                xstrdup("The service's AppArmor or SELinux policy must let it read the plan: "
                        "see " PROGRAM_NAME "-generator(8).") :
                xformat("The hook that writes it is masked, has failed, or was skipped by "
                        "--job-mode=ignore-dependencies: see \"systemctl status '" HOOK_PREFIX
                        "%s.service'\", and start again.",
                        instance);

        /* A stale plan does not tell whether this start is enforced. */
        plan->mode = MODE_NO;
        report_done(&plan->report);
        report_add(&plan->report,
                   &(Finding){ .status = STATUS_FAIL,
                               .code = CODE_NO_PLAN,
                               .name = CHECK_NAME_PLAN,
                               .directive = KEY_OPT_IN,
                               .fix = fix },
                   "cannot check: the plan %s %s (%s)", path, what, strerror(-error));

        if (isempty(plan->unit) && endswith(path, ".service"))
                plan->unit = instance;
}

/* Only then is the report printed. Under systemd, standard output may be a client's connection. */
static bool is_run_by_hand(void) {
        const char *exec_pid = getenv("SYSTEMD_EXEC_PID");
        int pid = TRY_CALL(SYS_getpid, 0);
        struct stat st;

        if (fstat(STDOUT_FILENO, &st) < 0 || S_ISSOCK(st.st_mode))
                return false;
        return !getenv("INVOCATION_ID") || (exec_pid && pid > 1 && strtol(exec_pid, NULL, 10) != pid);
}

static void print(const char *text) {
        (void) write_all(STDOUT_FILENO, text, strlen(text));
}

static void print_report(const Report *report) {
        _cleanup_free_ char *summary = report_format_summary(report);

        FOREACH_FINDING(f, report) {
                _cleanup_free_ char *line = finding_format(f);

                print(line);
                print("\n");
        }
        print(summary);
        print("\n");
}

static void judge(const Arguments *args, Plan *plan) {
        Self self;

        self_init(&self, &plan->sandbox, args->thorough);
        if (args->records)
                self.original = plan->unit;

        /* An enforced service has its own TimeoutStartSec=: load must slow it down, not refuse it. */
        if (plan->mode == MODE_WARN && !args->thorough)
                time_limit_set(&self.evidence.expired);

        rules_run(&plan->sandbox, &plan->host, &self.evidence, &plan->report);
        plan_excuse_set_properties(plan);
        policy_apply(&plan->policy, BASIS_START, &plan->report);
}

int main(_unused_ int argc, char **argv) {
        _cleanup_(plan_done) Plan plan;
        Arguments args = { 0 };

        plan_init(&plan, SCOPE_SYSTEM, /* version= */ 0);

        if (parse_arguments(argv, &args) < 0) {
                log_error("Usage: %s [" STAMP_OPTION "STAMP] [" WARN_OPTION "] [" REFUSAL_OPTION
                          "N] [--thorough] [--records] PLAN|-",
                          argv[0]);
                return EXIT_CANNOT_CHECK;
        }

        /* Large blocks would be grown with mremap(), which a filter may deny. */
        (void) mallopt(M_MMAP_MAX, 0);

        int r = load_plan(&args, &plan);
        if (r < 0)
                report_no_plan(&plan, args.plan_path, r);
        else
                judge(&args, &plan);

        if (args.records) {
                _cleanup_free_ char *records = plan_format(&(Plan){ .report = plan.report });

                print(records);
        } else {
                journal_send_report(&plan);
                if (is_run_by_hand())
                        print_report(&plan.report);
        }

        ExitStatus status = args.warn ? EXIT_NO_FAIL : report_exit_status(&plan.report);
        return status != EXIT_NO_FAIL && args.refusal_status > 0 ? (int) args.refusal_status : (int) status;
}
