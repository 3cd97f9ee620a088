# shellcheck shell=bash
# sweep: bookworm
# seconds: 70
# Each way out is real, gets a WARN, and is closed by the fix that the WARN gives. The variants are in tests/host/test-bypass.c.
# No witness talks to a real daemon: the brokers are stand-ins that answer with a file which the sandbox hides.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

user_directory=/run/user/$(id -u man)
mkdir -p /run/doors/{seen,dbus} /run/tor "$user_directory"
chmod 777 /run/doors
install -d -o games -m 700 /srv/doors
mkdir /srv/doors-of-root
echo BREACH | tee /srv/{doors,doors-of-root}/secret >/dev/null
stand_ins=()

# stand_in PATH MODE GROUP
stand_in() {
    socat -U "UNIX-LISTEN:$1,fork,mode=$2,group=$3" OPEN:/srv/doors/secret,rdonly &
    stand_ins+=($!)
    await 60 test -S "$1"
}

cat >/run/doors/witness <<'END'
#!/bin/sh
case $1 in
ask) socat -u "$2" - ;;
peer) cat "/proc/$2/root${3-/srv/doors}/secret" ;;
esac 2>/dev/null | grep BREACH || echo HELD
END
cat >/run/doors/server <<'END'
open(S, "+<&=3");
while (accept(C, S)) { print C "BREACH\n"; close C }
END
chmod +x /run/doors/witness

# With one user and one group, the services would be each other's ways out.
mapfile -t spare_groups < <(awk -F : '$3 > 6 && $3 < 200 && $1 != "games" { print $1 }' /etc/group)

# door NAME CODE WITNESS SETTING...: the settings after a -- are the fix, which only the twin has.
doors=() units=()
declare -A code
door() {
    local name=$1 side word settings
    doors+=("$name")
    code[$name]=$2
    for side in open closed; do
        settings=()
        for word in "${@:4}"; do
            if [[ $word != -- ]]; then settings+=("$word"); elif [[ $side == open ]]; then break; fi
        done
        unit "door-$name-$side.service" <<<"$(lines '[Service]' X-SandboxCheck=yes Type=exec "Group=${spare_groups[${#units[@]}]}" \
            "StandardOutput=append:/run/doors/seen/$name-$side" StandardError=journal "ExecStartPre=$3" 'ExecStart=sleep infinity' \
            "${settings[@]}")"
        units+=("door-$name-$side.service")
    done
}

stand_in /run/doors/manager 600 root
stand_in /run/doors/dbus/system_bus_socket 666 root
stand_in /run/docker.sock 660 bin
stand_in /run/tor/socks 666 root
stand_in "$user_directory/bus" 666 root
systemd-run --quiet --unit=door-peer --service-type=exec -p User=games sleep infinity
peer=$(systemctl show -P MainPID door-peer)

ask='/run/doors/witness ask UNIX-CONNECT:' road=/opt/tests/bypass-witness hidden=InaccessiblePaths=/srv/doors
native=SystemCallArchitectures=native no_ring='SystemCallFilter=~io_uring_setup:EPERM'
no_manager=InaccessiblePaths=/run/systemd/private\ /run/docker.sock no_resolver=InaccessiblePaths=/run/tor
[[ ! -e /run/systemd/io.systemd.Manager ]] || no_manager+=' /run/systemd/io.systemd.Manager'
[[ ! -e /run/systemd/machine ]] || no_manager+=' /run/systemd/machine'
offline=(User=daemon)
[[ ! -e /run/systemd/resolve ]] || offline+=(InaccessiblePaths=/run/systemd/resolve)


# Root may enter any process with PrivateUsers=. So those hide all that the twins do, and only one door hides more.
all_hidden="$no_manager /run/dbus /srv/doors"
systemd-run --quiet --unit=door-owned --service-type=exec -p User=lp -p PrivateUsers=yes -p "$all_hidden" sleep infinity
owned=$(systemctl show -P MainPID door-owned)

door manager broker-socket "$ask/run/systemd/private" "$hidden" CapabilityBoundingSet= BindPaths=/run/doors/manager:/run/systemd/private -- User=daemon
door bus broker-socket "$ask/run/dbus/system_bus_socket" "$hidden" CapabilityBoundingSet= "$no_manager" BindPaths=/run/doors/dbus:/run/dbus -- \
    InaccessiblePaths=-/run/dbus/system_bus_socket
door docker broker-socket "$ask/run/docker.sock" "$hidden" User=daemon SupplementaryGroups=bin -- InaccessiblePaths=-/run/docker.sock
door user-bus broker-socket "$ask$user_directory/bus" "$hidden" User=man -- "InaccessiblePaths=-$user_directory/bus"
door proxy network-broker "$ask/run/tor/socks" "${offline[@]}" PrivateNetwork=yes -- InaccessiblePaths=-/run/tor
door peer proc-root "/run/doors/witness peer $peer" "$all_hidden" User=games Group=games -- PrivateUsers=yes
door owner proc-root "/run/doors/witness peer $owned /srv/doors-of-root" "$all_hidden /srv/doors-of-root" CapabilityBoundingSet= -- PrivateUsers=yes
door tracer proc-root '/run/doors/witness peer 1' "$hidden" "$no_manager /run/dbus" 'CapabilityBoundingSet=CAP_SYS_PTRACE CAP_DAC_READ_SEARCH' -- \
    'CapabilityBoundingSet=~CAP_SYS_PTRACE'
door ring io-uring "$road ring-socket" "${offline[@]}" "$no_resolver" RestrictAddressFamilies=AF_UNIX "$native" SystemCallFilter=@system-service -- "$no_ring"
door ring-call io-uring "$road ring-socket" User=daemon "$native" 'SystemCallFilter=~@network-io' -- "$no_ring"
door ring-setuid io-uring "$road ring-setuid /run/doors/setuid" User=daemon RestrictSUIDSGID=yes -- "$no_ring"
door deny-list family-deny-list "$road wide-socket" User=daemon "$native" "$no_ring" 'RestrictAddressFamilies=~AF_INET' -- \
    RestrictAddressFamilies= 'RestrictAddressFamilies=AF_UNIX AF_INET6'
door realtime sched-setattr "$road realtime" User=daemon LimitRTPRIO=1 RestrictRealtime=yes -- 'SystemCallFilter=~sched_setattr:EPERM'
if [[ $HOSTTYPE == x86_64 ]]; then
    door x86 foreign-abi "$road x86-socket" User=daemon RestrictAddressFamilies=none "$no_ring" -- "$native"
    door x86-call foreign-abi "$road x86-socket" User=daemon SystemCallFilter=@system-service 'SystemCallFilter=~socket @aio' -- "$native"
    # From 254 on, the kernel's own switch covers every ABI.
    ((SYSTEMD_VERSION >= 254)) || door x86-memory foreign-abi "$road x86-write-execute" User=daemon MemoryDenyWriteExecute=yes -- "$native"
fi

# Here the fix goes in the socket unit, and the witness is a client.
door handed handed-socket true "${offline[@]}" "$no_resolver" IPAddressDeny=any ExecStart= 'ExecStart=perl /run/doors/server'
unit door-handed-open.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4701)"
unit door-handed-closed.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4702 IPAddressDeny=any)"
unit door-each.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4703 Accept=yes)"
unit door-each@.service <<<"$(lines '[Service]' X-SandboxCheck=yes IPAddressDeny=any StandardInput=socket 'ExecStart=echo BREACH')"

# Where the journal's socket is out of reach, a finding has no fields. So these tell a code by its line.
declare -A line_of=(
    [broker-socket]='way_out .*programs started outside' [network-broker]='way_out .*can reach the network'
    [proc-root]='way_out .*/proc/[0-9]+/root' [io-uring]='second_road .*through io_uring' [foreign-abi]='second_road .*32-bit'
    [family-deny-list]='second_road .*upper bits' [sched-setattr]='second_road .*through sched_setattr'
    [handed-socket]='handed_socket .*door-handed-open.socket'
)

# has_warnings UNIT N [REGEX]
has_warnings() {
    local findings
    load_report "$1"
    [[ ${findings[-1]} == *" 0 FAIL, $2 WARN"* ]] && { (($2 == 0)) || reported "$1" WARN '[A-Za-z]+' "$3"; }
}

# warned_by ARGUMENT...: a line for each WARN of the command, with the unit and the code.
warned_by() {
    systemd-sandbox-check "$@" --json | jq --raw-output '.units[] | .unit + " " + (.findings[] | select(.status == "WARN") | .code)' | sort
}

open_doors() {
    for name; do echo "door-$name-open.service ${code[$name]}"; done | sort
}

reload
systemctl start door-{handed-open,handed-closed,each}.socket
start_all "${units[@]}"
/run/doors/witness ask TCP:127.0.0.1:4701 >/run/doors/seen/handed-open
/run/doors/witness ask TCP:127.0.0.1:4702,connect-timeout=2 >/run/doors/seen/handed-closed

for name in "${doors[@]}"; do
    is "$name: the witness gets out" "$(<"/run/doors/seen/$name-open")" BREACH
    ok "$name: the one WARN is ${code[$name]}" has_warnings "door-$name-open" 1 "${line_of[${code[$name]}]}"
    is "$name: with the fix it does not get out" "$(<"/run/doors/seen/$name-closed")" HELD
    ok "$name: with the fix there is no WARN" has_warnings "door-$name-closed" 0
done
ok "the WARN names each socket, and the line that it undoes" reported door-manager-open WARN User \
    '/run/systemd/private, /run/dbus/system_bus_socket, .*/run/docker.sock .*door-manager-open.service:[0-9]'
ok "the WARN names the peer" reported door-peer-open WARN User "/proc/$peer/root"

is "Accept=yes: a denied client is served" "$(/run/doors/witness ask TCP:127.0.0.1:4703)" BREACH
journalctl --sync
ok "Accept=yes: the WARN names the socket unit" grep door-each.socket <(journalctl --output=cat SANDBOX_CHECK_CODE=handed-socket)
is "the journal has the code and the path" \
    "$(journalctl --output=json SANDBOX_CHECK_UNIT=door-docker-open.service SANDBOX_CHECK_STATUS=WARN | jq -r '.SANDBOX_CHECK_CODE, .SANDBOX_CHECK_PATH')" \
    "$(lines broker-socket /run/docker.sock)"

is "inspect finds the same doors, and none in the twins" "$(warned_by inspect "${units[@]}")" "$(open_doors "${doors[@]}")"
is "so it does with --read-filters" "$(warned_by inspect --read-filters "${units[@]}")" "$(open_doors "${doors[@]}")"
is "check finds them" "$(warned_by check door-{docker,peer,ring,handed}-open door-handed-closed)" "$(open_doors docker peer ring handed)"

if ((SYSTEMD_VERSION == 257)); then
    tunables=(X-SandboxCheck=yes CapabilityBoundingSet= ProtectKernelTunables=yes)
    oneshot sys-beside-door.service "${tunables[@]}"
    oneshot sys-alone.service "${tunables[@]}" "$all_hidden"
    reload
    start_all sys-beside-door sys-alone
    ok "beside root's wide door, a writable /sys is an INFO" reported sys-beside-door INFO ProtectKernelTunables '/sys stays writable'
    ok "and that door is the one WARN" has_warnings sys-beside-door 1 "${line_of[broker-socket]}"
    ok "with that door closed, it is a WARN" reported sys-alone WARN ProtectKernelTunables '/sys stays writable'
fi

if [[ -e /proc/sys/kernel/io_uring_disabled ]]; then
    echo 2 >/proc/sys/kernel/io_uring_disabled
    ok "on a host without io_uring, the service starts" starts door-ring-open
    is "the witness does not get out" "$(tail -n 1 /run/doors/seen/ring-open)" HELD
    ok "the gate gives no WARN" has_warnings door-ring-open 0
    is "and neither does inspect" "$(warned_by inspect door-ring-open)" ''
    echo 0 >/proc/sys/kernel/io_uring_disabled
fi

kill "${stand_ins[@]}"
wait "${stand_ins[@]}"
systemctl stop door-peer door-owned door-{handed-open,handed-closed,each}.socket "${units[@]}"
rm -rf /run/doors /srv/doors{,-of-root} /run/tor /run/docker.sock "$user_directory"
