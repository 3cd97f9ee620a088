/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/gate/layout.h"
#include "generator/gate/reserve.h"
#include "generator/unit/unit-name.h"
#include "plan-store.h"

char *plan_store_path(Scope scope, const char *name) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope), *dir = path_join(runtime, PLAN_DIR_NAME);

        return path_join(dir, name);
}

/* Whoever can open a file can hold its lock, so this one is the manager's alone. */
static int lock_store(Scope scope, int operation) {
        _cleanup_free_ char *dir = plan_store_path(scope, ""), *path = plan_store_path(scope, ".lock");

        if (mkdir(dir, 0755) < 0 && errno != EEXIST)
                return negative_errno();

        int fd = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (fd < 0)
                return negative_errno();

        int r = RET_NERRNO(flock(fd, operation));
        if (r < 0)
                closep(&fd);
        return r < 0 ? r : fd;
}

void plan_store_remove(Scope scope, const char *name) {
        _cleanup_free_ char *path = plan_store_path(scope, name);
        _cleanup_free_ char *copy = path_join(PREVIOUS_DIR_NAME, name),
                            *previous = plan_store_path(scope, copy);

        (void) unlink(path);
        (void) unlink(previous);
}

int plan_store_write_text(Scope scope, const char *name, const char *text) {
        _cleanup_free_ char *path = plan_store_path(scope, name), *dir = xstrdup(path);

        (void) path_to_parent(dir);
        _cleanup_free_ char *temporary = xformat("%s/.new-%d", dir, getpid());

        _cleanup_close_ int lock = lock_store(scope, LOCK_SH);
        if (lock < 0)
                return lock;

        int r = write_file_with_reserve(scope, temporary, text);
        if (r >= 0)
                r = RET_NERRNO(rename(temporary, path));
        if (r < 0)
                (void) unlink(temporary);
        return r;
}

int plan_store_write(Scope scope, const char *name, const Plan *plan) {
        _cleanup_free_ char *text = plan_format(plan);

        return plan_store_write_text(scope, name, text);
}

void plan_store_keep_previous(Scope scope, const char *name) {
        _cleanup_free_ char *path = plan_store_path(scope, name), *copy = path_join(PREVIOUS_DIR_NAME, name);
        _cleanup_(buffer_done) Buffer plan = { 0 };

        if (read_file(path, &plan) >= 0)
                (void) plan_store_write_text(scope, copy, plan.text);
}

static void list_idle_instances(Scope scope, const char *keep, Strv *ret) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope), *path = plan_store_path(scope, "");
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                if (service_name_kind(entry->d_name) != NAME_INSTANCE || streq(entry->d_name, keep))
                        continue;

                /* The manager has this link while a unit runs. It saves asking about those. */
                _cleanup_free_ char *link =
                        xformat("%s/systemd/units/invocation:%s", runtime, entry->d_name);
                if (faccessat(AT_FDCWD, link, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
                        strv_add(ret, entry->d_name);
        }
}

static int list_busy_instances(sd_bus *bus, Map *ret) {
        _cleanup_(table_done) Table t = { 0 };

        int r = manager_list_units(bus, "*@*" SERVICE_SUFFIX, &t);
        if (r < 0)
                return r;

        FOREACH_ROW(row, table_record(&t, "Unit"))
                if (!isempty(strv_get(row, 3)) || !STR_IN_SET(strv_get(row, 1), "inactive", "failed"))
                        (void) map_add_key(ret, strv_get(row, 0));
        return 0;
}

int plan_store_collect_garbage(sd_bus *bus, Scope scope, const char *keep) {
        _cleanup_(strv_done) Strv idle = { 0 };
        _cleanup_(map_done) Map busy = { 0 };

        list_idle_instances(scope, keep, &idle);
        if (idle.n == 0)
                return 0;

        /* No new plan may arrive between the manager's answer and the removal. If one is arriving, the next
         * start will do the cleaning. */
        _cleanup_close_ int lock = lock_store(scope, LOCK_EX | LOCK_NB);
        if (lock < 0)
                return 0;

        int r = list_busy_instances(bus, &busy);
        if (r < 0)
                return r;

        STRV_FOREACH(name, &idle)
                if (!map_contains(&busy, *name))
                        plan_store_remove(scope, *name);
        return 0;
}
