# shellcheck shell=bash
# shellcheck disable=SC2034 # The parts use these.
# What the parts share, inside the guest. A series is a file with one sample a line.

LIBEXEC=/usr/lib/systemd-sandbox-check
samples=${samples:-/var/lib/bench}
mkdir -p "$samples"

hardened='DynamicUser=yes
ProtectSystem=strict
ProtectHome=yes
ProtectProc=invisible
ProtectClock=yes
ProtectHostname=yes
ProtectKernelTunables=yes
ProtectKernelModules=yes
ProtectKernelLogs=yes
ProtectControlGroups=yes
PrivateTmp=yes
PrivateDevices=yes
NoNewPrivileges=yes
CapabilityBoundingSet=
LockPersonality=yes
MemoryDenyWriteExecute=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
ReadWritePaths=/var/log'
light='NoNewPrivileges=yes
ProtectSystem=strict'

# The floor is what any ExecStartPre= costs: a static program that does nothing.
declare -A extra=([gated]=X-SandboxCheck=yes [floor]='ExecStartPre=/bin/busybox true' [plain]='')

# The time of a command that failed would mislead.
must() {
    "$@" >"$samples/output" 2>&1 && return
    echo "not ok - the benchmark's command failed: $*"
    tail -n 10 "$samples/output"
    return 1
}

# timed SERIES COMMAND...: in microseconds.
timed() {
    local began=${EPOCHREALTIME/./}
    must "${@:2}" && echo $((${EPOCHREALTIME/./} - began)) >>"$samples/$1"
}

# cpu_timed SERIES COMMAND...: the CPU time of the command itself, user and system, in microseconds.
cpu_timed() {
    local TIMEFORMAT='%3U %3S' user system
    { time must "${@:2}"; } 2>"$samples/times" || return
    read -r user system <"$samples/times"
    echo $(((10#${user/./} + 10#${system/./}) * 1000)) >>"$samples/$1"
}

# cpu_time [journald]: sets $spent to the microseconds that the manager, or journald, has run for.
cpu_time() {
    local pid=1
    (($# == 0)) || read -r pid </sys/fs/cgroup/system.slice/systemd-journald.service/cgroup.procs
    read -r spent _ <"/proc/$pid/schedstat"
    spent=$((spent / 1000))
}

# profiled SERIES COMMAND...: as timed. SERIES.manager and SERIES.journald get the CPU time that those two spent meanwhile.
profiled() {
    local spent manager_before journald_before
    cpu_time && manager_before=$spent
    cpu_time journald && journald_before=$spent
    timed "$@" || return
    cpu_time && echo $((spent - manager_before)) >>"$samples/$1.manager"
    cpu_time journald && echo $((spent - journald_before)) >>"$samples/$1.journald"
}

# After a reload the forecast runs in the background, and would take the one CPU from whatever is timed next.
await_forecast() {
    until monitor_is_idle; do sleep 1; done
    sleep 2
}

# After a gated unit has stopped, the monitor asks the manager about it, which would slow down whatever is timed next.
await_sweep() {
    while [[ $(find /run/systemd-sandbox-check -maxdepth 1 -name 'bench-*' -size +0) ]]; do sleep 0.1; done
}

# resident SERIES COMMAND...: the peak, in KiB.
resident() {
    must /usr/bin/time --format=%M --append --output="$samples/$1" "${@:2}"
}

# in_turns ROUNDS SERIES...: calls sample_SERIES for each, starting with another in each round so that drift favours none.
# Round 0 warms the caches and is dropped, unless WARM_UP=no leaves it out.
in_turns() {
    local round i series=("${@:2}")
    [[ ${WARM_UP-} != no ]] && round=0 || round=1
    for (( ; round <= $1; round++)); do
        for i in "${!series[@]}"; do
            "sample_${series[(i + round) % ${#series[@]}]}" || return
        done
        ((round > 0)) || for i in "${series[@]}"; do rm -f "$samples/$i"{,.*}; done
    done
}

median() {
    sort -n "$samples/$1" | awk '{ v[NR] = $1 } END { printf "%.1f\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# compare LABEL SERIES BASE ms|KiB [GOAL]
compare() {
    awk -v label="$1" -v a="$(median "$2")" -v b="$(median "$3")" -v n="$(wc -l <"$samples/$2")" -v unit="$4" -v goal="${5-}" 'BEGIN {
        scale = unit == "ms" ? 1000 : 1
        printf "%-52s %9.1f / %9.1f %-3s = %6.3f  (medians of %d)%s\n", label, a / scale, b / scale, unit, a / b, n, goal ? "  goal: " goal : ""
    }'
}

# spread SERIES BASE: how far the ratio moves from one turn to the next, as the host's load changes.
spread() {
    paste "$samples/$1" "$samples/$2" | awk '{ print $1 / $2 }' | sort -n | awk '{ v[NR] = $1 } END {
        quarter = int(NR / 4)
        printf "    the middle half of the turns gave %.2f to %.2f\n", v[1 + quarter], v[NR - quarter]
    }'
}

# profile SERIES BASE: who spent the time that SERIES takes longer, as shares of BASE.
profile() {
    local part medians=()
    for part in '' .manager .journald; do medians+=("$(median "$1$part")" "$(median "$2$part")"); done
    echo "${medians[@]}" | awk '{
        manager = ($3 - $4) / $2; journald = ($5 - $6) / $2
        printf "    of that, the manager %.3f, journald %.3f, and all else %.3f\n", manager, journald, $1 / $2 - 1 - manager - journald
    }'
}
