/* SPDX-License-Identifier: MIT */

/* Picks the user for --user, tells what is wrong with a name, and compares a service with its files. */

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/unit/numbers.h"
#include "hook/files/subject.h"
#include "hook/manager/other-user.h"
#include "target.h"

static const char *user_name(const char *uid) {
        const struct passwd *user = getpwuid((uid_t) strtoul(uid, NULL, 10));

        return user ? user->pw_name : uid;
}

static int choose_user(const Options *options, const char *name, char **ret) {
        _cleanup_(strv_done) Strv users = { 0 };
        const char *runtime = getenv("XDG_RUNTIME_DIR"), *sudo = getenv("SUDO_UID");
        struct stat st;

        if (options->machine)
                *ret = xstrndup(options->machine, strcspn(options->machine, "@"));
        else if (runtime && stat(runtime, &st) >= 0 && st.st_uid != 0)
                *ret = xformat("%u", st.st_uid);
        else if (!isempty(sudo) && !streq(sudo, "0"))
                *ret = xstrdup(sudo);
        if (*ret)
                return 0;

        users_with_service(name, &users);
        if (users.n == 0)
                return log_error_errno(ENOENT, "No running user manager has %s.", name);
        if (users.n > 1)
                return log_error_errno(ENOTUNIQ, "%zu users have %s. Name one, as in --machine=%s@.",
                                       users.n, name, user_name(*users.items));

        *ret = xstrdup(*users.items);
        return 0;
}

int target_open_session(const Options *options, Session *ret, char **ret_name) {
        _cleanup_free_ char *user = NULL;

        int r = operand_to_service_name(*options->operands.items, ret_name);
        if (r < 0)
                return r;

        if (service_name_kind(*ret_name) == NAME_TEMPLATE)
                return log_error_errno(EINVAL, "%s is a template. Name one of its instances.", *ret_name);
        if (geteuid() != 0)
                return log_error_errno(EPERM, "Watching a service needs root%s. Use sudo.",
                                       options->scope == SCOPE_USER ? ", even one of your own" : "");
        if (options->scope == SCOPE_SYSTEM)
                return session_open(SCOPE_SYSTEM, ret);

        r = choose_user(options, *ret_name, &user);
        return r < 0 ? r : other_user_open_session(user, ret);
}

static int explain_missing(Scope scope, const char *name) {
        _cleanup_(strv_done) Strv users = { 0 };

        if (scope == SCOPE_USER)
                return log_error_errno(ENOENT, "The user %s has no service %s.", getenv("USER"), name);

        users_with_service(name, &users);
        if (users.n == 0)
                return log_error_errno(ENOENT, "There is no service %s.", name);
        return log_error_errno(
                ENOENT, "%s is a user's service. Run \"" PROGRAM_NAME " diagnose --user --machine=%s@ %s\".",
                name, user_name(*users.items), name);
}

int target_find_service(const Session *session, const char *name, char **ret_id) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        int r = session_unit_state(session, name, UNIT_ID | UNIT_LOAD_STATE, &state);
        if (r < 0)
                return r;

        if (streq(state.load_state, "not-found"))
                return explain_missing(session->scope, name);
        if (streq(state.load_state, "masked"))
                return log_error_errno(ERFKILL, "%s is masked.", name);
        if (!streq(state.load_state, "loaded"))
                return log_error_errno(
                        ENOEXEC, "systemd does not load %s (%s). \"systemd-analyze verify\" tells why.",
                        name, state.load_state);

        replace_string(ret_id, TAKE(state.id));
        return 0;
}

/* The manager does not notice a drop-in in a directory that is new. */
bool target_waits_for_reload(const Session *session, const LoadedUnit *unit) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(&session->tree, unit->id, &sources);
        return unit->needs_reload || unit->unloaded.n > 0 || sources.drop_ins.n != unit->state.drop_ins.n;
}

const char *target_file_newer_than(const Sandbox *s, uint64_t usec) {
        struct stat st;

        FOREACH_ELEMENT(setting, s->settings)
                FOREACH_ARRAY(source, setting->sources, setting->n_sources)
                        if (source->file && !path_is_generated(source->file) &&
                            !path_is_set_property(source->file) && stat(source->file, &st) >= 0 &&
                            (uint64_t) st.st_mtim.tv_sec * USEC_PER_SEC +
                                            (uint64_t) st.st_mtim.tv_nsec / 1000 >
                                    usec)
                                return source->file;
        return NULL;
}
