/* SPDX-License-Identifier: MIT */

/* Takes out of a copied unit what would act on the real service, and cleans up after it has run. */

#include <assert.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pwd.h>
#include <unistd.h>

#include "directories.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/model/to-text.h"
#include "trial.h"

#define EROFS_MAGIC_OFFSET 1024

#define CREDENTIAL_KEYS \
        "ImportCredential LoadCredential LoadCredentialEncrypted SetCredential SetCredentialEncrypted"

void trial_add_lines(Trial *trial, const char *keys) {
        FOREACH_LINE(line, &trial->copy->subject->text)
                if (line_is_in(line, "Service") && word_in(line->key, keys))
                        buffer_add_copied_line(&trial->text, trial->copy->subject, line);
}

/* RemoveIPC= would take the objects of all who share the user, and DynamicUser= insists on it. That is safe
 * for a dynamic user, whom only units share. A static one gets the implied settings spelt out instead.
 * Returns whether the user is dynamic. */
static bool spare_ipc_objects(Trial *trial) {
        const Sandbox *loaded = &trial->copy->loaded.settings;

        trial->changes.remove_ipc.word = "no";
        if (!loaded->dynamic_user.on)
                return false;

        const char *user = loaded->user.word, *group = loaded->group.word;
        const struct passwd *pw =
                in_charset(user, DIGITS) ? getpwuid((uid_t) strtoul(user, NULL, 10)) : getpwnam(user);
        bool dynamic = !pw || uid_is_dynamic(pw->pw_uid);

        trial->changes.user.word = user;
        if (dynamic)
                return true;

        trial->changes.dynamic_user.word = "no";
        if (streq(group, user))
                buffer_add(&trial->text, "Group=\n");
        FOREACH_STRING(key, "ProtectSystem", "ProtectHome", "PrivateTmp", "NoNewPrivileges",
                       "RestrictSUIDSGID") {
                const Directive *d = directive_find(key);

                /* A value that we do not know comes from the service's own line. */
                if (!sandbox_get(loaded, d)->unknown)
                        trial->changes.settings[d - directives].word = sandbox_get(loaded, d)->word;
        }
        return false;
}

static bool uses_credentials_directory(const LoadedCopy *copy) {
        return strstr(copy->settings, "%d");
}

void trial_expect_mount_point(Trial *trial, const char *path) {
        const char *root = trial->copy->loaded.settings.root_directory.word;
        _cleanup_free_ char *inside = path_resolve(root, path), *on_host = path_join(root, inside);

        leftovers_expect(&trial->leftovers, on_host);
}

static void expect_mount_points(Trial *trial) {
        _cleanup_(mount_rules_done) MountRules list = { 0 };
        bool rooted = trial->copy->loaded.settings.root_directory.on;

        if (sandbox_has_image_root(&trial->copy->plan.sandbox))
                return;

        mount_rules_load(&trial->copy->plan.sandbox, &list);
        FOREACH_MOUNT_RULE(rule, &list)
                if (rooted || (rule->kind & RULE_BIND) ||
                    rule->from == directives + DIRECTIVE_temporary_file_system)
                        trial_expect_mount_point(trial, rule->path);

        /* systemd gives a root its skeleton. The links are judged once their targets are gone. */
        if (rooted)
                FOREACH_STRING(path, "/run/systemd", "/run/host", "/run/credentials", "/run", "/root",
                               "/usr", "/var", "/etc", "/proc", "/sys", "/dev", "/tmp", "/bin", "/sbin",
                               "/lib", "/lib64")
                        trial_expect_mount_point(trial, path);
}

static bool image_is_read_only(const char *path) {
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        uint32_t magic;

        return (pread(fd, &magic, sizeof(magic), 0) > 0 && le32toh(magic) == SQUASHFS_MAGIC) ||
                (pread(fd, &magic, sizeof(magic), EROFS_MAGIC_OFFSET) > 0 &&
                 le32toh(magic) == EROFS_SUPER_MAGIC_V1);
}

/* Through two loop devices, the kernel would take one file system for two, and corrupt it. */
static int refuse_second_mount(const LoadedCopy *copy) {
        const Sandbox *loaded = &copy->loaded.settings;
        _cleanup_(strv_done) Strv images = { 0 };

        strv_add(&images, loaded->root_image.word);
        strv_add(&images, loaded->root_mstack.word);
        FOREACH_ENTRY(entry, &loaded->mount_images)
                strv_add(&images, entry->source);

        STRV_FOREACH(image, &images)
                if (!isempty(*image) && !path_is_missing(*image) && !image_is_read_only(*image))
                        return log_error_errno(EBUSY,
                                               "%s is running, and mounting its image %s a second "
                                               "time could damage that. Stop the service first.",
                                               copy->subject->id, *image);
        return 0;
}

static int find_idle_slices(Trial *trial) {
        const char *slice = trial->copy->loaded.slice;
        _cleanup_free_ char *stem = xstrndup(slice, (size_t) ((endswith(slice, ".slice") ?: slice) - slice));

        while (!isempty(stem) && !streq(stem, "-")) {
                _cleanup_free_ char *name = xformat("%s.slice", stem);

                int r = session_unit_activity(trial->copy->session, name);
                if (r != 0)
                        return MIN(r, 0);

                strv_add(&trial->idle_slices, name);
                *(strrchr(stem, '-') ?: stem) = '\0';
        }
        return 0;
}

int trial_prepare(LoadedCopy *copy, TrialFor purpose, Trial *ret) {
        const Subject *subject = copy->subject;

        *ret = (Trial){ .copy = copy,
                        .original_activity = session_unit_activity(copy->session, subject->run_as) };

        int r = ret->original_activity > ACTIVITY_STOPPED ? refuse_second_mount(copy) :
                                                            ret->original_activity;
        if (r >= 0)
                r = find_idle_slices(ret);
        if (r < 0)
                return r;

        temporary_unit_init(&ret->unit, copy->session, subject->run_as);
        sandbox_init(&ret->changes, copy->loaded.scope, copy->loaded.version);
        buffer_addf(&ret->text, "[Unit]\nDescription=Sandbox check of %s\nDefaultDependencies=no\n",
                    subject->run_as);

        /* The real service must not move into a directory that is about to be removed. */
        if (loaded_unit_directories(&copy->loaded, "RuntimeDirectory")->names.n > 0)
                buffer_addf(&ret->text, "Before=%s\n", subject->run_as);

        buffer_addf(&ret->text, "%sTimeoutStopSec=10\n", copy->settings);

        /* The gate's probe is a control process, which does not go there. */
        if (purpose == TRIAL_FOR_PROBE && copy->loaded.settings.has_subgroup)
                buffer_add(&ret->text, "DelegateSubgroup=\n");

        ret->secret = purpose == TRIAL_FOR_APPLICATION || uses_credentials_directory(copy);
        if (ret->secret)
                trial_add_lines(ret, CREDENTIAL_KEYS);

        bool dynamic_user = spare_ipc_objects(ret);
        directories_replace(&(Replacement){ .copy = copy,
                                            .runs_application = purpose == TRIAL_FOR_APPLICATION,
                                            .dynamic_user = dynamic_user,
                                            .text = &ret->text,
                                            .changes = &ret->changes,
                                            .leftovers = &ret->leftovers,
                                            .owned = &copy->plan.host.owned });
        expect_mount_points(ret);
        return 0;
}

int trial_start(Trial *trial) {
        _cleanup_free_ char *changes = NULL, *why = NULL;

        assert(trial->unit.name && !trial->unit.started);

        int r = sandbox_to_text(&trial->changes, &changes, &why);
        if (r < 0)
                return log_error_errno(r, "Cannot check %s: %s.", trial->copy->subject->id, why);

        buffer_add(&trial->text, changes);
        r = temporary_unit_write(&trial->unit, trial->text.text, trial->secret);
        return r < 0 ? r : temporary_unit_start(&trial->unit);
}

static void stop_if_unused(const Session *session, const char *slice) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        if (session_unit_state(session, slice, UNIT_REQUIRED_BY, &state) < 0)
                return;

        STRV_FOREACH(unit, &state.required_by)
                if (session_unit_activity(session, *unit) != ACTIVITY_STOPPED)
                        return;

        (void) session_stop_unit(session, slice, /* replace_job= */ false);
}

void trial_done(Trial *trial) {
        bool started = trial->unit.started;

        temporary_unit_done(&trial->unit);

        if (started) {
                int activity = session_unit_activity(trial->copy->session, trial->copy->subject->run_as);

                /* If the real service has started meanwhile, all this is now its own. */
                if (activity == ACTIVITY_STOPPED ||
                    (activity == ACTIVITY_UP && trial->original_activity == ACTIVITY_UP))
                        leftovers_remove(&trial->leftovers);

                STRV_FOREACH(slice, &trial->idle_slices)
                        stop_if_unused(trial->copy->session, *slice);
        }

        buffer_done(&trial->text);
        sandbox_done(&trial->changes);
        leftovers_done(&trial->leftovers);
        strv_done(&trial->idle_slices);
}
