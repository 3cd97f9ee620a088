# shellcheck shell=bash
# suites: forky
# seconds: 60
# Settings of systemd 258 and later that an older check would misread. Each unit is sound, and must start as its control does.

declare -A settings=(
    [host-name]='ProtectHostname=yes:web'
    [private-host-name]='ProtectHostname=private:web'
    [quota]='StateDirectory=newer; StateDirectoryQuota=10M; ProtectHome=yes'
    [delegated]='PrivateUsers=yes; DelegateNamespaces=net; PrivateNetwork=yes'
    [pids]='PrivatePIDs=yes; ProtectProc=invisible'
    [pressure]='ProtectControlGroups=yes; CPUPressureWatch=yes; IOPressureWatch=yes; MemoryPressureWatch=yes'
    [interface]='BindNetworkInterface=lo'
    [bpf]='PrivateBPF=yes; ProtectKernelTunables=yes; PrivateUsers=yes; BPFDelegateCommands=any'
)
declare -A commands=([delegated]="/bin/sh -c '[ \$\$(readlink /proc/self/ns/net) != $(readlink /proc/1/ns/net) ]'")

units=()
for name in "${!settings[@]}"; do
    for mode in no yes; do
        unit "newer-$name-$mode.service" <<<"$(lines '[Service]' Type=oneshot "X-SandboxCheck=$mode" \
            "${settings[$name]//; /$'\n'}" "ExecStart=${commands[$name]:-/bin/true}")"
        units+=("newer-$name-$mode")
    done
done
oneshot newer-required.service X-SandboxCheck=yes PrivatePIDs=yes X-SandboxCheckRequire=PrivatePIDs
reload
start_all "${units[@]}" newer-required
for name in "${units[@]}"; do
    ok "$name starts" outcome_is "$name" started
done

ok "a host name after the level is understood" reported newer-host-name-yes PASS ProtectHostname
ok "a unit with a quota is checked" reported newer-quota-yes PASS ProtectHome
not_ok "and a unit without ProtectHostname= is not taken to have it" reported newer-quota-yes 'PASS|WARN|FAIL' ProtectHostname
ok "a delegated namespace is left to ExecStart=" reported newer-delegated-yes WARN PrivateNetwork '^\[WARN\] no_probe '
ok "PrivatePIDs= leaves root no process to see" reported newer-pids-yes PASS ProtectProc
not_ok "the pressure files may be writable" reported newer-pressure-yes WARN ProtectControlGroups
ok "a directive without a test says so" reported newer-interface-yes WARN BindNetworkInterface 'not verified'
ok "the gate cannot show that PrivatePIDs= holds, so it meets no requirement" outcome_is newer-required refused
is "which check predicts" "$(run check newer-required)" 1
is "check passes PrivatePIDs=" "$(run check newer-pids-yes)" 0
ok "and sees the PID namespace" printed '^\[PASS\] private_pids'
rm -r /var/lib/newer
