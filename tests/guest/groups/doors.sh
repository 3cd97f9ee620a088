# shellcheck shell=bash
# seconds: 70
# Each way out is real, gets a WARN, and is closed by the fix that the WARN gives. The variants are in tests/host/test-doors.c.
# No witness talks to a real daemon: the brokers are stand-ins that answer with a file which the sandbox hides.

mkdir -m 777 /run/doors /run/doors/seen
install -d -o games -m 700 /srv/doors
echo BREACH >/srv/doors/secret
stand_ins=()

# stand_in PATH MODE GROUP
stand_in() {
    socat -U "UNIX-LISTEN:$1,fork,mode=$2,group=$3" OPEN:/srv/doors/secret,rdonly &
    stand_ins+=($!)
    until [[ -S $1 ]]; do sleep 0.1; done
}

cat >/run/doors/witness <<'END'
#!/bin/sh
case $1 in
ask) socat -u "UNIX-CONNECT:$2" - ;;
peer) cat "/proc/$2/root/srv/doors/secret" ;;
esac 2>/dev/null | grep BREACH || echo HELD
END
chmod +x /run/doors/witness

# door NAME CODE WITNESS SETTING...: the settings after a -- are the fix, which only the twin has.
doors=()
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
        oneshot "door-$name-$side.service" X-SandboxCheck=yes "StandardOutput=append:/run/doors/seen/$name-$side" \
            StandardError=journal "ExecStart=$3" "${settings[@]}"
    done
}

stand_in /run/doors/manager 600 root
stand_in /run/doors/bus 666 root
stand_in /run/docker.sock 660 games
mkdir /run/tor
stand_in /run/tor/socks 666 root
systemd-run --quiet --unit=door-peer --service-type=exec -p User=games sleep infinity
peer=$(systemctl show -P MainPID door-peer)

ask='/run/doors/witness ask' road=/opt/door-witness hidden=InaccessiblePaths=/srv/doors
managers=('BindPaths=/run/doors/manager:/run/systemd/private /run/doors/bus:/run/dbus/system_bus_socket' CapabilityBoundingSet=)
native=SystemCallArchitectures=native no_ring='SystemCallFilter=~io_uring_setup:EPERM'

door manager broker-socket "$ask /run/systemd/private" "$hidden" "${managers[@]}" -- User=daemon
door bus broker-socket "$ask /run/dbus/system_bus_socket" "$hidden" "${managers[@]}" -- \
    'InaccessiblePaths=-/run/systemd/private -/run/dbus -/run/docker.sock'
door docker broker-socket "$ask /run/docker.sock" "$hidden" User=daemon SupplementaryGroups=games -- InaccessiblePaths=-/run/docker.sock
door resolver network-broker "$ask /run/tor/socks" User=daemon PrivateNetwork=yes -- InaccessiblePaths=-/run/tor
door peer proc-root "/run/doors/witness peer $peer" "$hidden" User=games Group=games InaccessiblePaths=/run/docker.sock -- PrivateUsers=yes
door ring io-uring "$road ring-socket" User=daemon 'RestrictAddressFamilies=AF_UNIX' "$native" SystemCallFilter=@system-service \
    InaccessiblePaths=/run/tor -- "$no_ring"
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

# Where the journal's socket is out of reach, a finding has no fields. So these tell a code by its line.
declare -A line_of=(
    [broker-socket]='way_out .*programs started outside' [network-broker]='way_out .*can reach the network'
    [proc-root]='way_out .*/proc/[0-9]+/root' [io-uring]='second_road .*through io_uring' [foreign-abi]='second_road .*32-bit'
    [family-deny-list]='second_road .*upper bits' [sched-setattr]='second_road .*through sched_setattr'
)

# has_warnings UNIT N [REGEX]
has_warnings() {
    local findings
    load_report "$1"
    [[ ${findings[-1]} == *" 0 FAIL, $2 WARN"* ]] && { (($2 == 0)) || reported "$1" WARN '[A-Za-z]+' "$3"; }
}

reload
units=("${doors[@]/%/-open}" "${doors[@]/%/-closed}")
start_all "${units[@]/#/door-}"

for name in "${doors[@]}"; do
    is "$name: the witness gets out" "$(<"/run/doors/seen/$name-open")" BREACH
    ok "$name: the one WARN is ${code[$name]}" has_warnings "door-$name-open" 1 "${line_of[${code[$name]}]}"
    is "$name: with the fix it does not get out" "$(<"/run/doors/seen/$name-closed")" HELD
    ok "$name: with the fix there is no WARN" has_warnings "door-$name-closed" 0
done
is "the journal has the code and the path" \
    "$(journalctl --output=json SANDBOX_CHECK_UNIT=door-docker-open.service SANDBOX_CHECK_STATUS=WARN | jq -r '.SANDBOX_CHECK_CODE, .SANDBOX_CHECK_PATH')" \
    "$(lines broker-socket /run/docker.sock)"
ok "the WARN names each socket, and the line that it undoes" reported door-manager-open WARN User \
    '/run/systemd/private, /run/dbus/system_bus_socket, /run/docker.sock .*door-manager-open.service:[0-9]'
ok "the WARN names the peer" reported door-peer-open WARN User "/proc/$peer/root"

kill "${stand_ins[@]}"
wait "${stand_ins[@]}"
systemctl stop door-peer
rm -rf /run/doors /srv/doors /run/tor /run/docker.sock
