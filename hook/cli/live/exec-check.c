/* SPDX-License-Identifier: MIT */

#include "exec-check.h"
#include "hook/cli/journal-entries.h"
#include "hook/cli/options.h"
#include "probe/rules/text/lint.h"

#define APPLICATION_KEYS                                                                               \
        "Environment EnvironmentFile ExecSearchPath ExecStart ExitType IgnoreSIGPIPE PassEnvironment " \
        "SetLoginEnvironment StandardInputData StandardInputText SuccessExitStatus UnsetEnvironment "  \
        "WorkingDirectory"

static const Directive exec_start = { .key = "ExecStart", .name = "exec_check" };

int exec_check_refuse_if_running(const Session *session, const Subject *subject) {
        int r = session_unit_activity(session, subject->run_as);

        if (r > 0)
                return log_error_errno(EBUSY,
                                       "%s is running, and --exec-check would start its program a second "
                                       "time. Run \"systemctl%s stop %s\" first.",
                                       subject->run_as, scope_option(subject->scope), subject->run_as);
        return r;
}

/* Only the real unit may have the bus name. Unlike "simple", "exec" notices a program that cannot be run. */
static const char *stand_in_type(const UnitText *text) {
        const char *type = unit_text_value(text, "Type");

        if (startswith(type, "notify"))
                return "notify";
        return STR_IN_SET(type, "oneshot", "forking") ? type : "exec";
}

static void judge(const Lint *lint, const Line *line, const StandIn *s, const Table *state,
                  unsigned seconds) {
        const char *sub_state = table_get(state, "SubState");

        if (streq(sub_state, "exited"))
                lint_add(lint, STATUS_PASS, CODE_NONE, &exec_start, line, NULL, "the command finished well");
        else if (streq(sub_state, "running"))
                lint_add(lint, STATUS_PASS, CODE_NONE, &exec_start, line, NULL,
                         "the command came up, and was still running after %u s", seconds);
        else if (!table_is(state, "Job", "0"))
                lint_add(lint, STATUS_WARN, CODE_NOT_VERIFIED, &exec_start, line,
                         xstrdup("Raise --exec-check-timeout."),
                         "not verified: the command was still starting after %u s", seconds);
        else {
                _cleanup_free_ char *end = temporary_unit_describe_end(&s->unit),
                                    *lines = journal_last_lines(s->model->subject->scope, s->unit.name);

                lint_add(lint, STATUS_FAIL, CODE_EXEC_FAILED, &exec_start, line,
                         xformat("The journal says: %s", lines), "the command failed with %s", end);
        }
}

int exec_check(Model *model, unsigned seconds, Report *report) {
        _cleanup_(stand_in_done) StandIn s = { 0 };
        _cleanup_(table_done) Table state = { 0 };
        const UnitText *text = &model->subject->text;
        const Line *line = unit_text_last(text, exec_start.key);
        const Line *privileged =
                find_prefixed_command(text, exec_start.key, PREFIX_PLUS | PREFIX_BANG | PREFIX_TWO_BANGS);
        const Lint lint = { .text = text, .report = report };

        if (!line || isempty(line->value)) {
                report_add(report,
                           &(Finding){ .status = STATUS_WARN,
                                       .code = CODE_NOT_VERIFIED,
                                       .name = exec_start.name,
                                       .directive = exec_start.key },
                           "skipped: the unit has no command");
                return 0;
        }
        if (privileged) {
                lint_add(&lint, STATUS_WARN, CODE_NOT_VERIFIED, &exec_start, privileged, NULL,
                         "skipped: with the prefix +, ! or !!, the command would run with privileges");
                return 0;
        }
        if (streq(unit_text_value(text, "StandardInput"), "socket")) {
                lint_add(&lint, STATUS_WARN, CODE_NOT_VERIFIED, &exec_start, line, NULL,
                         "skipped: the command needs a connection from its socket");
                return 0;
        }

        log_warning("Warning: starting the real ExecStart= of %s for up to %u s. This has all of the "
                    "application's side effects.",
                    model->subject->run_as, seconds);

        int r = exec_check_refuse_if_running(model->session, model->subject);
        if (r >= 0)
                r = stand_in_prepare(model, STAND_IN_FOR_APPLICATION, &s);
        if (r < 0)
                return r;

        stand_in_add_lines(&s, APPLICATION_KEYS);
        buffer_addf(&s.text,
                    "Type=%s\nRemainAfterExit=yes\nTimeoutStartSec=infinity\n"
                    "StandardOutput=journal\nStandardError=journal\nSyslogIdentifier=%s\n",
                    stand_in_type(text), s.unit.stem);

        r = stand_in_start(&s);
        if (r >= 0)
                r = temporary_unit_wait(&s.unit, seconds, &state);
        if (r < 0 && r != -ETIMEDOUT)
                return r;

        judge(&lint, line, &s, &state, seconds);
        return 0;
}
