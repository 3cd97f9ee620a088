/* SPDX-License-Identifier: MIT */

/* The text rules. test-against-systemd.c holds the parser behind them against systemd itself. */

#include "generator/lib/model/from-text.h"
#include "generator/lib/policy/text/lint.h"
#include "hook/manager/from-properties.h"
#include "hook/manager/setting-value.h"
#include "tap.h"

typedef struct Case {
        const char *lines; /* They begin at line 2 of a.service. After "\n>PATH\n" another file follows. */
        const char *found; /* Every WARN and FAIL, as "STATUS code Directive:line" with ", " between. */
        const char *says;  /* in one of them */
        unsigned version;  /* 252 unless given */
        bool partial, placeholders, assumed, socket, user;
        const char *loaded; /* The manager's properties, a row a line: the name, and fields after tabs. */
} Case;

/* clang-format off */
#define CLEAN(text, ...) { .lines = (text), .found = "", __VA_ARGS__ }
#define FINDS(text, findings, ...) { .lines = (text), .found = (findings), __VA_ARGS__ }
#define REJECTED(key, value) FINDS(key "=" value, "FAIL rejected-value " key ":2")

static const Case cases[] = {
        CLEAN("ProtectSystem=strict\nPrivateTmp=TRUE\nUMask=77\nOOMScoreAdjust=-1000"),
        CLEAN("MemoryMax=1.5G\nMemoryHigh=1G 512M\nMemorySwapMax=0\nMemoryMin=12.5%\nTasksMax=0x10"),
        CLEAN("LimitCPU=1min 30s:2h\nLimitNICE=+5:-5\nLimitAS=4G:infinity\nCPUQuota=250%\nAllowedCPUs=0-3,7"),
        CLEAN("ReadOnlyPaths=-+/a \"/b c\" %t/d /100%%\nBindPaths=-/a:/b:norbind\nTemporaryFileSystem=/a:ro,size=1M"),
        CLEAN("BindPaths=\"/a:b\":/c  /d\\:e"),
        CLEAN("SystemCallFilter=~@mount:EPERM ptrace:1 riscv_hwprobe mmap2 listmount\nSystemCallErrorNumber=eperm"),
        CLEAN("IPAddressDeny=any\nIPAddressAllow=localhost 10.0.0.0/8 ::1\nSocketBindDeny=ipv6:udp:1-9"),
        CLEAN("CapabilityBoundingSet=cap_chown 12\nRestrictAddressFamilies=none\nDeviceAllow=char-rtc r"),
        CLEAN("Restart=always\nSystemCallLog=@mount\nStartupMemoryMax=1G\nMountAPIVFS=yes\nRestrat=no", .version = 257),
        CLEAN("Requires=a.service\nDocumentation=man:a\nWantedBy=a.target\nDefaultDependencies=no"),
        CLEAN("[X-Notes]\nProtectHome=yes"),
        CLEAN(" # PrivateTmp=maybe\n ; ProtectSytem=strict\nX-PrivateTmp=maybe"),
        CLEAN("ReadOnlyPaths=/srv \\\n # and also\n /media\nReadOnlyDirectories=/opt"),
        CLEAN("MountFlags=slave\nMountFlags="),
        CLEAN("CapabilityBoundingSet=\"\"\nAmbientCapabilities=''"),
        CLEAN("LimitCPU=.5s"), CLEAN("LimitRTTIME=1: infinity"),
        CLEAN("IOReadBandwidthMax=/dev/vda 5M\nIOWriteIOPSMax=/var/lib 1K\nMountImages=-/a.raw:/b:ro"),
        CLEAN("SocketBindDeny=TCP:80"),

        /* A mistake that a later line makes up for */
        CLEAN("ProtectHome=yess\nProtectHome=yes"),
        CLEAN("MemoryMax=100MB\n>a.service.d/b.conf\n[Service]\nMemoryMax=100M"),
        CLEAN("CapabilityBoundingSet=CAP_CHOWM\nCapabilityBoundingSet=CAP_CHOWN"),
        CLEAN("InaccessiblePaths=relative\nInaccessiblePaths=\nInaccessiblePaths=/a"),
        CLEAN("ReadOnlyPath=/a\nReadOnlyPaths=/b /a"),

        /* Keys */
        FINDS("ProtectSytem=full", "FAIL unknown-key ProtectSystem:2",
              .says = "[FAIL] protect_system                   (ProtectSystem): there is no key ProtectSytem=, so "
                      "systemd drops the line (a.service:2). Did you mean ProtectSystem=?"),
        FINDS("privatetmp=yes", "FAIL unknown-key PrivateTmp:2"),
        FINDS("PrivateHome=yes", "FAIL unknown-key ProtectHome:2"),
        FINDS("NoNewPrivs=yes", "FAIL unknown-key NoNewPrivileges:2"),
        FINDS("SysCallFilter=@system-service", "FAIL unknown-key SystemCallFilter:2"),
        FINDS("MaxMemory=1G", "FAIL unknown-key MemoryMax:2"),
        FINDS("ReadOnlyPath=/a\nReadOnlyPaths=/b", "FAIL unknown-key ReadOnlyPaths:2"),
        FINDS("Capabilities=cap_chown", "FAIL unknown-key CapabilityBoundingSet:2"),
        FINDS("ProtectEverything=yes", "FAIL unknown-key ProtectEverything:2"),
        FINDS("[Install]\nPrivateTmp=yes", "FAIL wrong-section PrivateTmp:3", .says = "Move it to [Service]"),
        FINDS("[service]\nPrivateTmp=yes", "FAIL wrong-section PrivateTmp:3"),
        FINDS("PrivateTmp yes", "FAIL missing-equals PrivateTmp:2"),
        FINDS("ReadOnlyPaths=/a\n  /b", "FAIL missing-backslash ReadOnlyPaths:3"),
        FINDS("Environment=A=b \\\nPrivateTmp=yes", "FAIL stray-backslash PrivateTmp:3"),
        FINDS("PrivateTmp=yes \\\nEnvironment=TOKEN=secret", "FAIL stray-backslash PrivateTmp:2"),
        FINDS("ExecStart=/bin/a -p \\\nPrivateTmp=yes", "WARN stray-backslash PrivateTmp:3"),
        FINDS("[Service] x\nPrivateTmp=yes", "FAIL file-not-read X-SandboxCheck:2, FAIL file-not-read PrivateTmp:3"),

        /* Values */
        FINDS("PrivateTmp=yes # why", "FAIL trailing-comment PrivateTmp:2"),
        FINDS("ReadOnlyPaths=/a ; and not b c", "FAIL trailing-comment ReadOnlyPaths:2"),
        FINDS("ReadOnlyPaths=/a \"/b", "FAIL unclosed-quote ReadOnlyPaths:2"),
        FINDS("CapabilityBoundingSet=CAP_KILL \"CAP_CHOWN", "FAIL unclosed-quote CapabilityBoundingSet:2", .version = 253),
        FINDS("CapabilityBoundingSet=CAP_KILL \"CAP_CHOWN", "", .version = 254),
        FINDS("SystemCallFilter=~@mount ~@swap", "FAIL misplaced-tilde SystemCallFilter:2"),
        FINDS("ProtectSystem=yes\nProtectSystem=Strict", "FAIL rejected-value ProtectSystem:3", .says = "Did you mean strict?"),
        FINDS("ReadOnlyPaths=/a +-/b", "FAIL rejected-value ReadOnlyPaths:2", .says = "\"+-/b\""),
        FINDS("CapabilityBoundingSet=~CAP_SYS_ADMN", "FAIL rejected-value CapabilityBoundingSet:2", .says = "mean CAP_SYS_ADMIN?"),
        FINDS("SystemCallFilter=~ptarce", "FAIL rejected-value SystemCallFilter:2", .says = "Did you mean ptrace?"),
        FINDS("SystemCallFilter=~privileged", "FAIL rejected-value SystemCallFilter:2", .says = "Did you mean @privileged?"),
        FINDS("SystemCallArchitectures=x86_64", "FAIL rejected-value SystemCallArchitectures:2", .says = "Did you mean x86-64?"),
        FINDS("SystemCallFilter=~call_of_the_future", "WARN unknown-value SystemCallFilter:2"),
        REJECTED("PrivateTmp", "\"yes\""), REJECTED("PrivateNetwork", "enabled"), REJECTED("ProtectProc", "yes"),
        REJECTED("ProtectHome", "readonly"), REJECTED("MemoryMax", "512MB"), REJECTED("MemoryMax", "512m"),
        REJECTED("MemoryMax", "0"), REJECTED("CPUQuota", "50"), REJECTED("CPUWeight", "20000"),
        REJECTED("LimitNOFILE", "2048:1024"), REJECTED("LimitNOFILE", "64K"), REJECTED("LimitCPU", "5.s"),
        REJECTED("UMask", "0088"), REJECTED("ReadOnlyPaths", "/a/../b"), REJECTED("ReadOnlyPaths", "/a var/lib"),
        CLEAN("ReadOnlyPaths=/../../a /..", .version = 255),
        FINDS("ReadOnlyPaths=/../a", "FAIL rejected-value ReadOnlyPaths:2", .version = 254),
        REJECTED("ReadOnlyPaths", "%i/../a"), REJECTED("ReadOnlyPaths", "/a/%z"), REJECTED("ReadOnlyPaths", "%p"),
        REJECTED("BindPaths", "/a:/b:ro"), REJECTED("IPAddressDeny", "example.org"), REJECTED("IPAddressDeny", "10.0.0.0/33"),
        REJECTED("SocketBindDeny", "tcp:ipv4"), REJECTED("DeviceAllow", "/dev/a /dev/b"),
        REJECTED("CapabilityBoundingSet", "CAP_CHOWN,CAP_KILL"), REJECTED("RestrictNamespaces", "~user mount"),
        REJECTED("RestrictAddressFamilies", "AF_INET4"), REJECTED("SystemCallFilter", "mount:EPERM"),
        REJECTED("IOReadBandwidthMax", "/dev/vda 5MB/s"), REJECTED("IOReadIOPSMax", "100"), REJECTED("MountImages", "/a.raw"),
        REJECTED("MountImages", "/a.raw:/b:rooot:ro"), REJECTED("BindPaths", "/a:/b: /c"), REJECTED("AllowedCPUs", "3-1"),
        REJECTED("SystemCallErrorNumber", "-"),
        REJECTED("IPEgressFilterPath", "filter"), REJECTED("BPFProgram", "/sys/fs/bpf/a"),

        /* Empty lines */
        FINDS("RestrictAddressFamilies=", "WARN empty-value RestrictAddressFamilies:2"),
        FINDS("ProtectHome=yes\nProtectHome=", "WARN empty-value ProtectHome:3"),
        FINDS("ProtectHome=", "WARN empty-value ProtectHome:2", .partial = true),
        CLEAN("ProtectHome=\nReadWritePaths=\nIPAddressDeny=\nDeviceAllow="),
        CLEAN(">a.service.d/b.conf\n[Service]\nRestrictAddressFamilies=\nSystemCallFilter="),
        CLEAN("RestrictAddressFamilies=", .partial = true),
        CLEAN("PrivateMounts=yes\nPrivateMounts=", .version = 254),

        /* Order */
        FINDS("SystemCallFilter=~@swap\nSystemCallFilter=@system-service", "WARN allow-after-deny SystemCallFilter:3"),
        CLEAN("SystemCallFilter=~@swap chroot:EPERM\nSystemCallFilter=swapoff chroot"),
        FINDS("SystemCallFilter=~@swap\nSystemCallFilter=swapoff read", "WARN allow-after-deny SystemCallFilter:3"),
        CLEAN("RestrictNamespaces=~net user\nRestrictNamespaces=net"),
        FINDS("CapabilityBoundingSet=~CAP_SYS_ADMIN\nCapabilityBoundingSet=CAP_CHOWN", "WARN allow-after-deny CapabilityBoundingSet:3"),
        FINDS("CapabilityBoundingSet=~CAP_SYS_BOOT\nCapabilityBoundingSet=~CAP_MAC_*", "FAIL rejected-value CapabilityBoundingSet:3",
              .says = "resets the set, so CAP_SYS_BOOT is back ("),
        FINDS("CapabilityBoundingSet=~CAP_KILL CAP_MKNOD CAP_LEASE\nCapabilityBoundingSet=~A\nCapabilityBoundingSet=~CAP_MKNOD",
              "FAIL rejected-value CapabilityBoundingSet:3", .says = "so CAP_KILL, CAP_LEASE are back ("),
        FINDS("CapabilityBoundingSet=~CAP_KILL\nCapabilityBoundingSet=~A\nCapabilityBoundingSet=~B",
              "FAIL rejected-value CapabilityBoundingSet:3, FAIL rejected-value CapabilityBoundingSet:4", .says = "so CAP_KILL is back ("),
        FINDS("CapabilityBoundingSet=~CAP_KILL\nCapabilityBoundingSet=~CAP_MAC_* CAP_LEASE", "FAIL rejected-value CapabilityBoundingSet:3",
              .says = "and drops it ("),
        FINDS("CapabilityBoundingSet=CAP_KILL\nCapabilityBoundingSet=CHOWN", "FAIL rejected-value CapabilityBoundingSet:3", .says = "so CAP_KILL is lost ("),
        FINDS("AmbientCapabilities=~CAP_MAC_*", "FAIL rejected-value AmbientCapabilities:2", .says = " more are granted ("),
        CLEAN("CapabilityBoundingSet=~CAP_CHOWN CAP_KILL\nCapabilityBoundingSet=CAP_CHOWN"),
        CLEAN("SystemCallFilter=~@swap\nSystemCallFilter=chroot", .partial = true),
        FINDS("CapabilityBoundingSet=CAP_CHOWN CAP_KILL\n>a.service.d/b.conf\n[Service]\nCapabilityBoundingSet=CAP_KILL",
              "WARN list-not-replaced CapabilityBoundingSet:2"),
        FINDS("PrivateTmp=yes\n>/etc/service.d/b.conf\n[Service]\nPrivateTmp=no", "FAIL type-wide-override PrivateTmp:2"),
        FINDS("ProtectSystem=strict\n>/etc/service.d/b.conf\n[Service]\nProtectSystem=full", "WARN type-wide-override ProtectSystem:2"),
        CLEAN("PrivateTmp=no\nReadOnlyPaths=/a\n>/etc/service.d/b.conf\n[Service]\nPrivateTmp=yes\nReadOnlyPaths=/b"),
        CLEAN("PrivateTmp=yes\n>a.service.d/b.conf\n[Service]\nPrivateTmp=no"),
        FINDS("SecureBits=noroot\nSecureBits=noroot-locked", "WARN not-loaded SecureBits:2"),
        CLEAN("SecureBits=keep-caps\nSecureBits=\nSecureBits=noroot\nSecureBits=noroot noroot-locked"),
        FINDS("Delegate=no\nDelegate=enabled", "FAIL rejected-value Delegate:3"),

        /* Versions */
        FINDS("PrivateTmp=disconnected", "FAIL needs-newer-systemd PrivateTmp:2"),
        FINDS("PrivatePIDs=yes", "FAIL needs-newer-systemd PrivatePIDs:2", .says = "needs systemd 257"),
        FINDS("PrivateBPF=yes", "FAIL needs-newer-systemd PrivateBPF:2", .version = 257),
        FINDS("PrivateBPF=yes\nProtectHostname=yes:web",
              "WARN needs-newer-systemd PrivateBPF:2, WARN needs-newer-systemd ProtectHostname:3", .version = 257, .assumed = true),
        CLEAN("PrivatePIDs=no"),
        FINDS("SocketBindDeny=0", "FAIL needs-newer-systemd SocketBindDeny:2", .version = 255),
        CLEAN("SocketBindDeny=0", .version = 256),
        FINDS("ProtectHostname=yes:web", "FAIL needs-newer-systemd ProtectHostname:2", .version = 257),
        CLEAN("ProtectHostname=yes:web\nProtectHostname=private:%p.example.org\nBPFDelegateCommands=BPFMapCreate", .version = 258),
        FINDS("ProtectHostname=no:web", "WARN unknown-value ProtectHostname:2", .version = 258),
        CLEAN("RootMStack=/a.mstack\nBindNetworkInterface=vrf0\nCPUSetPartition=isolated", .version = 261),
        CLEAN("BindPaths=/a:/b: /c \"/d e:/f\"", .version = 262),
        FINDS("BindPaths=\"/a:b\"", "WARN unknown-value BindPaths:2", .version = 262),
        FINDS("DelegateNamespaces=mnt user", "WARN unknown-value DelegateNamespaces:2", .version = 262),
        CLEAN("DelegateNamespaces=~user", .version = 262),
        FINDS("MemoryLimit=1G", "FAIL unknown-key MemoryLimit:2", .version = 258),
        FINDS("ProtectSytem=full", "FAIL unknown-key ProtectSystem:2", .version = 262),
        FINDS("ProtectEverything=yes", "WARN newer-key ProtectEverything:2", .version = 300),
        FINDS("ProtectEverything=yes", "WARN newer-key ProtectEverything:2", .version = 300, .loaded = ""),
        FINDS("ProtectSytem=yes", "FAIL unknown-key ProtectSystem:2", .version = 300, .loaded = ""),
        FINDS("ProtectSystemd=yes", "WARN newer-key ProtectSystemd:2", .version = 300, .loaded = "ProtectSystemd"),
        FINDS("ProtectHome=someday\nMemoryMax=some:day", "WARN unknown-value ProtectHome:2, WARN unknown-value MemoryMax:3", .version = 300),

        /* The manager's word */
        CLEAN("PrivateTmp=disconnected", .loaded = "PrivateTmp\tdisconnected"),
        CLEAN("PrivatePIDs=yes", .loaded = "PrivatePIDs\tyes"),
        CLEAN("ProtectHome=someday", .loaded = "ProtectHome\tsomeday"),
        CLEAN("MemoryMax=1G\nMemoryMax=512MB", .loaded = "MemoryMax\t512000000"),
        CLEAN("SocketBindDeny=0", .loaded = "SocketBindDeny\t0\t0\t1\t0"),
        FINDS("CapabilityBoundingSet=~CAP_CHOWN CAP_SYS_ADMN", "FAIL rejected-value CapabilityBoundingSet:2", .version = 262,
              .loaded = "CapabilityBoundingSet\t2199023255550"),
        CLEAN("CapabilityBoundingSet=CAP_CHOWN CAP_NOVEL", .loaded = "CapabilityBoundingSet\t2199023255553"),
        CLEAN("RestrictAddressFamilies=AF_NOVEL", .loaded = "RestrictAddressFamilies\tyes\tAF_NOVEL"),
        FINDS("MemoryMax=1G\nMemoryMax=512MB", "FAIL rejected-value MemoryMax:3", .loaded = "MemoryMax\t1073741824"),
        FINDS("ProtectHome=someday", "FAIL rejected-value ProtectHome:2", .version = 300, .loaded = "ProtectHome\tno"),
        FINDS("ReadOnlyPaths=/a b c", "WARN unknown-value ReadOnlyPaths:2, WARN unknown-value ReadOnlyPaths:2",
              .loaded = "ReadOnlyPaths\t/a\nReadOnlyPaths\t/b"),
        FINDS("ProtectHome=yes", "FAIL not-loaded ProtectHome:2", .loaded = "ProtectHome\tno"),
        FINDS("ReadOnlyPaths=/a %s", "FAIL not-loaded ReadOnlyPaths:2", .loaded = "ReadOnlyPaths\t/a"),
        FINDS("RestrictFileSystems=ext4", "FAIL not-loaded RestrictFileSystems:2", .loaded = "Features\t-BPF_FRAMEWORK"),

        /* Commands */
        FINDS("ProtectHome=yes\nExecStart=-+/bin/a", "FAIL privileged-start ProtectHome:3"),
        FINDS("ProtectHome=yes\nExecStart=/bin/a\nExecStart=\nExecStart=+/bin/a ; +/bin/b", "FAIL privileged-start ProtectHome:5"),
        FINDS("ProtectHome=yes\nExecStart=+/bin/a\nExecStart=/bin/b", "WARN privileged-command ExecStart:3"),
        FINDS("ProtectHome=yes\nExecStart=/bin/a ; \"+/bin/b\"", "WARN privileged-command ExecStart:3"),
        FINDS("ProtectHome=yes\nExecStart=+/bin/a", "WARN privileged-command ExecStart:3", .partial = true),
        FINDS("ProtectHome=yes\nExecStart=+/bin/a\nExecStart=/bin/b", "WARN privileged-command ExecStart:3",
              .loaded = "ProtectHome\tyes\nExecStart\tprivileged\nExecStart\t"),
        FINDS("ProtectHome=yes\nExecStart=+/bin/a", "FAIL privileged-start ProtectHome:3", .loaded = "ProtectHome\tyes\nExecStart\tprivileged"),
        FINDS("ProtectHome=yes\nExecStop=+/bin/a\nExecStop=+/bin/b", "WARN privileged-command ExecStop:4", .says = "and 1 before it"),
        CLEAN("PrivateTmp=yes\nExecStart=/bin/echo a \\; +1 \";\" +2"),
        CLEAN("MemoryMax=1G\nExecStart=+/bin/a"),
        CLEAN("ExecStart=/bin/a -p \\\nB=c\nExecStartPost=!!/bin/b\nUser=a"),
        FINDS("User=a\nExecStart=!/bin/a", "WARN starts-as-root User:3"),
        FINDS("User=a\nExecStart=!/bin/a\nExecStart=/bin/b", "WARN starts-as-root ExecStart:3"),
        FINDS("User=a\nPermissionsStartOnly=yes", "WARN permissions-for-start-only PermissionsStartOnly:3"),
        FINDS("User=a\nPermissionsStartOnly=yes\nPermissionsStartOnly=maybe",
              "WARN rejected-value PermissionsStartOnly:4, WARN permissions-for-start-only PermissionsStartOnly:3"),
        FINDS("RootDirectory=/a\nRootDirectoryStartOnly=yes", "WARN root-for-start-only RootDirectoryStartOnly:3"),

        /* Hardening that lands elsewhere */
        FINDS("User=a\nInaccessiblePaths=%h/.ssh", "WARN specifier-of-manager InaccessiblePaths:3", .says = "%h is /root"),
        FINDS("DynamicUser=yes\nBindPaths=/run/user/%U", "WARN specifier-of-manager BindPaths:3", .says = "%U is 0"),
        CLEAN("InaccessiblePaths=%h/.ssh"),
        CLEAN("User=a\nInaccessiblePaths=/100%%h %S/a"),
        CLEAN("User=a\nInaccessiblePaths=%h/.ssh", .user = true),
        FINDS("ProtectHome=yes\nRemainAfterExit=on\nExecStart=/bin/true\nExecReload=/bin/true", "WARN no-workload ExecStart:4"),
        FINDS("ProtectHome=yes\nRemainAfterExit=on\nExecStart=true\n[Unit]\nWants=b.service", "WARN no-workload ExecStart:4"),
        CLEAN("ProtectHome=yes\nExecStart=/bin/true"),
        FINDS("MemoryMax=1G\nRemainAfterExit=on\nExecStart=/bin/true\nExecReload=/bin/true", "WARN no-workload ExecStart:4"),
        FINDS("MemoryMax=1G\nExecStart=docker run a", "WARN workload-elsewhere ExecStart:3"),
        CLEAN("Delegate=yes\nTasksMax=infinity\nLimitNOFILE=9\nExecStart=docker run a"),
        FINDS("MemoryMax=1G\nExecStart=/bin/su - a -c b", "WARN leaves-cgroup ExecStart:3", .says = "where MemoryMax= does not"),
        FINDS("IPAddressDeny=any\nExecStart=systemd-run --scope b", "WARN leaves-cgroup ExecStart:3"),
        FINDS("TasksMax=9\nExecStart=podman run a", "WARN leaves-cgroup ExecStart:3"),
        CLEAN("TasksMax=9\nExecStart=podman run --cgroups=split a\nExecStart=runuser -u a b"),
        FINDS("ProtectHome=yes\nExecStart=/usr/bin/docker run --rm a", "WARN workload-elsewhere ExecStart:3", .says = "--read-only"),
        FINDS("ProtectHome=yes\nExecStart=/bin/sh -c 'exec docker compose up'", "WARN workload-elsewhere ExecStart:3"),
        FINDS("ProtectHome=yes\nExecStart=-/usr/bin/env A=b systemctl start b", "WARN workload-elsewhere ExecStart:3"),
        FINDS("ProtectHome=yes\nExecStart=systemd-run --wait /bin/b", "WARN workload-elsewhere ExecStart:3"),
        CLEAN("ProtectHome=yes\nExecStart=systemd-run --scope /bin/b"),
        CLEAN("ProtectHome=yes\nExecStart=/usr/bin/docker image prune"),
        CLEAN("ProtectHome=yes\nExecStart=/bin/backup\nExecStart=systemctl restart b"),
        CLEAN("ProtectHome=yes\nExecStart=/bin/sh -c 'systemctl start b && /bin/backup'"),

        /* Settings that the rest of the unit makes useless */
        FINDS("IPAddressAllow=localhost", "WARN no-effect IPAddressAllow:2", .says = "Add IPAddressDeny=any"),
        FINDS("IPAddressDeny=any\nIPAddressDeny=\nIPAddressAllow=localhost", "WARN no-effect IPAddressAllow:4"),
        FINDS("IPAddressAllow=localhost", "WARN no-effect IPAddressAllow:2", .socket = true),
        FINDS("IPAddressAllow=localhost\nIPAdressDeny=any", "FAIL unknown-key IPAddressDeny:3"),
        CLEAN("IPAddressAllow=localhost\nPrivateNetwork=yes", .says = "cuts the network off"),
        CLEAN("IPAddressAllow=localhost", .partial = true),
        CLEAN("IPAddressAllow=localhost\nIPAddressDeny={{ denied }}", .placeholders = true),
        CLEAN("IPAddressAllow=localhost\n{{ more }}", .placeholders = true),
        FINDS("AmbientCapabilities=CAP_NET_BIND_SERVICE\nPrivateUsers=yes", "WARN grant-lost AmbientCapabilities:2", .says = "makes CAP_NET_BIND_SERVICE useless"),
        FINDS("AmbientCapabilities=CAP_SYS_TIME CAP_CHOWN CAP_NET_RAW\nPrivateUsers=identity", "WARN grant-lost AmbientCapabilities:2", .version = 257,
              .says = "makes CAP_NET_RAW, CAP_SYS_TIME useless"),
        FINDS("AmbientCapabilities=CAP_NET_RAW\nPrivateUsers=yes\nPrivateNetwork=yes", "WARN grant-lost AmbientCapabilities:2"),
        CLEAN("AmbientCapabilities=CAP_NET_RAW\nPrivateUsers=yes\nPrivateNetwork=yes", .user = true),
        CLEAN("AmbientCapabilities=CAP_NET_RAW\nPrivateUsers=yes\nPrivateNetwork=yes\nDelegateNamespaces=net", .version = 258),
        CLEAN("AmbientCapabilities=CAP_SYS_CHROOT\nPrivateUsers=yes", .says = "only on what its user namespace"),
        CLEAN("AmbientCapabilities=CAP_NET_BIND_SERVICE\nPrivateUsers=no"),
        CLEAN("AmbientCapabilities=CAP_NET_BIND_SERVICE\nPrivateUsers={{ private }}", .placeholders = true),
        CLEAN("User=a\nSupplementaryGroups=", .says = "drops none of the groups"),

        /* Templates of configuration management */
        CLEAN("MemoryMax={{ memory | default('1G') }}\nReadWritePaths={{ data }} /a/{{ b }}\nUser={{ .User }}", .placeholders = true),
        CLEAN("{% if a == 1 %}\nPrivateTmp={% if b %}yes{% else %}no{% endif %}\n{% endif %}\nProtect{{ c }}=yes", .placeholders = true),
        FINDS("ReadWritePaths={{ data }} relative", "FAIL rejected-value ReadWritePaths:2", .placeholders = true),
        FINDS("MemroyMax={{ memory }}", "FAIL unknown-key MemoryMax:2", .placeholders = true),
        FINDS("MemoryMax={{ memory }}", "FAIL rejected-value MemoryMax:2"),

        /* Sockets */
        CLEAN("IPAddressDeny=any\nListenStream=80\nSmackLabel=a\nSocketUser=a", .socket = true),
        FINDS("IPAddressDeny=all\n[Service]\nIPAddressAllow=any",
              "FAIL wrong-section IPAddressAllow:4, FAIL rejected-value IPAddressDeny:2", .socket = true),
};
/* clang-format on */

static void parse_files(const Case *c, UnitText *text) {
        _cleanup_free_ char *data =
                xformat(">a.service\n[%s]\n%s\n", c->socket ? "Socket" : "Service", c->lines);

        text->is_socket = c->socket;
        for (char *file = data, *next; file; file = next) {
                const char *path = strsep(&file, "\n") + 1;

                next = strstr(file, "\n>");
                unit_text_parse(text, path, file, next ? (size_t) (next++ - file) : strlen(file));
        }
}

static void set_property(LoadedUnit *unit, const char *name, const Rows *rows) {
        const Directive *d = directive_of_property(name);
        LoadedCommands *commands = &unit->state.exec_start;

        (void) map_add_key(&unit->facts.property_names, name);
        if (d)
                setting_read_property(&unit->settings, d, name, rows);

        FOREACH_ROW(row, rows)
                if (streq(name, "Features"))
                        unit->facts.lacks_bpf_framework = strv_contains(row, "-BPF_FRAMEWORK");
                else if (streq(name, "ExecStart"))
                        ARRAY_APPEND(commands->items, commands->n,
                                     (LoadedCommand){
                                             .prefix = strv_contains(row, "privileged") ? PREFIX_PLUS : 0 });
}

/* The rows of one property follow each other. */
static void parse_properties(const char *loaded, LoadedUnit *unit) {
        _cleanup_(strv_done) Strv lines = { 0 };
        _cleanup_(rows_done) Rows rows = { 0 };

        strv_split(&lines, loaded, "\n");
        for (size_t i = 0; i < lines.n; i++) {
                char *rest = lines.items[i];
                const char *name = strsep(&rest, "\t"), *next = startswith(strv_get(&lines, i + 1), name);
                Strv row = { 0 };

                while (rest)
                        strv_add(&row, strsep(&rest, "\t"));
                ARRAY_APPEND(rows.items, rows.n, row);
                if (!next || next[0] != '\t') {
                        set_property(unit, name, &rows);
                        rows_done(&rows);
                }
        }
        loaded_unit_complete(unit);
}

static void lint_case(const Case *c, Report *report) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(sandbox_done) Sandbox written = { 0 }, loaded = { 0 };
        const Lint lint = { .text = &unit.text,
                            .unit = { .name = c->socket ? "a.socket" : "a.service",
                                      .scope = c->user ? SCOPE_USER : SCOPE_SYSTEM,
                                      .version = c->version ?: 252,
                                      .loaded = c->loaded ? &unit.facts : NULL,
                                      .has_placeholders = c->placeholders },
                            .is_partial = c->partial,
                            .version_is_assumed = c->assumed,
                            .written = c->loaded ? &written : NULL,
                            .commands_are_loaded = c->loaded,
                            .report = report };

        loaded_unit_init(&unit, lint.unit.scope, lint.unit.name);
        unit.version = lint.unit.version;
        parse_files(c, &unit.text);
        parse_properties(c->loaded ?: "", &unit);
        sandbox_from_text(&unit.text, &lint.unit, &written);
        sandbox_init(&loaded, lint.unit.scope, lint.unit.version);
        sandbox_from_properties(&unit, &written, &loaded);
        lint_unit(&lint, c->loaded ? &loaded : &written);
}

int main(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_free_ char *lines = escape_unprintable(c->lines),
                                    *name = xformat("%s: %s", lines, isempty(c->found) ? "clean" : c->found);
                _cleanup_(report_done) Report report = { 0 };
                bool said = !c->says;
                Buffer found = { 0 };

                lint_case(c, &report);
                FOREACH_FINDING(f, &report) {
                        _cleanup_free_ char *line = finding_format(f);

                        if (f->status >= STATUS_WARN)
                                buffer_addf(&found, "%s%s %s %s:%u", found.text ? ", " : "",
                                            status_to_string(f->status), codes[f->code].name ?: "(no code)",
                                            f->directive, f->line);
                        if (strstr(line, "secret") || (f->status == STATUS_FAIL && !f->fix))
                                buffer_addf(&found, " (leaks, or has no fix: %s)", line);
                        said = said || strstr(line, c->says);
                }
                if (!said)
                        buffer_addf(&found, " (does not say %s)", c->says);
                is(buffer_finish(&found), c->found, name);
        }
        return 0;
}
