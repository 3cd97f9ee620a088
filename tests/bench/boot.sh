# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# Whole boots, from the manager's start until its last job. The first does one-time work, and does not count.

# In this order, a host that gets steadily faster or slower favours neither.
kinds=(warn floor plain floor warn) rounds=6
declare -A on_every_service=([warn]=X-SandboxCheck=warn [floor]='ExecStartPre=-/bin/busybox true' [plain]='')

# elapsed FROM TO [UNIT]: the microseconds between two of the manager's or a unit's timestamps.
elapsed() {
    echo $(($(systemctl show -P "$2TimestampMonotonic" "${@:3}") - $(systemctl show -P "$1TimestampMonotonic" "${@:3}")))
}

if ((BOOT > 1)); then
    kind=${kinds[(BOOT - 2) % ${#kinds[@]}]}
    cpu_time && echo "$spent" >>"$samples/${kind}_boot.manager"
    cpu_time journald && echo "$spent" >>"$samples/${kind}_boot.journald"
    elapsed Userspace Finish >>"$samples/${kind}_boot"
    if [[ $kind == warn ]]; then
        must reported systemd-logind.service PASS ProtectSystem
        elapsed ExecMainStart ExecMainExit systemd-sandbox-check-plan.service >>"$samples/planner"
        find /run/systemd-sandbox-check/.planned -type l | wc -l >>"$samples/planned"
        journalctl --boot --output=cat | grep -c '^Summary: ' >>"$samples/checked"
    fi
fi

if ((BOOT > rounds * ${#kinds[@]})); then
    compare "boot: warn / floor, on every service" warn_boot floor_boot ms "at most 1.25, aim 1.15"
    spread warn_boot floor_boot
    profile warn_boot floor_boot
    compare "boot: waiting for the planner / floor" planner floor_boot ms
    echo "    it planned $(median planned) services, and $(median checked) met their conditions and were checked"
    compare "boot: warn on every service / no gate" warn_boot plain_boot ms
else
    mkdir -p /etc/systemd/system/service.d
    lines '[Service]' "${on_every_service[${kinds[(BOOT - 1) % ${#kinds[@]}]}]}" >/etc/systemd/system/service.d/bench.conf
    reboot_guest
fi
