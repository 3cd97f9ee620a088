/* SPDX-License-Identifier: MIT */

/* Which settings take a service off inspect's list of those without a sandbox. */

#include "generator/lib/model/from-text.h"
#include "hook/cli/inspect/confinement.h"
#include "tap.h"

static void expect(bool wanted, const char *setting) {
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", setting),
                            *description = xformat("%s is %s sandbox", setting, wanted ? "a" : "no");
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        bool was_read = false;

        unit_text_parse(&text, "a.service", data, strlen(data));
        sandbox_from_text(&text,
                          &(UnitContext){ .name = "a.service", .scope = SCOPE_SYSTEM, .version = 258 }, &s);
        FOREACH_ELEMENT(each, s.settings)
                was_read = was_read || each->on;
        ok(was_read && sandbox_confines(&s) == wanted, description);
}

int main(void) {
        FOREACH_STRING(setting, "BindReadOnlyPaths=/dev/log", "BindReadOnlyPaths=/srv/a.conf:/etc/a.conf",
                       "BindReadOnlyPaths=/srv:/mnt", "BindPaths=/srv", "BindPaths=/", "ReadWritePaths=/var",
                       "ExecPaths=/usr", "MountImages=/a.raw:/mnt", "ExtensionImages=/a.raw",
                       "ExtensionDirectories=/a", "PrivateMounts=yes", "MountFlags=slave",
                       "IPAddressAllow=localhost", "SocketBindAllow=80", "SystemCallErrorNumber=EPERM",
                       "DelegateNamespaces=net", "BPFDelegateMaps=any", "AppArmorProfile=unconfined",
                       "SELinuxContext=system_u:system_r:unconfined_service_t:s0",
                       "AmbientCapabilities=CAP_NET_RAW", "SecureBits=keep-caps", "User=daemon",
                       "UMask=0077", "MemoryMax=1G", "LimitNOFILE=100", "Delegate=yes")
                expect(false, setting);

        FOREACH_STRING(setting, "BindReadOnlyPaths=/dev/log /etc", "BindReadOnlyPaths=/",
                       "BindPaths=/srv/jail:/", "ReadOnlyPaths=/srv", "TemporaryFileSystem=/var",
                       "ProtectSystem=yes", "PrivateTmp=yes", "RootDirectory=/srv", "DeviceAllow=/dev/null",
                       "IPAddressDeny=any", "SocketBindDeny=any", "SystemCallFilter=~@swap",
                       "AppArmorProfile=a", "NoNewPrivileges=yes", "DynamicUser=yes",
                       "CapabilityBoundingSet=", "NetworkNamespacePath=/run/netns/a")
                expect(true, setting);
        return 0;
}
