# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The probe alone. systemd needs minutes to set up 1,000 paths under emulation, so this part makes the same mounts itself.

places=/run/bench-places
mkdir -p "$places"/{1..1000}
declare -A sleeper command_line

gated() { printf '%s\n' '[Service]' X-SandboxCheck=yes Type=oneshot ExecStart=/bin/true "$2" | unit "bench-$1.service"; }

# Entries of a path list, each a mount; and mounts below a single entry.
gated paths_100 "ReadOnlyPaths=$(echo "$places"/{1..100})"
gated paths_1000 "ReadOnlyPaths=$(echo "$places"/{1..1000})"
gated mounts_100 "ReadOnlyPaths=$places"
gated mounts_1000 "ReadOnlyPaths=$places"
gated hardened "$hardened"
reload
pause_monitor

# prepare NAME COUNT: the unit's plan, and a process whose mount namespace has that many read-only mounts.
prepare() {
    must systemctl start "systemd-sandbox-check@bench-$1.service.service" || return
    command_line[$1]=$(probe_command "bench-$1.service")
    # shellcheck disable=SC2016 # Perl's variables. 165 is mount(2) on the guest's x86-64; the flags bind, and remount read-only.
    read -r "sleeper[$1]" < <(unshare --mount perl -e '
        for my $dir (map("$ARGV[0]/$_", 1 .. $ARGV[1]), $ARGV[0]) { syscall(165, $dir, $dir, 0, $_, 0) == 0 or die $! for 0x5000, 0x1021 }
        $| = 1; print "$$\n"; sleep' "$places" "$2")
}

# in_namespace NAME COMMAND...: the command, followed by the probe's command line.
in_namespace() {
    local words
    mapfile -t words <<<"${command_line[$1]}"
    nsenter --mount --target "${sleeper[$1]}" "${@:2}" "${words[@]}"
}

# nsenter is larger than the probe, and the peak survives execve. So GNU time runs inside and forks the probe.
memory_in() { must in_namespace "$1" /usr/bin/time --format=%M --append --output="$samples/$1_memory"; }

sample_paths_100() { timed paths_100 in_namespace paths_100; }
sample_paths_1000() { timed paths_1000 in_namespace paths_1000; }
sample_mounts_100() { timed mounts_100 in_namespace mounts_100; }
sample_mounts_1000() { timed mounts_1000 in_namespace mounts_1000; }

for kind in paths mounts; do
    { prepare "${kind}_100" 100 && prepare "${kind}_1000" 1000 && in_turns 9 "${kind}_1000" "${kind}_100"; } || continue
    compare "probe: 1,000 / 100 $kind, time" "${kind}_1000" "${kind}_100" ms "at most 10"
    memory_in "${kind}_1000" && memory_in "${kind}_100" &&
        compare "probe: 1,000 / 100 $kind, memory" "${kind}_1000_memory" "${kind}_100_memory" KiB "at most 2048 KiB"
done
kill "${sleeper[@]}"

# A transient service with the same sandbox can take the probe's command line as it is.
mapfile -t properties <<<"$hardened"
mapfile -t words < <(probe_command bench-hardened.service)
if must systemctl start bench-hardened.service &&
    must systemd-run --quiet --wait --pipe "${properties[@]/#/--property=}" /usr/bin/time --format=%M "${words[@]}"; then
    printf '%-52s %9d KiB  goal: at most 2048 KiB\n' "probe: memory in a hardened service" "$(tail -n 1 "$samples/output")"
fi
rm -r "$places"
