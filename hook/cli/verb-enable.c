/* SPDX-License-Identifier: MIT */

/* The verbs "enable" and "disable". */

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/gate/layout.h"
#include "hook/cli/live/live-check.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/review/gate-state.h"
#include "verbs.h"

/* Late, so that it has the last word. */
#define DROP_IN_NAME "zz-sandbox-check.conf"

static char *drop_in_path(const Subject *subject) {
        _cleanup_free_ char *config = xdg_home_dir("XDG_CONFIG_HOME", ".config");

        if (subject->scope == SCOPE_SYSTEM)
                return xformat("/etc/systemd/system/%s.d/" DROP_IN_NAME, subject->id);
        return xformat("%s/systemd/user/%s.d/" DROP_IN_NAME, config, subject->id);
}

static void make_parents(const char *path) {
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
                _cleanup_free_ char *dir = xstrndup(path, (size_t) (slash - path));

                (void) mkdir(dir, 0755);
        }
}

static int write_drop_in(const Subject *subject, Mode mode) {
        _cleanup_free_ char *path = drop_in_path(subject);
        _cleanup_free_ char *text =
                xformat("# Written by " PROGRAM_NAME
                        ", which may replace or remove this file.\n[Service]\n" KEY_OPT_IN "=%s\n",
                        mode_to_string(mode));

        make_parents(path);
        int r = write_file(path, text);
        if (r < 0)
                return log_error_errno(r, "Cannot write %s: %m", path);

        printf("Wrote " KEY_OPT_IN "=%s to %s.\n", mode_to_string(mode), path);
        return 0;
}

static ExitStatus try_out(const Session *session, const Subject *subject, const Options *options) {
        _cleanup_(results_done) Results results = { 0 };
        Result *result = results_add(&results, subject->id);

        if (live_check(session, subject, options, &result->report) < 0)
                return EXIT_CANNOT_CHECK;

        result->path = xstrdup(subject->fragment);
        print_heading(result);
        print_problems(result);
        return result_exit_status(result);
}

static ExitStatus enable_unit(const Session *session, const Subject *subject, const Options *options) {
        ExitStatus status = options->force ? EXIT_NO_FAIL : try_out(session, subject, options);

        if (status != EXIT_NO_FAIL && !options->warn) {
                log_error("%s is not enabled, because it %s then fail to start. Fix that, or use --warn to "
                          "only log, or --force.",
                          subject->id, status == EXIT_FAIL ? "would" : "might");
                return status;
        }

        return write_drop_in(subject, options->warn ? MODE_WARN : MODE_YES) < 0 ? EXIT_CANNOT_CHECK :
                                                                                  EXIT_NO_FAIL;
}

static bool opts_in_elsewhere(const Session *session, const char *id, const char *our_path) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(opt_in_done) OptIn opt_in = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };

        /* Our file may have hidden another of its name, such as the template's. */
        unit_tree_scan(&tree, "", &session->tree.dirs, TREE_WHOLE);
        unit_tree_find(&tree, id, &sources);
        unit_tree_read(&tree, &sources, &text);
        opt_in_parse(&text, &opt_in);

        if (opt_in.mode != MODE_NO)
                printf("%s:%u opts %s in, which %s overrides.\n", opt_in.line->path, opt_in.line->number, id,
                       path_basename(our_path));
        return opt_in.mode != MODE_NO;
}

static ExitStatus disable_unit(const Session *session, const Subject *subject) {
        _cleanup_free_ char *path = drop_in_path(subject), *dir = xstrdup(path);

        int r = RET_NERRNO(unlink(path));
        if (r < 0 && r != -ENOENT) {
                (void) log_error_errno(r, "Cannot remove %s: %m", path);
                return EXIT_CANNOT_CHECK;
        }

        if (opts_in_elsewhere(session, subject->id, path))
                return write_drop_in(subject, MODE_NO) < 0 ? EXIT_CANNOT_CHECK : EXIT_NO_FAIL;

        if (r < 0)
                printf("%s has not opted in.\n", subject->id);
        else {
                printf("Removed %s.\n", path);
                (void) path_to_parent(dir);
                (void) rmdir(dir);
        }
        return EXIT_NO_FAIL;
}

static ExitStatus confirm(const Session *session, const char *id, Mode wanted) {
        _cleanup_(gate_state_done) GateState state = { 0 };
        _cleanup_(subject_done) Subject subject = { 0 };
        _cleanup_(opt_in_done) OptIn opt_in = { 0 };

        subject_read(&session->tree, session->scope, id, &subject);
        gate_state_read(&subject, &state);
        opt_in_parse(&subject.text, &opt_in);

        if (state.asked != wanted && opt_in.line)
                log_error("%s stays in mode %s, because %s:%u comes later. Remove that line.", id,
                          mode_to_string(state.asked), opt_in.line->path, opt_in.line->number);
        else if (state.problem)
                log_error("%s is %s", id, state.problem);
        else {
                if (wanted != MODE_NO)
                        printf("%s is checked from its next start on, and a FAIL %s.\n", id,
                               wanted == MODE_YES ? "refuses the start" : "is only logged");
                return EXIT_NO_FAIL;
        }
        return EXIT_CANNOT_CHECK;
}

/* A unit may be masked or removed by now, and its drop-in still be there. */
static int find_for_disabling(const Session *session, const char *operand, Subject *ret) {
        _cleanup_free_ char *name = NULL;

        int r = operand_to_service_name(operand, &name);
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

static ExitStatus set_mode(const Options *options, Mode mode) {
        _cleanup_(session_done) Session session = { 0 };
        _cleanup_(strv_done) Strv changed = { 0 };
        ExitStatus worst = EXIT_NO_FAIL, status;

        if (session_open(options->scope, &session) < 0)
                return EXIT_CANNOT_CHECK;

        STRV_FOREACH(operand, &options->operands) {
                _cleanup_(subject_done) Subject subject = { 0 };

                int r = mode == MODE_NO ?
                        find_for_disabling(&session, *operand, &subject) :
                        subject_find_unit(&session.tree, session.scope, *operand, &subject);
                if (r < 0)
                        status = EXIT_CANNOT_CHECK;
                else
                        status = mode == MODE_NO ? disable_unit(&session, &subject) :
                                                   enable_unit(&session, &subject, options);

                if (status == EXIT_NO_FAIL)
                        strv_add(&changed, subject.id);
                worst = MAX(worst, status);
        }

        if (changed.n > 0 && session_reload(&session) < 0)
                return EXIT_CANNOT_CHECK;

        STRV_FOREACH(id, &changed) {
                status = confirm(&session, *id, mode);
                worst = MAX(worst, status);
        }
        return worst;
}

ExitStatus verb_enable(const Options *options) {
        return set_mode(options, options->warn ? MODE_WARN : MODE_YES);
}

ExitStatus verb_disable(const Options *options) {
        return set_mode(options, MODE_NO);
}
