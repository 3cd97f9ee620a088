# shellcheck shell=bash
# suites: trixie
# seconds: 70
# Under systemd-nspawn, with and without a user namespace.
# shellcheck source=tests/guest/lib-container.sh
. "$TESTS/guest/lib-container.sh"

verdicts() {
    local where=$1 name
    local sound=(ProtectSystem=strict ProtectHome=yes PrivateTmp=yes PrivateDevices=yes PrivateIPC=yes InaccessiblePaths=/srv
        Protect{KernelTunables,KernelModules,KernelLogs,ControlGroups,Clock,Hostname}"=yes" NoNewPrivileges=yes CapabilityBoundingSet=
        RestrictNamespaces=yes RestrictAddressFamilies=AF_UNIX SystemCallFilter=@system-service MemoryMax=100M TasksMax=30)
    # The container has no CAP_NET_ADMIN over the guest's network, and may load no BPF program.
    local -A skipped=([IPAddressDeny]='any sends_on_loopback' [SocketBindDeny]='any binds_port')

    oneshot sound.service X-SandboxCheck=yes User=tester ProtectProc=invisible "${sound[@]}"
    oneshot sound-root.service X-SandboxCheck=yes "${sound[@]}"
    oneshot mistaken.service X-SandboxCheck=yes "$FAILING_SETTING"
    for name in "${!skipped[@]}"; do
        oneshot "$name.service" X-SandboxCheck=yes "$name=${skipped[$name]% *}"
        oneshot "bare-$name.service" X-SandboxCheck=no "$name=${skipped[$name]% *}" \
            "StandardOutput=file:/run/$name" "ExecStart=$TESTS/guest/witness ${skipped[$name]#* }"
    done
    # It has no CAP_SYS_TIME either, and with a user namespace it may lower no OOM score.
    local withheld=(User=tester AmbientCapabilities=CAP_SYS_TIME OOMScoreAdjust=-500) expected=AmbientCapabilities
    [[ $where != 'user namespace' ]] || expected+=' OOMScoreAdjust'
    oneshot withheld.service X-SandboxCheck=yes "${withheld[@]}"
    oneshot running.service Type=exec "${withheld[@]}" Protect{System=strict,Home=yes} Private{Tmp,Devices}=yes 'ExecStart=/bin/sleep 1d'
    reload
    start_all sound sound-root mistaken withheld running {,bare-}{IPAddressDeny,SocketBindDeny}

    codes() {
        journalctl --unit="$1" --output=json SANDBOX_CHECK_STATUS=FAIL | jq --raw-output .SANDBOX_CHECK_CODE | sort -u
    }

    for name in sound sound-root; do
        ok "$where: $name starts" outcome_is $name started
        ok "$where: $name has its paths hidden" reported $name PASS InaccessiblePaths
        not_ok "$where: $name gets no WARN for the container's own mounts" reported $name WARN '.*' 'unix-export|fuse/connections'
    done
    ok "$where: a mistake in the unit is refused" outcome_is mistaken refused
    ok "$where: and not blamed on the container" grep -vx -e host-container -e null <(codes mistaken)
    for name in "${!skipped[@]}"; do
        is "$where: without the gate, $name= does not hold" "$(<"/run/$name")" BREACH
        ok "$where: $name= is refused" outcome_is "$name" refused
        is "$where: and blamed on the container" "$(codes "$name")" host-container
    done
    for name in $expected; do ok "$where: $name= is refused" reported withheld FAIL "$name"; done
    is "$where: and blamed on the container" "$(codes withheld)" host-container
    is "$where: as by inspect, which finds nothing else" "$(systemd-sandbox-check inspect --json running |
        jq --raw-output '.units[].findings[] | select(.status == "FAIL") | .directive + " " + .code' | xargs)" \
        "${expected// / host-container } host-container"
}

rescue() {
    oneshot mistaken.service X-SandboxCheck=yes "$FAILING_SETTING"
    reload
    ok "$1: with systemd.sandbox_check=$2, a broken unit starts" starts mistaken
    if [[ $2 == warn ]]; then
        ok "$1: its FAIL is still reported" reported mistaken FAIL ProtectProc
    else
        prints_no_line "$1: and is not checked" "$REPORT_LINE" messages mistaken
    fi
}

user_namespace=(--private-users=pick --private-users-ownership=chown)

boot_container --private-users=no
in_container verdicts 'same users'
remove_container

boot_container "${user_namespace[@]}"
ok 'the second container has a user namespace' grep -v 4294967295 "/proc/$(container_init)/uid_map"
in_container verdicts 'user namespace'
remove_container

boot_container --private-users=no -- systemd.sandbox_check=0
in_container rescue 'same users' 0
remove_container

boot_container "${user_namespace[@]}" -- systemd.sandbox_check=warn
in_container rescue 'user namespace' warn
remove_container
