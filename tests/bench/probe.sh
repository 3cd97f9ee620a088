# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The probe alone. It runs in the mount namespace of a sleeping service, so systemd's own setup is not counted.

places=/run/bench-places
mkdir -p "$places"/{1..1000}
declare -A main_pid command_line

# sleeper NAME SETTING...
sleeper() {
    printf '%s\n' '[Service]' X-SandboxCheck=yes Type=exec 'ExecStart=/bin/sleep infinity' TimeoutStartSec=5min "${@:2}" | unit "bench-$1.service"
}

time_in() {
    local words
    mapfile -t words <<<"${command_line[$1]}"
    timed "$1" nsenter --mount --target "${main_pid[$1]}" "${words[@]}"
}

# nsenter is larger than the probe, and the peak survives execve. So GNU time runs inside and forks the probe.
memory_in() {
    local words
    mapfile -t words <<<"${command_line[$1]}"
    must nsenter --mount --target "${main_pid[$1]}" /usr/bin/time --format=%M --append --output="$samples/$1_memory" "${words[@]}"
}

# Entries of a path list, each a mount; and mounts below a single entry.
sleeper paths_100 "ReadOnlyPaths=$(echo "$places"/{1..100})"
sleeper paths_1000 "ReadOnlyPaths=$(echo "$places"/{1..1000})"
sleeper mounts_100 "ReadOnlyPaths=$places"
sleeper mounts_1000 "ReadOnlyPaths=$places"
printf '%s\n' '[Service]' X-SandboxCheck=yes Type=oneshot ExecStart=/bin/true "$hardened" | unit bench-hardened.service
reload

# mount_places FIRST LAST: in one process, where mount(8) would take a minute. 165 is mount(2) on the guest's x86-64.
mount_places() {
    # shellcheck disable=SC2016 # Perl's variables
    must perl -e 'my $type = "tmpfs"; for ($ARGV[1] .. $ARGV[2]) { syscall(165, $type, "$ARGV[0]/$_", $type, 0, 0) == 0 or die $! }' "$places" "$@"
}

# Later mounts of the host must not reach a sleeper.
start_sleeper() {
    must systemctl start "bench-$1.service" || return
    main_pid[$1]=$(systemctl show -P MainPID "bench-$1.service")
    command_line[$1]=$(probe_command "bench-$1.service")
    must nsenter --mount --target "${main_pid[$1]}" mount --make-rprivate /
}

sample_paths_100() { time_in paths_100; }
sample_paths_1000() { time_in paths_1000; }
sample_mounts_100() { time_in mounts_100; }
sample_mounts_1000() { time_in mounts_1000; }

if start_sleeper paths_100 && start_sleeper paths_1000 &&
    must mount --bind "$places" "$places" && mount_places 1 100 && start_sleeper mounts_100 && mount_places 101 1000 && start_sleeper mounts_1000; then
    umount --lazy "$places"
    for kind in paths mounts; do
        in_turns 9 "${kind}_1000" "${kind}_100" && compare "probe: 1,000 / 100 $kind, time" "${kind}_1000" "${kind}_100" ms "at most 10"
        memory_in "${kind}_1000" && memory_in "${kind}_100" &&
            compare "probe: 1,000 / 100 $kind, memory" "${kind}_1000_memory" "${kind}_100_memory" KiB "at most 2048 KiB"
    done
fi

# A transient service with the same sandbox can take the probe's command line as it is.
mapfile -t properties <<<"$hardened"
mapfile -t words < <(probe_command bench-hardened.service)
if must systemctl start bench-hardened.service &&
    must systemd-run --quiet --wait --pipe "${properties[@]/#/--property=}" /usr/bin/time --format=%M "${words[@]}"; then
    printf '%-52s %9d KiB  goal: at most 2048 KiB\n' "probe: memory in a hardened service" "$(tail -n 1 "$samples/output")"
fi
systemctl stop 'bench-*'
rm -r "$places"
