/* SPDX-License-Identifier: MIT */

/* The record of what a service uses: what gets in, its bound, and its file. */

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/watch/usage/usage-file.h"
#include "tap.h"

#define HEAD "systemd-sandbox-check-record=1\n"

static char dir[] = "/tmp/test-usage-XXXXXX", *record;

static char *file_text(const char *path) {
        Buffer b = { 0 };

        (void) read_file(path, &b);
        return buffer_finish(&b);
}

/* Its lines, with spaces between them. */
static char *lines_of(Usage *u) {
        _cleanup_(strv_done) Strv lines = { 0 };

        (void) usage_write(record, u);
        _cleanup_free_ char *text = file_text(record);
        text[strlen(text) - strlen("end\n")] = '\0';
        strv_split(&lines, text + strlen(HEAD), "\n");
        return strv_join(&lines, " ");
}

static void open_file(Usage *u, unsigned access, char *path) {
        usage_add_event(
                u,
                &(Event){ .kind = EVENT_USE, .call = -1, .act = ACT_OPEN, .access = access, .path = path });
        free(path);
}

#define USE(...) \
        { .kind = EVENT_USE, __VA_ARGS__ }

static const struct {
        const char *description;
        Event event;
        const char *wanted;
} cases[] = {
        { "a file that is read",
          USE(.call = SYS_openat, .act = ACT_OPEN, .access = R_OK, .path = "/etc//a/./b/../c",
              .actor.uid = 33),
          "call=openat user=33 read=/etc/a/c" },
        { "one that is made",
          USE(.call = -1, .act = ACT_OPEN, .access = W_OK, .open_flags = O_CREAT, .path = "/a"),
          "user=0 write=/a create=/a" },
        { "a directory is not a temporary file",
          USE(.call = -1, .act = ACT_OPEN, .access = R_OK, .open_flags = O_DIRECTORY, .path = "/a"),
          "user=0 read=/a" },
        { "a renaming", USE(.call = -1, .act = ACT_RENAME, .path = "/a", .second_path = "/b"),
          "user=0 create=/a create=/b" },
        { "a program, and its real file",
          { .kind = EVENT_EXEC, .call = -1, .path = "/bin/sh", .second_path = "/usr/bin/dash" },
          "user=0 execute=/bin/sh execute=/usr/bin/dash" },
        { "another process",
          USE(.call = -1, .act = ACT_LOOK, .path = "/proc/12/task/13/stat", .actor.pid = 7),
          "user=0 read=/proc/N/task/N/stat" },
        { "its own", USE(.call = -1, .act = ACT_LOOK, .path = "/proc/7/fd/7", .actor.pid = 7),
          "user=0 read=/proc/self/fd/N" },
        { "a hostile name", USE(.call = -1, .act = ACT_LOOK, .path = "/a\nwrite-below=/\x1b\""),
          "user=0 read=\"/a\\x0awrite-below=/\\x1b\\\"\"" },
        { "a socket", USE(.call = SYS_socket, .act = ACT_SOCKET, .arguments = { AF_NETLINK }),
          "call=socket family=AF_NETLINK user=0" },
        { "a port",
          USE(.call = -1, .act = ACT_BIND, .used = 1 << CAP_NET_BIND_SERVICE,
              .address = { .family = AF_INET6, .protocol = IPPROTO_TCP, .port = 80 }),
          "capability=CAP_NET_BIND_SERVICE family=AF_INET6 bind=ipv6:tcp:80 user=0" },
        { "a socket's file",
          USE(.call = -1, .act = ACT_CONNECT, .address.family = AF_UNIX, .path = "/run/a"),
          "family=AF_UNIX user=0 connect=/run/a" },
        { "an abstract socket", USE(.call = -1, .act = ACT_BIND, .address.family = AF_UNIX, .path = "@a"),
          "family=AF_UNIX user=0 trait=abstract-socket" },
        { "a peer on this host",
          USE(.call = -1, .act = ACT_CONNECT, .address = { .family = AF_INET, .bytes = { 127, 0, 0, 1 } }),
          "family=AF_INET user=0" },
        { "one on another, before it answers",
          { .kind = EVENT_FAILED_CALL,
            .call = -1,
            .error = EINPROGRESS,
            .act = ACT_CONNECT,
            .address = { .family = AF_INET, .bytes = { 192, 0, 2, 1 } } },
          "family=AF_INET user=0 trait=remote-peer" },
        { "a signal to another user", USE(.call = SYS_kill, .used = 1 << CAP_KILL),
          "call=kill capability=CAP_KILL user=0 trait=signal-other-user" },
        { "code that is made at run time", USE(.call = SYS_mprotect, .arguments = { 0, 0, PROT_EXEC }),
          "call=mprotect user=0 trait=write-execute" },
        { "a library is none", USE(.call = SYS_mmap, .arguments = { 0, 0, PROT_READ | PROT_EXEC }),
          "call=mmap user=0" },
        { "of a failure, only the call counts",
          USE(.call = SYS_openat, .error = ENOENT, .act = ACT_OPEN, .access = W_OK, .path = "/a"),
          "call=openat" },
        { "and nothing of one that a filter gave",
          { .kind = EVENT_FAILED_CALL, .call = SYS_mount, .error = EPERM, .by_filter = true },
          "" },
        { "or of a kill", { .kind = EVENT_KILLED_CALL, .call = SYS_mount }, "" },
};

static void test_events(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_(usage_done) Usage u = { 0 };

                usage_add_event(&u, &c->event);
                is(lines_of(&u), c->wanted, c->description);
                usage_add_event(&u, &c->event);
                if (u.has_grown)
                        ok(false, "a repeat is no growth");
        }
}

static void test_folding(void) {
        _cleanup_(usage_done) Usage u = { 0 };

        open_file(&u, W_OK, xstrdup("/var/www/log"));
        open_file(&u, R_OK, xstrdup("/var/www-old"));
        for (unsigned i = 0; i < 500; i++) {
                open_file(&u, R_OK, xformat("/var/www/%u/index.html", i));
                open_file(&u, W_OK, xformat("/tmp/tmp.%u", i % 10));
        }
        is(lines_of(&u), "user=0 read-below=/var/www read=/var/www-old write-below=/tmp write=/var/www/log",
           "many names become their directory, for that access alone");

        open_file(&u, R_OK, xstrdup("/var/www/new"));
        ok(!u.has_grown, "one more is no growth");
        open_file(&u, R_OK, xstrdup("/var/www/../../etc/shadow"));
        ok(u.has_grown, "but one that leads out of it is");

        for (unsigned port = 1; port < 2000; port++)
                usage_add_event(&u,
                                &(Event) USE(.call = -1, .act = ACT_BIND,
                                             .address = { .family = AF_INET, .port = port }));
        ok(u.names[NAME_BIND].n == 101 && strv_contains(u.names + NAME_BIND, USAGE_OTHERS),
           "a list that is full says so");
}

static bool covers(const PathSet *set, const char *path) {
        FOREACH_ARRAY(item, set->items, set->n)
                if (item->is_folded ? path_below(path, item->path) != NULL : streq(path, item->path))
                        return true;
        return false;
}

/* No directory of these has many names. */
static char *flood_path(unsigned shape, unsigned i) {
        char name[256] = "";

        memset(name, '\1', sizeof(name) - 1);
        if (shape == 0)
                return xformat("/srv/flood/%u/%u/%u/%u", i % 11, i / 11 % 11, i / 121 % 11, i / 1331);
        return xformat("/srv/long/%u/%s/%s/%u/%s/%u", i % 17, name, name, i / 17 % 17, name, i / 289);
}

static void test_bound(void) {
        _cleanup_(usage_done) Usage u = { 0 }, again = { 0 };
        _cleanup_free_ char *why = NULL;
        bool all_covered = true;
        off_t largest = 0;
        struct stat st;

        open_file(&u, W_OK, xstrdup("/var/lib/a/data"));
        open_file(&u, R_OK, xstrdup("/etc/a.conf"));
        for (unsigned i = 0; i < 8000; i++) {
                open_file(&u, R_OK | W_OK, flood_path(i % 2, i / 2));
                if (u.has_grown && u.paths[PATH_WRITE].n_bytes > PATH_SET_BYTES_MAX - 1000 &&
                    usage_write(record, &u) >= 0 && stat(record, &st) >= 0)
                        largest = MAX(largest, st.st_size);
        }
        for (unsigned i = 0; i < 8000; i++) {
                _cleanup_free_ char *path = flood_path(i % 2, i / 2);

                all_covered = all_covered && covers(u.paths + PATH_WRITE, path);
        }

        ok(largest > PATH_SET_BYTES_MAX && largest <= 2 * PATH_SET_BYTES_MAX + 100,
           "a flood fills the two sets that it uses, and no more");
        ok(all_covered, "each of its writes is covered");
        ok(covers(u.paths + PATH_WRITE, "/var/lib/a/data") &&
                   !covers(u.paths + PATH_WRITE, "/var/lib/a/other") &&
                   !covers(u.paths + PATH_READ, "/etc/b.conf"),
           "paths elsewhere are as exact as they were");

        _cleanup_free_ char *lines = lines_of(&u);
        ok(usage_read(record, &again, &why) >= 0 && !again.has_grown, "the record is read again");
        is(lines_of(&again), lines, "as it was");
}

static void test_first_version(void) {
        _cleanup_free_ char *sample = path_join(getenv("HOST_TESTS"), "stored/version-1.record"),
                            *text = file_text(sample), *why = NULL;
        _cleanup_(usage_done) Usage u = { 0 };
        struct stat st;

        ok(usage_read(sample, &u, &why) >= 0, "a record of version 1 opens");
        ok(covers(u.paths + PATH_READ, "/srv/two words\nand \"a\" line\xff") &&
                   covers(u.paths + PATH_WRITE, "/var/lib/web/body/1") &&
                   strv_contains(u.names + NAME_SEEN, "reload"),
           "with its paths and names");

        umask(0);
        ok(usage_write(record, &u) >= 0 && stat(record, &st) >= 0 && (st.st_mode & 07777) == 0600,
           "it is written for its owner alone");
        is(file_text(record), text, "with nothing lost");
}

static void test_bad_files(void) {
        static const char *const files[][2] = {
                { "systemd-sandbox-check-record=2\nnew\nend\n",
                  "has format version 2, and needs a newer systemd-sandbox-check: this one reads version "
                  "1." },
                { "", "is damaged at line 1." },
                { "systemd-sandbox-check-denials=1\nend\n", "is damaged at line 1." },
                { HEAD "read=/a\n", "is damaged at line 3." },
                { HEAD "read=/a\nwrite=/v", "is damaged at line 3." },
                { HEAD "end\nread=/a\nend\n", "is damaged at line 2." },
                { HEAD "read=relative\nend\n", "is damaged at line 2." },
                { HEAD "read=\"/a\nend\n", "is damaged at line 2." },
                { HEAD "read-above=/a\nend\n", "is damaged at line 2." },
        };

        FOREACH_ELEMENT(file, files) {
                _cleanup_(usage_done) Usage u = { 0 };
                _cleanup_free_ char *why = NULL, *shown = escape_unprintable((*file)[0]),
                                    *description = xformat("refused: %s", shown);

                (void) write_file(record, (*file)[0]);
                bool is_refused = usage_read(record, &u, &why) < 0 && u.paths[PATH_READ].n == 0;
                is(xstrdup(is_refused ? why + strlen(record) + 1 : "read"), (*file)[1], description);
        }
}

/* The limit on a file's size kills the writer with half of it written. */
static void test_kill_in_mid_write(void) {
        _cleanup_(usage_done) Usage u = { 0 };
        _cleanup_free_ char *temporary = xformat("%s~", record);
        int status = 0;

        open_file(&u, R_OK, xstrdup("/old"));
        (void) usage_write(record, &u);
        open_file(&u, R_OK, xstrdup("/new"));

        (void) fflush(stdout);
        if (fork() == 0) {
                (void) signal(SIGXFSZ, SIG_DFL);
                (void) setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
                (void) setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 40, 40 });
                _exit(usage_write(record, &u));
        }
        (void) wait(&status);
        ok(WIFSIGNALED(status) && access(temporary, F_OK) >= 0, "a writer is killed in mid-write");
        is(file_text(record), HEAD "user=0\nread=/old\nend\n", "the old record is whole");
        is(lines_of(&u), "user=0 read=/new read=/old", "the next write works");
        ok(access(temporary, F_OK) < 0, "and leaves nothing behind");
}

int main(void) {
        if (!mkdtemp(dir))
                return EXIT_FAILURE;
        record = path_join(dir, "a.service" RECORD_SUFFIX);

        test_events();
        test_folding();
        test_bound();
        test_first_version();
        test_bad_files();
        test_kill_in_mid_write();

        return unlink(record) < 0 || rmdir(dir) < 0;
}
