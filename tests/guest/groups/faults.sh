# shellcheck shell=bash
# boot: whole
# sweep: bookworm trixie
# seconds: 360
# When the check itself breaks, a "yes" service is refused with the cause or checked properly, and a "warn" service starts.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

work=/srv/faults
units=/run/systemd/system
mkdir -p "$work"
no_plan='^\[FAIL\] plan +\(X-SandboxCheck\): .*'

# pair NAME SETTING...: fault-NAME-yes.service and fault-NAME-warn.service
pair() {
    local mode
    for mode in yes warn; do
        oneshot "fault-$1-$mode.service" "X-SandboxCheck=$mode" NoNewPrivileges=yes ProtectSystem=full "${@:2}"
    done
}

hook_said() {
    journal_of "systemd-sandbox-check@$1.service"
    said "systemd-sandbox-check@$1.service" "$2"
}

# judge_pair NAME DESCRIPTION CAUSE
judge_pair() {
    ok "$2: yes is refused, with the cause" stopped_at_gate "fault-$1-yes.service" "$no_plan($3)"
    ok "$2: warn starts, and says so too" is_up_saying "fault-$1-warn.service" "plan +\(X-SandboxCheck\): .*($3)"
}

for name in crash hang masked all-masked full mute; do pair "$name"; done
oneshot fault-full-broken.service X-SandboxCheck=yes "$FAILING_SETTING"
oneshot fault-mute-broken.service X-SandboxCheck=yes "$FAILING_SETTING"
pair stale "ExecStartPre=-/bin/cp $work/%n $PLANS/%n"

# An earlier ExecStartPre= runs between the hook and the probe.
pair missing "ExecStartPre=/bin/mv $PLANS/%n $work/gone"
pair empty "ExecStartPre=/usr/bin/truncate --size=0 $PLANS/%n"
pair cut "ExecStartPre=/usr/bin/truncate --size=-40 $PLANS/%n"
pair short "ExecStartPre=/bin/sed -i \$\$d $PLANS/%n"
pair version "ExecStartPre=/bin/sed -i s/^Version=/Version=9/ $PLANS/%n"
pair foreign "ExecStartPre=/bin/cp $work/fault-mute-yes.service $PLANS/%n"

unit fault-loop.service <<END
[Unit]
StartLimitIntervalSec=1h
StartLimitBurst=8
[Service]
X-SandboxCheck=yes
NoNewPrivileges=yes
Type=oneshot
ExecStart=/bin/sh -c 'echo run >>$work/runs; exit 1'
Restart=on-failure
RestartSec=0
END
oneshot fault-reload@.service X-SandboxCheck=yes NoNewPrivileges=yes
oneshot fault-slow.service X-SandboxCheck=yes NoNewPrivileges=yes "ExecStartPre=/bin/cat $work/go"
oneshot fault-slow-broken.service X-SandboxCheck=yes "$FAILING_SETTING" "ExecStartPre=/bin/cat $work/go-broken"
unit fault-daemon.service <<<"$(lines '[Service]' X-SandboxCheck=yes Type=exec 'ExecStart=/bin/sleep 1000' ProtectSystem=strict)"
unit fault-hiding-daemon.service <<<"$(lines '[Service]' X-SandboxCheck=yes Type=exec 'ExecStart=/bin/sleep 1000' \
    TemporaryFileSystem=/run "InaccessiblePaths=$LIBEXEC")"
reload

# Each fault comes after a good start, whose plan must not be taken for a fresh one.
first=(fault-{crash,hang,masked,all-masked,stale,mute}-{yes,warn}.service)
pause_monitor
batch_start "${first[@]}"
for name in "${first[@]}"; do
    ok "before any fault, $name passes" passed_gate "$name"
done
cp "$PLANS"/fault-{stale,mute}-* "$work/"
resume_monitor
batch_stop "${first[@]}"

# A broken hook, a damaged plan. The planner is the same program, and would otherwise do the work of these hooks.

mv "$LIBEXEC/hook" "$LIBEXEC/hook.sound"
cat >"$LIBEXEC/hook" <<END
#!/bin/sh
read -r cgroup </proc/self/cgroup
case \$cgroup in
*fault-crash-* | *-plan.service) exec sh -c 'kill -SEGV \$\$' ;; # under another name, or it would fail the group
*fault-hang-*) exec sleep 1000 ;;
esac
exec $LIBEXEC/hook.sound "\$@"
END
chmod +x "$LIBEXEC/hook"
for mode in yes warn; do
    ln -s /dev/null "$units/systemd-sandbox-check@fault-masked-$mode.service.service"
    lines '[Service]' TimeoutStartSec=15 | unit "systemd-sandbox-check@fault-hang-$mode.service.service.d/short.conf"
    unit "fault-stale-$mode.service.d/new.conf" <<<"$(lines '[Service]' ProtectHome=yes)"
done
reload
await 60 helpers_are_done

# On seeing a plan go missing, the monitor would make all that are awaited.
pause_monitor
batch_begin
hang_since=$batch_since
systemctl start --no-block fault-hang-{yes,warn}.service

batch_start fault-{crash,masked,stale,missing,empty,cut,short,version,foreign}-{yes,warn}.service
mv "$LIBEXEC/hook.sound" "$LIBEXEC/hook"
rm "$units"/systemd-sandbox-check@fault-masked-*
judge_pair crash "the hook crashes" 'hook|systemd-sandbox-check@'
judge_pair masked "the hook's instance is masked" 'hook|systemd-sandbox-check@'
judge_pair stale "the plan is from before an edit" stale
judge_pair foreign "the plan is another unit's" stale
judge_pair missing "the plan is missing" 'is missing'
judge_pair empty "the plan is empty" 'is empty'
judge_pair cut "the plan ends within a line" 'cut short'
judge_pair short "the plan lacks its last line" 'cut short'
judge_pair version "the plan is of another version" 'another version'

await 60 has_no_job fault-hang-{yes,warn}.service
batch_since=$hang_since
batch_read fault-hang-{yes,warn}.service
judge_pair hang "the hook hangs" 'hook|systemd-sandbox-check@'
resume_monitor

# A crash loop

loop_ended() {
    [[ $(systemctl show -P ActiveState fault-loop.service) == failed ]]
}

batch_begin
systemctl start --no-block fault-loop.service
await 90 loop_ended
batch_read fault-loop.service
is "a crash loop runs until its own start limit" "$(wc -l <"$work/runs")" 8
is "and every round is checked" "$(lines_of fault-loop.service '^Summary: [0-9]+ PASS, 0 FAIL' | wc -l)" 8

# The manager reloads and re-executes: between hook and probe for the slow ones, and around the hook for the others

both_wait() {
    [[ $(systemctl show -P SubState fault-slow.service fault-slow-broken.service) == start-pre*start-pre ]]
}

mkfifo "$work"/go{,-broken}
batch_begin
systemctl start --no-block fault-slow{,-broken}.service
await 30 both_wait
for verb in reload reexec; do
    systemctl start --no-block "fault-reload@$verb"{1..4}.service
    systemctl "daemon-$verb"
done
timeout 10 tee "$work"/go{,-broken} </dev/null
during=(fault-slow.service fault-reload@{reload,reexec}{1..4}.service)
await 60 has_no_job "${during[@]}" fault-slow-broken.service
batch_read "${during[@]}" fault-slow-broken.service
for name in "${during[@]}"; do
    ok "a reload or re-execution during its start: $name passes" passed_gate "$name"
done
ok "and a broken service is still refused" stopped_at_gate fault-slow-broken.service '^\[FAIL\] protect_proc '

# /run is full

size=$(findmnt -nbo SIZE /run)
mount -o "remount,size=$(($(findmnt -nbo USED /run) + 65536))" /run
cat /dev/zero >/run/fault-filler 2>/dev/null
batch_begin
systemctl start fault-full-{yes,warn,broken}.service 2>/dev/null
rm /run/fault-filler
mount -o "remount,size=$size" /run
batch_read fault-full-{yes,warn,broken}.service
judge_pair full "/run is full" 'hook|systemd-sandbox-check@|space'
ok "/run is full: the hook names the cause" hook_said fault-full-yes.service 'No space left'
ok "/run is full: a broken service stays down" stopped_at_gate fault-full-broken.service
ok "/run is full: the reserve of inodes is not spent on it" test -e "$PLANS/.reserve/31"

# /run has no inode left for the gates of units that have just opted in

reload_without_inodes() {
    local total free
    read -r total free < <(stat --file-system --format='%c %d' /run)
    mount -o "remount,nr_inodes=$((total - free))" /run
    reload
    mount -o "remount,nr_inodes=$total" /run
}

await 60 helpers_are_done
pause_monitor
for name in fault-inodes-{1..8}; do oneshot "$name.service" X-SandboxCheck=yes "$FAILING_SETTING"; done
oneshot fault-inodes-no.service X-SandboxCheck=no "$FAILING_SETTING"
reload_without_inodes
resume_monitor
missing_gates() { grep -rl '^X-SandboxCheck=[yw]' "$units" | sed 's|.*/\(.*\)|/run/systemd/generator/\1.d/~sandbox-check.conf|' | xargs ls >/dev/null; }
prints_nothing "without inodes, no unit loses its gate" missing_gates
batch_start fault-inodes-{8,no}.service
ok "and a broken service is refused" stopped_at_gate fault-inodes-8.service '^\[FAIL\] protect_proc '
ok "control: it starts without the gate" is_up fault-inodes-no.service

# The plans are removed

for removal in "rm -r $PLANS" "rm $PLANS/fault-slow*"; do
    await 60 helpers_are_done
    batch_begin
    systemctl restart --no-block fault-slow{,-broken}.service
    await 30 both_wait
    eval "$removal"
    timeout 10 tee "$work"/go{,-broken} </dev/null
    await 60 has_no_job fault-slow{,-broken}.service
    batch_read fault-slow{,-broken}.service
    ok "$removal during a start: it passes" passed_gate fault-slow.service
    ok "and a broken service is refused for its own fault" stopped_at_gate fault-slow-broken.service '^\[FAIL\] protect_proc '
done

# The monitor is killed, and then masked

monitor_is_back() { [[ $(systemctl show -P MainPID "$MONITOR") != @(0|"$1") ]]; }
pid=$(systemctl show -P MainPID "$MONITOR")
kill -KILL "$pid"
ok "a monitor that was killed comes back" await 30 monitor_is_back "$pid"
systemctl mask --quiet --runtime --now "$MONITOR"
batch_start fault-mute-{yes,broken}.service
ok "without the monitor, a sound service passes" passed_gate fault-mute-yes.service
ok "and a broken one is refused" stopped_at_gate fault-mute-broken.service '^\[FAIL\] protect_proc '
systemctl unmask --quiet --runtime "$MONITOR"

# The planner crashes

lines '[Service]' ExecStart= ExecStart=/bin/false | unit systemd-sandbox-check-plan.service.d/crash.conf
reload
batch_start fault-reload@planless.service fault-mute-yes.service
ok "without the planner, an instance has its hook" passed_gate fault-reload@planless.service
echo "$FAILING_SETTING" >>"$units/fault-reload@.service"
batch_stop fault-reload@planless.service
ok "and no old plan is taken for a new one" refused fault-reload@planless
rm "$units/systemd-sandbox-check-plan.service.d/crash.conf"
reload

# journald is stopped

mapfile -t journal_units < <(systemctl list-units --plain --no-legend --state=active 'systemd-journald*' | cut -d' ' -f1)
systemctl stop "${journal_units[@]}" 2>/dev/null
is "journald is stopped" "$(systemctl is-active systemd-journald.service)" inactive
batch_begin
timeout 60 systemctl start fault-mute-{yes,warn,broken}.service 2>/dev/null
journald_state=$(systemctl is-active systemd-journald.service)
systemctl start "${journal_units[@]}"
batch_read fault-mute-{yes,warn,broken}.service
ok "without journald ($journald_state), a sound yes service starts" is_up fault-mute-yes.service
ok "without journald, a warn service starts" is_up fault-mute-warn.service
ok "without journald, a broken service stays down" stopped_at_gate fault-mute-broken.service

# An upgrade replaces each file by renaming, as dpkg does. The same reload meets the broken neighbours below.

daemons=(fault-daemon.service fault-hiding-daemon.service)
batch_start "${daemons[@]}"
pids=$(systemctl show -P MainPID "${daemons[@]}")
for file in "$LIBEXEC"/*; do
    cp -p "$file" "$file.new"
    mv "$file.new" "$file"
done

neighbours=()
for name in fault-a fault-z; do
    ln -s nowhere.service "$units/$name-dangling.service"
    ln -s "$name-loop.service" "$units/$name-pool.service"
    ln -s "$name-pool.service" "$units/$name-loop.service"
    mkdir "$units/$name-directory.service" "$units/$name-odd.service.d"{,/directory.conf}
    mkfifo "$units/$name-odd.service.d/fifo.conf"
    ln -s /dev/zero "$units/$name-odd.service.d/endless.conf"
    ln -s loop.conf "$units/$name-odd.service.d/loop.conf"
    printf '[Service]\nX-SandboxCheck=yes\n' >"$units/$name-odd.service"
    printf '[Service\nX-SandboxCheck=yes\n' >"$units/$name-header.service"
    printf '[Service]\nX-SandboxCheck=\377\376\0\134' >"$units/$name-bytes.service"
    head -c 20000 "$PROBE" >"$units/$name-binary.service"
    truncate --size=3G "$units/$name-huge.service"
    neighbours+=("$units/$name"-*)
done
oneshot fault-neighbour.service X-SandboxCheck=yes "$FAILING_SETTING"
reload
rm -r "${neighbours[@]}"

is "an upgrade leaves running services alone" "$(systemctl show -P MainPID "${daemons[@]}")" "$pids"
batch_start "${daemons[@]}" fault-neighbour.service
for name in "${daemons[@]}"; do
    ok "after the upgrade, $name restarts and passes" passed_gate "$name"
done
ok "unreadable and malformed files cost no other unit its gate" stopped_at_gate fault-neighbour.service '^\[FAIL\] protect_proc '

# A type-wide drop-in sandboxes every service

oneshot fault-typewide.service X-SandboxCheck=yes
oneshot fault-typewide-broken.service X-SandboxCheck=yes ProtectHom=yes
unit service.d/fault.conf <<<"$(lines '[Service]' User=tester ProtectSystem=strict PrivateNetwork=yes PrivateTmp=yes \
    TemporaryFileSystem=/run:ro RestrictAddressFamilies=AF_INET UMask=0777 ExecStartPre=/bin/true)"
reload
batch_start fault-typewide{,-broken}.service
rm "$units/service.d/fault.conf"
ok "a sandbox in service.d does not reach the hook" passed_gate fault-typewide.service
ok "and mistakes are still found" stopped_at_gate fault-typewide-broken.service '^\[FAIL\] .*ProtectHom'

# The whole hook is masked

ln -s /dev/null "$units/systemd-sandbox-check@.service"
reload
await 60 helpers_are_done
batch_start fault-all-masked-{yes,warn}.service
rm "$units/systemd-sandbox-check@.service"
judge_pair all-masked "the hook's template is masked" 'hook|systemd-sandbox-check@'

rm -r "$work"
