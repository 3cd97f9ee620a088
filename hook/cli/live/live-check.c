/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "copy.h"
#include "exec-check.h"
#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/gate/bind.h"
#include "generator/gate/layout.h"
#include "hook/cli/journal-entries.h"
#include "hook/planning/plan-store.h"
#include "live-check.h"
#include "probe/finding/settle.h"

#define PROBE_SECONDS 90
#define THOROUGH_PROBE_SECONDS 900

/* In a build tree, all the programs are in one directory. */
static char *find_probe(void) {
        _cleanup_free_ char *dir = path_resolve("", "/proc/self/exe");

        (void) path_to_parent(dir);
        FOREACH_STRING(program, "generator", "hook", "probe") {
                _cleanup_free_ char *path = path_join(dir, program);

                if (access(path, X_OK) < 0)
                        return xstrdup(PROBE_PATH);
        }
        return path_join(dir, "probe");
}

/* PrivateTmp= hides a build tree too, but never an installed probe, so bind_choose() does not know that. */
static bool may_be_out_of_reach(const Model *model, const char *path) {
        _cleanup_free_ char *dir = xstrdup(path);
        const Table *loaded = &model->loaded.properties;
        struct stat st;

        if (streq(path, PROBE_PATH))
                return false;
        if ((path_below(path, "/tmp") || path_below(path, "/var/tmp")) &&
            !table_is(loaded, "PrivateTmp", "no"))
                return true;
        if (model->session->scope == SCOPE_USER)
                return false;

        while (path_to_parent(dir))
                if (stat(dir, &st) < 0 || !(st.st_mode & S_IXOTH))
                        return true;
        return table_is(loaded, "DynamicUser", "yes") && !path_below(path, "/usr");
}

/* Returns the path by which the stand-in reaches a file of ours. */
static char *bring_in(StandIn *s, Model *model, BindOf what, const char *path) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(bind_done) Bind bind = { 0 };

        unit_text_parse(&text, "", model->settings, strlen(model->settings));
        bind_choose(&text, model->session->scope, what, path,
                    what == BIND_OF_PROBE && may_be_out_of_reach(model, path), &bind);
        if (!bind.needed)
                return TAKE(bind.path);

        /* Removing a mount point that gates share would take it away under one of them. */
        if (!streq(bind.path, path) && path_below(bind.path, "/run/" PLAN_DIR_NAME))
                replace_string(&bind.path,
                               xformat("/run/" PLAN_DIR_NAME "/%s%s", s->unit.stem,
                                       what == BIND_OF_PROBE ? SUFFIX_PROBE_BIND : SUFFIX_PLAN_BIND));

        stand_in_add_tuple(s, "BindReadOnlyPaths", STRINGS(path, bind.path));
        if (!isempty(table_get(&model->loaded.properties, "RootDirectory")))
                stand_in_expect_mount_point(s, bind.path);
        strv_add(&model->plan.sandbox.own_binds, bind.path);
        return TAKE(bind.path);
}

static void add_argument(Buffer *b, const char *word) {
        buffer_add(b, " \"");
        for (; *word; word++)
                buffer_addf(b, "%s%c", *word == '%' ? "%" : strchr("\\\"", *word) ? "\\" : "", *word);
        buffer_add(b, "\"");
}

/* Unlike a file, a FIFO is not subject to LimitFSIZE=. Being a writer too, we never see its end. */
static int open_output(const char *path) {
        if (mkfifo(path, 0600) < 0)
                return negative_errno();
        return RET_NERRNO(open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

static int explain_silence(const StandIn *s, const Subject *subject) {
        _cleanup_free_ char *end = temporary_unit_describe_end(&s->unit),
                            *lines = journal_last_lines(subject->scope, s->unit.name);

        return log_error_errno(EPROTO,
                               "Cannot check %s: the probe gave no report from its sandbox (%s), so the "
                               "gate could not either. The journal says: %s",
                               subject->id, end, lines);
}

static int run_probe(Model *model, bool thorough, Report *ret) {
        _cleanup_(stand_in_done) StandIn s = { 0 };
        _cleanup_(buffer_done) Buffer output = { 0 };
        _cleanup_(plan_done) Plan answer = { 0 };
        _cleanup_free_ char *probe = find_probe();
        unsigned seconds = thorough ? THOROUGH_PROBE_SECONDS : PROBE_SECONDS;
        Scope scope = model->session->scope;

        if (access(probe, X_OK) < 0)
                return log_error_errno(errno, "Cannot run %s: %m. Install " PROGRAM_NAME " again.", probe);

        int r = stand_in_prepare(model, STAND_IN_FOR_PROBE, &s);
        if (r < 0)
                return r;

        _cleanup_free_ char *plan = plan_store_path(scope, s.unit.stem),
                            *fifo = xformat("%s" SUFFIX_OUTPUT, plan);
        _cleanup_free_ char *probe_inside = bring_in(&s, model, BIND_OF_PROBE, probe);

        /* The probe finds its plan as the gate's would. Where the gate has none, it may be unable to. */
        bool on_stdin = !isempty(model->plan.obstacle);
        _cleanup_free_ char *plan_inside = on_stdin ? xstrdup("-") : bring_in(&s, model, BIND_OF_PLAN, plan);
        if (on_stdin)
                buffer_addf(&s.text, "StandardInput=file:%s\n", plan);

        buffer_addf(&s.text,
                    "Type=oneshot\nTimeoutStartSec=%u\nLogLevelMax=notice\nSuccessExitStatus=%d\n"
                    "StandardOutput=file:%s\nStandardError=journal\nExecStart=",
                    seconds, EXIT_FAIL, fifo);
        add_argument(&s.text, probe_inside);
        buffer_addf(&s.text, " --records%s", thorough ? " --thorough" : "");
        add_argument(&s.text, plan_inside);
        buffer_add(&s.text, "\n");

        r = plan_store_write(scope, s.unit.stem, &model->plan);
        if (r < 0)
                return log_error_errno(r, "Cannot write the plan %s: %m", plan);

        _cleanup_close_ int fd = open_output(fifo);
        if (fd < 0)
                return log_error_errno(fd, "Cannot create %s: %m", fifo);

        r = stand_in_start(&s);
        if (r >= 0)
                r = temporary_unit_collect(&s.unit, seconds, fd, &output);
        if (r == -ETIMEDOUT)
                return log_error_errno(r,
                                       "Cannot check %s: no report after %u seconds. \"systemctl%s "
                                       "list-jobs\" shows whether a mount is pending.",
                                       model->subject->id, seconds, scope_option(scope));
        if (r < 0)
                return r;

        if (!output.text || plan_parse(output.text, output.length, &answer) < 0)
                return explain_silence(&s, model->subject);

        *ret = TAKE(answer.report);
        return 0;
}

/* A session would start the user's manager, and be recorded as a login. */
static void note_pam(Model *model) {
        const Line *line = unit_text_last(&model->subject->text, "PAMName");

        if (!line || isempty(line->value))
                return;

        report_add(&model->plan.report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_PAM_NOT_OPENED,
                               .name = "pam_name",
                               .directive = line->key,
                               .file = line->path,
                               .line = line->number },
                   "not verified: a check opens no PAM session, so what its modules change was not seen");
}

static int check_held(const Session *session, const Subject *subject, const Options *options,
                      Report *report) {
        _cleanup_(model_done) Model model = { 0 };

        int r = options->exec_check ? exec_check_refuse_if_running(session, subject) : 0;
        if (r >= 0)
                r = model_load(session, subject, &model);
        if (r < 0)
                return r;

        note_pam(&model);
        r = run_probe(&model, options->thorough, report);
        if (r < 0) {
                /* A dropped line may well be the cause. */
                *report = TAKE(model.plan.report);
                policy_settle(&model.plan.policy, SIGHT_PARTIAL, report);
                return r;
        }

        if (options->exec_check) {
                r = exec_check(&model, options->exec_check_seconds, report);
                policy_settle(&(Policy){ 0 }, SIGHT_PARTIAL, report);
        }
        return r;
}

int live_check(const Session *session, const Subject *subject, const Options *options, Report *report) {
        _cleanup_(signals_release) SignalHold hold;

        signals_hold(&hold);
        return check_held(session, subject, options, report);
}
