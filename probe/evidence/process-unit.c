/* SPDX-License-Identifier: MIT */

/* Tells a process's unit by its control group. */

#include "process-unit.h"
#include "generator/lib/basic/strv.h"

static char *unit_from_path(const char *path) {
        _cleanup_(strv_done) Strv components = { 0 };
        const char *unit = "";

        strv_split(&components, path, "/");
        STRV_FOREACH(component, &components) {
                /* systemd puts "_" before a name that the kernel might use. */
                const char *name = startswith(*component, "_") ?: *component;

                if (endswith(name, ".slice") || streq(name, ".."))
                        continue;
                if (!strchr(name, '.') || !in_charset(name, ALPHANUMERIC ":-_.\\@"))
                        break;

                unit = name;
                if (!startswith(name, "user@"))
                        break;
        }
        return xstrdup(unit);
}

char *unit_from_cgroups(const char *cgroups) {
        _cleanup_(strv_done) Strv lines = { 0 };
        const char *path = "";

        /* With cgroup v1, the manager has a hierarchy of its own. */
        strv_split(&lines, cgroups, "\n");
        STRV_FOREACH(line, &lines)
                path = startswith(*line + strspn(*line, DIGITS), ":name=systemd:") ?:
                        isempty(path) ? startswith(*line, "0::") :
                                        path;
        return unit_from_path(path ?: "");
}
