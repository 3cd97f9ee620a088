/* SPDX-License-Identifier: MIT */

/* Works out a manager's directories from the environment. */

#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "scope.h"

char *scope_runtime_dir(Scope scope) {
        if (scope == SCOPE_SYSTEM)
                return xstrdup("/run");

        const char *dir = getenv("XDG_RUNTIME_DIR");
        return isempty(dir) ? xformat("/run/user/%u", getuid()) : path_simplify(dir);
}

char *scope_runtime_path(Scope scope, const char *below) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope);

        return path_join(runtime, below);
}

char *scope_runtime_unit_dir(Scope scope) {
        return scope_runtime_path(scope, scope == SCOPE_USER ? "systemd/user" : "systemd/system");
}

char *xdg_home_dir(const char *variable, const char *in_home) {
        const char *dir = getenv(variable);

        return isempty(dir) ? path_join(getenv("HOME") ?: "/", in_home) : xstrdup(dir);
}

static void add_xdg_home(Strv *dirs, const char *variable, const char *in_home, const char *rest) {
        _cleanup_free_ char *dir = xdg_home_dir(variable, in_home);

        strv_consume(dirs, path_join(dir, rest));
}

static void add_xdg_dirs(Strv *dirs, const char *variable, const char *otherwise) {
        _cleanup_(strv_done) Strv bases = { 0 };

        strv_split(&bases, getenv(variable) ?: otherwise, ":");
        STRV_FOREACH(base, &bases)
                strv_consume(dirs, path_join(*base, "systemd/user"));
}

static void add_user_dirs(Strv *dirs) {
        _cleanup_free_ char *runtime = scope_runtime_dir(SCOPE_USER);

        add_xdg_home(dirs, "XDG_CONFIG_HOME", ".config", "systemd/user.control");
        FOREACH_STRING(dir, "systemd/user.control", "systemd/transient", "systemd/generator.early")
                strv_consume(dirs, path_join(runtime, dir));
        add_xdg_home(dirs, "XDG_CONFIG_HOME", ".config", "systemd/user");
        add_xdg_dirs(dirs, "XDG_CONFIG_DIRS", "/etc/xdg");
        strv_add(dirs, "/etc/systemd/user");
        strv_consume(dirs, path_join(runtime, "systemd/user"));
        strv_add(dirs, "/run/systemd/user");
        strv_consume(dirs, path_join(runtime, "systemd/generator"));
        add_xdg_home(dirs, "XDG_DATA_HOME", ".local/share", "systemd/user");
        add_xdg_dirs(dirs, "XDG_DATA_DIRS", "/usr/local/share:/usr/share");
        FOREACH_STRING(base, "/usr/local/lib", "/usr/local/share", "/usr/lib", "/usr/share")
                strv_consume(dirs, path_join(base, "systemd/user"));
        strv_consume(dirs, path_join(runtime, "systemd/generator.late"));
}

void scope_search_path(Scope scope, Strv *ret) {
        const char *override = getenv("SYSTEMD_UNIT_PATH");

        if (override) {
                strv_split(ret, override, ":");
                if (!endswith(override, ":"))
                        return;
        }

        if (scope == SCOPE_USER) {
                add_user_dirs(ret);
                return;
        }

        FOREACH_STRING(dir, "/etc/systemd/system.control", "/run/systemd/system.control",
                       "/run/systemd/transient", "/run/systemd/generator.early", "/etc/systemd/system",
                       "/etc/systemd/system.attached", "/run/systemd/system", "/run/systemd/system.attached",
                       "/run/systemd/generator", "/usr/local/lib/systemd/system", "/lib/systemd/system",
                       "/usr/lib/systemd/system", "/run/systemd/generator.late")
                strv_add(ret, dir);
}

static bool path_is_in_any(const char *path, const char *const *dirs) {
        for (; *dirs; dirs++)
                for (const char *match = path; (match = strstr(match, *dirs)); match++)
                        if (match[strlen(*dirs)] == '/' || match[strlen(*dirs)] == '\0')
                                return true;
        return false;
}

bool path_is_generated(const char *path) {
        return path_is_in_any(path,
                              STRINGS("/systemd/generator", "/systemd/generator.early",
                                      "/systemd/generator.late", "/systemd/transient"));
}

bool path_is_set_property(const char *path) {
        return path_is_in_any(path, STRINGS("/systemd/system.control", "/systemd/user.control"));
}
