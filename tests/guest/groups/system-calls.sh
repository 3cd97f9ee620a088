# shellcheck shell=bash
# seconds: 25
# What the live test of a system call filter costs, and that no call under test ever runs.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

cores=/run/cores
mkdir -m 777 $cores
core_pattern=$(</proc/sys/kernel/core_pattern) rate_limit=$(</proc/sys/kernel/printk_ratelimit)
echo "$cores/%e" >/proc/sys/kernel/core_pattern
echo 0 >/proc/sys/kernel/printk_ratelimit

strict=(User=tester LimitCORE=infinity SystemCallFilter=@system-service 'SystemCallFilter=~@privileged @resources @network-io'
    SystemCallArchitectures=native RestrictAddressFamilies=AF_UNIX RestrictNamespaces=yes RestrictRealtime=yes RestrictSUIDSGID=yes
    LockPersonality=yes MemoryDenyWriteExecute=yes ProtectClock=yes ProtectHostname=yes ProtectKernelLogs=yes
    ProtectKernelModules=yes PrivateDevices=yes IPAddressDeny=any KeyringMode=private)
oneshot calls-strict.service X-SandboxCheck=yes "${strict[@]}"
oneshot calls-required.service X-SandboxCheck=yes X-SandboxCheckRequire=SystemCallArchitectures=native SystemCallArchitectures=native
oneshot calls-control.service "${strict[@]}" 'ExecStart=/usr/bin/nice true'
oneshot calls-denied.service X-SandboxCheck=yes 'SystemCallFilter=~sethostname:EPERM reboot:EPERM'
reload
pause_monitor

kills() {
    journalctl --sync
    journalctl --since "@$batch_since" --output=cat _TRANSPORT=kernel _TRANSPORT=audit |
        sed -n 's/.* pid=\([0-9]*\) comm="\([^"]*\)".* sig=31 .*/\1 \2/p' | sort -u | cut -d ' ' -f 2 | xargs
}

batch_start calls-strict.service
ok "a unit whose filters kill passes" passed_gate calls-strict.service
children=(sandbox-check)
[[ $HOSTTYPE != x86_64 ]] || children+=(sandbox-check)
is "at the cost of a child for each ABI, whose name explains the audit record" "$(kills)" "${children[*]}"
is "the report says that the records are its own" "$(lines_of calls-strict.service '^\[PASS\] .*audit record .*comm="sandbox-check"' | wc -l)" ${#children[@]}
prints_nothing "and of no core dump" ls $cores
batch_start calls-control.service
is "control: another killed program does dump core" "$(ls $cores)" nice

eval "$("$TESTS/manual-example" /usr/share/man/man7/systemd-sandbox-check.rollout.7 audit)" >/dev/null
batch_start calls-strict.service calls-control.service
is "the manual's audit rule leaves out the probe's kills, and not a service's" "$(kills)" nice
cp -p $PROBE $PROBE.new && mv $PROBE.new $PROBE
batch_start calls-strict.service calls-control.service
is "also once an upgrade has replaced the probe" "$(kills)" nice
auditctl -D >/dev/null
rm /etc/audit/rules.d/sandbox-check.rules

batch_start calls-required.service
ok "the native ABI can be required on every architecture" passed_gate calls-required.service

# With its arguments zero, as the probe makes it, this call would empty the host name.
batch_start calls-denied.service
mapfile -t probe < <(probe_command calls-denied.service)
oneshot calls-lacking.service SystemCallFilter=~swapon "ExecStartPre=${probe[*]}"
batch_start calls-lacking.service
ok "under another filter, root's calls get through" stopped_at_gate calls-lacking.service '^\[FAIL\] system_call_filter .*reboot, sethostname'
is "but only as far as the dry-run filter" "$(uname -n)" guest
prints_nothing "control: the call has that effect" unshare --uts sh -c 'busybox hostname "" && uname -n'

echo "$core_pattern" >/proc/sys/kernel/core_pattern
echo "$rate_limit" >/proc/sys/kernel/printk_ratelimit
rm -r $cores
