/* SPDX-License-Identifier: MIT */

/* systemd sets the mode of a service's directories at each start, and so undoes a chmod. Only the hook can
 * tell: by the time of the probe it has happened. */

#include <ctype.h>
#include <sys/stat.h>

#include "directory-modes.h"
#include "generator/lib/basic/path.h"

static void note_directory(const LoadedUnit *unit, const char *key, const char *path, Plan *plan) {
        _cleanup_free_ char *mode_key = xformat("%sMode", key);
        unsigned now = host_source(&plan->host, path)->mode, next = loaded_unit_directories(unit, key)->mode;

        if (!S_ISDIR(now) || !(next & ~now & 0077))
                return;

        const Line *line = unit_text_last(&unit->text, mode_key) ?: unit_text_last(&unit->text, key);
        _cleanup_free_ char *fix = xformat("Write %s=%04o to keep it.", mode_key, now & 07777),
                            *name = xformat("%c%.*s_directory", tolower(key[0]),
                                            (int) (strlen(key) - strlen("Directory") - 1), key + 1);

        report_add(&plan->report,
                   &(Finding){ .status = STATUS_INFO,
                               .code = CODE_DIRECTORY_OPENED,
                               .name = name,
                               .directive = key,
                               .path = path,
                               .file = line ? line->path : NULL,
                               .line = line ? line->number : 0,
                               .fix = fix },
                   "%s has the mode %04o, which a start opens to %04o", path, now & 07777, next);
}

void note_opened_directories(const LoadedUnit *unit, Plan *plan) {
        FOREACH_ELEMENT(kind, directory_kinds) {
                /* systemd keeps the mode of a ConfigurationDirectory=. With DynamicUser=, it puts the others
                 * below a closed directory. */
                if (streq(kind->key, "ConfigurationDirectory") ||
                    (plan->sandbox.dynamic_user.on && !streq(kind->key, "RuntimeDirectory")))
                        continue;

                STRV_FOREACH(name, &loaded_unit_directories(unit, kind->key)->names) {
                        _cleanup_free_ char *base = loaded_unit_directory_base(unit, kind->key),
                                            *path = path_join(base, *name);

                        note_directory(unit, kind->key, path, plan);
                }
        }
}
