# shellcheck shell=bash
# seconds: 60
# A plan is made once for each configuration, and never outlives it.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

units=/run/systemd/system
plan_of() { stat -c '%i %y' "$PLANS/$1.service"; }

# replanned UNIT: a sound start, with a new plan.
replanned() {
    local before
    before=$(plan_of "$1")
    starts "$1" && [[ $(plan_of "$1") != "$before" ]]
}

plan_is_kept() {
    local before
    before=$(plan_of "$1") && starts "$1" && reported "$1" PASS NoNewPrivileges && is_same "$(plan_of "$1")" "$before"
}

is_same() { echo "$*" && [[ $1 == "$2" ]]; }

sound=(X-SandboxCheck=yes NoNewPrivileges=yes)
lines '[Unit]' StartLimitIntervalSec=0 | unit once-.service.d/often.conf
oneshot once-plain.service "${sound[@]}" TasksMax=20
oneshot once-sliced.service "${sound[@]}" Slice=once.slice IPAddressDeny=any
oneshot once-edited.service "${sound[@]}"
oneshot once-instance@.service "${sound[@]}" "ReadOnlyPaths=/%i"
oneshot once-bus.service "${sound[@]}" BusName=org.example.Once
mkdir "$STATE/granted"
oneshot once-granted.service "${sound[@]}" ProtectSystem=strict "ReadWritePaths=$STATE/granted"
oneshot once-absent.service "${sound[@]}" "ReadOnlyPaths=-$STATE/absent"
oneshot once-review.service "${sound[@]}" "$BROKEN_PROMISE" 'X-SandboxCheckIgnore=ProtectProc review=2999-01-01'
unit once.slice <<<'[Slice]'

# These wait behind their hook: for another unit, and in an earlier command.
mkfifo "$STATE"/go-{after,within}
oneshot once-first.service "ExecStart=/bin/cat $STATE/go-after"
for mode in yes no; do
    for name in "after-$mode" "after-broken-$mode" "after-limit-$mode"; do
        oneshot "once-$name.service" "X-SandboxCheck=$mode" TasksMax=20
        lines '[Unit]' After=once-first.service | unit "once-$name.service.d/after.conf"
    done
done
oneshot once-within.service "${sound[@]}" "ExecStartPre=/bin/cat $STATE/go-within"
reload

batch_start once-{plain,sliced,edited,bus,granted,absent,review}.service once-instance@usr.service
ok "a second start runs the probe with the same plan" plan_is_kept once-plain
systemctl stop once-plain
ok "so does a start after a stop" plan_is_kept once-plain

mount --bind -o ro "$STATE/granted" "$STATE/granted"
ok "a granted path turns read-only on the host: it starts" starts once-granted
ok "and the host is named as the cause" reported once-granted WARN ReadWritePaths 'outside the sandbox'
umount "$STATE/granted"
ok "a path that was missing is looked for again" replanned once-absent
ok "a review date is compared with each start's" replanned once-review

systemctl daemon-reexec
ok "after a re-execution, the plan is new" replanned once-plain
ok "and is kept again" plan_is_kept once-plain

mv "$LIBEXEC"/version-* "$STATE/"
ok "when an upgrade has replaced the files, the plan is new" replanned once-plain
mv "$STATE"/version-* "$LIBEXEC/"

rm "$PLANS/once-plain.service"
ok "a plan that was removed is made again" starts once-plain

systemctl set-property --runtime once-plain TasksMax=37
ok "set-property on the unit: it starts" starts once-plain
ok "and is judged by the new value" reported once-plain PASS TasksMax 37
systemctl set-property once-plain TasksMax=38
ok "once more, and not at run time alone" starts once-plain
ok "it is judged by that value" reported once-plain PASS TasksMax 38
rm -r /{etc,run}/systemd/system.control/once-plain.service.d

starts once-sliced
ok "control: a service in a slice keeps its plan" plan_is_kept once-sliced
systemctl set-property --runtime once.slice IPAddressAllow=127.0.0.0/8
ok "set-property on the slice undoes its IPAddressDeny=, and it is refused" refused once-sliced
ok "for that reason" reported once-sliced FAIL IPAddressDeny 'once\.slice allows it'
rm -r /run/systemd/system.control/once.slice.d

starts once-edited
systemctl stop once-edited once-bus once-instance@usr
for name in once-edited once-bus once-instance@; do echo "$BROKEN_PROMISE" >>"$units/$name.service"; done
ok "an edit without a reload: a service that stayed loaded starts" starts once-edited
is "with the settings of its plan" "$(systemctl show -P ProtectProc once-edited 2>/dev/null)" default
ok "and a WARN about the file" reported once-edited WARN '.*' 'once-edited\.service.*daemon-reload'
ok "a service that the manager reads anew is judged anew" refused once-bus
ok "so is an instance that has started before" refused once-instance@usr
ok "and a new instance" refused once-instance@etc
ok "by its own settings" reported once-instance@etc PASS ReadOnlyPaths /etc

# The reload also lands between the hook and the probe of the services that wait.

waiting=(once-{after{,-broken,-limit}-{yes,no},within}.service)
hooks_are_done() { has_no_job 'systemd-sandbox-check*' && [[ $(systemctl show -P SubState once-within) == start-pre ]]; }

systemctl start --no-block once-first "${waiting[@]}"
await 60 hooks_are_done
for name in once-{after-yes,after-no,within}; do lines '[Service]' ProtectSystem=full | unit "$name.service.d/new.conf"; done
for name in once-after-broken-{yes,no}; do lines '[Service]' "$BROKEN_PROMISE" | unit "$name.service.d/new.conf"; done
batch_begin
reload
: >"$STATE/go-within"
await 60 has_no_job once-within.service 'systemd-sandbox-check*'
for mode in yes no; do systemctl set-property --runtime "once-after-limit-$mode" TasksMax=30; done
: >"$STATE/go-after"
await 60 has_no_job "${waiting[@]}"
batch_read "${waiting[@]}"
rm -r /run/systemd/system.control/once-*

ok "an edit while a service waits for another: it starts" passed_gate once-after-yes.service
ok "and the new line is checked" said once-after-yes.service '^\[PASS\] protect_system '
ok "an edit during an earlier command: it starts" passed_gate once-within.service
ok "a bad edit while it waits is refused" stopped_at_gate once-after-broken-yes.service '^\[FAIL\] protect_proc '
ok "set-property while it waits: it starts" passed_gate once-after-limit-yes.service
ok "and the old limit is not shown as a PASS" said once-after-limit-yes.service '^\[WARN\] tasks_max .*set-property'
for name in once-after{,-broken,-limit}-no; do ok "control: $name starts" is_up "$name.service"; done
ok "after the reload, the edited service is refused" refused once-edited

# A start that skips its dependencies skips the hook.

oneshot once-alone-yes.service "${sound[@]}"
oneshot once-alone-no.service X-SandboxCheck=no
reload
batch_begin
systemctl start --job-mode=ignore-dependencies once-alone-{yes,no} 2>/dev/null
batch_read once-alone-{yes,no}.service
ok "ignore-dependencies with no plan: the refusal names it" stopped_at_gate once-alone-yes.service '^\[FAIL\] plan .*ignore-dependencies'
ok "control: it starts without the gate" is_up once-alone-no.service
starts once-alone-yes
ok "with a plan it works" systemctl restart --job-mode=ignore-dependencies once-alone-yes
