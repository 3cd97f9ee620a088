# shellcheck shell=bash
# seconds: 40
# Settings that change what an ExecStartPre= can do. None may open the gate, or stop a sound service.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

lenient='SuccessExitStatus=FAILURE 2 79 SIGKILL'
oneshot pre-lenient-sound.service X-SandboxCheck=yes "$lenient" NoNewPrivileges=yes
oneshot pre-lenient-broken.service X-SandboxCheck=yes "$lenient" "$FAILING_SETTING"
oneshot pre-lenient-no-plan.service X-SandboxCheck=yes "$lenient" "ExecStartPre=/usr/bin/truncate --size=0 $PLANS/%n"

# kinds NAME SETTING...: a sound and a broken service in each mode, and one with an ExecStartPre= instead of the gate.
kinds() {
    local mode
    for mode in yes warn; do
        oneshot "pre-$1-sound-$mode.service" "X-SandboxCheck=$mode" NoNewPrivileges=yes "${@:2}"
        oneshot "pre-$1-broken-$mode.service" "X-SandboxCheck=$mode" NoNewPrivileges=yess "${@:2}"
    done
    oneshot "pre-$1-witness.service" "ExecStartPre=/bin/mkdir $STATE/%N" "${@:2}"
    without_probe+=("$1")
}

ran_both() {
    said "$1.service" . || return 2
    is_up "$1.service" && [[ -e $STATE/$1 ]]
}

without_probe=() sockets=()
kinds descriptor StandardInput=fd:input StandardOutput=journal
((SYSTEMD_VERSION < 262)) || without_probe=()
for name in pre-descriptor-{{sound,broken}-{yes,warn},witness}; do
    unit "$name.socket" <<<"$(lines '[Socket]' "ListenFIFO=/run/$name" FileDescriptorName=input RemoveOnStop=yes)"
    sockets+=("$name.socket")
done
if ((SYSTEMD_VERSION >= 257)); then
    kinds no-tmpfs 'RestrictFileSystems=ext4 proc cgroup2'
    kinds no-proc 'RestrictFileSystems=ext4 @basic-api' RestrictFileSystems=~proc
    kinds one-task TasksMax=1
    kinds no-cgroup RestrictFileSystems=~cgroup2

    # A root on a tmpfs, which needs nothing from the guest's ext4. systemd loads libbpf after it has entered it.
    install -D "$(command -v busybox)" /run/pre-root/bin/true
    cp --parents --dereference /usr/lib/*/lib{bpf,elf,z,zstd}.so.1 /run/pre-root
    no_usr=(RootDirectory=/run/pre-root 'RestrictFileSystems=@common-block @basic-api @temporary' RestrictFileSystems=~ext4)
    oneshot pre-no-usr-witness.service "${no_usr[@]}" "BindReadOnlyPaths=$(command -v busybox):/host/true" ExecStartPre=/host/true
    oneshot pre-no-usr-gated.service "${no_usr[@]}" X-SandboxCheck=yes
fi
reload
systemctl start "${sockets[@]}"

batch_start pre-lenient-{sound,broken,no-plan}.service
ok "SuccessExitStatus=: a sound service starts" passed_gate pre-lenient-sound.service
ok "SuccessExitStatus=: a FAIL still refuses" stopped_at_gate pre-lenient-broken.service '^\[FAIL\] protect_proc '
ok "SuccessExitStatus=: so does a missing plan" stopped_at_gate pre-lenient-no-plan.service '^\[FAIL\] plan '
ok "with its code" gave pre-lenient-no-plan.service FAIL no-plan

for name in "${without_probe[@]/#/pre-}"; do
    batch_start "$name"-{{sound,broken}-{yes,warn},witness}.service
    not_ok "$name: systemd cannot run both an ExecStartPre= and ExecStart=" ran_both "$name-witness"
    for mode in yes warn; do
        ok "$name: a sound $mode service starts" passed_gate "$name-sound-$mode.service"
    done
    ok "$name: the report says that there is no probe" said "$name-sound-yes.service" '^\[WARN\] no_probe .*\.service:[0-9]'
    ok "$name: with its code" gave "$name-sound-yes.service" WARN no-probe
    ok "$name: and claims no PASS" said "$name-sound-yes.service" '^\[WARN\] no_new_privileges .*not verified'
    is "$name: a dropped line refuses the start" "$(property_of "$name-broken-yes.service" ExecMainPID)" 0
    ok "$name: and says so" said "$name-broken-yes.service" '^\[FAIL\] no_new_privileges '
    ok "$name: unless the mode is warn" is_up_saying "$name-broken-warn.service" '^\[FAIL\] no_new_privileges '
    ok "$name: status has the verdict" grep -E "^$name-broken-yes.service +yes +yes +FAIL " <(systemd-sandbox-check status)
    ok "$name: check tests the rest" grep '^\[PASS\] no_new_privileges' <(systemd-sandbox-check check "$name-sound-yes" 2>&1)
done

if ((SYSTEMD_VERSION >= 257)); then
    not_ok "a program of the host cannot run where its file system is denied" starts pre-no-usr-witness
    ok "systemd cannot execute it" grep 'status=203/EXEC' <(messages pre-no-usr-witness.service)
    ok "so such a service starts without a probe, whichever others it allows" starts pre-no-usr-gated
    ok "and its report says so" gave pre-no-usr-gated.service WARN no-probe
fi

if ((SYSTEMD_VERSION >= 262)); then
    batch_start pre-descriptor-{sound-yes,witness}.service
    ok "this systemd hands a named descriptor to each command" ran_both pre-descriptor-witness
    ok "so the unit has a probe" is_up_saying pre-descriptor-sound-yes.service '^\[PASS\] no_new_privileges '
fi

start_user_manager
export SCOPE=user
for type in net ipc; do
    setting=PrivateNetwork=yes
    [[ $type == net ]] || setting=PrivateIPC=yes
    isolated=("$setting" PrivateUsers=yes "ExecStart=/bin/sh -c '[ \$\$(readlink /proc/self/ns/$type) != $(readlink /proc/1/ns/$type) ]'")
    oneshot "pre-$type-plain.service" "${isolated[@]}"
    oneshot "pre-$type-witness.service" "${isolated[@]}" ExecStartPre=/bin/true
    oneshot "pre-$type-gated.service" "${isolated[@]}" X-SandboxCheck=yes
    oneshot "pre-$type-spent.service" "$setting" PrivateUsers=yes ExecStartPre=/bin/true X-SandboxCheck=yes
    reload
    not_ok "a user's $setting with an ExecStartPre= of its own is refused" starts "pre-$type-spent"
    ok "for the namespace that this has used up" gave "pre-$type-spent.service" FAIL namespace-spent
    ok "a user's $setting holds by itself" starts "pre-$type-plain"
    not_ok "but not after an ExecStartPre=" starts "pre-$type-witness"
    ok "it holds behind the gate" starts "pre-$type-gated"
    journalctl --sync
    ok "whose report has a WARN for it" grep -E "^\[WARN\] no_probe +\(${setting%=*}\)" <(as_tester journalctl --user --output=cat --unit "pre-$type-gated")
done
is "--user status has the verdicts" "$(as_tester systemd-sandbox-check --user status | awk '/^pre-net[^ ]* +yes / { print $1, $4 }' | xargs)" \
    "pre-net-spent.service FAIL pre-net-gated.service PASS"
