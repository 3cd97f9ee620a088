/* SPDX-License-Identifier: MIT */

/* Runs the probe in a trial, with a plan as the gate would have, and reads its report. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check-unit.h"
#include "exec-check.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/bind.h"
#include "generator/lib/policy/verdict.h"
#include "generator/lib/unit/quote.h"
#include "hook/gate/plan-store.h"
#include "hook/journal/journal-entries.h"
#include "own-program.h"
#include "trial.h"

#define PROBE_SECONDS 90
#define THOROUGH_PROBE_SECONDS 900

/* PrivateTmp= hides a build tree too, but never an installed probe, so bind_choose() does not know that. */
static bool may_be_out_of_reach(const LoadedCopy *copy, const char *path) {
        _cleanup_free_ char *dir = xstrdup(path);
        const Sandbox *loaded = &copy->loaded.settings;
        struct stat st;

        if (streq(path, PROBE_PATH))
                return false;
        if ((path_below(path, "/tmp") || path_below(path, "/var/tmp")) && loaded->private_tmp.on)
                return true;
        if (copy->session->scope == SCOPE_USER)
                return false;

        while (path_to_parent(dir))
                if (stat(dir, &st) < 0 || !(st.st_mode & S_IXOTH))
                        return true;
        return loaded->dynamic_user.on && !path_below(path, "/usr");
}

/* Returns the path by which the trial reaches a file of ours. */
static char *bring_in(Trial *trial, LoadedCopy *copy, BindOf what, const char *path) {
        _cleanup_(bind_done) Bind bind = { 0 };

        bind_choose(&copy->plan.sandbox, what, path,
                    what == BIND_OF_PROBE && may_be_out_of_reach(copy, path), &bind);
        if (!bind.needed)
                return TAKE(bind.path);

        /* Removing a mount point that gates share would take it away under one of them. */
        if (!streq(bind.path, path) && path_below(bind.path, "/run/" PLAN_DIR_NAME))
                replace_string(&bind.path,
                               xformat("/run/" PLAN_DIR_NAME "/%s%s", trial->unit.stem,
                                       what == BIND_OF_PROBE ? SUFFIX_PROBE_BIND : SUFFIX_PLAN_BIND));

        sandbox_add_entry(&trial->changes, &trial->changes.bind_read_only_paths,
                          (Entry){ .source = path, .path = bind.path });
        if (copy->loaded.settings.root_directory.on)
                trial_expect_mount_point(trial, bind.path);
        strv_add(&copy->plan.sandbox.own_binds, bind.path);
        return TAKE(bind.path);
}

/* Unlike a file, a FIFO is not subject to LimitFSIZE=. Being a writer too, we never see its end. */
static int open_output(const char *path) {
        if (mkfifo(path, 0600) < 0)
                return negative_errno();
        return RET_NERRNO(open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

static int explain_silence(const Trial *trial, const Subject *subject) {
        _cleanup_free_ char *end = temporary_unit_describe_end(&trial->unit),
                            *lines = journal_last_lines(subject->scope, trial->unit.name);

        return log_error_errno(EPROTO,
                               "Cannot check %s: the probe gave no report from its sandbox (%s), so the "
                               "gate could not either. The journal says: %s",
                               subject->id, end, lines);
}

static int run_probe(LoadedCopy *copy, bool thorough, Report *ret) {
        _cleanup_(trial_done) Trial trial = { 0 };
        _cleanup_(buffer_done) Buffer output = { 0 };
        _cleanup_(plan_done) Plan answer = { 0 };
        _cleanup_free_ char *probe = find_own_program("probe");
        unsigned seconds = thorough ? THOROUGH_PROBE_SECONDS : PROBE_SECONDS;
        Scope scope = copy->session->scope;

        if (access(probe, X_OK) < 0)
                return log_error_errno(errno, "Cannot run %s: %m. Install " PROGRAM_NAME " again.", probe);

        int r = trial_prepare(copy, TRIAL_FOR_PROBE, &trial);
        if (r < 0)
                return r;

        _cleanup_free_ char *plan = plan_store_path(scope, trial.unit.stem),
                            *fifo = xformat("%s" SUFFIX_OUTPUT, plan);
        _cleanup_free_ char *probe_inside = bring_in(&trial, copy, BIND_OF_PROBE, probe);

        /* The probe finds its plan as the gate's would. Where the gate has none, it may be unable to. */
        bool on_stdin = !isempty(copy->plan.no_probe);
        _cleanup_free_ char *plan_inside =
                on_stdin ? xstrdup("-") : bring_in(&trial, copy, BIND_OF_PLAN, plan);
        if (on_stdin)
                buffer_addf(&trial.text, "StandardInput=file:%s\n", plan);

        buffer_addf(&trial.text,
                    "Type=oneshot\nTimeoutStartSec=%u\nLogLevelMax=notice\nSuccessExitStatus=%d\n"
                    "StandardOutput=file:%s\nStandardError=journal\nExecStart=",
                    seconds, EXIT_FAIL, fifo);
        buffer_add_unit_word(&trial.text, probe_inside, QUOTE_WORD);
        buffer_addf(&trial.text, " --records%s ", thorough ? " --thorough" : "");
        buffer_add_unit_word(&trial.text, plan_inside, QUOTE_WORD);
        buffer_add(&trial.text, "\n");

        r = plan_store_write(scope, trial.unit.stem, &copy->plan);
        if (r < 0)
                return log_error_errno(r, "Cannot write the plan %s: %m", plan);

        _cleanup_close_ int fd = open_output(fifo);
        if (fd < 0)
                return log_error_errno(fd, "Cannot create %s: %m", fifo);

        r = trial_start(&trial);
        if (r >= 0)
                r = temporary_unit_collect(&trial.unit, seconds, fd, &output);
        if (r == -ETIMEDOUT)
                return log_error_errno(r,
                                       "Cannot check %s: no report after %u seconds. \"systemctl%s "
                                       "list-jobs\" shows whether a mount is pending.",
                                       copy->subject->id, seconds, scope_option(scope));
        if (r < 0)
                return r;

        if (!output.text || plan_parse(output.text, output.length, &answer) < 0)
                return explain_silence(&trial, copy->subject);

        *ret = TAKE(answer.report);
        return 0;
}

/* A session would start the user's manager, and be recorded as a login. */
static void note_pam(LoadedCopy *copy) {
        const Line *line = unit_text_last(&copy->subject->text, "PAMName");

        if (!line || isempty(line->value))
                return;

        report_add(&copy->plan.report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_PAM_NOT_OPENED,
                               .name = "pam_name",
                               .directive = line->key,
                               .file = line->path,
                               .line = line->number },
                   "not verified: a check opens no PAM session, so what its modules change was not seen");
}

static int check_with_signals_held(const Session *session, const Subject *subject,
                                   const CheckOptions *options, Report *report) {
        _cleanup_(loaded_copy_done) LoadedCopy copy = { 0 };

        int r = options->exec_check_seconds > 0 ? exec_check_refuse_if_running(session, subject) : 0;
        if (r >= 0)
                r = loaded_copy_make(session, subject, &copy);
        if (r < 0)
                return r;

        note_pam(&copy);
        r = run_probe(&copy, options->thorough, report);
        if (r < 0) {
                /* A dropped line may well be the cause. */
                *report = TAKE(copy.plan.report);
                policy_apply(&copy.plan.policy, BASIS_PARTIAL, report);
                return r;
        }

        if (options->exec_check_seconds > 0) {
                r = exec_check(&copy, options->exec_check_seconds, report);
                policy_apply(&(Policy){ 0 }, BASIS_PARTIAL, report);
        }
        return r;
}

int check_unit(const Session *session, const Subject *subject, const CheckOptions *options, Report *report) {
        _cleanup_(signals_release) SignalHold hold;

        signals_hold(&hold);
        return check_with_signals_held(session, subject, options, report);
}
