# shellcheck shell=bash
# seconds: 50
# Units that appear, or opt in, after the last reload.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

# daemon NAME SETTING...
daemon() { lines '[Service]' 'ExecStart=/bin/sleep infinity' "${@:2}" | unit "new-$1.service"; }

generated=/run/systemd/generator
has_gate() { [[ -e $generated/new-$1.service.d/~sandbox-check.conf ]]; }
lacks_gate() { ! has_gate "$1"; }
is_down() { [[ $(manager is-active "new-$1") == @(inactive|failed) ]]; }
last_reload() { stat -c %i /run/systemd/generator; }

began=$EPOCHREALTIME
start_user_manager
daemon running "$FAILING_SETTING"
daemon running-own "$FAILING_SETTING"
daemon idle "$FAILING_SETTING"
reload
systemctl start new-running new-running-own
reloaded=$(last_reload)

daemon broken X-SandboxCheck=yes "$FAILING_SETTING"
daemon sound X-SandboxCheck=yes NoNewPrivileges=yes
daemon undone X-SandboxCheck=yes "$FAILING_SETTING"
daemon template@ X-SandboxCheck=yes "$FAILING_SETTING"
for name in idle running; do lines '[Service]' X-SandboxCheck=yes | unit "new-$name.service.d/gate.conf"; done
echo X-SandboxCheck=yes >>/run/systemd/system/new-running-own.service
ok "a new unit gets its gate" await 10 has_gate running-own
sed -i /X-Sandbox/d /run/systemd/system/new-undone.service
ok "and loses it with its opt-in" await 10 lacks_gate undone

batch_start new-{broken,sound,undone,template@a,idle}.service
for name in broken template@a idle; do ok "$name is refused" stopped_at_gate "new-$name.service" '^\[FAIL\] protect_proc '; done
ok "a sound one is checked and starts" passed_gate new-sound.service
ok "one that has opted out again starts" is_up new-undone.service
gated() { systemd-sandbox-check status --json "$@" | jq -c '[.units[].gated]'; }
is "status tells a gate that is loaded from one that is only written" "$(gated new-{broken,running})" '[true,false]'

# The monitor is held up, so that the manager is sure to be quicker.
await 30 monitor_is_idle
pause_monitor
daemon quick-broken X-SandboxCheck=yes "$FAILING_SETTING"
daemon quick-warned X-SandboxCheck=warn "$FAILING_SETTING"
daemon quick-sound X-SandboxCheck=yes NoNewPrivileges=yes
batch_begin
ok "a unit that is started as soon as it is written has no gate" systemctl start new-quick-{broken,warned,sound}
resume_monitor
ok "it is stopped on a FAIL" await 60 is_down quick-broken
await 60 monitor_is_idle
batch_read new-{quick-{broken,warned,sound},running,running-own}.service
ok "and the journal says so" said new-quick-broken.service 'checked after its start, and is stopped'
ok "with the finding" said new-quick-broken.service '^\[FAIL\] protect_proc '
ok "in warn mode it goes on" is_up_saying new-quick-warned.service '^\[FAIL\] protect_proc '
ok "a sound one is checked and goes on" passed_gate new-quick-sound.service
for name in running running-own; do ok "a service that was already running is left alone ($name)" is_up "new-$name.service"; done
ok "the next start of the stopped one is refused" refused new-quick-broken
is "nothing has reloaded the manager" "$(last_reload)" "$reloaded"

ok "enable loads the gate of a running service" systemd-sandbox-check enable --force new-running
ok "so that its restart is refused" refused new-running

# A reload cannot remove a directory that the monitor is writing to. A mount keeps it there every time.

for dir in $generated/{sandbox-check/,}busy; do
    await 60 monitor_is_idle
    mkdir "$dir" && mount -t tmpfs busy "$dir"
    reload
    ok "the monitor follows a reload that leaves ${dir%/*} in place" await 20 monitor_is_idle
    [[ $dir == "$generated/busy" ]] || umount "$dir"
done
: >"$STATE/strace"
strace --output="$STATE/strace" --attach="$(systemctl show -P MainPID "$MONITOR")" --trace-path=/run/systemd/system/new-sound.service \
    --inject=openat:delay_enter=60s:when=1 2>/dev/null &
edit_and_look() { touch /run/systemd/system/new-sound.service && sleep 1 && grep -q new-sound.service "$STATE/strace"; }
ok "control: the monitor is held up while it writes gates" await 20 edit_and_look
echo LockPersonality=yes >>/run/systemd/system/new-sound.service
reload
kill $! && wait $!
await 20 monitor_is_idle
sleep 1
is "it then leaves the generator's gate alone" "$(systemctl show -P NeedDaemonReload new-sound)" no
umount $generated/busy

export SCOPE=user
generated=/run/user/1000/systemd/generator
daemon own X-SandboxCheck=yes NoNewPrivileges=yess
ok "a user's new unit gets its gate" await 10 has_gate own
ok "and is refused" refused new-own
prints_no_line "a user manager's helpers have no slice of their own" sandbox manager list-units --all --plain --no-legend --type=slice
prints_nothing "the monitor has logged no error" journalctl --boot --quiet --output=cat "SANDBOX_CHECK_UNIT=$MONITOR" --since "@$began"
