/* SPDX-License-Identifier: MIT */

/* Takes on a user's environment for good, and that user's rights to files for a while. */

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "other-user.h"

#define RUNTIME_DIRS "/run/user"

typedef struct Identity {
        uid_t uid;
        gid_t gid;
        gid_t *groups;
        int n_groups;
} Identity;

static Identity own, other;

/* The effective UID stays 0. Going on with the wrong rights is never safe. */
static void assume(const Identity *i) {
        if (!other.groups)
                return;

        /* Only this call gives root's rights to files back. */
        (void) setfsuid(0);
        if (setgroups((size_t) i->n_groups, i->groups) < 0 || setresgid(i->gid, i->gid, own.gid) < 0 ||
            setresuid(i->uid, 0, 0) < 0 || setfsuid(i->uid) < 0 || (uid_t) setfsuid(i->uid) != i->uid) {
                log_error("Cannot take on the rights of the user %u.", i->uid);
                exit(EXIT_CANNOT_CHECK);
        }
}

void other_user_enter(void) {
        assume(&other);
}

void other_user_leave(void) {
        assume(&own);
}

static gid_t *alloc_groups(int *ret_n) {
        *ret_n = NGROUPS_MAX;
        return xcalloc(NGROUPS_MAX, sizeof(gid_t));
}

static void adopt(const struct passwd *user) {
        _cleanup_free_ char *runtime = xformat(RUNTIME_DIRS "/%u", user->pw_uid);

        FOREACH_STRING(variable, "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS",
                       "XDG_STATE_HOME", "XDG_CACHE_HOME")
                (void) unsetenv(variable);
        (void) setenv("XDG_RUNTIME_DIR", runtime, true);
        (void) setenv("HOME", user->pw_dir, true);
        (void) setenv("USER", user->pw_name, true);

        own = (Identity){ .uid = getuid(), .gid = getgid() };
        own.groups = alloc_groups(&own.n_groups);
        own.n_groups = getgroups(own.n_groups, own.groups);

        other = (Identity){ .uid = user->pw_uid, .gid = user->pw_gid };
        other.groups = alloc_groups(&other.n_groups);
        (void) getgrouplist(user->pw_name, user->pw_gid, other.groups, &other.n_groups);
}

/* The user could make the socket's name lead to the system's manager. */
static bool is_manager_of(sd_bus *bus, uid_t uid) {
        struct ucred peer;
        socklen_t size = sizeof(peer);

        return getsockopt(sd_bus_get_fd(bus), SOL_SOCKET, SO_PEERCRED, &peer, &size) >= 0 && peer.uid == uid;
}

int other_user_open_session(const char *user, Session *ret) {
        uint64_t uid;
        const struct passwd *entry =
                in_charset(user, DIGITS) && parse_u64(user, 10, &uid) >= 0 && uid < UINT32_MAX ?
                getpwuid((uid_t) uid) :
                getpwnam(user);

        if (!entry)
                return log_error_errno(ESRCH, "There is no user \"%s\".", user);
        adopt(entry);

        _cleanup_free_ char *socket = scope_runtime_path(SCOPE_USER, "systemd/private");
        if (access(socket, F_OK) < 0)
                return log_error_errno(ESRCH, "The service manager of the user %s is not running.",
                                       getenv("USER"));

        other_user_enter();
        int r = session_open(SCOPE_USER, ret);
        other_user_leave();

        if (r >= 0 && !is_manager_of(ret->bus, other.uid))
                return log_error_errno(EPERM, "%s is not the socket of that user's manager.", socket);
        return r;
}

static bool manager_has_service(const char *uid, const char *name) {
        _cleanup_(unit_state_done) UnitState state = { 0 };
        _cleanup_(manager_disconnect) sd_bus *bus = NULL;
        _cleanup_free_ char *runtime = xformat(RUNTIME_DIRS "/%s", uid);

        return manager_connect_at(runtime, &bus) >= 0 &&
                is_manager_of(bus, (uid_t) strtoul(uid, NULL, 10)) &&
                unit_state_fetch(bus, name, UNIT_LOAD_STATE, &state) >= 0 &&
                !streq(state.load_state, "not-found");
}

void users_with_service(const char *name, Strv *ret) {
        _cleanup_closedir_ DIR *dir = opendir(RUNTIME_DIRS);

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        if (in_charset(entry->d_name, DIGITS) && manager_has_service(entry->d_name, name))
                                strv_add(ret, entry->d_name);
        strv_sort(ret);
}
