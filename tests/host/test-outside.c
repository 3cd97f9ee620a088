/* SPDX-License-Identifier: MIT */

/* What the host answers for a process without its sandbox, on real files. */

#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/watch/outside.h"
#include "tap.h"

#define STRANGER 54321

static size_t count_descriptors(void) {
        _cleanup_closedir_ DIR *dir = opendir("/proc/self/fd");
        size_t n = 0;

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        n++;
        return n;
}

static int try_as(Evidence *e, const char *path, unsigned mode, uint64_t capabilities) {
        return ASK(e, ASK_ACCESS_AS, .subject = path,
                   .arguments = { mode, STRANGER, STRANGER, capabilities })
                .result;
}

static char *text_of(Evidence *e, Topic topic, const char *path) {
        return ask(e, topic, path).text ?: xstrdup("");
}

int main(void) {
        _cleanup_(outside_close) Outside *outside = NULL;
        char template[] = "/tmp/test-outside-XXXXXX";
        struct stat st;

        if (!ok(mkdtemp(template) && chmod(template, 0755) >= 0 && outside_open_at(getpid(), &outside) >= 0,
                "it opens"))
                return 0;

        _cleanup_free_ char *dir = path_resolve("", template), *file = path_join(dir, "file"),
                            *link = path_join(dir, "link"), *fifo = path_join(dir, "fifo");
        Evidence *e = outside_for(outside, &(Actor){ .uid = STRANGER, .gid = STRANGER });

        ok(ask(e, ASK_NODE, file).result == -ENOENT, "a file is missing");
        if (!ok(write_file(file, "#!  /bin/sh -e\n") >= 0 && chmod(file, 0640) >= 0 &&
                        stat(file, &st) >= 0 && symlink("file", link) >= 0 && mkfifo(fifo, 0755) >= 0,
                "it is made"))
                return 0;

        size_t n = count_descriptors();
        Answer node = ask(e, ASK_NODE, file);
        ok(node.result == 0 && node.value == st.st_uid && node.soft == st.st_gid, "no old answer is kept");
        is(text_of(e, ASK_NODE, link), "file", "a symlink has its text");
        is(text_of(e, ASK_RESOLVED, link), file, "it is followed");

        ok(try_as(e, link, R_OK, 0) == -EACCES, "a stranger may not read it");
        ok(try_as(e, link, R_OK, UINT64_C(1) << CAP_DAC_READ_SEARCH) == 0, "but with a capability");
        ok(try_as(e, link, W_OK, UINT64_C(1) << CAP_DAC_READ_SEARCH) == -EACCES, "which lets nobody write");

        e = outside_for(
                outside,
                &(Actor){ .uid = STRANGER, .gid = STRANGER, .groups = { st.st_gid }, .n_groups = 1 });
        ok(try_as(e, link, R_OK, 0) == 0, "the actor's groups count");

        is(text_of(e, ASK_INTERPRETER, file), "/bin/sh", "a script has its interpreter");
        _cleanup_free_ char *loader = text_of(e, ASK_INTERPRETER, "/bin/bash");
        ok(strstr(loader, "/ld") && access(loader, X_OK) >= 0, "a program has its loader");
        is(text_of(e, ASK_INTERPRETER, fifo), "", "a FIFO is not read");

        ok(ASK(e, ASK_ENTRIES, .subject = dir, .arguments = { 1 }).value == 1,
           "files are counted up to a limit");
        is(text_of(e, ASK_MOUNT, "/proc/absent"), "proc", "a missing file has a mount");
        ok(count_descriptors() == n, "nothing stays open");

        ok(unlink(file) >= 0 && unlink(link) >= 0 && unlink(fifo) >= 0 && rmdir(dir) >= 0,
           "nothing was added");
        return 0;
}
