# shellcheck shell=bash
# sweep: trixie
# seconds: 35
# What systemd does once for each command, a probe would do a second time. Such a service gets none, and a WARN.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

work=/tmp/once-per-command
mkdir "$work"
kinds=() names=()

# kind NAME KEY SETTING...: the same service in each mode, and a witness with an ExecStartPre= instead of the gate.
kind() {
    local mode
    for mode in yes warn no; do oneshot "each-$1-$mode.service" "X-SandboxCheck=$mode" "${@:3}"; done
    oneshot "each-$1-witness.service" ExecStartPre=/bin/true "${@:3}"
    kinds+=("$1 $2")
    names+=("each-$1"-{yes,warn,no}.service)
}

kind input StandardInput "StandardInput=file:$work/%N.in" "ExecStart=/bin/sh -c 'cat >$work/%N.read'"
kind output StandardOutput "StandardOutput=file:$work/%N.out" 'ExecStart=/bin/echo sent'
kind credential LoadCredential "LoadCredential=key:$work/%N.socket"
kind timeout TimeoutSec TimeoutSec=100ms Type=simple
kind quota CPUQuota CPUQuota=1% Type=simple
kind slice-quota CPUQuota Slice=each-slow-er.slice Type=simple
lines '[Slice]' CPUQuota=1% | unit each-slow.slice
if ((SYSTEMD_VERSION >= 256)); then
    kind slice-tasks TasksMax 'Slice=%p.slice'
    for mode in yes warn no; do lines '[Slice]' TasksMax=1 | unit "each-slice-tasks-$mode.slice.d/limit.conf"; done
fi
oneshot each-files.service X-SandboxCheck=yes NoNewPrivileges=yes StandardInput=file:/etc/passwd "StandardOutput=append:$work/log" \
    LoadCredential=key:/etc/passwd CPUQuota=50% TimeoutSec=60

servers=() readers=()
for mode in yes warn no witness; do
    mkfifo "$work/each-input-$mode.in" "$work/each-output-$mode.out"
    socat -U "UNIX-LISTEN:$work/each-credential-$mode.socket,fork" "SYSTEM:echo fetch >>$work/$mode.fetches; echo secret" &
    servers+=($!)
    await 30 test -S "$work/each-credential-$mode.socket"
done
for mode in yes warn no; do
    echo input >"$work/each-input-$mode.in" &
    cat "$work/each-output-$mode.out" >"$work/$mode.received" &
    readers+=($!)
done
reload

batch_start "${names[@]}" each-credential-witness.service each-files.service
wait "${readers[@]}"
kill "${servers[@]}"

for each in "${kinds[@]}"; do
    read -r name key <<<"$each"
    ok "$name: control: it starts without the gate" is_up "each-$name-no.service"
    for mode in yes warn; do
        ok "$name: it starts in mode $mode, with a WARN that names the line" is_up_saying "each-$name-$mode.service" \
            "^\[WARN\] no_probe +\($key\).*\.(service|slice|conf):[0-9]"
    done
done
is "the service gets the FIFO's input" "$(cat "$work"/each-input-{yes,warn,no}.read | xargs)" 'input input input'
is "a FIFO's reader gets the service's output" "$(cat "$work"/{yes,warn,no}.received | xargs)" 'sent sent sent'
is "a credential is fetched once, and twice with an ExecStartPre=" \
    "$(for mode in yes warn no witness; do wc -l <"$work/$mode.fetches"; done | xargs)" '1 1 1 2'
ok "regular files and roomy limits leave the probe in place" is_up_saying each-files.service '^\[PASS\] no_new_privileges '

is "status has the verdict of a service without a probe" "$(run status each-quota-yes)" 0
not_ok "and does not call it changed" printed changed
lines '[Service]' NoNewPrivileges=yes | unit each-quota-yes.service.d/more.conf
reload
is "status still has it after an edit" "$(run status each-quota-yes)" 0
ok "and now calls it changed" printed 'has changed since its verdict'

batch_stop "${names[@]}"
rm -r "$work"
