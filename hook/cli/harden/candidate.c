/* SPDX-License-Identifier: MIT */

/* Reads the unit as it would be with the new files, without writing them. */

#include <unistd.h>

#include "candidate.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/to-text.h"
#include "hook/cli/enable/drop-in.h"
#include "hook/cli/enable/pin.h"
#include "hook/files/new-files.h"
#include "hook/harden/writer/writer.h"
#include "hook/trial/check-unit.h"
#include "hook/trial/live-trial.h"

/* It sorts before override.conf, so that "systemctl edit" has the last word. */
#define SANDBOX_FILE_NAME "hardening.conf"

void candidate_begin(const Session *session, const char *id, unsigned version, const char *path,
                     Candidate *ret) {
        _cleanup_free_ char *name = drop_in_name_sorting_last(&session->tree, id, SANDBOX_FILE_NAME);

        *ret = (Candidate){ .path = path ? xstrdup(path) :
                                           xformat("/etc/systemd/system/%s.d/%s", id, name) };
        subject_read(&session->tree, SCOPE_SYSTEM, id, &ret->present);
        subject_read(&session->tree, SCOPE_SYSTEM, id, &ret->future);
        unit_text_with_files(&session->tree, id, NULL, 0, &ret->present.text);
        unit_text_with_files(&session->tree, id, &(NewFile){ .path = ret->path }, 1, &ret->before);

        ret->profile = (Profile){ .root = "",
                                  .text = &ret->before,
                                  .unit = { .name = ret->present.id,
                                            .fragment = ret->present.fragment,
                                            .scope = SCOPE_SYSTEM,
                                            .version = version } };
        profile_begin(&ret->profile);
}

void candidate_done(Candidate *c) {
        profile_done(&c->profile);
        exceptions_done(&c->exceptions);
        report_done(&c->report);
        unit_text_done(&c->before);
        subject_done(&c->present);
        subject_done(&c->future);
        free(c->path);
        free(c->text);
        free(c->opt_in);
        *c = (Candidate){ 0 };
}

static int write_texts(Candidate *c, const UnitTree *tree) {
        _cleanup_free_ char *opt_in_path = drop_in_path(&c->present);
        _cleanup_(pin_done) Pin pin = { 0 };

        replace_string(&c->text, sandbox_drop_in_write(&c->profile, &c->exceptions));
        unit_text_with_files(tree, c->present.id,
                             (const NewFile[]){ { c->path, c->text }, { opt_in_path, "" } }, 2,
                             &c->future.text);

        if (pin_make(&c->future.text, &c->profile.unit, &pin) < 0)
                return log_error_errno(E2BIG, "Cannot pin %s: its lists are too long to be written twice.",
                                       c->present.id);

        replace_string(&c->opt_in, drop_in_text(&c->future, MODE_YES, &pin.values));
        unit_text_with_files(tree, c->present.id,
                             (const NewFile[]){ { c->path, c->text }, { opt_in_path, c->opt_in } }, 2,
                             &c->future.text);
        return 0;
}

bool candidate_drop_failing(Candidate *c, const Report *report) {
        const size_t n_before = c->exceptions.n;

        FOREACH_FINDING(f, report)
                FOREACH_LINE(line, &c->future.text)
                        if (f->status == STATUS_FAIL && streq(line->path, c->path) &&
                            streq(line->key, f->directive))
                                exceptions_add(&c->exceptions, EXCEPT_SETTING, f->directive,
                                               "would fail its check: %s", f->seen);
        return c->exceptions.n > n_before;
}

int candidate_check(Candidate *c, const Session *session) {
        int r;

        do {
                report_done(&c->report);
                c->report = (Report){ 0 };

                r = write_texts(c, &session->tree);
                if (r >= 0)
                        r = check_unit(session, &c->future, &(CheckOptions){ 0 }, &c->report);
        } while (r >= 0 && candidate_drop_failing(c, &c->report));
        return r;
}

static char *sorted_settings(const char *drop_in) {
        _cleanup_(strv_done) Strv lines = { 0 }, words = { 0 };

        /* A new reason may move a word to another line. */
        strv_split(&lines, drop_in, "\n");
        STRV_FOREACH(line, &lines) {
                _cleanup_(strv_done) Strv items = { 0 };
                const size_t length = strcspn(*line, "=") + (strstr(*line, "=~") ? 2 : 1);

                if ((*line)[0] == '#' || !strchr(*line, '='))
                        continue;

                strv_split(&items, *line + length, " ");
                for (size_t i = 0; i < MAX(items.n, 1); i++)
                        strv_consume(&words, xformat("%.*s%s", (int) length, *line, strv_get(&items, i)));
        }
        strv_sort(&words);
        return strv_join(&words, "\n");
}

bool candidate_differs(const Candidate *c, const char *text) {
        _cleanup_free_ char *fresh = sandbox_drop_in_write(&c->profile, &c->exceptions),
                            *a = sorted_settings(fresh), *b = sorted_settings(text);

        return !streq(a, b);
}

int candidate_trial_text(const Candidate *c, char **ret) {
        _cleanup_(sandbox_done) Sandbox present = { 0 }, future = { 0 };
        _cleanup_free_ char *lines = NULL, *why = NULL;

        /* It brings no gate, which "status" would miss once the trial is put back. */
        if (access(c->path, F_OK) < 0) {
                *ret = xstrdup(c->text);
                return 0;
        }

        sandbox_from_text(&c->present.text, &c->profile.unit, &present);
        sandbox_from_text(&c->future.text, &c->profile.unit, &future);
        if (sandbox_difference_to_text(&present, &future, &lines, &why) < 0)
                return log_error_errno(
                        EINVAL, "Cannot try the new sandbox over the old one: %s. Run --revert first.", why);

        /* The old pin would refuse it. The new one has passed in the temporary unit. */
        *ret = xformat("[Service]\n%s" KEY_OPT_IN "=warn\n", lines);
        return 0;
}
