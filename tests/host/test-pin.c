/* SPDX-License-Identifier: MIT */

/* What a pin lets start, and what it refuses. */

#include "generator/lib/basic/layout.h"
#include "hook/cli/enable/pin.h"
#include "random-units.h"
#include "tap.h"

#define RANDOM_UNITS 150

/* Lines have ";" between them. */
typedef struct Case {
        const char *unit;
        const char *const *tighter; /* or the same */
        const char *const *looser;
        const char *left_out;
        const char *pinned_as, *started_as; /* the unit's names, if not a.service */
} Case;

static const Case cases[] = {
        { .unit = "",
          .tighter = STRINGS("DynamicUser=yes;AmbientCapabilities=CAP_KILL;SupplementaryGroups=adm",
                             "ProtectSystem=strict;ReadWritePaths=/data",
                             "IPAddressDeny=any;IPAddressAllow=::1", "NoExecPaths=/;ExecPaths=/usr",
                             "DeviceAllow=/dev/kvm", "NotifyAccess=main"),
          .looser = STRINGS("Delegate=yes", "NotifyAccess=all") },
        { .unit = "ProtectSystem=strict;ReadWritePaths=/var/lib/a;ProtectHome=read-only;PrivateTmp=true",
          .tighter = STRINGS("ProtectHome=yes", "ReadWritePaths=;ReadWritePaths=-/var/lib/a/b",
                             "ReadWritePaths=", "BindReadOnlyPaths=/sys", "PrivateTmp=disconnected",
                             "TemporaryFileSystem=/var/lib:ro;BindPaths=/var/lib/a"),
          .looser = STRINGS("ProtectSystem=full", "ProtectHome=no", "PrivateTmp=no",
                            "ReadWritePaths=-/var/lib/ab", "ReadWritePaths=/var/lib",
                            "ReadWriteDirectories=/opt", "BindPaths=/srv", "BindReadOnlyPaths=/tmp:/mnt",
                            "ExecStart=;ExecStart=+/bin/true") },
        { .unit = "ProtectSystem=full",
          .tighter = STRINGS("ProtectSystem=strict;ReadWritePaths=/var/lib/a /run"),
          .looser = STRINGS("ReadWritePaths=/etc/a", "BindPaths=/usr/local:/mnt", "ProtectSystem=yes") },
        { .unit = "ProtectSystem=strict;ReadWritePaths=/var /etc",
          .looser = STRINGS("ProtectSystem=full", "ReadWritePaths=/opt") },
        { .unit = "ProtectSystem=strict;ReadWritePaths=/srv "
                  "/srv/keys/new;ReadOnlyPaths=/srv/keys;BindPaths=/opt;"
                  "InaccessiblePaths=/opt/a;NoExecPaths=/ /usr/local;ExecPaths=/usr",
          .tighter = STRINGS("ReadWritePaths=/srv/a /srv/keys/new/a", "ExecPaths=/usr/lib"),
          .looser = STRINGS("ReadWritePaths=/srv/keys/a", "ExecPaths=/usr/local/bin",
                            "BindReadOnlyPaths=/opt/a/b:/mnt", "BindPaths=/opt:/mnt") },
        { .unit = "ProtectHome=tmpfs;BindPaths=/home/a;BindReadOnlyPaths=/home/b",
          .tighter = STRINGS("BindPaths=;BindReadOnlyPaths=/home/a", "BindPaths=;ProtectHome=yes"),
          .looser = STRINGS("BindPaths=/home/b", "BindReadOnlyPaths=/home/c:/mnt",
                            "BindReadOnlyPaths=/:/mnt") },
        { .unit = "BindReadOnlyPaths=/srv/a",
          .tighter = STRINGS("BindPaths=;InaccessiblePaths=/srv"),
          .looser = STRINGS("BindPaths=") },
        { .unit = "InaccessiblePaths=/srv/a -/srv/b;NoExecPaths=/;ExecPaths=/usr/bin",
          .tighter = STRINGS("InaccessiblePaths=;InaccessiblePaths=/srv", "ExecPaths="),
          .looser =
                  STRINGS("InaccessiblePaths=;InaccessiblePaths=/srv/a", "ExecPaths=/tmp", "NoExecPaths=") },
        { .unit = "InaccessiblePaths=/srv/a /opt/b;BindReadOnlyPaths=/srv:/mnt",
          .looser = STRINGS("InaccessiblePaths=;InaccessiblePaths=/srv/a"),
          .left_out = "InaccessiblePaths=/srv/a" },
        { .unit = "RootDirectory=/srv/a,b c;ReadOnlyPaths=\"/srv/a,b c/etc\" +/opt",
          .looser = STRINGS("RootDirectory=", "ReadOnlyPaths=;ReadOnlyPaths=+/opt",
                            "BindReadOnlyPaths=/var") },
        { .unit = "ProtectSystem=strict;ReadWritePaths=\"/a b\" /c,d /e#f '/g\"h' /i\\\\j /100%% /k=l \"/m "
                  "PrivateTmp\"",
          .looser = STRINGS("ReadWritePaths=/a", "ReadWritePaths=/c", "ReadWritePaths=/e",
                            "ReadWritePaths=/ij", "ReadWritePaths=/100", "ReadWritePaths=/m") },
        { .unit = "InaccessiblePaths=/c,d /e#f /%%i \"/x #y\";TemporaryFileSystem=/a:ro,size=1M",
          .looser = STRINGS("InaccessiblePaths=;InaccessiblePaths=/c /e#f /%%i \"/x #y\"",
                            "InaccessiblePaths=;InaccessiblePaths=/c,d /e#f /%i/z \"/x #y\"",
                            "TemporaryFileSystem=;TemporaryFileSystem=/a") },
        { .unit = "User=%i;ProtectSystem=strict;ReadWritePaths=/srv/%I /opt/%i "
                  "/log/%m;InaccessiblePaths=/etc/%N",
          .pinned_as = "a@.service",
          .started_as = "a@b\\x20c\\x2d.service",
          .looser = STRINGS("ReadWritePaths=/srv/other", "ReadWritePaths=/srv/b", "User=root") },
        { .unit = "User=web;CapabilityBoundingSet=CAP_KILL CAP_CHOWN;AmbientCapabilities=CAP_KILL",
          .tighter = STRINGS("CapabilityBoundingSet=~CAP_CHOWN", "AmbientCapabilities=", "Group=web"),
          .looser = STRINGS("User=", "User=0", "Group=root", "SupplementaryGroups=disk",
                            "CapabilityBoundingSet=CAP_BPF", "CapabilityBoundingSet=~",
                            "AmbientCapabilities=CAP_CHOWN", "ExecStart=;ExecStart=!/bin/true") },
        { .unit = "CapabilityBoundingSet=~CAP_SYS_ADMIN;PrivateDevices=yes;ProtectProc=invisible",
          .tighter = STRINGS("User=web;AmbientCapabilities=CAP_KILL",
                             "CapabilityBoundingSet=", "ProtectClock=yes"),
          .looser = STRINGS("CapabilityBoundingSet=CAP_SYS_ADMIN", "DeviceAllow=/dev/kvm",
                            "BindPaths=/dev/kvm", "ProtectProc=default", "BindReadOnlyPaths=/proc:/mnt") },
        { .unit = "DynamicUser=yes",
          .tighter = STRINGS("PrivateTmp=yes", "ProtectHome=yes", "User=web"),
          .looser = STRINGS("DynamicUser=no", "User=root", "ReadWritePaths=/srv") },
        { .unit = "User=web;NoNewPrivileges=yes;ExecStart=;ExecStart=!/bin/true",
          .looser = STRINGS("NoNewPrivileges=no"),
          .left_out = "User=web" },
        { .unit = "SystemCallFilter=@system-service;SystemCallFilter=~@privileged "
                  "@resources;SystemCallFilter=@chown;"
                  "SystemCallFilter=~@aio:EPERM",
          .tighter = STRINGS("SystemCallFilter=~@chown", "SystemCallErrorNumber=EPERM"),
          .looser = STRINGS("SystemCallFilter=", "SystemCallFilter=mount", "SystemCallFilter=setuid",
                            "SystemCallFilter=io_setup") },
        { .unit = "SystemCallFilter=~@mount;SystemCallFilter=chroot;SystemCallArchitectures=native",
          .tighter = STRINGS("SystemCallFilter=;SystemCallFilter=@system-service"),
          .looser = STRINGS("SystemCallFilter=mount", "SystemCallArchitectures=x86") },
        { .unit = "RestrictAddressFamilies=AF_UNIX "
                  "AF_INET;RestrictAddressFamilies=~AF_INET;RestrictNamespaces=~user",
          .tighter = STRINGS("RestrictAddressFamilies=none", "RestrictNamespaces=yes"),
          .looser = STRINGS("RestrictAddressFamilies=AF_INET", "RestrictNamespaces=user",
                            "RestrictNamespaces=no") },
        { .unit = "RestrictAddressFamilies=none;RestrictNamespaces=yes;SecureBits=noroot",
          .looser = STRINGS("RestrictAddressFamilies=AF_UNIX", "RestrictNamespaces=net", "SecureBits=") },
        { .unit = "IPAddressDeny=any;IPAddressAllow=localhost "
                  "10.0.0.0/8;SocketBindDeny=any;SocketBindAllow=tcp:80;"
                  "SocketBindAllow=udp:53",
          .tighter = STRINGS("IPAddressAllow=;IPAddressAllow=10.1.0.0/16", "SocketBindAllow="),
          .looser = STRINGS("IPAddressAllow=192.0.2.1", "IPAddressDeny=", "SocketBindAllow=tcp:53") },
        { .unit = "DeviceAllow=/dev/fuse r;DeviceAllow=\"/dev/a b\";DeviceAllow=char-tty "
                  "rw;RootImage=/a.raw",
          .tighter = STRINGS("DevicePolicy=strict"),
          .looser = STRINGS("DeviceAllow=/dev/fuse w", "DeviceAllow=/dev/a", "DeviceAllow=") },
        { .unit = "MemoryMax=20%;TasksMax=10;CPUQuota=50%;LimitCORE=0;UMask=0027;AllowedCPUs=0-3,7",
          .tighter = STRINGS("MemoryMax=10%", "TasksMax=9", "UMask=0077", "AllowedCPUs=;AllowedCPUs=7"),
          .looser = STRINGS("MemoryMax=", "TasksMax=11", "CPUQuota=51%", "LimitCORE=0:1", "UMask=0022",
                            "AllowedCPUs=4") },
        { .unit = "OOMScoreAdjust=-500;KeyringMode=shared;LimitCORE=infinity;User=root;UMask=0",
          .tighter = STRINGS("OOMScoreAdjust=", "KeyringMode=private", "LimitCORE=0", "User=web") },
};

static void parse(const char *unit, const char *more, UnitText *ret) {
        _cleanup_free_ char *data = xformat("[Service];ExecStart=/bin/true;%s;%s;", unit, more);

        for (char *c = data; (c = strchr(c, ';'));)
                *c = '\n';
        unit_text_parse(ret, "/a.service", data, strlen(data));
}

static void expect(const Case *c, const Pin *pin, const char *more, bool met) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_free_ char *description =
                xformat("%s [%s] after [%s]", met ? "starts:" : "refused:", more, c->unit);

        parse(c->unit, more, &text);
        ok(pin_is_met(&pin->values, &text,
                      &(UnitContext){ .name = c->started_as ?: "a.service",
                                      .version = KNOWN_SYSTEMD_VERSION }) == met,
           description);
}

static void try_case(const Case *c) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(pin_done) Pin pin = { 0 };

        parse(c->unit, "", &text);
        (void) pin_make(
                &text,
                &(UnitContext){ .name = c->pinned_as ?: "a.service", .version = KNOWN_SYSTEMD_VERSION },
                &pin);
        is(strv_join(&pin.left_out, " "), c->left_out ?: "", "the pin leaves out no more than it must");

        expect(c, &pin, "", /* met= */ true);
        for (const char *const *more = c->tighter; more && *more; more++)
                expect(c, &pin, *more, /* met= */ true);
        for (const char *const *more = c->looser; more && *more; more++)
                expect(c, &pin, *more, /* met= */ false);
}

static void test_upgrade(void) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(pin_done) Pin pin = { 0 };

        parse("DynamicUser=yes;SystemCallFilter=@system-service;SystemCallFilter=~@privileged;"
              "SystemCallFilter=@chown",
              "RestrictFileSystems=@basic-api @common-block;RestrictNamespaces=~user", &text);
        (void) pin_make(&text, &(UnitContext){ .name = "a.service", .version = 252 }, &pin);
        for (unsigned version = 253; version <= KNOWN_KEYS_VERSION; version++)
                ok(pin_is_met(&pin.values, &text, &(UnitContext){ .name = "a.service", .version = version }),
                   "a pin from systemd 252 is met after an upgrade");
}

static void test_spelling(void) {
        const UnitContext unit = { .name = "a@.service", .version = KNOWN_SYSTEMD_VERSION };
        static const char former[] = "[Service]\nX-SandboxCheckRequire=MemoryMax=1024M\n"
                                     "X-SandboxCheckRequire=\"InaccessiblePaths=/a\\\\ b/\"\n"
                                     "X-SandboxCheckRequire=PrivateTmp=yes\n";
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(pin_done) Pin pin = { 0 };

        parse("TasksMax=50%;MemoryMax=1024M;InaccessiblePaths=\"/a b\" -%t/%i", "", &text);
        unit_text_parse(&text, "/a@.service.d/" DROP_IN_NAME, former, strlen(former));
        (void) pin_make(&text, &unit, &pin);

        ok(strv_contains(&pin.values, "TasksMax=50%"), "a share is pinned as a share");
        ok(strv_contains(&pin.values, "InaccessiblePaths=%t/%i"),
           "specifiers are pinned as they were written");
        is(strv_join(&pin.given_up, " "), "PrivateTmp=yes",
           "a new pin gives up what is gone, and not what an older release spelt differently");
}

/* A pin leaves out a value that it wrote wrongly. So it may leave out only what another setting can cancel,
 * and unknown file systems. */
static void test_random_units(void) {
        const UnitContext unit = { .name = "a-b@c.service", .version = KNOWN_SYSTEMD_VERSION };
        _cleanup_(strv_done) Strv lost = { 0 };
        uint64_t seed = 1;

        for (unsigned i = 0; i < RANDOM_UNITS; i++) {
                _cleanup_free_ char *data = random_unit(&seed);
                _cleanup_(unit_text_done) UnitText text = { 0 };
                _cleanup_(pin_done) Pin pin = { 0 };

                unit_text_parse(&text, "/a.service", data, strlen(data));
                if (pin_make(&text, &unit, &pin) < 0 || !pin_is_met(&pin.values, &text, &unit))
                        strv_add(&lost, data);

                STRV_FOREACH(value, &pin.left_out) {
                        const char *start = *value + (**value == '"');
                        _cleanup_free_ char *key = xstrndup(start, strcspn(start, "="));

                        if (!word_in(key,
                                     "ReadOnlyPaths InaccessiblePaths NoExecPaths IPAddressDeny "
                                     "SocketBindDeny RestrictFileSystems"))
                                strv_add_unique(&lost, *value);
                }
        }
        is(strv_join(&lost, "\n"), "", "random units meet their pins, and each setting is in them");
}

int main(void) {
        FOREACH_ELEMENT(c, cases)
                try_case(c);
        test_upgrade();
        test_spelling();
        test_random_units();
        return 0;
}
