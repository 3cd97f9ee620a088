/* SPDX-License-Identifier: MIT */

/* The drop-in that "harden" writes for a unit, its record, its programs and a tree of files. */

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/cli/enable/pin.h"
#include "hook/harden/rules/rules.h"
#include "hook/harden/sources.h"
#include "hook/harden/writer/writer.h"
#include "hook/watch/usage/usage-file.h"
#include "tap.h"

#define OTHER_UID 4242
#define PACKAGE(name) "Package: " name "\nStatus: install ok installed\nVersion: 1\nArchitecture: all\n\n"

typedef struct Case {
        const char *description;
        const char *unit;   /* lines of [Service] */
        const char *record; /* lines, with spaces between. The start was seen. */
        /* "/dir/" is a directory that systemd could not manage, "/dir=0750" one that it could, "/dir@" one
         * of OTHER_UID, "/link>target" a symlink, and "/file:text" a file. */
        const char *files;
        const char *imports; /* of the main program */
        const char *library; /* that it links */
        const char *helper;  /* a set-user-ID program that it runs */
        const char *has;     /* lines of the drop-in or their ends, with "|" between */
        const char *lacks;   /* texts in its settings, likewise */
        const char *declined;
        Change denied; /* in a trial, by the directive that follows */
        const char *denied_by;
        unsigned version;
        bool start_unseen, is_untried, is_opaque, needs_root;
} Case;

static const Case cases[] = {
        { "a service that uses nothing gets all",
          .has = "ProtectSystem=strict|ProtectHome=yes|PrivateNetwork=yes|MemoryDenyWriteExecute=yes|"
                 "ReadOnlyPaths=/run|"
                 "CapabilityBoundingSet=|RestrictAddressFamilies=AF_UNIX|SystemCallErrorNumber=EPERM|"
                 "SystemCallFilter=~@privileged @resources|SystemCallFilter=~io_uring_setup",
          .lacks = "ReadWritePaths|UMask|User=|AF_INET" },
        { "root cannot reach its manager",
          .has = "InaccessiblePaths=-/run/systemd/private -/run/dbus|ProtectProc=ptraceable" },
        { "another user could not anyway", .unit = "User=daemon", .has = "ProtectProc=invisible",
          .lacks = "InaccessiblePaths" },
        { "a bus that it uses stays", .record = "connect=/run/dbus/system_bus_socket",
          .has = "InaccessiblePaths=-/run/systemd/private", .lacks = "/run/dbus" },
        { "an import alone does not open it", .imports = "sd_bus_open_system", .has = "-/run/dbus" },
        { "unless the start was not seen", .imports = "sd_bus_open_system", .start_unseen = true,
          .lacks = "/run/dbus" },

        /* Directories */
        { "directories under its name, though it never wrote there",
          .files = "/var/lib/web/ /var/log/web/ /var/lib/other/",
          .has = "ReadWritePaths=-/var/lib/web -/var/log/web", .lacks = "other" },
        { "those of its package alone",
          .files = "/var/cache/pages/ /var/lib/misc/ "
                   "/var/lib/dpkg/info/a.list:/lib/systemd/system/web.service\n/var/cache/pages\n/var/lib/"
                   "misc\n "
                   "/var/lib/dpkg/info/b.list:/var/lib/misc\n",
          .has = "ReadWritePaths=-/var/cache/pages", .lacks = "lib/misc" },
        { "those of its workers' user", .record = "user=0 user=4242", .files = "/var/www/html/uploads@",
          .needs_root = true, .has = "ReadWritePaths=-/var/www/html/uploads" },
        { "one that is open to all, if it is named like its program", .record = "user=4242",
          .files = "/var/lib/serv/sessions=1733 /var/lib/php/sessions=1733",
          .has = "ReadWritePaths=-/var/lib/serv/sessions", .lacks = "php" },
        { "an empty one that its configuration names", .record = "read=/etc/webd.conf read=/etc/passwd",
          .files = "/etc/webd.conf:in=\"/srv/in\";pages=/srv/pages\n#old=/srv/old /etc/passwd:/srv/user "
                   "/srv/in/ /srv/old/ /srv/user/ /srv/pages/a:x",
          .needs_root = true, .has = "ReadWritePaths=-/srv/in", .lacks = "pages|old|user" },
        { "its package's in /etc, if that is not root's",
          .files = "/etc/server@ /etc/other@ "
                   "/var/lib/dpkg/info/a.list:/usr/sbin/server\n/etc/server\n/etc/other\n",
          .needs_root = true, .has = "ReadWritePaths=-/etc/server", .lacks = "/etc/other" },
        { "logs and mailboxes that it names", .record = "read=/etc/web.conf",
          .files = "/etc/web.conf:/var/log/x/*.log\n/var/mail/$user /var/log/x/a:x /var/log/x/ "
                   "/var/mail=2775",
          .has = "ReadWritePaths=-/var/log/x|ReadWritePaths=-/var/mail" },
        { "systemd manages one if its owner and mode stay", .files = "/var/lib/web=0750", .needs_root = true,
          .has = "StateDirectory=web|StateDirectoryMode=0750", .lacks = "ReadWritePaths" },
        { "but not another user's", .files = "/var/lib/web@", .needs_root = true,
          .has = "ReadWritePaths=-/var/lib/web|CAP_DAC_OVERRIDE", .lacks = "StateDirectory" },
        { "nor does it remove one in /run", .files = "/run/web=0755", .needs_root = true,
          .has = "RuntimeDirectory=web|RuntimeDirectoryPreserve=yes" },
        { "a write opens the service's whole directory", .record = "write=/var/lib/db/17/base/1",
          .files = "/var/lib/db/17/base/ /var/lib/db/", .has = "ReadWritePaths=-/var/lib/db" },
        { "elsewhere, the directory that stays", .record = "create=/srv/app/logs/2026/12/x",
          .files = "/srv/app/logs/2026/12/", .has = "ReadWritePaths=-/srv/app/logs" },
        { "files may move between neighbours", .unit = "User=daemon",
          .record = "create=/srv/app/in/f create=/srv/app/done/f", .files = "/srv/app/in/ /srv/app/done/",
          .has = "ReadWritePaths=-/srv/app" },
        { "but a third is not opened for that", .unit = "User=daemon",
          .record = "create=/srv/app/in/f create=/srv/app/done/f",
          .files = "/srv/app/in/ /srv/app/done/ /srv/app/code/", .has = "-/srv/app/in",
          .lacks = "/srv/app\n" },
        { "a log may be rotated", .record = "write=/var/log/web.log", .files = "/var/log/web.log:x",
          .has = "ReadWritePaths=/var/log" },
        { "one file does not open /etc", .record = "write=/etc/web.conf create=/etc/web.conf",
          .files = "/etc/web.conf:x", .has = "ReadWritePaths=-/etc/web.conf" },
        { "a PID file takes /run, but not the manager's part", .unit = "PIDFile=web.pid",
          .has = "ReadWritePaths=/run|ReadOnlyPaths=-/run/systemd -/run/udev" },
        { "a boot empties /run", .record = "create=/run/pool/socket", .files = "/run/pool/",
          .has = "ReadWritePaths=/run" },
        { "unless tmpfiles.d fills it", .record = "create=/run/pool/socket",
          .files = "/run/pool/ /usr/lib/tmpfiles.d/a.conf:d\t/run/pool",
          .has = "ReadOnlyPaths=/run|ReadWritePaths=-/run/pool" },
        { "likewise in /run/lock", .files = "/run/lock/web/",
          .has = "ReadOnlyPaths=/run|ReadWritePaths=-/run/lock" },
        { "a write to the root directory", .record = "create=/x", .has = "ProtectSystem=full" },
        { "a name with a line break stays text", .record = "create=\"/srv/a\\x0aUser=x/f\"",
          .files = "/srv/a\nUser=x/", .has = "ProtectSystem=strict", .lacks = "\nUser" },

        /* What it looks at */
        { "a home that it reads", .record = "read=/home/a/page",
          .has = "ProtectHome=read-only|CAP_DAC_READ_SEARCH" },
        { "or is told of", .record = "read=/etc/web/site",
          .files = "/etc/web/site:root\t/home/a/www; /home/a/www/page:x", .has = "ProtectHome=read-only" },
        { "or writes", .record = "create=/home/a/in/f", .files = "/home/a/in/",
          .has = "ProtectHome=read-only|ReadWritePaths=-/home/a/in" },
        { "its own temporary files", .record = "create=/tmp/aB3xYz write=/tmp/aB3xYz",
          .has = "PrivateTmp=yes", .lacks = "ReadWritePaths" },
        { "another's file in /tmp", .record = "read=/tmp/in", .files = "/tmp/in:x",
          .has = "ReadWritePaths=/tmp /var/tmp", .lacks = "PrivateTmp" },
        { "a backup", .record = "read=/home read=/tmp", .has = "ProtectHome=read-only",
          .lacks = "PrivateTmp" },
        { "a socket in /tmp", .record = "listen=/tmp/.s", .lacks = "PrivateTmp" },
        { "a device", .record = "read=/dev/sda read=/dev/null", .lacks = "PrivateDevices|ProtectClock" },
        { "an exporter sees the host's mounts as they are", .unit = "User=daemon",
          .record = "read=/proc/N/mountinfo call=statfs call=adjtimex",
          .has = "SystemCallFilter=adjtimex|PrivateDevices=yes",
          .lacks = "ProtectSystem|ProtectHome|PrivateTmp|ProtectProc|ProtectClock" },
        { "a runtime that looks for its cgroup is none",
          .record = "read=/proc/self/mountinfo read=/proc/self/cgroup call=statfs",
          .has = "ProtectSystem=strict" },
        { "one that lists processes", .record = "read=/proc read=/proc/N/stat", .lacks = "ProtectProc" },
        { "one that looks at some is tried", .record = "read=/proc/N/stat",
          .has = "ProtectProc=ptraceable" },
        { "and without a trial left alone", .record = "read=/proc/N/stat", .is_untried = true,
          .lacks = "ProtectProc" },
        { "a tunable that it sets", .record = "write=/proc/sys/net/ipv4/ip_forward",
          .lacks = "ProtectKernelTunables|=/sys|PrivateNetwork" },
        { "mounts that it makes", .record = "call=mount capability=CAP_SYS_ADMIN",
          .has = "SystemCallFilter=@mount", .lacks = "ProtectSystem|PrivateDevices|Paths=" },

        /* Privileges and sockets */
        { "a root parent signals its workers, and makes their files",
          .record = "user=0 user=33 capability=CAP_DAC_READ_SEARCH",
          .has = "CAP_CHOWN CAP_DAC_OVERRIDE CAP_FOWNER|=CAP_KILL|CAP_SETGID CAP_SETUID|=@chown|=@setuid "
                 "capset",
          .lacks = "READ_SEARCH" },
        { "so may one that has started none yet", .imports = "initgroups", .has = "=CAP_KILL" },
        { "imports show calls to come", .imports = "chroot mincore setpriority",
          .has = "=chroot|=mincore|=CAP_SYS_CHROOT|=CAP_SYS_NICE|=~@privileged|sched_setattr" },
        { "but give another user no capability", .unit = "User=daemon", .imports = "bind chroot setpriority",
          .has = "CapabilityBoundingSet=", .lacks = "chroot" },
        { "and none a way out", .imports = "mount setns", .has = "RestrictNamespaces=yes",
          .lacks = "mount|SYS_ADMIN" },
        { "an interpreter's say little", .imports = "chroot clock_settime sethostname",
          .has = "ProtectClock=yes", .lacks = "chroot|SYS_TIME" },
        { "a program without imports gets room", .is_opaque = true,
          .has = "AF_INET AF_INET6 AF_NETLINK|=~@privileged|=CAP_NET_BIND_SERVICE" },
        { "a JIT that it links", .library = "libLLVM.so.19", .lacks = "MemoryDeny" },
        { "or was seen to have", .record = "trait=write-execute", .lacks = "MemoryDeny" },
        { "names are looked up", .imports = "getaddrinfo", .has = "AF_INET AF_INET6 AF_NETLINK",
          .lacks = "PrivateNetwork" },
        { "tools that its configuration runs", .imports = "system", .record = "read=/etc/web.conf",
          .files = "/etc/web.conf:ban=/sbin/nft\nafter=systemctl", .has = "=CAP_NET_ADMIN CAP_NET_RAW",
          .lacks = "/run/dbus" },
        { "IPv4 brings IPv6", .record = "family=AF_INET", .has = "=AF_INET AF_INET6" },
        { "io_uring is tried without", .record = "call=io_uring_setup", .has = "io_uring_setup" },
        { "and without a trial kept", .record = "call=io_uring_setup", .is_untried = true,
          .lacks = "io_uring" },
        { "a start that was not seen", .start_unseen = true, .imports = "setuid setrlimit",
          .has = "ReadWritePaths=/run|=CAP_NET_BIND_SERVICE|=CAP_KILL|=CAP_SYS_RESOURCE" },
        { "a set-user-ID helper", .unit = "User=daemon", .helper = "/usr/bin/helper", .has = "capset",
          .lacks = "NoNewPrivileges" },
        { "which any filter would disarm on 252", .unit = "User=daemon", .helper = "/usr/bin/helper",
          .version = 252, .has = "ProtectSystem=strict", .lacks = "SystemCall|Restrict|PrivateDevices" },

        /* What the unit has */
        { "a value of its own stays", .unit = "PrivateTmp=no\nProtectSystem=full", .has = "ProtectHome=yes",
          .lacks = "PrivateTmp|ProtectSystem" },
        { "its lists only shrink",
          .unit = "CapabilityBoundingSet=CAP_CHOWN "
                  "CAP_BPF\nRestrictAddressFamilies=AF_UNIX\nSystemCallFilter=@basic-io",
          .imports = "chown chroot getaddrinfo", .has = "CapabilityBoundingSet=~CAP_BPF",
          .lacks = "AF_|CAP_SYS|SystemCallFilter|SystemCallErr" },
        { "a deny list grows", .unit = "SystemCallFilter=~@mount", .has = "@reboot:EPERM @swap:EPERM",
          .lacks = "@mount|@system-service" },
        { "what it makes read-only stays so", .unit = "ReadOnlyPaths=/var/lib", .files = "/var/lib/web/",
          .lacks = "/var/lib" },
        { "also by way of a symlink", .unit = "ReadOnlyPaths=/link", .files = "/link>var/lib /var/lib/web/",
          .lacks = "/var/lib" },
        { "one of early boot gets no new dependency", .unit = "[Unit]\nDefaultDependencies=no",
          .files = "/var/lib/web=0755", .has = "ReadWritePaths=-/var/lib/web",
          .lacks = "PrivateTmp|Directory" },
        { "ambient capabilities stay", .unit = "User=daemon\nAmbientCapabilities=CAP_NET_RAW",
          .has = "CapabilityBoundingSet=CAP_NET_RAW" },

        /* A trial's denials */
        { "a denied write", .denied_by = "ProtectSystem",
          .denied = { CHANGE_ALLOW, "ReadWritePaths", (char *) "/srv/a" },
          .has = "ProtectSystem=strict|ReadWritePaths=-/srv/a" },
        { "a denied call", .denied_by = "SystemCallFilter",
          .denied = { CHANGE_ALLOW, "SystemCallFilter", (char *) "swapon" },
          .has = "SystemCallFilter=@swap" },
        { "a hidden home", .denied_by = "ProtectHome",
          .denied = { CHANGE_SET, "ProtectHome", (char *) "tmpfs" }, .has = "ProtectHome=read-only" },
        { "a switch", .denied_by = "LockPersonality",
          .denied = { CHANGE_SET, "LockPersonality", (char *) "no" }, .lacks = "LockPersonality" },

        /* Other people's commands */
        { "logins", .imports = "pam_open_session execv", .declined = "pam_open_session" },
        { "containers", .unit = "Delegate=yes", .declined = "Delegate=" },
        { "terminals", .record = "write=/dev/ptmx", .declined = "/dev/ptmx" },
        { "users' jobs", .record = "trait=user-shell", .declined = "shell" },
        { "a file in /etc/pam.d tells of logins", .files = "/etc/pam.d/web:x", .has = "ProtectSystem=full",
          .lacks = "ProtectHome" },
        { "a login without commands keeps the users' files", .imports = "pam_open_session",
          .has = "ProtectSystem=full|CAP_AUDIT_WRITE", .lacks = "ProtectHome" },
};

static void make_file(const char *root, const char *word) {
        const size_t length = strcspn(word, word[strlen(word) - 1] == '/' ? "" : ":=@>");
        _cleanup_free_ char *path = xformat("%s%.*s", root, (int) length, word);

        for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
                _cleanup_free_ char *dir = xstrndup(path, (size_t) (slash - path));

                (void) mkdir(dir, 0755);
        }

        if (word[length] == ':')
                (void) write_file(path, word + length + 1);
        else if (word[length] == '>' ? symlink(word + length + 1, path) < 0 :
                                       (mkdir(path, 0755) < 0 && errno != EEXIST) ||
                                 chmod(path,
                                       word[length] == '=' ? (mode_t) strtoul(word + length + 1, NULL, 8) :
                                               word[length] == '@' ? 0755 :
                                                                     01755) < 0 ||
                                 (word[length] == '@' && chown(path, OTHER_UID, OTHER_UID) < 0))
                abort();
}

static int remove_file(const char *path, _unused_ const struct stat *st, _unused_ int type,
                       _unused_ struct FTW *ftw) {
        return remove(path);
}

static void add_record(const Case *c, Profile *p) {
        _cleanup_free_ char *path = path_join(p->root, "record"), *why = NULL,
                            *text = xformat("systemd-sandbox-check-record=1 seen=%s %s%send ",
                                            c->start_unseen ? "stop" : "start", c->record ?: "",
                                            c->record ? " " : "");
        _cleanup_(usage_done) Usage usage = { 0 };

        for (char *space = text; (space = strchr(space, ' '));)
                *space = '\n';
        if (write_file(path, text) < 0 || usage_read(path, &usage, &why) < 0)
                abort();
        profile_add_usage(p, &usage);
}

static void add_programs(const Case *c, Profile *p) {
        _cleanup_(strv_done) Strv imports = { 0 };
        Program server = { .path = xstrdup("/usr/sbin/server"),
                           .role = ROLE_MAIN,
                           .is_opaque = c->is_opaque };

        strv_split(&imports, c->imports ?: "", " ");
        STRV_FOREACH(name, &imports)
                (void) map_add_key(&server.imports, *name);
        strv_add(&server.libraries, c->library ?: "libc.so.6");

        ARRAY_APPEND(p->programs, p->n_programs, server);
        if (c->helper)
                ARRAY_APPEND(
                        p->programs, p->n_programs,
                        (Program){ .path = xstrdup(c->helper), .role = ROLE_HELPER, .set_id = S_ISUID });
}

static bool text_is_as_wanted(const Case *c, const char *text) {
        _cleanup_(strv_done) Strv lines = { 0 }, has = { 0 }, lacks = { 0 };
        _cleanup_(buffer_done) Buffer settings = { 0 };
        bool is_good = true;

        strv_split(&lines, text, "\n");
        STRV_FOREACH(line, &lines)
                if (**line != '#')
                        buffer_addf(&settings, "%s\n", *line);

        strv_split(&has, c->has ?: "", "|");
        STRV_FOREACH(end, &has) {
                _cleanup_free_ char *wanted = xformat("%s\n", *end);

                is_good = is_good && strstr(settings.text ?: "", wanted);
        }

        strv_split(&lacks, c->lacks ?: "", "|");
        STRV_FOREACH(part, &lacks)
                is_good = is_good && !strstr(settings.text ?: "", *part);
        return is_good;
}

/* The unit with the drop-in meets a pin of the unit without it. */
static bool only_tightens(const Profile *p, const char *unit, const char *drop_in) {
        _cleanup_(unit_text_done) UnitText both = { 0 };
        _cleanup_(pin_done) Pin pin = { 0 };

        unit_text_parse(&both, "unit", unit, strlen(unit));
        unit_text_parse(&both, "drop-in", drop_in, strlen(drop_in));
        return pin_make(p->text, &p->unit, &pin) >= 0 && pin_is_met(&pin.values, &both, &p->unit);
}

static void judge(const Case *c, const Profile *p, const char *unit) {
        _cleanup_free_ char *why = why_sandbox_is_passed_on(p);
        _cleanup_(exceptions_done) Exceptions exceptions = { 0 };

        if (why || c->declined) {
                ok(why && c->declined && strstr(why, c->declined), c->description);
                return;
        }

        except_all(p, &exceptions);
        if (c->denied_by)
                exceptions_add_denial(&exceptions,
                                      &(Denial){ .directive = directive_find(c->denied_by),
                                                 .seen = (char *) "failed",
                                                 .changes = (Change *) &c->denied,
                                                 .n_changes = 1 });

        _cleanup_free_ char *text = sandbox_drop_in_write(p, &exceptions), *shown = escape_unprintable(text);
        if (!ok(text_is_as_wanted(c, text) && only_tightens(p, unit, text), c->description))
                printf("#   got: %s\n", shown);
}

static void run_case(const Case *c) {
        _cleanup_free_ char *unit = xformat("[Service]\nExecStart=/usr/sbin/server\n%s\n", c->unit ?: "");
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(strv_done) Strv files = { 0 };
        char root[] = "/tmp/test-harden-XXXXXX";

        if (!mkdtemp(root))
                abort();
        strv_split(&files, c->files ?: "", " ");
        STRV_FOREACH(word, &files)
                make_file(root, *word);
        if (strstr(c->files ?: "", "/dpkg/"))
                make_file(root, "/var/lib/dpkg/status:" PACKAGE("a") PACKAGE("b"));

        unit_text_parse(&text, "unit", unit, strlen(unit));
        _cleanup_(profile_done) Profile p = { .root = root,
                                              .text = &text,
                                              .will_be_tried = !c->is_untried,
                                              .unit = { .name = "web.service",
                                                        .fragment = "/usr/lib/systemd/system/web.service",
                                                        .scope = SCOPE_SYSTEM,
                                                        .version = c->version ?: 257 } };

        profile_begin(&p);
        add_record(c, &p);
        add_programs(c, &p);
        profile_add_files(&p);
        profile_add_configuration(&p);
        judge(c, &p, unit);

        (void) nftw(root, remove_file, 16, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
        umask(0022);
        FOREACH_ELEMENT(c, cases)
                if (c->needs_root && geteuid() != 0)
                        printf("ok - %s # SKIP it needs root\n", c->description);
                else
                        run_case(c);
        return 0;
}
