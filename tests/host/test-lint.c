/* SPDX-License-Identifier: MIT */

/* The static findings. The guest's dropped-lines group holds such cases against systemd itself. */

#include "probe/finding/settle.h"
#include "probe/rules/text/lint.h"
#include "tap.h"

static const struct {
        const char *lines;
        const char *worst; /* The last finding that is a WARN or FAIL contains this. NULL if there is to be
                              none. */
        unsigned version;
} cases[] = {
        { "ProtectSystem=strict\nPrivateTmp=TRUE\nUMask=77\nOOMScoreAdjust=-1000", NULL, 252 },
        { "MemoryMax=1.5G\nMemoryHigh=1G 512M\nMemorySwapMax=0\nMemoryMin=12.5%\nTasksMax=0x10", NULL, 252 },
        { "LimitCPU=1min 30s:2h\nLimitNICE=+5:-5\nLimitAS=4G:infinity\nCPUQuota=250%\nAllowedCPUs=0-3,7",
          NULL, 252 },
        { "ReadOnlyPaths=-+/a \"/b c\" %t/d "
          "/100%%\nBindPaths=-/a:/b:norbind\nTemporaryFileSystem=/a:ro,size=1M",
          NULL, 252 },
        { "SystemCallFilter=~@mount:EPERM ptrace:1 riscv_hwprobe mmap2 "
          "listmount\nSystemCallErrorNumber=eperm",
          NULL, 252 },
        { "IPAddressDeny=any\nIPAddressAllow=localhost 10.0.0.0/8 ::1\nSocketBindDeny=ipv6:udp:1-9", NULL,
          252 },
        { "CapabilityBoundingSet=cap_chown 12\nRestrictAddressFamilies=none\nDeviceAllow=char-rtc r", NULL,
          252 },
        { "Restart=always\nSystemCallLog=@mount\nStartupMemoryMax=1G\nMountAPIVFS=yes\nRestrat=no", NULL,
          257 },
        { "ExecStart=/bin/a -p \\\nB=c\nExecStartPost=!!/bin/b\nUser=a", NULL, 252 },
        { "ProtectHome=yess\nProtectHome=yes", NULL, 252 },
        { "CapabilityBoundingSet=CAP_CHOWM\nCapabilityBoundingSet=CAP_CHOWN", NULL, 252 },
        { "InaccessiblePaths=relative\nInaccessiblePaths=\nInaccessiblePaths=/a", NULL, 252 },
        { "CapabilityBoundingSet=~CAP_CHOWN CAP_KILL\nCapabilityBoundingSet=CAP_CHOWN", NULL, 252 },
        { "Requires=a.service\nDocumentation=man:a\nWantedBy=a.target\nDefaultDependencies=no", NULL, 252 },
        { "[X-Notes]\nProtectHome=yes", NULL, 252 },

        { "ProtectSytem=full",
          "[FAIL] protect_system                   (ProtectSystem): there is no key ProtectSytem=, so "
          "systemd drops the line (a.service:2). Did you mean ProtectSystem=?",
          252 },
        { "privatetmp=yes", "Did you mean PrivateTmp=?", 252 },
        { "PrivateHome=yes", "Did you mean ProtectHome=?", 252 },
        { "NoNewPrivs=yes", "Did you mean NoNewPrivileges=?", 252 },
        { "SysCallFilter=@system-service", "Did you mean SystemCallFilter=?", 252 },
        { "MaxMemory=1G", "Did you mean MemoryMax=?", 252 },
        { "Capabilities=cap_chown", "Did you mean CapabilityBoundingSet=?", 252 },
        { "CapabilityBoundingSet=~CAP_SYS_ADMIN\nCapabilityBoundingSet=CAP_CHOWN",
          "Put the allow list first", 252 },
        { "ProtectEverything=yes", "[FAIL] unknown_key", 252 },
        { "ProtectEverything=yes", "[WARN] unknown_key", 300 },
        { "[Install]\nPrivateTmp=yes", "Move it to [Service]", 252 },
        { "[service]\nPrivateTmp=yes", "Move it to [Service]", 252 },
        { "PrivateTmp yes", "has no \"=\"", 252 },
        { "ReadOnlyPaths=/a\n  /b", "seems to continue ReadOnlyPaths=", 252 },
        { "Environment=A=b \\\nPrivateTmp=yes",
          "swallows PrivateTmp=, so systemd drops the line (a.service:3)", 252 },
        { "PrivateTmp=yes \\\nEnvironment=TOKEN=secret", "a stray backslash", 252 },
        { "PrivateTmp=yes # why", "no trailing comments", 252 },
        { "PrivateTmp=\"yes\"", "[FAIL]", 252 },
        { "ProtectSystem=Strict", "Did you mean strict?", 252 },
        { "ProtectProc=yes", "[FAIL]", 252 },
        { "PrivateTmp=disconnected", "systemd 252 does not know", 252 },
        { "PrivatePIDs=yes", "needs systemd 257", 252 },
        { "PrivateBPF=yes", "needs systemd 258", 257 },
        { "ProtectHome=someday", "[WARN]", 300 },
        { "MemoryMax=512MB", "[FAIL]", 252 },
        { "MemoryMax=512m", "[FAIL]", 252 },
        { "MemoryMax=0", "[FAIL]", 252 },
        { "CPUQuota=50", "[FAIL]", 252 },
        { "CPUWeight=20000", "[FAIL]", 252 },
        { "LimitNOFILE=2048:1024", "[FAIL]", 252 },
        { "LimitNOFILE=64K", "[FAIL]", 252 },
        { "UMask=0088", "[FAIL]", 252 },
        { "ReadOnlyPaths=/a +-/b", "\"+-/b\"", 252 },
        { "ReadOnlyPaths=/a/../b", "[FAIL]", 252 },
        { "ReadOnlyPaths=/a \"/b", "a quote is not closed", 252 },
        { "BindPaths=/a:/b:ro", "[FAIL]", 252 },
        { "IPAddressDeny=example.org", "[FAIL]", 252 },
        { "IPAddressDeny=10.0.0.0/33", "[FAIL]", 252 },
        { "SocketBindDeny=tcp:ipv4", "[FAIL]", 252 },
        { "DeviceAllow=/dev/a /dev/b", "[FAIL]", 252 },
        { "CapabilityBoundingSet=CAP_CHOWN,CAP_KILL", "[FAIL]", 252 },
        { "CapabilityBoundingSet=~CAP_SYS_ADMN", "Did you mean CAP_SYS_ADMIN?", 252 },
        { "RestrictNamespaces=~user mount", "[FAIL]", 252 },
        { "RestrictAddressFamilies=AF_INET4", "[FAIL]", 252 },
        { "RestrictAddressFamilies=", "an empty value means no restriction", 252 },
        { "SystemCallFilter=~@mount ~@swap", "only a line's first character", 252 },
        { "SystemCallFilter=~ptarce", "Did you mean ptrace?", 252 },
        { "SystemCallFilter=~privileged", "Did you mean @privileged?", 252 },
        { "SystemCallFilter=~call_of_the_future", "[WARN]", 252 },
        { "SystemCallFilter=mount:EPERM", "[FAIL]", 252 },
        { "SystemCallFilter=~@swap\nSystemCallFilter=@system-service", "Put the allow list first", 252 },
        { "SystemCallArchitectures=x86_64", "Did you mean x86-64?", 252 },
        { "ProtectHome=yes\nExecStart=-+/bin/a", "runs without ProtectHome=", 252 },
        { "User=a\nExecStart=!/bin/a", "[WARN] user", 252 },
        { "User=a\nPermissionsStartOnly=yes", "[FAIL] permissions_start_only", 252 },
        { "RootDirectory=/a\nRootDirectoryStartOnly=yes", "[FAIL] root_directory_start_only", 252 },
        { "X-SandboxCheck=maybe", "[FAIL] opt_in", 252 },
};

int main(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines),
                                    *name = escape_unprintable(c->lines), *worst = NULL;
                _cleanup_(unit_text_done) UnitText text = { 0 };
                _cleanup_(report_done) Report report = { 0 };
                _cleanup_(table_done) Table promises = { 0 };
                bool leaked = false;

                unit_text_parse(&text, "a.service", data, strlen(data));
                lint_unit(&(Lint){ .text = &text,
                                   .unit.version = c->version,
                                   .report = &report,
                                   .promises = &promises });
                policy_settle(&(Policy){ 0 }, SIGHT_PARTIAL, &report);

                FOREACH_FINDING(f, &report) {
                        leaked = leaked || strstr(f->seen, "secret");
                        if (f->status >= STATUS_WARN)
                                replace_string(&worst, finding_format(f));
                }

                if (!ok(!leaked && (c->worst ? worst && strstr(worst, c->worst) : !worst), name))
                        printf("#   got: %s\n", worst ?: "nothing");
        }
        return 0;
}
