/* SPDX-License-Identifier: MIT */

/* The verbs "enable" and "disable". */

#include <stdio.h>
#include <unistd.h>

#include "generator/basic/escape.h"
#include "generator/gate/layout.h"
#include "hook/cli/live/live-check.h"
#include "hook/cli/output/output.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/review/drop-in.h"
#include "hook/cli/review/gate-state.h"
#include "hook/cli/review/manager-view.h"
#include "hook/cli/static/static-check.h"
#include "verbs.h"

typedef struct Request {
        const Options *options;
        Mode mode;
        Session session; /* without a bus for --dry-run */
        Results results;
} Request;

static void request_done(Request *request) {
        session_done(&request->session);
        results_done(&request->results);
}

_printf_(2, 3) static void say(const Request *request, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = xvformat(format, ap), *printable = escape_unprintable(text);
        va_end(ap);

        if (request->options->output == OUTPUT_TEXT)
                puts(printable);
}

/* A unit may be masked or removed by now, and its drop-in still be there. */
static int find_for_disabling(const Session *session, const char *operand, Subject *ret) {
        _cleanup_free_ char *name = NULL;

        int r = operand_to_gateable_name(operand, &name);
        if (r < 0)
                return r;

        subject_read(&session->tree, session->scope, name, ret);

        _cleanup_free_ char *path = drop_in_path(ret);
        if (!ret->fragment && access(path, F_OK) < 0)
                return log_error_errno(ENOENT,
                                       "There is no unit %s. \"" PROGRAM_NAME
                                       "%s status\" lists those that opted in.",
                                       name, scope_option(session->scope));
        return 0;
}

static int find_for_enabling(const Session *session, const char *operand, Subject *ret) {
        _cleanup_free_ char *name = NULL;

        int r = operand_to_gateable_name(operand, &name);
        if (r < 0)
                return r;
        if (!endswith(name, SOCKET_SUFFIX))
                return subject_find_unit(&session->tree, session->scope, name, ret);

        r = subject_find_socket(&session->tree, name, ret);
        ret->scope = session->scope;
        return r;
}

static Action choose_for_disabling(const Request *request, const Subject *subject, const char *path) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        OptIn others = { 0 };

        unit_text_without_drop_in(&request->session.tree, subject, &text);
        opt_in_parse(&text, &others);

        if (others.mode == MODE_NO)
                return access(path, F_OK) >= 0 ? ACTION_REMOVE : ACTION_NONE;
        if (drop_in_holds(path, MODE_NO))
                return ACTION_NONE;

        say(request, "%s:%u opts %s in, which " DROP_IN_NAME " overrides.", others.line->path,
            others.line->number, subject->id);
        return ACTION_WRITE;
}

/* An Action, or an error that it has logged. */
static int choose_action(const Request *request, const Subject *subject, const char *path) {
        _cleanup_(gate_state_done) GateState state = { 0 };
        OptIn opt_in = { 0 };
        Action action = ACTION_NONE;

        opt_in_parse(&subject->text, &opt_in);
        if (opt_in.mode != request->mode && opt_in.line && line_follows_drop_in(subject, opt_in.line))
                return log_error_errno(
                        EBUSY, "%s stays in mode %s, because %s:%u comes later. Remove that line.",
                        subject->id, mode_to_string(opt_in.mode), opt_in.line->path, opt_in.line->number);

        if (request->mode == MODE_NO)
                action = choose_for_disabling(request, subject, path);
        else if ((opt_in.mode != request->mode || opt_in.invalid || path_is_generated(opt_in.line->path)) &&
                 !drop_in_holds(path, request->mode))
                action = ACTION_WRITE;

        gate_state_read(subject, /* view= */ NULL, &state);
        return action == ACTION_NONE && state.needs_reload ? ACTION_RELOAD : (int) action;
}

static ExitStatus try_out(const Request *request, const Subject *subject, Result *result) {
        const Options *options = request->options;

        /* A copy of a socket could not listen where the original does. */
        if (options->dry_run || subject->text.is_socket)
                static_check_service(subject, &(StaticCheck){ .forecast = true }, &result->report);
        else if (live_check(&request->session, subject, options, &result->report) < 0) {
                result_take_error(result);
                return EXIT_CANNOT_CHECK;
        }

        result->reported = true;
        if (options->output == OUTPUT_TEXT) {
                print_heading(result);
                print_problems(result);
        }
        return result_exit_status(result);
}

static int act(const Request *request, Action action, const Result *result) {
        bool dry_run = request->options->dry_run;
        const char *path = result->drop_in;
        int r;

        switch (action) {
        case ACTION_WRITE:
                r = dry_run ? 0 : drop_in_write(path, request->mode);
                if (r < 0)
                        return log_error_errno(r, "Cannot write %s: %m", path);
                say(request, "%s " KEY_OPT_IN "=%s to %s.", dry_run ? "Would write" : "Wrote",
                    mode_to_string(request->mode), path);
                break;
        case ACTION_REMOVE:
                r = dry_run ? 0 : drop_in_remove(path);
                if (r < 0)
                        return log_error_errno(r, "Cannot remove %s: %m", path);
                say(request, "%s %s.", dry_run ? "Would remove" : "Removed", path);
                break;
        case ACTION_RELOAD:
                say(request, "The files of %s ask for mode %s already, but its gate is not up to date.",
                    result->unit, mode_to_string(request->mode));
                break;
        default:
                if (request->mode == MODE_NO)
                        say(request, "%s has not opted in. Nothing changed.", result->unit);
                else
                        say(request, "%s is in mode %s already. Nothing changed.", result->unit,
                            mode_to_string(request->mode));
        }
        return 0;
}

static ExitStatus give_up(Result *result) {
        result_take_error(result);
        return EXIT_CANNOT_CHECK;
}

static ExitStatus change_unit(const Request *request, const char *operand, Result *result) {
        _cleanup_(subject_done) Subject subject = { 0 };
        const Session *session = &request->session;
        const Options *options = request->options;

        int r = (request->mode == MODE_NO ? find_for_disabling : find_for_enabling)(session, operand,
                                                                                    &subject);
        if (r < 0)
                return give_up(result);

        replace_string(&result->unit, xstrdup(subject.id));
        result->path = subject.fragment ? xstrdup(subject.fragment) : NULL;
        result->drop_in = drop_in_path(&subject);

        int action = choose_action(request, &subject, result->drop_in);
        if (action < 0)
                return give_up(result);

        if (action != ACTION_NONE && request->mode != MODE_NO && !options->force) {
                ExitStatus status = try_out(request, &subject, result);

                if (status != EXIT_NO_FAIL && !options->warn) {
                        log_error("%s is not enabled, because it %s then fail to start. Fix that, or use "
                                  "--warn to only log, or --force.",
                                  subject.id, status == EXIT_FAIL ? "would" : "might");
                        return status;
                }
        }

        if (act(request, (Action) action, result) < 0)
                return give_up(result);

        result->action = (Action) action;
        result->mode = mode_to_string(request->mode);
        return EXIT_NO_FAIL;
}

static ExitStatus confirm(const Request *request, const ManagerView *view, Result *result) {
        _cleanup_(gate_state_done) GateState state = { 0 };
        _cleanup_(subject_done) Subject subject = { 0 };

        subject_read(&request->session.tree, request->session.scope, result->unit, &subject);
        gate_state_read(&subject, view, &state);
        result->gated = state.gated != MODE_NO;

        if (request->options->dry_run && result->action != ACTION_NONE)
                return EXIT_NO_FAIL;

        if (state.asked != request->mode) {
                log_error("%s stays in mode %s, because another file hides %s. \"systemctl%s cat %s\" shows "
                          "which.",
                          result->unit, mode_to_string(state.asked), result->drop_in,
                          scope_option(subject.scope), result->unit);
                return give_up(result);
        }
        if (state.problem && subject.fragment) {
                log_error("%s is %s", result->unit, state.problem);
                result->problem = TAKE(state.problem);
                return give_up(result);
        }

        if (request->mode != MODE_NO && result->action != ACTION_NONE)
                say(request, "%s is checked from its next start on, and a FAIL %s.", result->unit,
                    request->mode == MODE_YES ? "refuses the start" : "is only logged");
        return EXIT_NO_FAIL;
}

static ExitStatus set_mode(const Options *options, Mode mode) {
        _cleanup_(request_done) Request request = { .options = options, .mode = mode };
        _cleanup_(manager_view_done) ManagerView manager = { 0 };
        ExitStatus worst = EXIT_NO_FAIL, status;
        bool any_changed = false;

        request.session.scope = options->scope;
        if (options->dry_run)
                unit_tree_scan_scope(&request.session.tree, options->scope);
        else if (session_open(options->scope, &request.session) < 0)
                return EXIT_CANNOT_CHECK;

        STRV_FOREACH(operand, &options->operands) {
                Result *result = results_add(&request.results, *operand);

                result->action = ACTION_NONE;
                status = change_unit(&request, *operand, result);
                worst = MAX(worst, status);
                any_changed |= result->action != ACTION_NONE;
        }

        if (any_changed && options->dry_run)
                say(&request, "Would reload the manager.");
        else if (any_changed) {
                if (session_reload(&request.session) < 0)
                        return EXIT_CANNOT_CHECK;
                (void) manager_view_open(options->scope, &manager);
        }

        FOREACH_RESULT(result, &request.results)
                if (result->mode) {
                        status = confirm(&request, &manager, result);
                        worst = MAX(worst, status);
                }

        results_print(options->output, &request.results);
        return worst;
}

ExitStatus verb_enable(const Options *options) {
        return set_mode(options, options->warn ? MODE_WARN : MODE_YES);
}

ExitStatus verb_disable(const Options *options) {
        return set_mode(options, MODE_NO);
}
