# shellcheck shell=bash
# sweep: trixie
# seconds: 25
# Requirements at the gate, judged by what the manager loaded.

# codes UNIT: the code and directive of each FAIL and WARN that the gate logged about the policy.
codes() {
    journalctl --sync
    journalctl --boot --output=json SANDBOX_CHECK_UNIT="$1.service" | jq -r 'select(.SANDBOX_CHECK_CODE // "" | test("requirement|hollow|waiver|gate-")) |
        "\(.SANDBOX_CHECK_STATUS) \(.SANDBOX_CHECK_CODE) \(.SANDBOX_CHECK_DIRECTIVE)"' | sort -u
}
require=X-SandboxCheckRequire

unit fleet-.service.d/baseline.conf <<<"$(lines '[Service]' X-SandboxCheck=yes "$require=ProtectSystem=full PrivateTmp")"
oneshot fleet-bare.service
oneshot fleet-weak.service ProtectSystem=yes PrivateTmp=yes
oneshot fleet-implied.service DynamicUser=yes
oneshot fleet-waived.service ProtectSystem=strict 'X-SandboxCheckIgnore=PrivateTmp # shares /tmp with ProtectHome, review=2001-01-01'
oneshot fleet-typo.service DynamicUser=yes $require=ProtectHom
oneshot fleet-reset.service
unit fleet-reset.service.d/reset.conf <<<"$(lines '[Service]' $require= X-SandboxCheck=warn)"
oneshot fleet-unverified.service DynamicUser=yes ExecStart=!/bin/true $require=DynamicUser

# One of each kind of value, which the manager spells in its own way.
kinds=(User=nobody ProtectHome=tmpfs UMask=0027 MemoryMax=50% TasksMax=33% CPUQuota=90% LimitNOFILE=100:200 OOMScoreAdjust=100
    'CapabilityBoundingSet=~CAP_SYS_ADMIN' RestrictNamespaces=~user 'RestrictAddressFamilies=AF_UNIX AF_INET' SystemCallArchitectures=native
    SystemCallFilter=@system-service SystemCallErrorNumber=EPERM IPAddressDeny=any IPAddressAllow=localhost ReadOnlyPaths=/opt
    ReadWritePaths=/var/lib BindReadOnlyPaths=/srv DevicePolicy=closed 'DeviceAllow=/dev/null r' SecureBits=noroot)
weaker=(User=tester ProtectHome=read-only UMask=0007 MemoryMax=51% TasksMax=34% CPUQuota=91% LimitNOFILE=101:200 OOMScoreAdjust=-1
    'CapabilityBoundingSet=~CAP_SYS_BOOT' RestrictNamespaces=~net 'RestrictAddressFamilies=~AF_PACKET' 'SystemCallArchitectures=native x86'
    'SystemCallFilter=@system-service chroot' SystemCallErrorNumber=EIO IPAddressDeny=10.0.0.0/8 IPAddressAllow=10.1.0.0/16 ReadOnlyPaths=/etc
    ReadWritePaths=/var/log BindReadOnlyPaths=/etc/default DevicePolicy=auto 'DeviceAllow=/dev/null rw' SecureBits=no-setuid-fixup)
oneshot kinds-equal.service X-SandboxCheck=yes "$require=$(printf '"%s" ' "${kinds[@]}")" "${kinds[@]}"
oneshot kinds-weaker.service X-SandboxCheck=yes "$require=$(printf '"%s" ' "${kinds[@]}")" "${weaker[@]}"
oneshot kinds-implied.service X-SandboxCheck=yes PrivateDevices=yes SystemCallFilter=~@mount \
    "$require=CapabilityBoundingSet=~CAP_MKNOD DevicePolicy=closed SystemCallFilter=~@raw-io @mount"

# witnessing NAME FILE SETTING...: its command tries to write to the file.
witnessing() {
    oneshot "$1.service" X-SandboxCheck=warn "StandardOutput=append:$STATE/$1" "ExecStart=$TESTS/guest/witness opens_to_write $2" "${@:3}"
}
witnessing cancelled-open /etc/passwd ProtectSystem=strict ReadWritePaths=/etc
witnessing cancelled-link /lib/os-release ProtectSystem=strict ReadWritePaths=/lib
witnessing cancelled-bind /srv/vm/swappiness ProtectKernelTunables=yes BindPaths=/proc/sys:/srv
witnessing cancelled-narrow /etc/passwd ProtectSystem=strict ReadWritePaths=/etc/default
witnessing cancelled-same /etc/passwd ProtectSystem=full ReadWritePaths=/etc
witnessing cancelled-root /etc/passwd ProtectSystem=strict ReadWritePaths=/
oneshot fleet-cancelled.service PrivateTmp=yes ProtectSystem=strict ReadWritePaths=/etc

reload
start_all fleet-{bare,weak,implied,waived,typo,reset,unverified,cancelled} kinds-{equal,weaker,implied} cancelled-{open,link,bind,narrow,same,root}

# ends UNIT OUTCOME CODE...
ends() {
    ok "$1 is $2" outcome_is "$1" "$2"
    is "$1: its findings" "$(report "$1" | grep -c '^Summary: ') report: $(codes "$1")" "1 report: $(lines "${@:3}")"
}
ends fleet-bare refused 'FAIL requirement-missing '{PrivateTmp,ProtectSystem}
ends fleet-weak refused 'FAIL requirement-weaker ProtectSystem'
ok "both lines are cited" reported fleet-weak FAIL ProtectSystem 'baseline\.conf:3.*fleet-weak\.service:4'
ends fleet-implied started
ends fleet-waived started 'WARN requirement-missing PrivateTmp' 'WARN waiver-overdue X-SandboxCheckIgnore'
ends fleet-typo refused "FAIL bad-requirement $require"
ends fleet-reset started 'WARN gate-weakened X-SandboxCheck' "WARN requirement-reset $require"
ends fleet-unverified refused 'FAIL requirement-not-verified DynamicUser'
ends fleet-cancelled refused 'FAIL hollow-sandbox ProtectSystem'
ends kinds-equal started
ends kinds-implied started
ok "kinds-weaker is refused" outcome_is kinds-weaker refused
is "each weaker kind is a FAIL" "$(codes kinds-weaker | sed -n 's/^FAIL requirement-\(weaker\|missing\) //p' | sort)" "$(lines "${kinds[@]%%=*}" | sort)"

for name in cancelled-{open,link}; do ends "$name" started 'WARN hollow-sandbox ProtectSystem'; done
ends cancelled-bind started 'WARN hollow-sandbox ProtectKernelTunables'
for name in cancelled-{narrow,same,root}; do ends "$name" started; done
is "the witness writes where one setting cancels another, and only there" "$(cat "$STATE"/cancelled-{open,link,bind,narrow,same,root} | xargs)" \
    'BREACH BREACH BREACH HELD HELD HELD'
for name in cancelled-{same,root}; do
    ok "$name: on one path, read-only wins" reported "$name" FAIL ReadWritePaths 'is granted, but read-only through ProtectSystem='
    is "$name: lint fails too" "$(run lint "$name")" 1
    ok "$name: for that cause" printed 'is granted, but read-only through ProtectSystem='
done

is "check --require, met" "$(run check --require=ProtectHome fleet-implied)" 0
is "and not" "$(run check --require=ProtectHome=yes fleet-implied)" 1
ok "with the reason" printed '^\[FAIL\] protect_home .*ProtectHome=yes is required by --require=, but it is read-only'
is "check writes SARIF" "$(systemd-sandbox-check check --output=sarif fleet-weak | jq -c '[.runs[].results[] | select(.level == "error").ruleId]')" \
    '["requirement-weaker"]'
