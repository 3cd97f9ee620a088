# shellcheck shell=bash
# suites: trixie
# boot: own
# seconds: 80
# The last release's package gives way to this one, and this one is removed, while gated services run.
# shellcheck source=tests/guest/lib-package.sh
. "$TESTS/guest/lib-package.sh"

prepare_for_packages || return

# daemon NAME SETTING...
daemon() { unit "$1.service" <<<"$(lines '[Unit]' StartLimitIntervalSec=0 '[Service]' Type=exec 'ExecStart=/bin/sleep infinity' "${@:2}")"; }

daemon sound X-SandboxCheck=yes ProtectSystem=strict TemporaryFileSystem=/run
daemon enforced ProtectSystem=full
daemon warned "$FAILING_SETTING"
daemon waived X-SandboxCheck=yes "$FAILING_SETTING" X-SandboxCheckIgnore=protect_proc
daemon broken X-SandboxCheck=yes "$FAILING_SETTING"
unit jailed.service <"$EXAMPLES/chroot-fixed.service"
SCOPE=user daemon own X-SandboxCheck=yes NoNewPrivileges=yes
running=(sound enforced warned waived jailed)

main_pids() {
    systemctl show --property=MainPID --value "${running[@]}"
    SCOPE=user manager show --property=MainPID --value own
}

# Prints the mode, the verdict and the checks that failed.
status_of() {
    systemd-sandbox-check status --json "$1" |
        jq --raw-output '.units[0] | [.mode, .verdict, (.findings[] | select(.status == "FAIL") | .name)] | join(" ")'
}

all_start() {
    local name
    start_all "${running[@]}"
    for name in "${running[@]}"; do ok "$1, $name starts" outcome_is "$name" started; done
    SCOPE=user ok "$1, the user's service starts" eventually starts own
}

daemon first-enforced ProtectSystem=full
daemon first-warned "$FAILING_SETTING"
ok 'the first release installs' dpkg --install /opt/package/first.deb
ok 'its enable stores a drop-in' systemd-sandbox-check enable first-enforced
ok 'so does its enable --warn' systemd-sandbox-check enable --warn first-warned
ok 'and its probe logs reports' systemctl start first-{enforced,warned}

ok 'the last release installs' dpkg --install /opt/package/release.deb
ok 'its enable stores a drop-in' systemd-sandbox-check enable enforced
ok 'so does its enable --warn' systemd-sandbox-check enable --warn warned
start_user_manager
all_start 'under the last release'
ok 'it refuses the broken unit' refused broken
pids=$(main_pids)
is 'six services run' "$(grep -c '^[1-9]' <<<"$pids")" 6

# Until the package is configured, which may be minutes in a large upgrade, the old gates call the new programs.
daemon meanwhile X-SandboxCheck=yes ProtectSystem=strict
mkfifo "$STATE/go"
daemon underway X-SandboxCheck=yes ProtectSystem=strict "ExecStartPre=/bin/cat $STATE/go"
reload
systemctl start --no-block underway
is_waiting() { [[ $(systemctl show -P SubState underway) == start-pre ]]; }
eventually is_waiting
invocation=$(systemctl show -P InvocationID underway)
ok 'the new package is unpacked' dpkg --unpack /opt/package/new.deb
ok 'a sound unit starts in the middle of the upgrade' starts meanwhile
ok 'the new package is configured' dpkg --configure systemd-sandbox-check
: >"$STATE/go"
ok 'a start that was under way all the while ends well' systemctl start underway
is 'and did not begin again' "$(systemctl show -P InvocationID underway)" "$invocation"
ok 'it was checked' reported underway PASS ProtectSystem
ok 'the monitor runs' systemctl is-active "$MONITOR"
SCOPE=user ok "so does the user's" eventually manager is-active "$MONITOR"
prints_no_line 'no unit of the last release is left' not-found systemctl list-units --all --plain --no-legend '*sandbox-check*'
is 'the upgrade restarted nothing' "$(main_pids)" "$pids"

is "status reads the last release's PASS" "$(status_of sound)" 'yes PASS'
is "the first release's drop-in and PASS" "$(status_of first-enforced)" 'yes PASS'
is 'and its warn and FAIL' "$(status_of first-warned)" 'warn FAIL protect_proc'
is "the last release's refusal" "$(status_of broken)" 'yes FAIL protect_proc'
is 'the drop-in of its enable' "$(status_of enforced)" 'yes PASS'
is 'and that of its enable --warn' "$(status_of warned)" 'warn FAIL protect_proc'

all_start 'after the upgrade'
ok 'the sound unit was checked' reported sound PASS ProtectSystem
ok 'so was the one with a stored drop-in' reported enforced PASS ProtectSystem
ok 'the one in its own root' reported jailed PASS NoExecPaths
SCOPE=user ok "and the user's" reported own PASS NoNewPrivileges
ok 'warn still only reports' reported warned FAIL ProtectProc
ok 'the waiver still applies' reported waived WARN ProtectProc
ok 'the broken unit is still refused' refused broken
ok 'for the same reason' reported broken FAIL ProtectProc
ok "disable undoes the first release's enable" systemd-sandbox-check disable first-enforced
ok 'and leaves no drop-in of it' has_no_drop_in first-enforced
ok "disable undoes the last release's enable" systemd-sandbox-check disable warned
ok 'and leaves no drop-in' has_no_drop_in warned

pids=$(main_pids)
ok 'the package is removed' dpkg --remove systemd-sandbox-check
is 'the removal stopped nothing' "$(main_pids)" "$pids"
all_start 'after the removal'
prints_nothing 'nothing of the package is left' leftovers /usr
