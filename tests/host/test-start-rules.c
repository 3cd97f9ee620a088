/* SPDX-License-Identifier: MIT */

/* Which line is blamed for a command that systemd gave up, on a host of a few files. */

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/setup-steps.h"
#include "hook/watch/blame/start/start.h"
#include "tap.h"

#define DIRECTORIES                                                                                     \
        "/ /dev /etc /home /home/a /media /mnt /proc /proc/sys /run /srv /srv/root /srv/root/usr /tmp " \
        "/tmp/a /usr /var /var/lib"
#define FILES "/dev/kmsg /dev/null /etc/passwd"
#define READ_ONLY_MOUNT "/media"
#define UNSEEN_MOUNT "/nfs"

static Answer answer(_unused_ Evidence *e, const Question *q) {
        const char *below_run = path_below(q->subject, "/var/run");
        _cleanup_free_ char *path = below_run ? path_join("/run", below_run) : path_simplify(q->subject);

        if (path_below(path, UNSEEN_MOUNT))
                return (Answer){ .result = -EUNSEEN };

        switch (q->topic) {
        case ASK_RESOLVED:
                return (Answer){ .text = TAKE(path) };
        case ASK_MOUNT:
                return (Answer){ .value = path_below(path, READ_ONLY_MOUNT) ? ST_RDONLY : 0,
                                 .text = xstrdup("ext4") };
        case ASK_ACCESS_AS:
                return (Answer){ .result = path_below(path, "/home/a") ? 0 : -EACCES };
        case ASK_FILE:
                return word_in(path, DIRECTORIES) ? (Answer){ .file.mode = S_IFDIR } :
                        word_in(path, FILES)      ? (Answer){ .file.mode = S_IFREG } :
                                                    (Answer){ .result = -ENOENT };
        default:
                return (Answer){ .result = -EUNSEEN };
        }
}

typedef struct Case {
        const char *lines;
        int status, error;
        const char *blamed; /* "Directive code: change" for each denial */
        uid_t user;
        unsigned version;
} Case;

#define MOUNT(lines, ...) \
        { lines, STEP_NAMESPACE, .blamed = __VA_ARGS__ }
#define MISSING " mount-path-missing: "
#define NOT_APPLIED " setting-not-applied: "

/* clang-format off */
static const Case cases[] = {
        /* A service's own exit status proves nothing. */
        MOUNT("ProtectSystem=strict\nReadWritePaths=/var/lib -/var/lib/x\nBindPaths=-/x:/mnt", ""),
        MOUNT("ReadWritePaths=/nfs/x", ""),
        { "AppArmorProfile=a", STEP_APPARMOR, .blamed = "" },
        { "ReadWritePaths=/x", STEP_USER, ESRCH, .blamed = "" },

        MOUNT("ReadWritePaths=/var/lib/a/b", "ReadWritePaths" MISSING "allow StateDirectory=a/b"),
        MOUNT("ReadWritePaths=/var/run/a", "ReadWritePaths" MISSING "allow RuntimeDirectory=a"),
        MOUNT("ReadWritePaths=/var/log/a.log", "ReadWritePaths" MISSING "optional ReadWritePaths=/var/log/a.log"),
        MOUNT("ReadWritePaths=/etc/a", "ReadWritePaths" MISSING "optional ReadWritePaths=/etc/a"),
        MOUNT("ReadWritePaths=/run/user/5", "ReadWritePaths" MISSING "optional ReadWritePaths=/run/user/5"),
        MOUNT("ReadWritePaths=/var/lib/a", "ReadWritePaths" MISSING "optional ReadWritePaths=/var/lib/a", .user = 1000),
        MOUNT("InaccessiblePaths=/var/lib/a\nReadOnlyPaths=/b",
              "InaccessiblePaths" MISSING "optional InaccessiblePaths=/var/lib/a; ReadOnlyPaths" MISSING "optional ReadOnlyPaths=/b"),
        { "ReadOnlyPaths=/b", STEP_EXEC, ENOENT, .blamed = "" },

        /* What systemd drops, replaces or makes first */
        MOUNT("ProtectHome=yes\nReadWritePaths=/home/x", ""),
        MOUNT("BindPaths=/etc:/x\nReadOnlyPaths=/x /x/passwd", ""),
        MOUNT("RuntimeDirectory=a/b\nReadWritePaths=/run/a /run/a/b\nBindPaths=/run/a/b:/mnt", ""),
        MOUNT("RootDirectory=/srv/root\nReadOnlyPaths=/x +/usr /srv/root/usr +/proc", ""),
        MOUNT("PrivateDevices=yes\nReadWritePaths=/dev/null", ""),
        MOUNT("RootDirectory=/srv/root\nReadOnlyPaths=+/etc", "ReadOnlyPaths" MISSING "optional ReadOnlyPaths=/etc"),
        MOUNT("RootDirectory=/x\nReadOnlyPaths=+/etc", "RootDirectory" MISSING "advice"),

        /* Covered by another setting */
        MOUNT("ProtectHome=tmpfs\nReadWritePaths=/home/a", "ReadWritePaths" MISSING "allow BindPaths=/home/a"),
        MOUNT("PrivateTmp=yes\nReadWritePaths=/tmp/a", "ReadWritePaths" MISSING "allow BindPaths=/tmp/a"),
        MOUNT("PrivateTmp=yes\nReadWritePaths=/tmp/x", "ReadWritePaths" MISSING "optional ReadWritePaths=/tmp/x"),
        MOUNT("PrivateDevices=yes\nInaccessiblePaths=/dev/kmsg", "InaccessiblePaths" MISSING "optional InaccessiblePaths=/dev/kmsg"),
        MOUNT("ProcSubset=pid\nReadWritePaths=/proc/sys", "ReadWritePaths" MISSING "optional ReadWritePaths=/proc/sys"),
        MOUNT("BindPaths=/usr:/etc\nReadOnlyPaths=/etc/passwd", "ReadOnlyPaths" MISSING "optional ReadOnlyPaths=/etc/passwd"),

        /* Sources and mount points */
        MOUNT("BindPaths=/var/lib/a:/mnt", "BindPaths" MISSING "allow StateDirectory=a"),
        MOUNT("BindPaths=/run/a:/mnt", "BindPaths" MISSING "optional BindPaths=/mnt"),
        MOUNT("BindPaths=/etc:/x/y", ""),
        MOUNT("BindPaths=/etc:/x/y", "BindPaths" MISSING "advice", .user = 1000),
        MOUNT("BindPaths=/etc:/home/a/y", "", .user = 1000),
        MOUNT("TemporaryFileSystem=/media/x", "TemporaryFileSystem" MISSING "advice"),
        MOUNT("TemporaryFileSystem=/media\nBindPaths=/etc:/media/x", ""),
        MOUNT("BindPaths=/etc:/etc/passwd", "BindPaths" MISSING "advice"),
        MOUNT("ExtensionDirectories=/x", "ExtensionDirectories" MISSING "advice"),

        /* The other steps */
        { "ProtectHome=yes\nRootImage=/etc/passwd", STEP_NAMESPACE, ENOPKG, .blamed = "RootImage" NOT_APPLIED "advice" },
        { "AppArmorProfile=a", STEP_APPARMOR, ENOENT, .blamed = "AppArmorProfile" NOT_APPLIED "advice" },
        { "SELinuxContext=a", STEP_SELINUX, EINVAL, .blamed = "SELinuxContext" NOT_APPLIED "advice" },
        { "LockPersonality=yes", STEP_SECCOMP, EPERM, .blamed = "LockPersonality" NOT_APPLIED "advice" },
        { "PrivateNetwork=yes", STEP_NETWORK, ENOSPC, .blamed = "PrivateNetwork" NOT_APPLIED "set PrivateNetwork=no" },
        { "PrivateUsers=yes", STEP_USER, ENOSPC, .blamed = "PrivateUsers" NOT_APPLIED "set PrivateUsers=no" },
        { "PrivateUsers=yes\nUser=x", STEP_USER, ESRCH, .blamed = "" },
        { "PrivateDevices=yes", STEP_STDOUT, ENOENT, .blamed = "" },
        { "PrivateDevices=yes", STEP_STDOUT, EPERM, .blamed = "PrivateDevices" NOT_APPLIED "advice" },
        { "StateDirectory=a\nProtectSystem=strict", STEP_STATE_DIRECTORY, EROFS, .blamed = "" },

        /* A user's manager */
        { "PrivateDevices=yes", STEP_CAPABILITIES, EPERM, "PrivateDevices" NOT_APPLIED "set PrivateUsers=yes", 1000, 252 },
        { "PrivateDevices=yes", STEP_CAPABILITIES, EPERM, "PrivateDevices" NOT_APPLIED "set PrivateDevices=no", 1000, 257 },
        { "CapabilityBoundingSet=", STEP_CAPABILITIES, EPERM, "CapabilityBoundingSet" NOT_APPLIED "set PrivateUsers=yes", 1000, 257 },
        { "AmbientCapabilities=CAP_KILL", STEP_CAPABILITIES, EPERM, "AmbientCapabilities" NOT_APPLIED "set AmbientCapabilities=", 1000, 257 },
        { "TemporaryFileSystem=/srv", STEP_NAMESPACE, EOPNOTSUPP, "TemporaryFileSystem" NOT_APPLIED "set PrivateUsers=yes", 1000, 252 },
        { "SupplementaryGroups=adm", STEP_GROUP, EPERM, "SupplementaryGroups" NOT_APPLIED "set SupplementaryGroups=", 1000, 257 },
};
/* clang-format on */

static void load(const Case *c, Sandbox *ret) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines);

        unit_text_parse(&text, "a.service", data, strlen(data));
        sandbox_from_text(&text,
                          &(UnitContext){ .name = "a.service",
                                          .scope = c->user > 0 ? SCOPE_USER : SCOPE_SYSTEM,
                                          .version = c->version ?: KNOWN_SYSTEMD_VERSION },
                          ret);
}

static char *describe(const Denials *denials) {
        static const char *const kinds[] = { [CHANGE_ALLOW] = "allow",
                                             [CHANGE_REMOVE] = "remove",
                                             [CHANGE_OPTIONAL] = "optional",
                                             [CHANGE_SET] = "set" };
        Buffer b = { 0 };

        FOREACH_DENIAL(denial, denials) {
                buffer_addf(&b, "%s%s %s:%s%s", b.text ? "; " : "", denial->directive->key,
                            codes[denial->code].name, denial->advice ? " advice" : "",
                            denial->harm == HARM_FATAL ? "" : " harmless");
                FOREACH_CHANGE(change, denial)
                        buffer_addf(&b, " %s %s=%s", kinds[change->kind], change->key, change->item);
        }
        return buffer_finish(&b);
}

static void test_case(const Case *c) {
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_free_ char *lines = escape_unprintable(c->lines),
                            *name = xformat("status %d, error %d, user %u, %u: %s", c->status, c->error,
                                            c->user, c->version, lines);

        load(c, &s);
        blame_start(&(Blame){ .unit = "a.service", .sandbox = &s, .outside = &(Evidence){ .ask = answer } },
                    &(FailedCommand){ .status = c->status, .error = c->error, .manager_uid = c->user },
                    &denials);
        is(describe(&denials), c->blamed, name);
}

static void test_unknown_kill(const char *lines, const char *blamed) {
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_free_ char *shown = escape_unprintable(lines), *name = xformat("SIGSYS: %s", shown);

        load(&(Case){ .lines = lines }, &s);
        blame_unknown_kill(&(Blame){ .unit = "a.service", .sandbox = &s, .outside = &evidence_none },
                           &denials);
        is(describe(&denials), blamed, name);
}

int main(void) {
        FOREACH_ELEMENT(c, cases)
                test_case(c);

        test_unknown_kill("SystemCallFilter=~uname", "SystemCallFilter killed-by-filter: advice");
        test_unknown_kill("SystemCallFilter=@default", "SystemCallFilter killed-by-filter: advice");
        test_unknown_kill("SystemCallFilter=@default\nSystemCallErrorNumber=EPERM", "");
        test_unknown_kill("SystemCallFilter=~uname:EPERM\nSystemCallArchitectures=native",
                          "SystemCallArchitectures killed-by-filter: advice");
        test_unknown_kill("NoNewPrivileges=yes", "");
        return 0;
}
