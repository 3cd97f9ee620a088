/* SPDX-License-Identifier: MIT */

/* Runs the unit's commands in a trial, and judges how each has ended. */

#include "exec-check.h"
#include "exec-verdict.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/policy/text/lint.h"
#include "generator/lib/unit/other-settings.h"
#include "hook/journal/journal-entries.h"
#include "probe/refusal-text.h"
#include "specifiers.h"

#define APPLICATION_KEYS                                                                              \
        "Environment EnvironmentFile ExecSearchPath ExitType IgnoreSIGPIPE PassEnvironment "          \
        "SetLoginEnvironment StandardInputData StandardInputText SuccessExitStatus UnsetEnvironment " \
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
static const char *trial_type(const UnitText *text) {
        const char *type = unit_text_type(text);

        if (startswith(type, "notify"))
                return "notify";
        return STR_IN_SET(type, "oneshot", "forking") ? type : "exec";
}

/* One run of the unit's commands. */
typedef struct Attempt {
        Trial trial;
        Commands commands;
        UnitState state; /* of the temporary unit, at the end */
        unsigned seconds;
        bool forks;
        bool may_skip; /* A command that forks no daemon has kept its "-". */
} Attempt;

typedef struct Outcome {
        Status status;
        const Line *line;
        char *seen;
} Outcome;

static void attempt_done(Attempt *t) {
        trial_done(&t->trial);
        commands_done(&t->commands);
        unit_state_done(&t->state);
}

static void outcome_done(Outcome *o) {
        free(o->seen);
}

/* With "-", systemd takes a program that it cannot execute for one that exited with 0. So a command loses
 * the prefix, unless something must outlive its failure: a later command, or a daemon that it forked. */
static void add_commands(Attempt *t) {
        const Command *last = t->commands.items + t->commands.n - 1;

        FOREACH_COMMAND(command, &t->commands) {
                t->may_skip = t->may_skip || (command != last && command->dash);
                if (command != last && command[1].line == command->line)
                        continue;

                Line line = *command->line;
                _cleanup_free_ char *value = command == last && last->dash && !t->forks ?
                        xformat("%.*s%s", (int) (last->dash - line.value), line.value, last->dash + 1) :
                        xstrdup(line.value);

                line.value = value;
                buffer_add_copied_line(&t->trial.text, t->trial.copy->subject, &line);
        }

        /* Only the journal tells of a skipped command, and RootDirectory= may put it out of reach. */
        if (t->may_skip)
                buffer_add(&t->trial.text, "ExecStartPre=-" CONTROL_PROGRAM "\n");
}

static char *program_of(const Attempt *t, const Command *command) {
        Line word = *command->line;

        word.value = command->words.items[0];
        return specifiers_expand(t->trial.copy->subject, &word);
}

static bool is_installed(const char *program) {
        if (program[0] == '/')
                return !path_is_missing(program);

        FOREACH_STRING(dir, "/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin") {
                _cleanup_free_ char *path = path_join(dir, program);

                if (!path_is_missing(path))
                        return true;
        }
        return false;
}

/* Frees "seen", or keeps it. */
static void keep_worst(Outcome *worst, Status status, const Line *line, char *seen) {
        if (status <= worst->status) {
                free(seen);
                return;
        }

        free(worst->seen);
        *worst = (Outcome){ .status = status, .line = line, .seen = seen };
}

static void judge_end(const CommandEnd *end, const Line *line, Outcome *worst) {
        char *seen = NULL;
        Status status = command_end_judge(end, &seen);

        keep_worst(worst, status, line, seen);
}

static void judge_commands(const Attempt *t, Outcome *worst) {
        const Subject *subject = t->trial.copy->subject;
        const LoadedCommands *loaded = &t->state.exec_start;
        _cleanup_(strv_done) Strv unexecuted = { 0 };
        bool failed = !streq(t->state.result, "success");

        /* With "-" too, a service that has to say that it is ready fails if it does not. */
        bool never_ready =
                streq(trial_type(&subject->text), "notify") && t->trial.unit.job.state != JOB_DONE;

        if (t->may_skip)
                journal_unexecuted_programs(subject->scope, t->trial.unit.name, &unexecuted);

        for (size_t i = 0; i < loaded->n; i++) {
                const LoadedCommand *run = loaded->items + i;
                bool is_last = i + 1 == loaded->n;
                bool ran_last = is_last || run[1].start_usec == 0;

                /* The counts differ if systemd has dropped a line. */
                const Command *command =
                        t->commands.items + (loaded->n == t->commands.n ? i : t->commands.n - 1);
                _cleanup_free_ char *program = program_of(t, command);
                CommandEnd end = {
                        .code = run->code,
                        .status = run->status,
                        .may_fail = !never_ready && (run->ignores_failure || (is_last && command->dash)),
                        .was_skipped = strv_contains(&unexecuted, program),
                        .was_maybe_skipped =
                                !is_last && command->dash && !strv_contains(&unexecuted, CONTROL_PROGRAM),
                        .is_optional = !is_installed(program),
                };

                end.failed_unit = failed && ran_last && end.status != 0;
                judge_end(&end, command->line, worst);

                /* A command may hand over to another process. */
                if (is_last && run->start_usec != 0) {
                        end.code = (int) t->state.main_code;
                        end.status = (int) t->state.main_status;
                        end.failed_unit = failed && end.status != 0;
                        judge_end(&end, command->line, worst);
                }
        }
}

/* systemd learns how a forked daemon ended only if it has found that daemon's PID in time. */
static void judge_forked_daemon(const Attempt *t, const Line *line, Outcome *worst) {
        if (!t->forks || t->state.sub_state != SUB_STATE_EXITED ||
            (t->state.main_code == CLD_EXITED && t->state.main_status == 0))
                return;

        if (unit_text_is_true(&t->trial.copy->subject->text, "RemainAfterExit"))
                keep_worst(worst, STATUS_WARN, line,
                           xstrdup("not verified: the command left no process, and systemd cannot tell "
                                   "whether one that it forked has failed"));
        else
                keep_worst(worst, STATUS_FAIL, line,
                           xformat("the command ended with exit status %d, and no daemon of it is running",
                                   t->state.exec_start.n > 0 ? t->state.exec_start.items->status : 0));
}

static void judge(const Lint *lint, const Attempt *t) {
        const char *result = t->state.result;
        const Line *last = t->commands.items[t->commands.n - 1].line;
        _cleanup_(outcome_done) Outcome o = { .status = STATUS_PASS };

        /* After any other result, systemd itself has ended the commands. */
        if (STR_IN_SET(result, "success", "exit-code", "signal", "core-dump")) {
                judge_commands(t, &o);
                judge_forked_daemon(t, last, &o);
        } else
                keep_worst(&o, STATUS_FAIL, last, xformat("the command failed with result \"%s\"", result));

        if (o.status != STATUS_PASS) {
                _cleanup_free_ char *lines =
                        journal_last_lines(t->trial.copy->subject->scope, t->trial.unit.name);
                _cleanup_free_ char *advice =
                        diagnose_advice(t->trial.copy->subject->scope, t->trial.copy->subject->run_as);

                lint_add(lint, o.status, o.status == STATUS_FAIL ? CODE_EXEC_FAILED : CODE_NOT_VERIFIED,
                         &exec_start, o.line,
                         o.status == STATUS_FAIL ? xformat("%s. The journal says: %s", advice, lines) :
                                                   xformat("The journal says: %s", lines),
                         "%s", o.seen);
        } else if (t->state.sub_state == SUB_STATE_EXITED)
                lint_add(lint, STATUS_PASS, CODE_NONE, &exec_start, last, NULL, "the command finished well");
        else if (t->state.sub_state == SUB_STATE_RUNNING)
                lint_add(lint, STATUS_PASS, CODE_NONE, &exec_start, last, NULL,
                         "the command came up, and was still running after %u s", t->seconds);
        else if (t->state.job != 0)
                lint_add(lint, STATUS_WARN, CODE_NOT_VERIFIED, &exec_start, last,
                         xstrdup("Raise --exec-check-timeout."),
                         "not verified: the command was still starting after %u s", t->seconds);
        else
                lint_add(lint, STATUS_FAIL, CODE_EXEC_FAILED, &exec_start, last, NULL,
                         "the command was stopped, or never started");
}

int exec_check(LoadedCopy *copy, unsigned seconds, Report *report) {
        _cleanup_(attempt_done) Attempt t = { .seconds = seconds };
        Trial *s = &t.trial;
        const UnitText *text = &copy->subject->text;
        const Line *line = unit_text_last(text, exec_start.key);
        const Line *privileged =
                find_prefixed_command(text, exec_start.key, PREFIX_PLUS | PREFIX_BANG | PREFIX_TWO_BANGS);
        const Lint lint = { .text = text, .report = report };

        commands_parse(text, exec_start.key, &t.commands);
        if (t.commands.n == 0) {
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

        const Line *input = unit_text_stream(text, "StandardInput");
        if (input && streq(input->value, "socket")) {
                lint_add(&lint, STATUS_WARN, CODE_NOT_VERIFIED, &exec_start, line, NULL,
                         "skipped: the command needs a connection from its socket");
                return 0;
        }

        log_warning("Warning: starting the real ExecStart= of %s for up to %u s. This has all of the "
                    "application's side effects.",
                    copy->subject->run_as, seconds);

        int r = exec_check_refuse_if_running(copy->session, copy->subject);
        if (r >= 0)
                r = trial_prepare(copy, TRIAL_FOR_APPLICATION, s);
        if (r < 0)
                return r;

        trial_add_lines(s, APPLICATION_KEYS);
        t.forks = streq(trial_type(text), "forking");
        add_commands(&t);
        buffer_addf(&s->text,
                    "Type=%s\nRemainAfterExit=yes\nTimeoutStartSec=infinity\nOOMPolicy=stop\n"
                    "StandardOutput=journal\nStandardError=journal\nSyslogIdentifier=%s\n",
                    trial_type(text), s->unit.stem);

        r = trial_start(s);
        if (r >= 0)
                r = temporary_unit_wait(&s->unit, seconds, &t.state);
        if (r >= 0 || r == -ETIMEDOUT)
                r = session_unit_state(copy->session, s->unit.name,
                                       UNIT_RESULT | UNIT_EXEC_START | UNIT_EXEC_MAIN_CODE |
                                               UNIT_EXEC_MAIN_STATUS,
                                       &t.state);
        if (r < 0)
                return r;

        judge(&lint, &t);
        return 0;
}
