# shellcheck shell=bash
# seconds: 130
# Each start has a plan of its own, made from the text that the manager has loaded.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

units=/run/systemd/system work=/srv/start-path
sound=(X-SandboxCheck=yes NoNewPrivileges=yes)
no_probe=(TimeoutStartSec=1900ms)
needs_reload='^\[WARN\] unit_files .*daemon-reload'
mkdir -p $work/{granted,closed/listed,elsewhere,root,source,target}
chmod 700 $work/closed

edit() { sed -i "$2" "$units/path-$1.service"; }
append() { lines "${@:2}" >>"$units/path-$1.service"; }
names() { printf 'path-%s.service\n' "$@"; }

# start_each NAME...: like batch_start.
start_each() {
    local all
    mapfile -t all < <(names "$@")
    batch_start "${all[@]}"
}

lines '[Unit]' StartLimitIntervalSec=0 | unit path-.service.d/often.conf

# Edits without a reload. A unit stays loaded while it runs or has failed.

for name in touched fixed tomorrow waived-late; do oneshot "path-$name.service" "${sound[@]}" ProtectSytem=strict; done
touch -d tomorrow $units/path-tomorrow.service
oneshot path-required.service "${sound[@]}" X-SandboxCheckRequire=PrivateTmp
for name in stricter added opted-out idle twice unloaded-sound hiding; do oneshot "path-$name.service" "${sound[@]}"; done
for name in waiver waiver-idle; do
    oneshot "path-$name.service" "${sound[@]}" "$FAILING_SETTING"
    lines '[Service]' X-SandboxCheckIgnore=ProtectProc | unit "path-$name.service.d/waiver.conf"
done
oneshot path-instance@.service "${sound[@]}" "ReadOnlyPaths=/%i"

# The host changes between two starts.

oneshot path-granted.service "${sound[@]}" ProtectSystem=strict ReadWritePaths=$work/granted
oneshot path-link.service "${sound[@]}" User=tester ReadOnlyPaths=$work/closed/listed
oneshot path-share.service "${sound[@]}" TasksMax=50%
oneshot path-limit.service "${sound[@]}"
lines '[Service]' MemoryMax=100M | unit path-limit.service.d/override.conf
oneshot path-bogus.service "${sound[@]}" TasksMax=1 TasksMax=bogus X-SandboxCheckIgnore=rejected-value
oneshot path-sliced.service "${sound[@]}" Slice=path.slice IPAddressDeny=any
unit path.slice <<<'[Slice]'

# The host changes between the hook and the probe.

cat >$work/prepare <<END
mount -t tmpfs root $work/root && mkdir -p $work/root/{usr,proc,sys,dev,run} && cp -P /bin /lib /lib64 $work/root/
mount -t tmpfs source $work/source
echo \$((\$(</proc/sys/kernel/threads-max) - 100)) >/proc/sys/kernel/threads-max
END
oneshot path-prepare.service "ExecStart=/bin/bash $work/prepare"
lines '[Unit]' After=systemd-sandbox-check-plan.service | unit path-prepare.service.d/late.conf
oneshot path-late-root.service "${sound[@]}" X-SandboxCheckRequire=RootDirectory RootDirectory=$work/root BindReadOnlyPaths=/usr
oneshot path-late-bind.service "${sound[@]}" X-SandboxCheckRequire=BindReadOnlyPaths BindReadOnlyPaths=$work/source:$work/target \
    InaccessiblePaths=$work/source
oneshot path-late-share.service "${sound[@]}" X-SandboxCheckRequire=TasksMax TasksMax=50%
lines '[Unit]' Requires=path-prepare.service After=path-prepare.service | unit path-late-.service.d/prepare.conf

oneshot path-warned.service X-SandboxCheck=warn "$FAILING_SETTING"
oneshot path-no-user.service "${sound[@]}" User=nosuchuser
oneshot path-alone.service "${sound[@]}"
oneshot path-alone-no.service X-SandboxCheck=no
oneshot path-alone-no-probe.service "${sound[@]}" "${no_probe[@]}" Type=simple
oneshot path-alone-broken.service "${sound[@]}" "${no_probe[@]}" Type=simple ProtectSytem=strict

# These wait behind their hook: for another unit, or in an earlier command.

mkfifo $work/go-{after,within,replaced,again}
oneshot path-first.service "ExecStart=/bin/cat $work/go-after"
for name in after{,-broken,-limit,-no-probe}; do oneshot "path-$name.service" "${sound[@]}" TasksMax=20; done
append after-no-probe "${no_probe[@]}" Type=simple
for name in after{,-broken,-limit,-no-probe}; do lines '[Unit]' After=path-first.service | unit "path-$name.service.d/after.conf"; done
oneshot path-within.service "${sound[@]}" "ExecStartPre=/bin/cat $work/go-within"
for name in replaced replaced-broken; do
    oneshot "path-$name.service" "${sound[@]}" "ExecStartPre=/bin/cat $work/go-replaced" "ExecStart=/bin/mkdir $work/ran-$name"
done
oneshot path-earlier.service "ExecStart=/bin/cat $work/go-again"
oneshot path-again.service "${sound[@]}"
oneshot path-again-no-probe.service "${sound[@]}" "${no_probe[@]}" Type=simple
for name in again again-no-probe; do lines '[Unit]' After=path-earlier.service | unit "path-$name.service.d/after.conf"; done
reload

start_each touched fixed tomorrow waived-late required stricter added opted-out waiver granted link share limit bogus sliced \
    warned no-user instance@usr
for name in touched fixed tomorrow required; do ok "$name is refused at first" stopped_at_gate "path-$name.service"; done
ok "TasksMax=1 still counts when a bad value follows it" passed_gate path-bogus.service
ok "in warn mode, a FAIL is logged" is_up_saying path-warned.service '^\[FAIL\] protect_proc '
ok "and the probe exits with 0" grep 'code=exited ; status=0' <(systemctl show -P ExecStartPre path-warned)
status=$(systemd-sandbox-check status path-no-user)
ok "status says that systemd could not change to the user" grep 'could not .*User=.*217' <<<"$status"
not_ok "and calls that no refusal" grep -i 'was refused' <<<"$status"

touch $units/path-touched.service
edit fixed s/ProtectSytem/ProtectSystem/
append waived-late X-SandboxCheckIgnore=ProtectSystem
append required PrivateTmp=yes
append stricter ProtectSystem=strict X-SandboxCheckRequire=ProtectSystem
touch -d 2001-01-01 $units/path-stricter.service
lines '[Service]' ProtectSytem=strict | unit path-added.service.d/typo.conf
edit opted-out s/Check=yes/Check=no/
rm $units/path-waiver{,-idle}.service.d/waiver.conf
append idle "$FAILING_SETTING"
append instance@ "$FAILING_SETTING"
append twice ProtectSytem=strict
append unloaded-sound ProtectSystem=strict
append hiding TemporaryFileSystem=/run
await 20 grep -q ^Bind /run/systemd/generator/path-hiding.service.d/*

mount --bind -o ro $work/granted $work/granted
rmdir $work/closed/listed && ln -s ../elsewhere $work/closed/listed
threads=$(</proc/sys/kernel/threads-max)
echo $((threads - 100)) >/proc/sys/kernel/threads-max
systemctl set-property --runtime path.slice IPAddressAllow=127.0.0.0/8

start_each touched fixed tomorrow waived-late required stricter added opted-out waiver waiver-idle idle instance@etc twice \
    unloaded-sound hiding granted link share sliced
umount $work/granted
for name in touched fixed tomorrow waived-late; do
    ok "$name: the typo that is loaded still refuses the start" stopped_at_gate "path-$name.service" '^\[FAIL\] .*ProtectSytem'
done
ok "a requirement is not met by a line that is not loaded" stopped_at_gate path-required.service '^\[FAIL\] private_tmp '
for name in stricter added opted-out waiver waiver-idle; do
    ok "$name: what is loaded is checked, and starts" passed_gate "path-$name.service"
done
for name in fixed waived-late required stricter added opted-out waiver waiver-idle; do
    ok "$name: a WARN says that a reload is due" said "path-$name.service" "$needs_reload"
done
ok "with its code" gave path-fixed.service WARN needs-reload
for name in idle instance@etc; do
    ok "$name: a unit that the manager reads anew is judged by its files" stopped_at_gate "path-$name.service" '^\[FAIL\] protect_proc '
done
ok "and by its own instance" said path-instance@etc.service '^\[PASS\] read_only_paths .*/etc'
ok "a sound edit of such a unit is checked" is_up_saying path-unloaded-sound.service '^\[PASS\] protect_system '
not_ok "and needs no reload" said path-unloaded-sound.service "$needs_reload"
ok "even one that hides the plan" passed_gate path-hiding.service
ok "a typo in such a unit is refused" stopped_at_gate path-twice.service ProtectSytem
ok "a granted path turns read-only on the host: that is named" is_up_saying path-granted.service '^\[WARN\] read_write_paths .*outside the sandbox'
ok "a listed directory turns into a link that the service cannot see" passed_gate path-link.service
ok "a share is of the kernel's limit as it is now" is_up_saying path-share.service '^\[PASS\] tasks_max '
ok "set-property on the slice undoes IPAddressDeny=" stopped_at_gate path-sliced.service 'path\.slice allows it'

edit twice s/ProtectSytem/ProtectSystem/
start_each twice late-{root,bind,share}
ok "the typo counts until the manager has loaded its fix" stopped_at_gate path-twice.service '^\[FAIL\] .*ProtectSytem'
for name in root bind share; do ok "a required $name that a dependency provides or changes" passed_gate "path-late-$name.service"; done
echo "$threads" >/proc/sys/kernel/threads-max

# A start that skips its dependencies skips the hook.

# start_alone UNIT...
start_alone() {
    batch_begin
    systemctl restart --job-mode=ignore-dependencies "$@" 2>/dev/null
    batch_read "$@"
}

was_turned_away() { explain "$1" && [[ $(property_of "$1" ActiveState) == inactive ]] && said "$1" 'Assertion failed'; }
plans_are_spent() { [[ ! -s $PLANS/path-alone.service && ! -s $PLANS/path-alone-no-probe.service ]]; }

start_alone path-alone{,-no,-no-probe,-broken}.service
ok "ignore-dependencies: the refusal names it" stopped_at_gate path-alone.service '^\[FAIL\] plan .*ignore-dependencies'
ok "control: it starts without the gate" is_up path-alone-no.service
for name in no-probe broken; do ok "so is a unit that can have no probe ($name)" was_turned_away "path-alone-$name.service"; done
start_each alone alone-no-probe
for name in alone alone-no-probe; do ok "with its hook, $name starts" passed_gate "path-$name.service"; done
ok "and its plan is then emptied" await 20 plans_are_spent
start_alone path-alone{,-no-probe}.service
ok "a plan serves no second start" stopped_at_gate path-alone.service '^\[FAIL\] plan '
ok "with or without a probe" was_turned_away path-alone-no-probe.service

# A reload lands between the hook and the probe.

mapfile -t waiting < <(names after{,-broken,-limit,-no-probe} within replaced{,-broken})
all_wait() { has_no_job 'systemd-sandbox-check*' && ! systemctl show -P SubState path-{within,replaced,replaced-broken} | grep -qv '^\(start-pre\|\)$'; }

systemctl set-property --runtime path-limit MemoryMax=200M
systemctl start --no-block path-first "${waiting[@]}"
await 60 all_wait
for name in after within replaced; do append $name ProtectSystem=full; done
for name in after-broken replaced-broken; do append $name "$FAILING_SETTING"; done
append after-no-probe ProtectSytem=full
for name in replaced replaced-broken; do edit $name 's|^ExecStartPre=.*|ExecStartPre=/bin/true|'; done
batch_begin
reload
await 60 monitor_is_idle
: >$work/go-within
: <>$work/go-replaced
systemctl set-property --runtime path-after-limit TasksMax=30
: >$work/go-after
await 60 has_no_job "${waiting[@]}"
batch_read "${waiting[@]}"

for name in after within replaced; do
    ok "an edit while it waits ($name): the new line is checked" is_up_saying "path-$name.service" '^\[PASS\] protect_system '
done
not_ok "a command that is still in the list is left to finish" said path-within.service 'signal|killed'
for name in after-broken replaced-broken; do
    ok "a bad edit ($name) is refused" stopped_at_gate "path-$name.service" '^\[FAIL\] protect_proc '
done
not_ok "and its ExecStart= has not run" test -e $work/ran-replaced-broken
ok "so is one to a unit without a probe" was_turned_away path-after-no-probe.service
ok "set-property while it waits: the old limit is no PASS" is_up_saying path-after-limit.service '^\[WARN\] tasks_max .*set-property'
ok "with its code" gave path-after-limit.service WARN set-during-start

systemctl set-property --runtime path-limit MemoryMax=infinity
start_each limit fixed required
ok "set-property counts, although a drop-in sorts after its file" passed_gate path-limit.service
for name in fixed required; do ok "after the reload, $name starts" passed_gate "path-$name.service"; done

# The same, but the main command begins before the monitor can act.

is_in() { [[ $(systemctl show -P SubState "path-$2.service") == "$1" ]]; }

for name in outrun outrun-broken; do
    mkfifo $work/go-$name
    lines '[Service]' "${sound[@]}" Type=exec "ExecStartPre=/bin/cat $work/go-$name" 'ExecStart=/bin/sleep 1000' | unit path-$name.service
done
reload
systemctl start --no-block path-outrun{,-broken}
for name in outrun outrun-broken; do await 60 is_in start-pre $name; done
await 60 monitor_is_idle
pause_monitor
append outrun ProtectSystem=full
append outrun-broken "$FAILING_SETTING"
for name in outrun outrun-broken; do edit $name 's|^ExecStartPre=.*|ExecStartPre=/bin/true|'; done
batch_begin
reload
for name in outrun outrun-broken; do
    : >$work/go-$name
    ok "control: the manager skips the probe of $name" await 60 is_in running $name
done
resume_monitor
ok "a bad edit that outran the monitor is stopped" await 90 is_in dead outrun-broken
await 60 monitor_is_idle
batch_read path-outrun{,-broken}.service
ok "and the journal says why" said path-outrun-broken.service 'changed during its ExecStartPre= commands.*is stopped'
ok "a sound one is checked and goes on" is_up_saying path-outrun.service '^\[PASS\] protect_system '

# A start is stopped and asked for again while its hook runs, so the one hook serves both.

hook_waits_for_lock() { grep -q -- "-> FLOCK .* $(systemctl show -P MainPID "$1") " /proc/locks; }
has_no_old_plan() { [[ ! -s $PLANS/path-$1.service ]] || grep -qw "job=$(systemctl show -P Job "path-$1")" "$PLANS/path-$1.service"; }

mapfile -t again < <(names again{,-no-probe})
batch_begin
exec {lock}<"$PLANS/.lock"
flock "$lock"
systemctl start --no-block path-earlier "${again[@]}"
await 60 hook_waits_for_lock systemd-sandbox-check-plan.service
systemctl kill --signal=KILL systemd-sandbox-check-plan.service
for name in "${again[@]}"; do ok "control: the hook of $name has read its job" await 60 hook_waits_for_lock "systemd-sandbox-check@$name.service"; done
systemctl stop "${again[@]}"
systemctl start --no-block "${again[@]}"
await 60 hook_waits_for_lock systemd-sandbox-check-plan.service
systemctl kill --signal=KILL systemd-sandbox-check-plan.service
exec {lock}<&-
await 60 has_no_job 'systemd-sandbox-check*'
for name in again again-no-probe; do ok "the monitor does not leave $name the plan of its first start" await 60 has_no_old_plan $name; done
: >$work/go-again
await 60 has_no_job "${again[@]}"
batch_read "${again[@]}"
for name in "${again[@]}"; do ok "the second start of $name has a plan of its own" passed_gate "$name"; done
systemctl reset-failed systemd-sandbox-check-plan.service

systemctl stop path-late-{root,bind}
umount $work/{root,source}
rm -r $work /run/systemd/system.control/path*
