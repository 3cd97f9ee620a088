#!/bin/bash
# X-SandboxCheckRequire= and --require=: "at least as strict" for each kind of value, and settings that cancel others.
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

# Each row is a unit: the outcome | the requirement | the unit's lines, with ";" between them.
n=0
while IFS='|' read -r outcome requirement settings; do
    [[ $outcome && $outcome != \#* ]] || continue
    IFS=';' read -ra lines <<<"$settings"
    service "table/$((++n + 100)).service" X-SandboxCheck=yes "X-SandboxCheckRequire=$requirement" "${lines[@]}"
    wanted[n]=$outcome described[n]="${requirement:-nothing}, of ${settings:-nothing}"
done <<'END'
# Switches and levels
met|PrivateTmp|PrivateTmp=true
missing|PrivateTmp|
missing|PrivateTmp|PrivateTmp=yes;PrivateTmp=no
met|PrivateTmp=yes|PrivateTmp=disconnected
weaker|PrivateTmp=disconnected|PrivateTmp=yes
met|NoNewPrivileges=on|NoNewPrivileges=1
met|ProtectSystem|ProtectSystem=yes
met|ProtectSystem=full|ProtectSystem=strict
weaker|ProtectSystem=full|ProtectSystem=true
met|ProtectHome=read-only|ProtectHome=tmpfs
met|ProtectHome=tmpfs|ProtectHome=yes
weaker|ProtectHome=yes|ProtectHome=read-only
met|ProtectControlGroups=yes|ProtectControlGroups=strict
weaker|ProtectControlGroups=yes|ProtectControlGroups=private
weaker|ProtectControlGroups=private|ProtectControlGroups=yes
met|ProtectProc=invisible|User=a;ProtectProc=ptraceable
weaker|ProtectProc=invisible|User=a;ProtectProc=noaccess
weaker|PrivateUsers=yes|PrivateUsers=identity
weaker|DevicePolicy=strict|DevicePolicy=closed
met|NotifyAccess=main|
weaker|NotifyAccess=main|NotifyAccess=all
met|Delegate=no|
weaker|Delegate=no|Delegate=yes
missing weaker|PrivateTmp,ProtectSystem=strict|ProtectSystem=full
# What other settings imply
met|ProtectSystem=strict ProtectHome=read-only PrivateTmp NoNewPrivileges RestrictSUIDSGID RemoveIPC User Group|DynamicUser=yes
weaker|ProtectHome=yes|DynamicUser=yes
met|DevicePolicy=closed CapabilityBoundingSet=~CAP_MKNOD SystemCallFilter=~@raw-io|PrivateDevices=yes
missing|CapabilityBoundingSet=~CAP_SYS_ADMIN|PrivateDevices=yes
missing|CapabilityBoundingSet|PrivateDevices=yes
met|SystemCallFilter=~@clock @mount|ProtectClock=yes;SystemCallFilter=~@mount
met|PrivateMounts=yes|ProtectHome=yes
missing|PrivateMounts|NoNewPrivileges=yes
weaker|DynamicUser=yes|DynamicUser=yes;User=root
# A bare name wants a value that restricts something
met|LimitCORE UMask|LimitCORE=0:infinity;UMask=0002
weaker weaker weaker weaker|LimitCORE UMask RootDirectory AppArmorProfile|LimitCORE=infinity;UMask=0;RootDirectory=/;AppArmorProfile=unconfined
missing|CapabilityBoundingSet|CapabilityBoundingSet=~
# Names
met|User|User=web
weaker|User|User=0
missing|User|
weaker|User=web|User=other
met|SupplementaryGroups=adm tty|SupplementaryGroups=tty
weaker|SupplementaryGroups=|SupplementaryGroups=tty
weaker|AppArmorProfile=web|AppArmorProfile=-web
# Amounts
met|MemoryMax=1G|MemoryMax=1024M
weaker|MemoryMax=1G|MemoryMax=1025M
missing|MemoryMax|MemoryMax=infinity
met|MemoryMax=50%|MemoryMax=20%
open|MemoryMax=1G|MemoryMax=1%
weaker|MemoryMin=1G|MemoryMin=1M
met|TasksMax=100 CPUQuota=50%|TasksMax=10;CPUQuota=50%
weaker|CPUQuota=50%|CPUQuota=200%
met|LimitCORE=0|LimitCORE=0
weaker|LimitCORE=0|LimitCORE=0:infinity
weaker|LimitNOFILE=10:100|LimitNOFILE=100
met|UMask=0027|UMask=0077
weaker|UMask=0027|UMask=0072
weaker|OOMScoreAdjust=0|OOMScoreAdjust=-500
met|AllowedCPUs=0-3,7|AllowedCPUs=1 2 7
weaker|AllowedCPUs=0-3,7|AllowedCPUs=3-7
met|"IOReadBandwidthMax=/dev/sda 5M"|IOReadBandwidthMax=/dev/sda 1M
weaker|IOReadBandwidthMax=/dev/sda 5M|IOReadBandwidthMax=/dev/sda 9M
# Sets
met|CapabilityBoundingSet=CAP_CHOWN CAP_KILL|CapabilityBoundingSet=CAP_KILL
met|CapabilityBoundingSet=~CAP_SYS_ADMIN|CapabilityBoundingSet=
weaker|CapabilityBoundingSet=|CapabilityBoundingSet=CAP_KILL
weaker|CapabilityBoundingSet=~CAP_SYS_ADMIN CAP_BPF|CapabilityBoundingSet=~CAP_SYS_ADMIN
met|AmbientCapabilities=|
weaker|AmbientCapabilities=CAP_KILL|AmbientCapabilities=CAP_CHOWN
met|SecureBits=noroot|SecureBits=noroot noroot-locked
weaker|SecureBits=noroot noroot-locked|SecureBits=noroot
met|RestrictNamespaces=~user|RestrictNamespaces=net
weaker|RestrictNamespaces=yes|RestrictNamespaces=~user
met|RestrictAddressFamilies=AF_UNIX AF_INET|RestrictAddressFamilies=AF_UNIX
met|RestrictAddressFamilies=AF_UNIX|RestrictAddressFamilies=none
weaker|RestrictAddressFamilies=AF_UNIX|RestrictAddressFamilies=~AF_INET
met|RestrictAddressFamilies=~AF_PACKET|RestrictAddressFamilies=AF_UNIX
weaker|RestrictAddressFamilies=~AF_PACKET|RestrictAddressFamilies=AF_UNIX AF_PACKET
weaker|RestrictAddressFamilies=~AF_PACKET AF_NETLINK|RestrictAddressFamilies=~AF_PACKET
met|SystemCallFilter=@system-service|SystemCallFilter=@system-service;SystemCallFilter=~@privileged
weaker|SystemCallFilter=@system-service|SystemCallFilter=@system-service mount
weaker|SystemCallFilter=@system-service|SystemCallFilter=~@mount
met|SystemCallFilter=~@mount,@reboot|SystemCallFilter=@system-service
met|SystemCallFilter=~mount|SystemCallFilter=~@mount:EPERM
weaker|SystemCallFilter=~@mount|SystemCallFilter=~@mount;SystemCallFilter=chroot
missing|SystemCallFilter=~@mount|
met|SystemCallArchitectures=native x86|SystemCallArchitectures=native
weaker|SystemCallArchitectures=native|SystemCallArchitectures=native x86
weaker|SystemCallErrorNumber=EPERM|SystemCallErrorNumber=EIO
met|IPAddressDeny=10.1.0.0/16|IPAddressDeny=10.0.0.0/8
weaker|IPAddressDeny=any|IPAddressDeny=0.0.0.0/0
met|IPAddressDeny=any IPAddressAllow=localhost|IPAddressDeny=any;IPAddressAllow=127.0.0.1
weaker|IPAddressAllow=10.0.0.0/9|IPAddressAllow=10.128.0.0/9
met|IPAddressDeny=any|IPAddressDeny=0.0.0.0/1 128.0.0.0/1 ::/0
weaker|IPAddressDeny=10.0.0.0/8|IPAddressDeny=10.0.0.0/9 10.128.0.1
weaker|IPAddressDeny=fe80::1|IPAddressDeny=any;IPAddressAllow=link-local
met|IPAddressDeny=255.255.255.255|IPAddressDeny=any;IPAddressAllow=::/1 255.255.255.254
met|SocketBindDeny=any|SocketBindDeny=tcp;SocketBindDeny=udp
weaker|SocketBindDeny=any|SocketBindDeny=ipv4
weaker|SocketBindDeny=tcp:80|SocketBindDeny=any;SocketBindAllow=1-1024
met|SocketBindDeny=tcp:80|SocketBindDeny=any
met|SocketBindAllow=tcp:80-90|SocketBindAllow=ipv4:tcp:90
weaker|SocketBindAllow=tcp:80-90|SocketBindAllow=tcp:90-91
# Paths
met|ReadOnlyPaths=/etc/ssh /opt|ReadOnlyPaths=/etc;InaccessiblePaths=-/opt
met|ReadOnlyPaths=/etc InaccessiblePaths=/home/a|ProtectSystem=full;ProtectHome=yes
weaker|ReadOnlyPaths=/etc|ReadOnlyPaths=/etc/ssh /etcetera
weaker|ReadOnlyPaths=/etc/ssh/keys|ReadOnlyPaths=/etc;ReadWritePaths=/etc/ssh
missing|ReadOnlyPaths=/home|ProtectSystem=strict
missing|InaccessiblePaths=/etc|ReadOnlyPaths=/etc
weaker|NoExecPaths=/usr/bin|NoExecPaths=/;ExecPaths=/usr
weaker|InaccessiblePaths=/srv/a/keys|InaccessiblePaths=/srv/a/keys;BindReadOnlyPaths=/srv/a:/mnt
met|InaccessiblePaths=/srv/a/keys|InaccessiblePaths=/srv/a/keys /mnt/keys;BindReadOnlyPaths=/srv/a:/mnt /srv
weaker|ReadOnlyPaths=/srv/a|ReadOnlyPaths=/srv/a;BindPaths=/srv/a:/mnt
met|ReadOnlyPaths=/srv/a|ReadOnlyPaths=/srv/a;BindPaths=/srv/a
met|ReadOnlyPaths=/srv/a|ReadOnlyPaths=/srv/a;BindReadOnlyPaths=/srv/a:/mnt;BindPaths=/srv /srv/b:/opt
met|ReadWritePaths=/var/lib /run|ReadWritePaths=-/var/lib/a/
weaker|ReadWritePaths=/var/lib|ReadWritePaths=/var/lib/a /var/log
met|ReadWritePaths=%S/%N|ReadWritePaths=/var/lib/%p/data
weaker|ReadWritePaths=%S/%N|ReadWritePaths=/var/lib/other
weaker|BindPaths=/srv|BindPaths=/opt:/srv
weaker|TemporaryFileSystem=/var:ro|TemporaryFileSystem=/var
met|"DeviceAllow=/dev/fuse rw"|DeviceAllow=/dev/fuse r;ProtectClock=yes
weaker|DeviceAllow=/dev/fuse r|DeviceAllow=/dev/fuse
missing|"DeviceAllow=/dev/fuse r"|
met|"DeviceAllow=/dev/fuse r char-rtc /dev/kvm rw"|DeviceAllow=/dev/kvm w;DeviceAllow=char-rtc;DeviceAllow=/dev/fuse r
weaker|"DeviceAllow=/dev/fuse r /dev/kvm rw"|DeviceAllow=/dev/fuse rw
met|"SocketBindAllow=tcp:80 udp:53"|SocketBindAllow=udp:53;SocketBindAllow=tcp:80
met|ReadWritePaths=/a\,b|ReadWritePaths=/a,b/c
met|ReadWritePaths=/100%%i|ReadWritePaths=/100%%i
# A setting that cancels another
warned warned warned||ProtectSystem=strict;ReadWritePaths=/etc /usr /var
cancelled cancelled cancelled|ProtectSystem=strict|ProtectSystem=strict;ReadWritePaths=/etc /usr /var
cancelled|ProtectSystem|DynamicUser=yes;ReadWritePaths=-/usr/
warned|ProtectSystem=full|ProtectSystem=strict;ReadWritePaths=/var
cancelled|ProtectSystem=full|ProtectSystem=strict;ReadWritePaths=/etc
met|ProtectSystem=strict|ProtectSystem=strict;ReadWritePaths=/etc/a /var/lib /run
met|ProtectSystem=yes|ProtectSystem=yes;ReadWritePaths=/etc /var
FAIL grant-lost|ProtectSystem=strict|ProtectSystem=strict;ReadWritePaths=/etc;InaccessiblePaths=/etc
FAIL grant-lost|ProtectSystem=full|ProtectSystem=full;ReadWritePaths=/etc
FAIL grant-lost|ProtectHome|ProtectHome=yes;ReadWritePaths=/home/a
met|ProtectHome|ProtectHome=read-only;ReadWritePaths=/home/a -/root
cancelled|ProtectSystem|ProtectSystem=strict;ReadWritePaths=/lib
cancelled|ProtectKernelTunables|ProtectKernelTunables=yes;BindPaths=/proc/sys:/mnt
cancelled|ProtectControlGroups|ProtectControlGroups=yes;BindPaths=/sys/fs/cgroup
cancelled|ProtectSystem=full|ProtectSystem=full;BindPaths=/:/mnt
cancelled|ReadOnlyPaths=/|ReadOnlyPaths=/;ReadWritePaths=/etc
cancelled|ProtectHome=tmpfs|ProtectHome=tmpfs;BindReadOnlyPaths=/home
warned|ProtectHome=read-only|ProtectHome=tmpfs;BindReadOnlyPaths=/home
met|ProtectHome=tmpfs|ProtectHome=tmpfs;BindPaths=/home/a
cancelled|PrivateTmp|PrivateTmp=yes;BindPaths=/tmp
cancelled|IPAddressDeny=any|IPAddressDeny=any;IPAddressAllow=any
cancelled|IPAddressDeny=any|IPAddressDeny=any;IPAddressAllow=0.0.0.0/1 128.0.0.0/1
warned||IPAddressDeny=10.1.0.0/16;IPAddressAllow=10.0.0.0/8
met||IPAddressDeny=10.0.0.0/8;IPAddressAllow=10.1.0.0/16 ::/0
cancelled|SocketBindDeny|SocketBindDeny=any;SocketBindAllow=1-65535
cancelled|SocketBindDeny|SocketBindDeny=any;SocketBindAllow=any
cancelled|DevicePolicy=closed|DevicePolicy=closed;DeviceAllow=block-* rw
# Mistakes
bad|ProtectSytem=full|ProtectSystem=full
bad|ProtectSystem=ful|ProtectSystem=full
bad|privatetmp|PrivateTmp=yes
bad|PrivateTmp=no|
bad|ProtectSystem=|ProtectSystem=full
bad|Nice=5|
bad|SystemCallFilter=~@mont|
bad|CapabilityBoundingSet=CAP_KILL PrivatTmp|CapabilityBoundingSet=
bad|ReadOnlyPaths=etc|
bad|"PrivateTmp|PrivateTmp=yes
met|PrivateTmp # and ProtectHome, later|PrivateTmp=yes
# Placeholders
met|{{ baseline }}|
open|ProtectSystem=full|ProtectSystem={{ level }}
open|ProtectSystem=full|ProtectSystem=<%= @level %>
open|PrivateTmp|{% if a %}PrivateTmp=yes{% endif %}
open|PrivateTmp|{%- if a == 1 %};PrivateTmp=yes;{% else %};PrivateTmp=no;{% endif %}
open|PrivateTmp|{{ if .A }};PrivateTmp=yes;{{ end }}
open|PrivateTmp|{{ more_lines }}
open|PrivateTmp|DynamicUser={{ dynamic }}
met|PrivateTmp|{{ more_lines }};{% if a %};Nice=1;{% endif %};PrivateTmp=yes
missing|PrivateTmp|{% if a %};Nice={{ nice }};{% endif %}
# Perhaps for a newer systemd
open|PrivateBPF|PrivateBPF=yes
open|ProtectHostname=yes|ProtectHostname=yes:web
met|BPFDelegateMaps=|
END

run lint --json table >/dev/null
mapfile -t got < <(jq -r '{ "FAIL requirement-missing": "missing", "FAIL requirement-weaker": "weaker", "FAIL bad-requirement": "bad",
        "FAIL hollow-sandbox": "cancelled", "WARN hollow-sandbox": "warned", "WARN requirement-not-verified": "open" } as $words |
    .units[] | [.findings[] | "\(.status) \(.code)" | $words[.] // select(startswith("FAIL"))] | join(" ") | sub("^$"; "met")' "$out")
for ((i = 1; i <= n; i++)); do
    is "${wanted[i]}: ${described[i]}" "${got[i - 1]}" "${wanted[i]}"
done

# shellcheck disable=SC2016 # jq's variable
places() { found '"\(if .waived then "waived" else .code end) \(.directive) \($file):\(.line)"' "$@"; }

service fleet/a.service ProtectSystem=yes
put fleet/service.d/baseline.conf X-SandboxCheck=yes X-SandboxCheckRequire=ProtectSystem=full X-SandboxCheckRequire=PrivateTmp
is "a weaker value is cited where it is written, and a missing one where it is required" "$(places fleet)" \
    "1 requirement-weaker ProtectSystem fleet/a.service:3, requirement-missing PrivateTmp fleet/service.d/baseline.conf:4"
service fleet/a.service ProtectSystem=full 'X-SandboxCheckIgnore=PrivateTmp # shares /tmp'
is "an exception is a waiver" "$(places fleet)" "0 waived PrivateTmp fleet/service.d/baseline.conf:4"
is "a baseline alone is judged for its typos only" "$(mkdir alone && cp -r fleet/service.d alone/ && places --require=PrivatTmp alone)" \
    "1 bad-requirement X-SandboxCheckRequire alone/service.d/baseline.conf:2"
put part.conf ProtectSystem=yes CapabilityBoundingSet=CAP_KILL X-SandboxCheckRequire=PrivateTmp
is "a lone drop-in for the single values that it sets" "$(places --require='ProtectSystem=full CapabilityBoundingSet=' part.conf)" \
    "1 requirement-weaker ProtectSystem part.conf:2"

service b.service PrivateTmp=yes X-SandboxCheckRequire=
is "--require adds up, and no unit resets it" "$(places --require=PrivateTmp --require=ProtectHome b.service)" \
    "1 requirement-missing ProtectHome b.service:2"
ok "what is met is shown" printed 'the settings meet these requirements: PrivateTmp '
is "what an older systemd lacks is missing, and no typo" "$(places --systemd-version=252 --require=PrivatePIDs=yes b.service)" \
    "1 requirement-missing PrivatePIDs b.service:2"
is "check --dry-run takes it too" "$(run check --dry-run --require=ProtectHome b.service)" 1

# Whatever a unit can say, a baseline can ask for.
keys=$(sed -n 's/^DIRECTIVE([a-z_]*, .key = "\([A-Za-z]*\)".*/\1/p' "$source/generator/lib/model/directives.def")
service bare.service
run lint --json --require="${keys//$'\n'/ }" bare.service >/dev/null
is "every directive can be required" "$(jq -r '.units[].findings[] | select(.code == "requirement-missing").directive' "$out")" "$keys"
