/* SPDX-License-Identifier: MIT */

/* Restricted files that a second mount reaches, from two mount tables. groups/left-open.sh has real ones. */

#include "generator/lib/model/from-text.h"
#include "probe/plan/hidden-mounts.h"
#include "probe/rules/second-mounts.h"
#include "tap.h"

typedef struct Case {
        const char *lines;
        const char *both, *host, *own; /* lines of mountinfo, besides the root's */
        const char *late;              /* those that the host gets after the plan was made */
        const char *found;             /* "Directive path" of each WARN, with ", " between */
        const char *says;
        bool denied; /* by file permissions */
} Case;

/* clang-format off */
#define MOUNT(id, parent, device, root, path, flags) #id " " #parent " " device " " root " " path " " flags " - ext4 a rw\n"
#define DISK(id, root, path) MOUNT(id, 1, "8:1", root, path, "rw")
#define READ_ONLY(id, path) MOUNT(id, 1, "8:1", path, path, "ro")
#define HIDE(id, path) MOUNT(id, 1, "0:9", "/systemd/inaccessible/dir", path, "ro")
#define TMPFS(id, path) MOUNT(id, 1, "0:" #id, "/", path, "rw")
#define CASE(text, findings, ...) { .lines = (text), .found = (findings), __VA_ARGS__ }

static const Case cases[] = {
        CASE("ProtectHome=yes", "", .own = HIDE(9, "/home")),
        CASE("ProtectHome=yes", "", .host = MOUNT(2, 1, "8:2", "/", "/home", "rw"), .own = HIDE(9, "/home")),
        CASE("ProtectHome=yes", "ProtectHome /srv/a", .host = DISK(2, "/srv/a", "/home/a"), .own = HIDE(9, "/home"),
             .says = "/home/a is hidden, but a second mount has the same files in reach as /srv/a (a.service:2). Add InaccessiblePaths=/srv/a,"),
        CASE("ProtectHome=yes", "", .host = DISK(2, "/srv/a", "/home/a"), .own = HIDE(9, "/home"), .denied = true),
        CASE("ProtectHome=yes\nInaccessiblePaths=/srv", "", .host = DISK(2, "/srv/a", "/home/a"), .own = HIDE(9, "/home") HIDE(8, "/srv")),
        CASE("ProtectHome=yes", "", .both = MOUNT(3, 1, "8:2", "/", "/srv", "rw"), .host = DISK(2, "/srv/a", "/home/a"), .own = HIDE(9, "/home")),
        CASE("ProtectHome=yes", "ProtectHome /srv/a", .late = DISK(2, "/srv/a", "/home/a"), .own = HIDE(9, "/home")),
        CASE("ProtectHome=tmpfs", "ProtectHome /data/homes", .both = MOUNT(3, 1, "8:2", "/", "/data", "rw"),
             .host = MOUNT(2, 1, "8:2", "/homes", "/home", "rw"), .own = TMPFS(9, "/home")),
        CASE("InaccessiblePaths=/srv/a", "InaccessiblePaths /mnt/old/a", .both = DISK(2, "/srv", "/mnt/old"), .own = HIDE(9, "/srv/a")),
        CASE("InaccessiblePaths=/srv", "InaccessiblePaths /mnt/a 1%", .both = DISK(2, "/srv/a", "/mnt/a\\0401%"), .own = HIDE(9, "/srv"),
             .says = "InaccessiblePaths=\"/mnt/a 1%%\","),
        CASE("InaccessiblePaths=/srv", "", .both = DISK(2, "/srv2", "/mnt") MOUNT(3, 1, "8:11", "/srv", "/opt", "rw"), .own = HIDE(9, "/srv")),
        CASE("TemporaryFileSystem=/var", "TemporaryFileSystem /mnt", .both = DISK(2, "/var/lib", "/mnt"), .own = TMPFS(9, "/var")),
        CASE("TemporaryFileSystem=/var\nBindPaths=/var/a /var/b:/b", "",
             .own = TMPFS(9, "/var") MOUNT(8, 9, "8:1", "/var/a", "/var/a", "rw") DISK(7, "/var/b", "/b")),
        CASE("ProtectHome=yes\nStateDirectory=a", "", .both = DISK(2, "/home/a", "/var/lib/a"), .own = HIDE(9, "/home")),

        CASE("ReadOnlyPaths=/srv", "", .own = READ_ONLY(9, "/srv")),
        CASE("ReadOnlyPaths=/srv", "ReadOnlyPaths /mnt", .both = DISK(2, "/srv/a", "/mnt"), .own = READ_ONLY(9, "/srv"), .says = "Add ReadOnlyPaths=/mnt,"),
        CASE("ReadOnlyPaths=/srv", "", .both = DISK(2, "/srv/a", "/mnt"), .own = READ_ONLY(9, "/srv"), .denied = true),
        CASE("ReadOnlyPaths=/srv /mnt", "", .own = READ_ONLY(9, "/srv") MOUNT(2, 1, "8:1", "/srv/a", "/mnt", "ro")),
        CASE("ReadOnlyPaths=/srv", "ReadOnlyPaths /data", .own = READ_ONLY(9, "/srv") MOUNT(2, 9, "8:1", "/data", "/srv/a", "ro")),
        CASE("ReadOnlyPaths=/srv\nReadWritePaths=/mnt", "", .both = DISK(2, "/srv/a", "/mnt"), .own = READ_ONLY(9, "/srv")),
        CASE("ReadOnlyPaths=/srv\nReadWritePaths=/mnt", "ReadOnlyPaths /mnt", .both = DISK(2, "/srv", "/mnt"), .own = READ_ONLY(9, "/srv")),
        CASE("ReadOnlyPaths=/srv\nReadWritePaths=/srv/a", "", .both = DISK(2, "/srv/a", "/mnt"),
             .own = READ_ONLY(9, "/srv") MOUNT(8, 9, "8:1", "/srv/a", "/srv/a", "rw")),
        CASE("ProtectSystem=full", "ProtectSystem /sysroot/etc, ProtectSystem /sysroot/usr", .both = DISK(2, "/", "/sysroot"),
             .own = READ_ONLY(9, "/usr") READ_ONLY(8, "/etc")),
        CASE("ProtectSystem=strict\nReadWritePaths=/srv", "ProtectSystem /srv/etc", .both = DISK(2, "/etc", "/srv/etc") DISK(3, "/data", "/srv/data"),
             .own = READ_ONLY(9, "/etc") READ_ONLY(8, "/data")),
};
/* clang-format on */

typedef struct Process {
        Evidence evidence;
        const Case *c;
} Process;

static char *mountinfo(const Case *c, const char *more) {
        return xformat("%s%s%s", MOUNT(1, 0, "8:1", "/", "/", "rw"), c->both ?: "", more ?: "");
}

static Answer answer(Evidence *e, const Question *q) {
        const Case *c = ((const Process *) e)->c;

        switch (q->topic) {
        case ASK_MOUNTS:
                return (Answer){ .text = mountinfo(c, c->own) };
        case ASK_PEER_MOUNTS:
                return c->late ? (Answer){ .text = mountinfo(c, c->late) } : (Answer){ .result = -ENOENT };
        case ASK_NAMESPACE:
                return (Answer){ .file.id.inode = 2 };
        case ASK_ACCESS:
                return (Answer){ .result = c->denied ? -EACCES : 0 };
        case ASK_WRITABLE:
                return (Answer){ .result = !c->denied };
        default:
                return (Answer){ .result = -EUNSEEN };
        }
}

static void judge(const Case *c, Report *report) {
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines);
        _cleanup_(unit_text_done) UnitText unit = { 0 };
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        _cleanup_(mount_table_done) MountTable outside = { 0 };
        _cleanup_(host_done) Host host = { 0 };
        Process process = { .evidence.ask = answer, .c = c };
        _cleanup_(run_done)
                Run run = { .sandbox = &s, .host = &host, .evidence = &process.evidence, .report = report };

        ARRAY_APPEND(host.sources, host.n_sources, (HostPath){ .path = "/proc/self/ns/mnt", .id.inode = 1 });
        unit_text_parse(&unit, "a.service", data, strlen(data));
        sandbox_from_text(&unit, &(UnitContext){ .name = "a.service", .version = 257 }, &s);
        mount_table_parse(mountinfo(c, c->host), &outside);
        host_add_hidden_mounts(&s, &run_tree(&run)->rules, &outside, &host, &host);
        warn_of_second_mounts(&run);
}

int main(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_free_ char *lines = escape_unprintable(c->lines),
                                    *name = xformat("%zu: %s", (size_t) (c - cases), lines);
                _cleanup_(report_done) Report report = { 0 };
                Buffer found = { 0 };

                judge(c, &report);
                FOREACH_FINDING(f, &report) {
                        _cleanup_free_ char *line = finding_format(f);

                        buffer_addf(&found, "%s%s %s", found.text ? ", " : "", f->directive, f->path);
                        if (f->status != STATUS_WARN || (c->says && !strstr(line, c->says)))
                                buffer_addf(&found, " (%s)", line);
                }
                is(buffer_finish(&found), c->found, name);
        }
        return 0;
}
