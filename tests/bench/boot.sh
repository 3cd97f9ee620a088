# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# Whole boots, from the manager's start until its last job. The first does one-time work, and does not count.

rounds=3
kinds=(warn floor plain)
declare -A on_every_service=([warn]=X-SandboxCheck=warn [floor]='ExecStartPre=-/bin/busybox true' [plain]='')

if ((BOOT > 1)); then
    kind=${kinds[(BOOT - 2) % 3]}
    [[ $kind != warn ]] || must reported systemd-logind.service PASS ProtectSystem
    echo $(($(systemctl show -P FinishTimestampMonotonic) - $(systemctl show -P UserspaceTimestampMonotonic))) >>"$samples/${kind}_boot"
fi

if ((BOOT > 3 * rounds)); then
    compare "boot: warn / floor, on every service" warn_boot floor_boot ms "at most 1.15"
    compare "boot: warn on every service / no gate" warn_boot plain_boot ms
else
    mkdir -p /etc/systemd/system/service.d
    lines '[Service]' "${on_every_service[${kinds[(BOOT - 1) % 3]}]}" >/etc/systemd/system/service.d/bench.conf
    reboot_guest
fi
