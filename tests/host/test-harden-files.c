/* SPDX-License-Identifier: MIT */

/* The files that "harden" reads and writes: programs, what it stores, and a commit. */

#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/harden/hardening.h"
#include "hook/harden/program.h"
#include "hook/trial/commit.h"
#include "tap.h"

static char dir[] = "/tmp/test-harden-XXXXXX";

static char *file_text(const char *path) {
        Buffer b = { 0 };

        (void) read_file(path, &b);
        return buffer_finish(&b);
}

static void test_programs(void) {
        _cleanup_(program_done) Program self = { 0 }, script = { 0 };
        _cleanup_free_ char *path = path_join(dir, "program");
        _cleanup_(buffer_done) Buffer image = { 0 };
        unsigned n_read = 0;

        ok(program_read("/proc/self/exe", &self) == 0 && !self.is_opaque &&
                   strv_contains(&self.libraries, "libc.so.6"),
           "a program's libraries are read");
        is(xstrdup(program_imports(&self, "swapon mkdtemp") ?: ""), "mkdtemp", "and its imports");
        ok(!program_imports(&self, "swapon main"), "but not what it lacks or defines");
        ok(write_file(path, "#!/bin/sh\n") == 0 && program_read(path, &script) == -ENOEXEC,
           "a script is none");

        /* The sanitizers are the judges. Section headers are at the end, and the file's header at the start.
         */
        (void) read_file("/bin/true", &image);
        for (size_t i = 4; i < 2048; i += i < 64 ? 1 : 7) {
                char *byte = image.text + (i < 64 ? i : image.length - i);
                _cleanup_(program_done) Program damaged = { 0 };

                *byte = (char) ~*byte;
                n_read += replace_file(path, image.text, image.length, 0644) == 0 &&
                        program_read(path, &damaged) == 0;
                *byte = (char) ~*byte;
        }
        ok(n_read > 300, "a damaged program is read as far as it goes");
        (void) unlink(path);
}

static void test_stored(void) {
        _cleanup_free_ char *sample = path_join(getenv("HOST_TESTS"), "stored/version-1.hardening"),
                            *text = file_text(sample), *path = path_join(dir, "stored"), *why = NULL;
        _cleanup_(hardening_done) Hardening h = { 0 }, cut = { 0 };

        ok(hardening_read(sample, &h, &why) == 0 && h.exceptions.n == 6, "version 1 is read");
        is(hardening_format(&h), text, "whole");

        text[strlen(text) - strlen("end\n")] = '\0';
        ok(write_file(path, text) == 0 && hardening_read(path, &cut, &why) == -EBADMSG && !cut.drop_in,
           "a file that is cut short is refused");
        (void) unlink(path);
}

static void test_commit(void) {
        _cleanup_free_ char *old = path_join(dir, "old"), *new = path_join(dir, "x.d/new"),
                            *link = path_join(dir, "link"), *impossible = path_join(dir, "old/below");
        _cleanup_(commit_done) Commit commit = { 0 }, undo = { 0 }, redo = { 0 };

        (void) write_file(old, "before");
        commit_add(&commit, FILE_PUBLIC, old, "after");
        commit_add(&commit, FILE_PUBLIC, new, "new");
        commit_add(&commit, FILE_LINK, link, "target");
        commit_add(&commit, FILE_PUBLIC, impossible, "");

        ok(commit_apply(&commit, &undo) == -ENOTDIR && !commit_is_applied(&commit),
           "a commit can fail half way");
        is(file_text(new), "new", "with the files before that written");
        ok(commit_apply(&undo, &redo) == 0 && commit_is_applied(&undo), "it is undone");
        is(file_text(old), "before", "to the old text");
        ok(unlink(old) == 0 && rmdir(dir) == 0, "and leaves no file, link or directory");
}

int main(void) {
        umask(0022);
        if (!mkdtemp(dir))
                return EXIT_FAILURE;

        test_programs();
        test_stored();
        test_commit();
        return 0;
}
