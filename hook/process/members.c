/* SPDX-License-Identifier: MIT */

/* Lists a cgroup's processes, and compares their ancestry and sandboxes. */

#include <fcntl.h>
#include <inttypes.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "members.h"

void pids_done(Pids *pids) {
        free(TAKE(*pids).items);
}

static int compare_pids(const void *a, const void *b) {
        return CMP(*(const pid_t *) a, *(const pid_t *) b);
}

bool pids_contain(const Pids *pids, pid_t pid) {
        return pids->n > 0 && bsearch(&pid, pids->items, pids->n, sizeof(pid), compare_pids);
}

static int read_pids(int dir_fd, const char *path, Pids *ret) {
        _cleanup_free_ char *text = NULL;

        int r = read_text_at(dir_fd, path, &text);
        if (r < 0)
                return r;

        /* A process in a PID namespace that we cannot see is listed as 0. */
        for (char *rest = text, *word; (word = strsep(&rest, WHITESPACE));)
                if (strtol(word, NULL, 10) > 0)
                        ARRAY_APPEND(ret->items, ret->n, (pid_t) strtol(word, NULL, 10));
        return 0;
}

static void list_below(const char *top, Pids *ret) {
        _cleanup_(strv_done) Strv dirs = { 0 };

        strv_add(&dirs, top);
        for (size_t i = 0; i < dirs.n; i++) {
                _cleanup_closedir_ DIR *dir = opendir(dirs.items[i]);

                if (!dir)
                        continue;

                /* A name may start with a dot, as systemd's ".control" does. */
                (void) read_pids(dirfd(dir), "cgroup.procs", ret);
                for (const struct dirent *entry; (entry = readdir(dir));)
                        if (entry->d_type == DT_DIR && !STR_IN_SET(entry->d_name, ".", ".."))
                                strv_consume(&dirs, path_join(dirs.items[i], entry->d_name));
        }
}

void cgroup_list_processes(const char *cgroup, Pids *ret) {
        FOREACH_STRING(hierarchy, "/sys/fs/cgroup", "/sys/fs/cgroup/systemd") {
                _cleanup_free_ char *top = path_join(hierarchy, cgroup);

                if (ret->n == 0)
                        list_below(top, ret);
        }
        array_sort(ret->items, ret->n, sizeof(pid_t), compare_pids);
}

static bool process_is_busy(pid_t pid) {
        _cleanup_free_ char *tasks = xformat("/proc/%d/task", pid);
        _cleanup_closedir_ DIR *dir = opendir(tasks);

        if (dir)
                FOREACH_DIRENT(entry, dir) {
                        _cleanup_free_ char *path = path_join(entry->d_name, "stat"), *text = NULL;
                        const char *rest =
                                read_text_at(dirfd(dir), path, &text) >= 0 ? strrchr(text, ')') : NULL;

                        if (rest && (startswith(rest, ") R") || startswith(rest, ") D")))
                                return true;
                }
        return false;
}

bool cgroup_is_busy(const char *cgroup) {
        _cleanup_(pids_done) Pids members = { 0 };

        cgroup_list_processes(cgroup, &members);
        FOREACH_ARRAY(pid, members.items, members.n)
                if (process_is_busy(*pid))
                        return true;
        return false;
}

void process_list_children(const HeldProcess *p, Pids *ret) {
        _cleanup_free_ char *path = xformat("task/%d/children", p->pid);

        (void) read_pids(p->dir_fd, path, ret);
}

bool process_is_executor(const HeldProcess *p) {
        _cleanup_free_ char *program = NULL;

        /* Where the link is closed to us, the name tells: systemd puts it in brackets. */
        if (held_process_read_link(p, "exe", &program) < 0)
                return p->name[0] == '(' || streq(p->name, "systemd");

        program[strcspn(program, " ")] = '\0'; /* " (deleted)", after an upgrade */
        return endswith(program, "/systemd/systemd-executor") ||
                (endswith(program, "/systemd/systemd") && p->only_forked);
}

bool process_stems_from(const HeldProcess *p, const HeldProcess *ancestor, const Pids *members) {
        pid_t parent = p->parent;

        for (size_t n = 0; n < members->n && parent != ancestor->pid && pids_contain(members, parent); n++) {
                _cleanup_(held_process_done) HeldProcess next = { 0 };

                parent = held_process_open(parent, &next) < 0 ? 0 : next.parent;
        }
        return parent == ancestor->pid || p->session == ancestor->session;
}

char *process_sandbox_signature(const HeldProcess *p) {
        FileId root = held_process_root(p);
        Buffer b = { 0 };

        buffer_addf(&b, "%" PRIu64 ":%" PRIu64, root.device, root.inode);
        FOREACH_STRING(type, "mnt", "net", "ipc", "uts", "pid", "user", "cgroup")
                buffer_addf(&b, " %" PRIu64, held_process_namespace(p, type).inode);

        FOREACH_STRING(label, "Uid", "Gid", "Groups", "CapEff", "CapBnd", "NoNewPrivs", "Seccomp",
                       "Seccomp_filters") {
                _cleanup_(strv_done) Strv words = { 0 };

                held_process_status_words(p, label, &words);
                _cleanup_free_ char *line = strv_join(&words, " ");
                buffer_addf(&b, "\n%s", line);
        }

        FOREACH_STRING(name, "limits", "attr/current") {
                _cleanup_free_ char *text = NULL;

                (void) held_process_read(p, name, &text);
                buffer_addf(&b, "\n%s", text ?: "");
        }
        return buffer_finish(&b);
}
