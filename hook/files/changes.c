/* SPDX-License-Identifier: MIT */

/* Takes the latest ctime of a unit's files and of their drop-in directories. */

#include <sys/stat.h>

#include "changes.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/numbers.h"

/* Unlike the time of modification, this one moves when an old file is copied or renamed into place. */
static uint64_t change_usec(const char *path) {
        struct stat st;

        if (stat(path, &st) < 0)
                return 0;
        return (uint64_t) st.st_ctim.tv_sec * USEC_PER_SEC + (uint64_t) st.st_ctim.tv_nsec / 1000;
}

void changes_read(const Subject *subject, Changes *ret) {
        const char *previous = "";

        *ret = (Changes){ 0 };
        FOREACH_LINE(line, &subject->text) {
                /* Every reload writes the generated files anew. */
                if (streq(line->path, previous) || path_is_generated(line->path))
                        continue;
                previous = line->path;

                _cleanup_free_ char *dir = xstrdup(line->path);
                uint64_t *latest =
                        path_is_set_property(line->path) ? &ret->set_property_usec : &ret->edit_usec;

                /* A directory of drop-ins tells of one that was removed. */
                (void) path_to_parent(dir);
                FOREACH_STRING(path, line->path, endswith(dir, ".d") ? dir : NULL) {
                        uint64_t usec = change_usec(path);

                        *latest = MAX(*latest, usec);
                }
        }
}
