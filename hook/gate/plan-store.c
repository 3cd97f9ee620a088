/* SPDX-License-Identifier: MIT */

/* Writes, empties and marks them under one lock. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/reserve.h"
#include "plan-store.h"

/* The hook's unit has this name in its condition. */
#define MARK_DIR_NAME ".planned"

char *plan_store_path(Scope scope, const char *name) {
        _cleanup_free_ char *dir = scope_runtime_path(scope, PLAN_DIR_NAME);

        return path_join(dir, name);
}

/* Whoever can open a file can hold its lock, so this one is the manager's alone. */
static int lock_store(Scope scope) {
        _cleanup_free_ char *dir = plan_store_path(scope, ""), *path = plan_store_path(scope, ".lock");

        if (mkdir(dir, 0755) < 0 && errno != EEXIST)
                return negative_errno();

        int fd = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (fd < 0)
                return negative_errno();

        int r = RET_NERRNO(flock(fd, LOCK_EX));
        if (r < 0)
                closep(&fd);
        return r < 0 ? r : fd;
}

void plan_store_remove(Scope scope, const char *name) {
        _cleanup_free_ char *path = plan_store_path(scope, name);

        (void) unlink(path);
}

static int write_text(Scope scope, const char *name, const char *text) {
        _cleanup_free_ char *path = plan_store_path(scope, name);

        return replace_file_with_reserve(scope, path, text, strlen(text), 0644);
}

int plan_store_write_text(Scope scope, const char *name, const char *text) {
        _cleanup_close_ int lock = lock_store(scope);

        return lock < 0 ? lock : write_text(scope, name, text);
}

uint64_t plan_store_load(Scope scope) {
        _cleanup_free_ char *path = scope_runtime_path(scope, LOAD_DIR "/" LOAD_FILE_GATES);
        struct stat st;

        return stat(path, &st) < 0 ? 0 : hash_bytes(st.st_ino, &st.st_mtim, sizeof(st.st_mtim));
}

int plan_store_write(Scope scope, const char *name, const Plan *plan) {
        _cleanup_free_ char *path = plan_store_path(scope, name), *text = plan_format(plan);
        _cleanup_(plan_done) Plan there = { 0 };

        _cleanup_close_ int lock = lock_store(scope);
        if (lock < 0)
                return lock;
        if (plan_read_head(path, &there) >= 0 && there.job == plan->job && there.load != plan->load &&
            there.load == plan_store_load(scope))
                return 0;
        return write_text(scope, name, text);
}

void plan_store_discard(Scope scope, const char *name, ino_t inode, bool remove) {
        _cleanup_free_ char *path = plan_store_path(scope, name), *spent = plan_store_path(scope, ".spent");
        _unused_ _cleanup_close_ int lock = lock_store(scope);
        struct stat st;

        if (lstat(path, &st) < 0 || !S_ISREG(st.st_mode) || (inode != 0 && st.st_ino != inode))
                return;

        /* Renamed first, because the monitor takes an unlinked plan for a lost one. */
        if (truncate(path, 0) >= 0 && remove && rename(path, spent) >= 0)
                (void) unlink(spent);
}

static char *mark_path(Scope scope, const char *name) {
        _cleanup_free_ char *dir = plan_store_path(scope, MARK_DIR_NAME);

        return path_join(dir, name);
}

void plan_store_mark(Scope scope, const char *name) {
        _cleanup_free_ char *dir = mark_path(scope, ""), *path = mark_path(scope, name),
                            *plan = path_join("..", name);

        /* As a link, it is void once the plan is empty. A missing mark costs only time. */
        (void) mkdir(dir, 0755);
        _unused_ int r = symlink(plan, path);
}

void plan_store_unmark(Scope scope, const char *name) {
        _cleanup_free_ char *path = mark_path(scope, name);

        (void) unlink(path);
}

void plan_store_unmark_all(Scope scope) {
        _cleanup_free_ char *path = mark_path(scope, "");
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        (void) unlinkat(dirfd(dir), entry->d_name, 0);
}
