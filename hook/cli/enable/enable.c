/* SPDX-License-Identifier: MIT */

/* The verbs "enable" and "disable". */

#include <stdio.h>
#include <unistd.h>

#include "drop-in.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "hook/cli/output/output.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/verbs.h"
#include "hook/files/new-files.h"
#include "hook/gate/gate-record.h"
#include "hook/gate/gate-state.h"
#include "hook/gate/manager-view.h"
#include "hook/planning/forecast.h"
#include "hook/trial/check-unit.h"
#include "pin.h"

typedef struct Request {
        const Options *options;
        Mode mode;
        Session session;  /* without a bus for --dry-run */
        unsigned version; /* of systemd, or 0 if there is no manager to ask */
        Map gate_records;
        Strv units; /* The operands, and after them the instances that need a pin of their own. */
        Results results;
} Request;

static void request_done(Request *request) {
        session_done(&request->session);
        map_done(&request->gate_records);
        strv_done(&request->units);
        results_done(&request->results);
}

/* What becomes of one unit's drop-in. */
typedef struct Change {
        Subject subject;
        const char *path;
        Pin pin;
        char *text;
} Change;

static void change_done(Change *change) {
        subject_done(&change->subject);
        pin_done(&change->pin);
        free(change->text);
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

static UnitContext context_of(const Request *request, const Subject *subject) {
        return (UnitContext){ .name = subject->id,
                              .fragment = subject->fragment,
                              .scope = subject->scope,
                              .version = request->version ?: KNOWN_SYSTEMD_VERSION };
}

/* Without --pin, "enable" keeps the pin that is there, also a template's that this file will hide. */
static int prepare_text(const Request *request, Change *change) {
        const Subject *subject = &change->subject;
        const UnitContext unit = context_of(request, subject);
        bool keep_pin = request->mode != MODE_NO && !request->options->pin;
        _cleanup_(strv_done) Strv former_pin = { 0 };

        pin_read(&subject->text, &former_pin);
        if (request->options->pin && pin_make(&subject->text, &unit, &change->pin) < 0)
                return log_error_errno(E2BIG, "Cannot pin %s: its lists are too long to be written twice.",
                                       subject->id);

        change->text = drop_in_text(subject, request->mode, keep_pin ? &former_pin : &change->pin.values);
        return 0;
}

static Action choose_for_disabling(const Request *request, const Change *change) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        const Subject *subject = &change->subject;
        OptIn others = { 0 };

        unit_text_without_drop_in(&request->session.tree, subject, &text);
        opt_in_parse(&text, &others);

        if (others.mode == MODE_NO)
                return access(change->path, F_OK) >= 0                  ? ACTION_REMOVE :
                        opt_in_is_lost(&request->gate_records, subject) ? ACTION_RELOAD :
                                                                          ACTION_NONE;
        if (drop_in_holds(change->path, change->text))
                return ACTION_NONE;

        say(request, "%s:%u opts %s in, which " DROP_IN_NAME " overrides.", others.line->path,
            others.line->number, subject->id);
        return ACTION_WRITE;
}

static int refuse_later_lines(const Request *request, const Subject *subject, const OptIn *opt_in) {
        if (opt_in->mode != request->mode && opt_in->line && line_follows_drop_in(subject, opt_in->line))
                return log_error_errno(
                        EBUSY, "%s stays in mode %s, because %s:%u comes later. Remove that line.",
                        subject->id, mode_to_string(opt_in->mode), opt_in->line->path, opt_in->line->number);

        FOREACH_LINE(line, &subject->text)
                if (request->options->pin && line_sets_own_key(line, KEY_REQUIRE) && isempty(line->value) &&
                    line_follows_drop_in(subject, line))
                        return log_error_errno(EBUSY,
                                               "Cannot pin %s, because %s:%u comes later and resets the "
                                               "pin. Remove that line.",
                                               subject->id, line->path, line->number);
        return 0;
}

/* An Action, or an error that it has logged. */
static int choose_action(const Request *request, const Change *change) {
        _cleanup_(gate_state_done) GateState state = { 0 };
        const Subject *subject = &change->subject;
        OptIn opt_in = { 0 };
        Action action = ACTION_NONE;

        opt_in_parse(&subject->text, &opt_in);
        int r = refuse_later_lines(request, subject, &opt_in);
        if (r < 0)
                return r;

        if (request->mode == MODE_NO)
                action = choose_for_disabling(request, change);
        else if ((request->options->pin || opt_in.mode != request->mode || opt_in.invalid ||
                  path_is_generated(opt_in.line->path)) &&
                 !drop_in_holds(change->path, change->text))
                action = ACTION_WRITE;

        gate_state_read(subject, /* view= */ NULL, &state);
        return action == ACTION_NONE && state.needs_reload ? ACTION_RELOAD : (int) action;
}

static ExitStatus check_before_enabling(const Request *request, const Subject *subject, Result *result) {
        const Options *options = request->options;

        /* A copy of a socket could not listen where the original does. */
        if (options->dry_run || subject->text.is_socket)
                forecast_next_start(&request->session.tree, subject, request->version, &result->report);
        else if (check_unit(&request->session, subject, &(CheckOptions){ .thorough = options->thorough },
                            &result->report) < 0) {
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

static void describe_pin(const Request *request, const Change *change) {
        _cleanup_free_ char *runtime = scope_runtime_dir(request->session.scope);
        const Subject *subject = &change->subject;

        say(request, "%s its sandbox with %zu requirements.",
            request->options->dry_run ? "Would pin" : "Pinned", change->pin.values.n);

        if (request->options->dry_run)
                STRV_FOREACH(value, &change->pin.values)
                        say(request, "  " KEY_REQUIRE "=%s", *value);
        STRV_FOREACH(value, &change->pin.given_up)
                say(request, "No longer pinned: %s", *value);

        STRV_FOREACH(value, &change->pin.left_out)
                log_warning("%s: %s is not pinned, because another setting cancels it or keeps it from "
                            "being checked.",
                            subject->id, *value);
        STRV_FOREACH(file, &change->pin.files)
                if (path_below(*file, runtime) && !path_is_generated(*file) &&
                    !path_below(subject->fragment, runtime))
                        log_warning("%s: the pin has settings from %s, which a reboot removes. Move them to "
                                    "/etc, or the service will then fail its check.",
                                    subject->id, *file);
}

/* A template's pin reaches its instances, of which some may be looser by drop-ins of their own. */
static void add_looser_instances(Request *request, const Change *change) {
        _cleanup_(strv_done) Strv names = { 0 };

        unit_tree_list(&request->session.tree, &names);
        unit_tree_list_sockets(&request->session.tree, &names);
        STRV_FOREACH(name, &names) {
                _cleanup_(subject_done) Subject instance = { 0 };
                _cleanup_free_ char *template = template_of_instance(*name);
                OptIn opt_in;

                if (!template || !streq(template, change->subject.id) ||
                    strv_contains(&request->units, *name))
                        continue;

                subject_read(&request->session.tree, request->session.scope, *name, &instance);
                opt_in_parse(&instance.text, &opt_in);

                _cleanup_free_ char *path = drop_in_path(&instance);
                const UnitContext unit = context_of(request, &instance);
                if (access(path, F_OK) >= 0 || pin_is_met(&change->pin.values, &instance.text, &unit) ||
                    (opt_in.line && opt_in.mode != request->mode &&
                     line_follows_drop_in(&instance, opt_in.line)))
                        continue;

                say(request, "%s is looser than its template, so it needs a pin of its own.", *name);
                strv_add(&request->units, *name);
        }
}

static int act(const Request *request, Action action, const Change *change) {
        bool dry_run = request->options->dry_run;
        const char *path = change->path, *unit = change->subject.id;
        int r;

        switch (action) {
        case ACTION_WRITE:
                r = dry_run ? 0 : drop_in_write(path, change->text);
                if (r < 0)
                        return log_error_errno(r, "Cannot write %s: %m", path);
                say(request, "%s " KEY_OPT_IN "=%s to %s.", dry_run ? "Would write" : "Wrote",
                    mode_to_string(request->mode), path);
                if (request->options->pin)
                        describe_pin(request, change);
                break;
        case ACTION_REMOVE:
                r = dry_run ? 0 : drop_in_remove(path);
                if (r < 0)
                        return log_error_errno(r, "Cannot remove %s: %m", path);
                say(request, "%s %s.", dry_run ? "Would remove" : "Removed", path);
                break;
        case ACTION_RELOAD:
                if (opt_in_is_lost(&request->gate_records, &change->subject))
                        say(request, "The opt-in of %s is gone already. %s that this is meant.", unit,
                            dry_run ? "Would record" : "Recorded");
                else
                        say(request,
                            "The files of %s ask for mode %s already, but its gate is not up to date.", unit,
                            mode_to_string(request->mode));
                break;
        default:
                if (request->mode == MODE_NO)
                        say(request, "%s has not opted in. Nothing changed.", unit);
                else
                        say(request, "%s is %sin mode %s already. Nothing changed.", unit,
                            request->options->pin ? "pinned and " : "", mode_to_string(request->mode));
        }
        return 0;
}

static ExitStatus give_up(Result *result) {
        result_take_error(result);
        return EXIT_CANNOT_CHECK;
}

static ExitStatus change_unit(Request *request, const char *operand, Result *result) {
        _cleanup_(change_done) Change change = { 0 };
        const Session *session = &request->session;
        const Options *options = request->options;
        Subject *subject = &change.subject;

        int r = (request->mode == MODE_NO ? find_for_disabling : find_for_enabling)(session, operand,
                                                                                    subject);
        if (r < 0)
                return give_up(result);

        replace_string(&result->unit, xstrdup(subject->id));
        result->path = subject->fragment ? xstrdup(subject->fragment) : NULL;
        change.path = result->drop_in = drop_in_path(subject);

        r = prepare_text(request, &change);
        int action = r < 0 ? r : choose_action(request, &change);
        if (action < 0)
                return give_up(result);

        /* The unit is checked as it is going to be. */
        if (action == ACTION_WRITE)
                unit_text_with_files(&session->tree, subject->id,
                                     &(NewFile){ .path = change.path, .text = change.text }, 1,
                                     &subject->text);

        if (action != ACTION_NONE && request->mode != MODE_NO && !options->force) {
                ExitStatus status = check_before_enabling(request, subject, result);

                if (status != EXIT_NO_FAIL && !options->warn) {
                        log_error("%s is not enabled, because it %s then fail to start. Fix that, or use "
                                  "--warn to only log, or --force.",
                                  subject->id, status == EXIT_FAIL ? "would" : "might");
                        return status;
                }
        }

        if (act(request, (Action) action, &change) < 0)
                return give_up(result);
        if (options->pin && unit_name_kind(subject->id) == NAME_TEMPLATE)
                add_looser_instances(request, &change);

        result->action = (Action) action;
        result->mode = mode_to_string(request->mode);
        return EXIT_NO_FAIL;
}

static bool is_disabled_with(const Request *request, const char *unit) {
        _cleanup_(strv_done) Strv variants = { 0 };

        service_name_variants(unit, &variants);
        FOREACH_RESULT(result, &request->results)
                if (result->mode && strv_contains(&variants, result->unit))
                        return true;
        return false;
}

/* For the units named, and for those that had their gate from one of them, as instances do. */
static void record_disabled(const Request *request) {
        _cleanup_(strv_done) Strv names = { 0 };

        FOREACH_RESULT(result, &request->results)
                if (result->action != ACTION_NONE)
                        strv_add(&names, result->unit);
        MAP_FOREACH(record, &request->gate_records)
                if (gate_record_of(&request->gate_records, record->key) != RECORD_ENDED &&
                    is_disabled_with(request, record->key))
                        strv_add(&names, record->key);

        STRV_FOREACH(name, &names) {
                _cleanup_(subject_done) Subject subject = { 0 };
                OptIn opt_in;

                subject_read(&request->session.tree, request->session.scope, *name, &subject);
                opt_in_parse(&subject.text, &opt_in);
                if (opt_in.mode == MODE_NO)
                        gate_record_write(subject.scope, *name, RECORD_ENDED);
        }
}

static int reload(Request *request) {
        /* Before, so that the monitor warns of no lost opt-in. And after, in case it was still recording the
         * gates of an earlier reload. */
        if (request->mode == MODE_NO)
                record_disabled(request);

        int r = session_reload(&request->session);
        if (r >= 0 && request->mode == MODE_NO)
                record_disabled(request);
        return r;
}

static unsigned ask_version(Scope scope) {
        _cleanup_(manager_view_done) ManagerView manager = { 0 };

        (void) manager_view_open(scope, &manager);
        return manager.version;
}

static ExitStatus confirm(const Request *request, const ManagerView *view, Result *result) {
        _cleanup_(gate_state_done) GateState state = { 0 };
        _cleanup_(subject_done) Subject subject = { 0 };

        subject_read(&request->session.tree, request->session.scope, result->unit, &subject);
        gate_state_read(&subject, view, &state);
        result->gated = state.gated != MODE_NO;
        result->pinned = pin_is_in_force(&subject.text);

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

        if (request->mode != MODE_NO && result->action != ACTION_NONE) {
                gate_record_write(subject.scope, subject.id, RECORD_GATED);
                say(request, "%s is checked from its next start on, and a FAIL %s.", result->unit,
                    request->mode == MODE_YES ? "refuses the start" : "is only logged");
        }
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

        if (mode == MODE_NO)
                gate_records_read(options->scope, &request.gate_records);
        else
                request.version = ask_version(options->scope);

        STRV_FOREACH(operand, &options->operands)
                strv_add(&request.units, *operand);
        for (size_t i = 0; i < request.units.n; i++) {
                Result *result = results_add(&request.results, request.units.items[i]);

                result->action = ACTION_NONE;
                status = change_unit(&request, request.units.items[i], result);
                worst = MAX(worst, status);
                any_changed |= result->action != ACTION_NONE;
        }

        if (any_changed && options->dry_run)
                say(&request, "Would reload the manager.");
        else if (any_changed) {
                if (reload(&request) < 0)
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
