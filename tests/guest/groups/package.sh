# shellcheck shell=bash
# suites: bookworm
# boot: own
# seconds: 55
# The packages, which "make test" builds from git: each installs, gates, is replaced and goes away.
# shellcheck source=tests/guest/lib-package.sh
. "$TESTS/guest/lib-package.sh"

prepare_for_packages || return

# The guest's RPM database is empty, so it knows of no dependency.
if command -v rpm >/dev/null; then
    install=(rpm --upgrade --nodeps --replacepkgs /opt/package/new.rpm) remove=(rpm --erase systemd-sandbox-check)
else
    install=(dpkg --install /opt/package/new.deb) remove=(dpkg --remove systemd-sandbox-check)
fi

unit sound.service <<'UNIT'
[Service]
X-SandboxCheck=yes
ExecStart=/bin/sleep infinity
ProtectSystem=strict
NoExecPaths=/srv
TemporaryFileSystem=/run
UNIT
for scope in system user; do
    SCOPE=$scope unit broken.service <<'UNIT'
[Service]
X-SandboxCheck=yes
Type=oneshot
ExecStart=/bin/true
NoNewPrivileges=yess
UNIT
done
unit systemd-sandbox-check-inspect.service.d/slow.conf <<<"$(lines '[Service]' ExecStart= 'ExecStart=/bin/sleep infinity')"
reload
start_user_manager

ok 'without the package, the broken unit starts' starts broken
ok "the package installs with ${install[0]}" "${install[@]}"
ok 'with no reload by hand, the broken unit is refused' refused broken
SCOPE=user ok 'in a running user manager too' eventually refused broken
ok 'the sound unit starts' starts sound
ok 'and was checked' reported sound PASS ProtectSystem
ok 'the catalog is registered' grep -q sandbox <(journalctl --list-catalog)

timer=systemd-sandbox-check-inspect.timer
timer_states() { echo "$(systemctl is-active "$timer") $(SCOPE=user manager is-active "$timer")"; }
timer_states_are() { [[ $(timer_states) == "$1" ]]; }
timer_links() { find /etc/systemd -name $timer | wc -l; }

is 'the timer is off' "$(timer_states) $(timer_links)" 'inactive inactive 0'
systemctl --quiet --no-reload enable --now $timer
systemctl --quiet --global enable $timer

watcher=systemd-sandbox-check-watch@sound.service
record=/var/lib/systemd-sandbox-check/sound.service.record
ok 'a watcher starts' systemctl --quiet --no-reload enable --now $watcher
watcher_pid=$(systemctl show --property=MainPID --value $watcher)

pid=$(systemctl show --property=MainPID --value sound)
ok 'the package replaces itself' "${install[@]}"
is 'a timer that ran still runs, and one that was only enabled does not' "$(timer_states) $(timer_links)" 'active inactive 2'
is 'the running service is left alone' "$(systemctl show --property=MainPID --value sound)" "$pid"
prints_no_line 'the new watcher has taken over' "^(0|$watcher_pid)\$" systemctl show --property=MainPID --value $watcher
ok 'it starts again afterwards' starts sound
ok 'and is still checked' reported sound PASS ProtectSystem
ok 'the broken unit is still refused' refused broken

SCOPE=user manager start $timer
systemctl start --no-block systemd-sandbox-check-inspect.service
ok 'an inspection is under way' eventually pgrep --cgroup /system.slice/systemd-sandbox-check-inspect.service sleep

ok 'the package is removed' "${remove[@]}"
is 'the timers are stopped' "$(timer_states)" 'inactive inactive'
prints_nothing 'nothing of it runs, or has failed' systemctl list-units --plain --no-legend --type=service,timer '*sandbox-check*'
prints_nothing 'no link to the watcher is left' find /etc/systemd -name '*-watch@*'
ok 'its record is' test -s $record
ok 'the sound unit starts without it' starts sound
ok 'so does the broken one' starts broken
SCOPE=user ok 'and that of the user' eventually starts broken

if [[ ${install[0]} == dpkg ]]; then
    is 'the timers stay enabled until a purge' "$(timer_links)" 2
    ok 'the package installs again' "${install[@]}"
    ok 'and the timers run again' eventually timer_states_are 'active active'
    ok 'the package is purged' dpkg --purge systemd-sandbox-check
    is 'which stops them too' "$(timer_states)" 'inactive inactive'
    ok 'and removes the records' test ! -e "${record%/*}"
fi
prints_nothing 'the manager knows no timer of it' systemctl list-timers --all --no-legend '*sandbox-check*'
prints_nothing 'nothing of it is left' leftovers /usr /etc
