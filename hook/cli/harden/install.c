/* SPDX-License-Identifier: MIT */

/* Lists the files for the guard, in an order in which a pin never asks for more than the unit has. */

#include "install.h"
#include "generator/lib/basic/fileio.h"
#include "hook/cli/enable/drop-in.h"
#include "hook/watch/stored-file.h"
#include "hook/watcher/watchers.h"
#include "propose.h"

static char *read_if_there(const char *path) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        return read_file(path, &b) >= 0 ? buffer_finish(&b) : NULL;
}

/* Both are NULL if it is enabled already, or is not installed. */
static void find_watcher_link(const Job *j, char **ret_link, char **ret_target) {
        const UnitTree *tree = &j->exercise.session.tree;
        _cleanup_free_ char *name = xformat(WATCHER_PREFIX "%s", j->id);
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(watchers_done) Map enabled = { 0 };

        watchers_find(tree, &(Strv){ 0 }, &enabled);
        if (map_contains(&enabled, j->id))
                return;

        unit_tree_find(tree, name, &sources);
        if (!sources.fragment || unit_tree_is_masked(tree, &sources)) {
                log_warning("%s is missing or masked, so the service will not be watched.", name);
                return;
        }

        *ret_link = xformat("/etc/systemd/system/multi-user.target.wants/%s", name);
        *ret_target = TAKE(sources.fragment);
}

int install(Job *j) {
        const Candidate *c = &j->candidate;
        Result *result = j->result;
        _cleanup_free_ char *stored = hardening_path(j->id), *opt_in = drop_in_path(&c->present),
                            *former = read_if_there(opt_in), *link = NULL, *target = NULL;
        _cleanup_(commit_done) Commit commit = { 0 };

        find_watcher_link(j, &link, &target);

        _cleanup_free_ char *text = hardening_format(
                &(Hardening){ .drop_in = c->path,
                              .text = c->text,
                              .former_opt_in = j->earlier.drop_in ? j->earlier.former_opt_in : former,
                              .watcher_link = link ?: j->earlier.watcher_link,
                              .reload_failure = j->earlier.reload_failure,
                              .stop_failure = j->earlier.stop_failure,
                              .exceptions = c->exceptions });

        commit_add(&commit, FILE_PRIVATE, stored, text);
        if (j->is_hardened)
                commit_add(&commit, FILE_PUBLIC, opt_in, c->opt_in);
        commit_add(&commit, FILE_PUBLIC, c->path, c->text);
        if (!j->is_hardened)
                commit_add(&commit, FILE_PUBLIC, opt_in, c->opt_in);
        if (link)
                commit_add(&commit, FILE_LINK, link, target);

        log_info("It works in the sandbox. Installing that, with the gate, the pin and the watcher.");
        int r = job_commit(j, &commit);
        if (r <= 0)
                return r;

        j->exercise.n_restarts += strv_contains(&j->trial.running, j->id);
        job_await_service(j);

        report_candidate(j, c->text);
        job_remark(j, STATUS_PASS, CODE_NONE,
                   "the service works in its sandbox, and is gated and pinned. That took %u restarts",
                   j->exercise.n_restarts);
        result->proved = true;
        result->action = ACTION_WRITE;
        result->drop_in = xstrdup(c->path);
        return 1;
}

int revert(Job *j) {
        const Hardening *h = &j->earlier;
        _cleanup_(commit_done) Commit commit = { 0 };

        if (!h->drop_in) {
                job_remark(
                        j, STATUS_INFO, CODE_NONE,
                        "\"harden --apply\" has not hardened the service on this machine. Nothing changed");
                return live_trial_end(&j->trial);
        }

        _cleanup_free_ char *stored = hardening_path(j->id),
                            *copy = xformat(STORE_DIR "/%s.edited.conf", j->id),
                            *opt_in =
                                    drop_in_path(&(Subject){ .id = (char *) j->id, .scope = SCOPE_SYSTEM }),
                            *text = read_if_there(h->drop_in), *present_opt_in = read_if_there(opt_in);
        const bool was_edited = text && !streq(text, h->text), restores = h->former_opt_in && present_opt_in;

        if (was_edited)
                commit_add(&commit, FILE_PRIVATE, copy, text);
        if (h->watcher_link)
                commit_add(&commit, FILE_ABSENT, h->watcher_link, "");
        commit_add(&commit, restores ? FILE_PUBLIC : FILE_ABSENT, opt_in, restores ? h->former_opt_in : "");
        commit_add(&commit, FILE_ABSENT, h->drop_in, "");
        commit_add(&commit, FILE_ABSENT, stored, "");

        if (strv_contains(&j->trial.running, j->id))
                log_info("Restarting %s without the sandbox.", j->id);

        int r = job_commit(j, &commit);

        if (r < 0)
                return r;

        job_await_service(j);
        if (r == 0) {
                job_remark(j, STATUS_FAIL, CODE_PUT_BACK,
                           "the service is still hardened, because it did not start without %s. A later "
                           "drop-in may depend on that",
                           h->drop_in);
                return 0;
        }

        job_remark(j, STATUS_PASS, CODE_NONE,
                   "removed %s, and put the gate and the watcher back as they were%s%s", h->drop_in,
                   was_edited ? ". It was edited, so a copy is in " : "", was_edited ? copy : "");
        j->result->action = ACTION_REMOVE;
        j->result->drop_in = xstrdup(h->drop_in);
        return 0;
}
