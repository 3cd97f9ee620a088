/* SPDX-License-Identifier: MIT */

/* Waits for the right plan, and compares the times of the files that set-property writes. */

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "freshness.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "probe/evidence/calls.h"

#define NAPS_PER_SEC 20

/* In nanoseconds, or 0 if the file cannot be seen. No filter denies these calls. */
static uint64_t modification_time(const char *path) {
        _cleanup_close_ int fd = open(path, O_PATH | O_CLOEXEC);
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || (st.st_mode & 0777) == 0)
                return 0;
        return (uint64_t) st.st_mtim.tv_sec * 1000000000 + (uint64_t) st.st_mtim.tv_nsec;
}

static int try_plan(const char *path, const char *stamp, Plan *plan) {
        Plan read;

        int r = plan_read(path, &read);
        if (r < 0)
                return r;

        plan_done(plan);
        *plan = read;
        calls_load_filter(&plan->sandbox);
        return !stamp || streq(plan->stamp, stamp) ? 0 : -ESTALE;
}

int plan_read_stamped(const char *path, const char *stamp, Mode mode, Plan *plan) {
        _cleanup_free_ char *reloaded =
                xformat("%.*s../" LOAD_DIR "/" LOAD_FILE_RELOADED, (int) (path_basename(path) - path), path);
        const struct timespec nap = { .tv_nsec = 1000000000 / NAPS_PER_SEC };

        for (unsigned naps = 0;; naps++) {
                unsigned seconds = mode == MODE_WARN ? 1 : modification_time(reloaded) > 0 ? 60 : 2;

                int r = try_plan(path, stamp, plan);
                if (!stamp || (r != -ESTALE && r != -ENOENT) || naps >= seconds * NAPS_PER_SEC ||
                    TRY_CALL(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, NULL) < 0)
                        return r;
        }
}

void plan_watch_file(Plan *plan, const char *path) {
        ARRAY_APPEND(plan->files, plan->n_files,
                     (PlanFile){ .path = plan_keep(plan, path), .modified = modification_time(path) });
}

static bool file_has_changed(const Plan *plan, const char *path) {
        uint64_t now = modification_time(path);

        FOREACH_ARRAY(file, plan->files, plan->n_files)
                if (streq(file->path, path))
                        return now > 0 && now != file->modified;
        return now > 0;
}

static bool property_was_set(const Plan *plan, const char *key) {
        STRV_FOREACH(dir, &plan->control_dirs) {
                _cleanup_free_ char *path = xformat("%s/50-%s.conf", *dir, key);

                if (file_has_changed(plan, path))
                        return true;
        }
        return false;
}

void plan_excuse_set_properties(Plan *plan) {
        FOREACH_FINDING(f, &plan->report)
                if (f->status == STATUS_FAIL && directive_find(f->directive) &&
                    directive_find(f->directive)->mechanism >= BY_CGROUP &&
                    property_was_set(plan, f->directive))
                        *f = (Finding){
                                .status = STATUS_WARN,
                                .code = CODE_SET_DURING_START,
                                .name = f->name,
                                .directive = f->directive,
                                .seen = "not verified: \"systemctl set-property\" changed it during this "
                                        "start",
                                .fix = codes[CODE_SET_DURING_START].fix,
                        };
}
