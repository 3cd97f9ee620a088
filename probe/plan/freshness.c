/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "freshness.h"
#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/gate/layout.h"
#include "probe/evidence/calls.h"

#define NAPS_PER_SEC 20

/* In nanoseconds, or 0 if the file is out of sight. No filter denies these calls. */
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

/* After a reload, the planner renews the plans of the starts that are under way. */
static void wait_for_planner(const char *store, Mode mode) {
        _cleanup_free_ char *trigger = path_join(store, "../" LOAD_DIR "/" LOAD_FILE_RELOADED);
        const struct timespec nap = { .tv_nsec = 1000000000 / NAPS_PER_SEC };

        for (unsigned naps = NAPS_PER_SEC * (mode == MODE_YES ? 60 : 1);
             naps > 0 && modification_time(trigger) > 0; naps--)
                if (TRY_CALL(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, NULL) < 0)
                        break;
}

int plan_read_stamped(const char *path, const char *stamp, Plan *plan) {
        _cleanup_free_ char *store = xstrdup(path);

        int r = try_plan(path, stamp, plan);
        if (r != -ESTALE || path[0] != '/' || !path_to_parent(store))
                return r;

        /* The reload came just after systemd had spawned us, or else some time before. */
        _cleanup_free_ char *previous = xformat("%s/" PREVIOUS_DIR_NAME "/%s", store, path_basename(path));
        wait_for_planner(store, plan->mode);
        return try_plan(path, stamp, plan) >= 0 || try_plan(previous, stamp, plan) >= 0 ? 0 : -ESTALE;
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

void plan_report_changes(Plan *plan) {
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

        FOREACH_ARRAY(file, plan->files, plan->n_files)
                if (!path_is_set_property(file->path) && !path_is_generated(file->path) &&
                    file_has_changed(plan, file->path))
                        report_add(&plan->report,
                                   &(Finding){ .status = STATUS_WARN,
                                               .code = CODE_NEEDS_RELOAD,
                                               .name = "unit_files",
                                               .directive = KEY_OPT_IN,
                                               .fix = codes[CODE_NEEDS_RELOAD].fix },
                                   "%s changed since the manager loaded the unit, so only what is loaded is "
                                   "enforced",
                                   file->path);
}
