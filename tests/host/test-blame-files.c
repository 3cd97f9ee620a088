/* SPDX-License-Identifier: MIT */

/* The rules for files, on made-up events and a made-up host: edges and hostile paths. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "hook/watch/blame/files/files.h"
#include "tap.h"

#define APP 1000

typedef struct File {
        const char *path;
        unsigned mode, uid;
        const char *link;
} File;

#define DIRECTORY(p, m, u) \
        { .path = (p), .mode = S_IFDIR | (m), .uid = (u) }
#define REGULAR(p, m, u) \
        { .path = (p), .mode = S_IFREG | (m), .uid = (u) }
#define SYMLINK(p, l, u) \
        { .path = (p), .mode = S_IFLNK | 0777, .uid = (u), .link = (l) }
#define SOCKET(p) \
        { .path = (p), .mode = S_IFSOCK | 0666 }

/* Each directory above one of these is root's, with mode 0755. /net is NFS, and /cdrom is read-only. */
static const File files[] = {
        REGULAR("/etc/app.conf", 0644, 0),
        SYMLINK("/etc/resolv.conf", "../run/resolve/stub", 0),
        REGULAR("/run/resolve/stub", 0644, 0),
        SOCKET("/run/nscd/socket"),
        SOCKET("/run/db/socket"),
        SYMLINK("/var/run", "/run", 0),
        DIRECTORY("/var/lib/app", 0755, APP),
        REGULAR("/var/lib/app/db", 0644, APP),
        DIRECTORY("/var/lib/app/__pycache__", 0755, APP),
        DIRECTORY("/var/lib/app/a\nb %h:", 0755, APP),
        SYMLINK("/var/lib/app/etc", "/etc", APP),
        SYMLINK("/var/lib/app/loop", "loop", APP),
        DIRECTORY("/var/lib/other", 0777, 0),
        REGULAR("/var/lib/other/db", 0666, 0),
        DIRECTORY("/var/log/web", 0755, 0),
        DIRECTORY("/var/cache/app", 0755, APP),
        REGULAR("/home/u/www/index", 0644, APP),
        REGULAR("/home/u/keys/a", 0644, APP),
        SYMLINK("/home/u/roots", "keys", 0),
        SYMLINK("/home/u/keys/theirs", "/etc/app.conf", APP),
        DIRECTORY("/root", 0700, 0),
        DIRECTORY("/tmp", 01777, 0),
        SOCKET("/tmp/db.sock"),
        DIRECTORY("/srv/root/data", 0777, 0),
        DIRECTORY("/cdrom", 0777, 0),
        DIRECTORY("/net", 0777, 0),
        { .path = "/dev/pts/3", .mode = S_IFCHR | 0666 },
        { .path = "/dev/rtc0", .mode = S_IFCHR | 0666 },
        SYMLINK("/dev/rtc", "rtc0", 0),
        REGULAR("/proc/filesystems", 0444, 0),
        REGULAR("/proc/9/stat", 0444, 0),
        SYMLINK("/proc/9/root", NULL, 0),
};

static File find(const char *path) {
        FOREACH_ELEMENT(file, files)
                if (streq(file->path, path))
                        return *file;
        FOREACH_ELEMENT(file, files)
                if (path_below(file->path, path))
                        return (File) DIRECTORY(path, 0755, 0);
        return (File){ 0 };
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static char *resolve(const char *path, bool follows, unsigned depth) {
        _cleanup_(strv_done) Strv names = { 0 };
        char *done = xstrdup("/");

        strv_split(&names, path, "/");
        STRV_FOREACH(name, &names) {
                _cleanup_free_ char *parent = xstrdup(done);

                if (streq(*name, "..")) {
                        (void) path_to_parent(done);
                        continue;
                }
                replace_string(&done, path_join(parent, *name));

                const char *link = find(done).link;
                if (link && depth < 8 && (follows || name + 1 < names.items + names.n)) {
                        _cleanup_free_ char *target = path_join(link[0] == '/' ? "" : parent, link);

                        replace_string(&done, resolve(target, /* follows= */ true, depth + 1));
                }
        }
        return done;
}

static unsigned n_questions;

static Answer answer(_unused_ Evidence *e, const Question *q) {
        _cleanup_free_ char *path = resolve(q->subject, q->topic != ASK_NODE && q->topic != ASK_LINK, 0);
        const File file = find(path);

        n_questions++;
        if (q->topic == ASK_RESOLVED)
                return (Answer){ .text = TAKE(path) };
        if (q->topic == ASK_MOUNT)
                return (Answer){ .value = path_below(path, "/cdrom") ? ST_RDONLY : 0,
                                 .text = xstrdup("ext4") };
        if (path_below(path, "/net"))
                return (Answer){ .result = -EUNSEEN };
        if (!file.path)
                return (Answer){ .result = -ENOENT };
        if (q->topic == ASK_ENTRIES)
                return (Answer){ .value = STR_IN_SET(path, "/home/u/www", "/etc") ? q->arguments[0] : 2 };
        if (q->topic == ASK_ACCESS_AS) {
                bool granted = capability_in(q->arguments[3], CAP_DAC_OVERRIDE) ||
                        (q->arguments[0] & ~(file.mode >> (file.uid == q->arguments[1] ? 6 : 0))) == 0;

                return (Answer){ .result = granted ? 0 : -EACCES };
        }
        return (Answer){ .file = { .mode = file.mode, .id.inode = hash_string(HASH_INIT, path) },
                         .value = file.uid,
                         .text = q->topic == ASK_NODE && file.link ? xstrdup(file.link) : NULL };
}

typedef struct Case {
        const char *lines, *found;
        Event event;
} Case;

#define OPEN(p, e, a, f) \
        { .act = ACT_OPEN, .path = (p), .error = (e), .access = (a), .open_flags = (f), .follows = true }
#define READ(p, e) OPEN(p, e, R_OK, O_RDONLY)
#define WRITE(p, e) OPEN(p, e, W_OK, O_WRONLY | O_CREAT)
#define LOOK(p, e, a) \
        { .act = ACT_LOOK, .path = (p), .error = (e), .access = (a), .follows = true }
#define MKDIR(p, e) \
        { .act = ACT_CREATE, .path = (p), .error = (e), .call = SYS_mkdirat }
#define CONNECT(p, e) \
        { .act = ACT_CONNECT, .path = (p), .error = (e), .follows = true }
#define RENAME(p, s, e) \
        { .act = ACT_RENAME, .path = (p), .second_path = (s), .error = (e) }

#define STRICT "ProtectSystem=strict\n"
#define USER "User=app\n"

/* What is found is the directive, "!" for lost data or "?" for a possible harm, and then the changes. */
/* clang-format off */
static const Case cases[] = {
        /* Hostile paths */
        { USER STRICT, "ProtectSystem! +ReadWritePaths=/var/lib/app", WRITE("/etc/../var//lib/./app/x", EROFS) },
        { USER STRICT, "ProtectSystem! +ReadWritePaths=/var/lib/app", WRITE("/var/lib/app/x\nReadWritePaths=", EROFS) },
        { USER STRICT, "ProtectSystem! +ReadWritePaths=/var/lib/app/a\nb %h:", WRITE("/var/lib/app/a\nb %h:/-x", EROFS) },
        { USER STRICT, "", WRITE("/var/lib/app/etc/x", EROFS) },
        { USER STRICT, "", WRITE("/var/lib/app/../../../etc/x", EROFS) },
        { USER STRICT, "", WRITE("/var/lib/app/absent/../x", EROFS) },
        { USER STRICT, "", WRITE("/var/lib/app/loop/x", EROFS) },
        { USER STRICT, "", WRITE("relative", EROFS) },
        { STRICT, "ProtectSystem +ReadWritePaths=-/etc/app.conf", WRITE("/var/lib/app/etc/app.conf", EROFS) },
        { STRICT, "ProtectSystem advice", WRITE("/var/lib/app/etc/../x", EROFS) },
        { STRICT, "", WRITE("/proc/9/root/etc/x", EROFS) },
        { USER "ProtectHome=tmpfs", "ProtectHome +BindReadOnlyPaths=/home/u/keys", READ("/home/u/keys/theirs", ENOENT) },
        { USER "ProtectHome=tmpfs", "ProtectHome +BindReadOnlyPaths=-/home/u/roots/a", READ("/home/u/roots/a", ENOENT) },

        /* A file or its directory */
        { USER STRICT, "ProtectSystem! +ReadWritePaths=/var/lib/app", WRITE("/var/lib/app/db", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=-/var/lib/other/db", WRITE("/var/lib/other/db", EROFS) },
        { USER "ReadOnlyPaths=/var/lib/app", "ReadOnlyPaths! +ReadWritePaths=-/var/lib/app/db", WRITE("/var/lib/app/db", EROFS) },
        { USER "ProtectHome=tmpfs", "ProtectHome +BindReadOnlyPaths=/home/u/www", READ("/home/u/www/index", ENOENT) },
        { USER "ProtectHome=tmpfs", "ProtectHome +BindReadOnlyPaths=-/home/u/keys/a", READ("/home/u/keys/a", ENOENT) },
        { USER "TemporaryFileSystem=/run", "TemporaryFileSystem +BindReadOnlyPaths=-/run/db", CONNECT("/var/run/db/socket", ENOENT) },
        { USER "PrivateTmp=yes", "PrivateTmp +BindReadOnlyPaths=-/tmp/db.sock", CONNECT("/tmp/db.sock", ENOENT) },
        { USER "InaccessiblePaths=/var/run/resolve/stub", "InaccessiblePaths -InaccessiblePaths=/var/run/resolve/stub", READ("/etc/resolv.conf", EACCES) },
        { USER "ProtectHome=yes", "ProtectHome =ProtectHome=tmpfs", LOOK("/home", EACCES, X_OK) },
        { "RootDirectory=/srv/root\n" STRICT, "ProtectSystem +ReadWritePaths=/srv/root/data", WRITE("/data/x", EROFS) },
        { "RootDirectory=/srv/root", "RootDirectory +BindReadOnlyPaths=-/etc/app.conf", READ("/etc/app.conf", ENOENT) },
        { "RootDirectory=/srv/root\nMountAPIVFS=no", "RootDirectory =MountAPIVFS=yes", READ("/proc/9/stat", ENOENT) },

        /* Directories that systemd makes */
        { STRICT, "ProtectSystem +LogsDirectory=new", MKDIR("/var/log/new", EROFS) },
        { STRICT, "ProtectSystem +RuntimeDirectory=web", MKDIR("/var/run/web/", EROFS) },
        { STRICT, "ProtectSystem +ReadWritePaths=/run", MKDIR("/run/web.x8Yt3q", EROFS) },
        { STRICT, "ProtectSystem +ReadWritePaths=/run", MKDIR("/run/job4711", EROFS) },
        { STRICT, "ProtectSystem +CacheDirectory=php8.2", MKDIR("/var/cache/php8.2", EROFS) },
        { STRICT, "ProtectSystem +ReadWritePaths=/var/lib", MKDIR("/var/lib/a:b", EROFS) },
        { STRICT, "ProtectSystem +ReadWritePaths=/run", WRITE("/run/web", EROFS) },
        { STRICT, "", MKDIR("/var/lib/app", EROFS) },
        { USER STRICT, "", MKDIR("/var/lib/new", EROFS) },
        { USER STRICT "ReadWritePaths=-/var/lib/app", "ReadWritePaths! advice", WRITE("/var/lib/app/x", EROFS) },
        { USER "TemporaryFileSystem=/var/lib:ro", "TemporaryFileSystem +BindReadOnlyPaths=/var/lib/app", MKDIR("/var/lib/app", EROFS) },
        { "StateDirectory=other::ro\nCacheDirectory=other", "StateDirectory advice", WRITE("/var/lib/other/x", EROFS) },

        /* A grant that has lost its mount */
        { STRICT "ReadWritePaths=/var/lib/other/db", "ProtectSystem +ReadWritePaths=/var/lib/other", WRITE("/var/lib/other/db", EROFS) },
        { STRICT "ReadWritePaths=/var/lib/other", "ProtectSystem advice", WRITE("/var/lib/other/db", EROFS) },

        /* An image */
        { "RootImage=/a.raw", "RootImage +BindPaths=/var/lib/other", WRITE("/var/lib/other/x", EROFS) },
        { "RootImage=/a.raw", "RootImage +BindReadOnlyPaths=-/etc/app.conf", READ("/etc/app.conf", ENOENT) },

        /* Lost data */
        { STRICT, "ProtectSystem! +ReadWritePaths=/var/log/web", WRITE("/var/log/web/x", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/var/lib/other", WRITE("/var/lib/other/x", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/var/cache/app", WRITE("/var/cache/app/x", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/var/lib/app/__pycache__", WRITE("/var/lib/app/__pycache__/x", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/tmp", WRITE("/tmp/x", EROFS) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/var/lib/app", LOOK("/var/lib/app", EROFS, W_OK) },
        { USER STRICT, "ProtectSystem +ReadWritePaths=/var/lib/app", OPEN("/var/lib/app/db", EROFS, R_OK | W_OK, O_RDWR) },

        /* What fails anyway, or is no need */
        { STRICT, "", WRITE("/cdrom/x", EROFS) },
        { STRICT, "ProtectSystem? +ReadWritePaths=-/run/db", { .act = ACT_REMOVE, .path = "/run/db/absent", .error = EROFS } },
        { STRICT, "ProtectSystem +ReadWritePaths=-/net/a", WRITE("/net/a/x", EROFS) },
        { STRICT, "", WRITE("/etc/app.conf", EACCES) },
        { STRICT, "", READ("/etc/app.conf", ENOENT) },
        { "ProtectHome=yes", "", READ("/home/u/absent", ENOENT) },
        { "InaccessiblePaths=/run/nscd", "", CONNECT("/var/run/nscd/socket", ENOENT) },
        { "BindPaths=/run/db", "", CONNECT("/run/db/socket", ECONNREFUSED) },
        { "TemporaryFileSystem=/var/lib\nStateDirectory=app", "", READ("/var/lib/app/db", ENOENT) },
        { "ProcSubset=pid", "ProcSubset? =ProcSubset=all", READ("/proc/filesystems", ENOENT) },
        { "ProtectProc=invisible", "", READ("/proc/9/stat", ENOENT) },

        /* Calls that worked */
        { "PrivateTmp=yes", "PrivateTmp? =PrivateTmp=no", WRITE("/tmp/x", 0) },
        { "PrivateTmp=yes\n" STRICT, "PrivateTmp? =PrivateTmp=no +ReadWritePaths=/tmp", WRITE("/tmp/x", 0) },
        { "DynamicUser=yes", "PrivateTmp? advice", WRITE("/tmp/x", 0) },
        { "PrivateTmp=yes", "", OPEN("/tmp/x", 0, W_OK, O_WRONLY | O_CREAT | O_EXCL) },
        { "InaccessiblePaths=/etc/app.conf", "InaccessiblePaths? -InaccessiblePaths=/etc/app.conf", READ("/etc/app.conf", 0) },
        { USER "ProtectProc=invisible", "ProtectProc? =ProtectProc=default", READ("/proc", 0) },
        { STRICT "ProtectHome=yes", "", READ("/etc/app.conf", 0) },

        /* Mount points, devices and PIDs */
        { "PrivateTmp=yes", "PrivateTmp =PrivateTmp=no", RENAME("/tmp/x", "/var/lib/app/x", EXDEV) },
        { STRICT "StateDirectory=app other", "StateDirectory advice", RENAME("/var/lib/app/db", "/var/lib/other/x", EXDEV) },
        { STRICT "ReadWritePaths=/etc /var", "ReadWritePaths advice", RENAME("/var/lib/app/db", "/etc/x", EXDEV) },
        { "PrivateDevices=yes", "PrivateDevices +BindPaths=-/dev/rtc +DeviceAllow=/dev/rtc r", READ("/dev/rtc", ENOENT) },
        { "DevicePolicy=strict", "DevicePolicy +DeviceAllow=char-pts r", READ("/dev/pts/3", EPERM) },
        { "DeviceAllow=/dev/rtc r", "", READ("/dev/rtc0", EPERM) },
        { "PrivatePIDs=yes", "PrivatePIDs =PrivatePIDs=no", READ("/proc/9/stat", ENOENT) },
        { "RestrictFileSystems=~ext2 xfs", "RestrictFileSystems +RestrictFileSystems=ext2", READ("/etc/app.conf", EPERM) },
};
/* clang-format on */

static char *judge(const char *lines, Event e) {
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", lines);
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        _cleanup_(denials_done) Denials denials = { 0 };
        Evidence host = { .ask = answer };
        Buffer b = { 0 };

        unit_text_parse(&text, "web.service", data, strlen(data));
        sandbox_from_text(
                &text, &(UnitContext){ .name = "web.service", .scope = SCOPE_SYSTEM, .version = 257 }, &s);

        e.kind = e.error == 0 ? EVENT_USE : EVENT_FAILED_CALL;
        e.call = e.call ?: -1;
        e.actor = s.user.on ? (Actor){ .uid = APP, .gid = APP } : (Actor){ .capabilities = UINT64_MAX };
        e.actor.bounding_set = UINT64_MAX;
        blame_file(&(Blame){ .unit = "web.service", .sandbox = &s, .outside = &host }, &e, &denials);

        FOREACH_DENIAL(denial, &denials) {
                buffer_addf(&b, "%s%s%s", denial->key ?: denial->directive->key,
                            denial->harm == HARM_LOST_DATA        ? "!" :
                                    denial->harm == HARM_POSSIBLE ? "?" :
                                                                    "",
                            denial->advice ? " advice" : "");
                FOREACH_CHANGE(c, denial)
                        buffer_addf(&b, " %c%s=%s%s",
                                    c->kind == CHANGE_ALLOW       ? '+' :
                                            c->kind == CHANGE_SET ? '=' :
                                                                    '-',
                                    c->key, c->optional ? "-" : "", c->item);
        }
        return buffer_finish(&b);
}

int main(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_free_ char *written = xformat("%s: %s", c->event.path, c->lines),
                                    *description = escape_unprintable(written);

                is(judge(c->lines, c->event), c->found, description);
        }

        n_questions = 0;
        is(judge(STRICT "ReadWritePaths=/var /run", (Event) READ("/usr/lib/absent", ENOENT)), "",
           "a missing file");
        ok(n_questions == 1, "it costs one question");

        n_questions = 0;
        is(judge(STRICT "ReadWritePaths=/var /run", (Event) READ("/etc/app.conf", 0)), "",
           "a file that was read");
        ok(n_questions == 0, "it costs none");
        return 0;
}
