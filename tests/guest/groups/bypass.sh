# shellcheck shell=bash
# sweep: bookworm
# seconds: 70
# Each bypass is real, gets a WARN, and is closed by the fix that the WARN gives. The variants are in tests/host/test-bypass.c.
# No witness talks to a real daemon: the brokers are mocks that answer with a file which the sandbox hides.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

user_directory=/run/user/$(id -u man)
mkdir -p /run/bypass/{seen,dbus} /run/tor "$user_directory"
chmod 777 /run/bypass
install -d -o games -m 700 /srv/bypass
mkdir /srv/bypass-of-root
echo BREACH | tee /srv/{bypass,bypass-of-root}/secret >/dev/null
mocks=()

# mock_broker PATH MODE GROUP
mock_broker() {
    socat -U "UNIX-LISTEN:$1,fork,mode=$2,group=$3" OPEN:/srv/bypass/secret,rdonly &
    mocks+=($!)
    await 60 test -S "$1"
}

cat >/run/bypass/witness <<'END'
#!/bin/sh
case $1 in
ask) socat -u "$2" - ;;
peer) cat "/proc/$2/root${3-/srv/bypass}/secret" ;;
esac 2>/dev/null | grep BREACH || echo HELD
END
cat >/run/bypass/server <<'END'
open(S, "+<&=3");
while (accept(C, S)) { print C "BREACH\n"; close C }
END
chmod +x /run/bypass/witness

# With one user and one group, the services would be each other's bypasses.
mapfile -t spare_groups < <(awk -F : '$3 > 6 && $3 < 200 && $1 != "games" { print $1 }' /etc/group)

# bypass NAME CODE WITNESS SETTING...: the settings after a -- are the fix, which only the twin has.
bypasses=() units=()
declare -A code
bypass() {
    local name=$1 side word settings
    bypasses+=("$name")
    code[$name]=$2
    for side in open closed; do
        settings=()
        for word in "${@:4}"; do
            if [[ $word != -- ]]; then settings+=("$word"); elif [[ $side == open ]]; then break; fi
        done
        unit "bypass-$name-$side.service" <<<"$(lines '[Service]' X-SandboxCheck=yes Type=exec "Group=${spare_groups[${#units[@]}]}" \
            "StandardOutput=append:/run/bypass/seen/$name-$side" StandardError=journal "ExecStartPre=$3" 'ExecStart=sleep infinity' \
            "${settings[@]}")"
        units+=("bypass-$name-$side.service")
    done
}

mock_broker /run/bypass/manager 600 root
mock_broker /run/bypass/dbus/system_bus_socket 666 root
mock_broker /run/docker.sock 660 bin
mock_broker /run/tor/socks 666 root
mock_broker "$user_directory/bus" 666 root
systemd-run --quiet --unit=bypass-peer --service-type=exec -p User=games sleep infinity
peer=$(systemctl show -P MainPID bypass-peer)

ask='/run/bypass/witness ask UNIX-CONNECT:' by_call=/opt/tests/bypass-witness hidden=InaccessiblePaths=/srv/bypass
native=SystemCallArchitectures=native no_ring='SystemCallFilter=~io_uring_setup:EPERM'
no_manager=InaccessiblePaths=/run/systemd/private\ /run/docker.sock no_resolver=InaccessiblePaths=/run/tor
[[ ! -e /run/systemd/io.systemd.Manager ]] || no_manager+=' /run/systemd/io.systemd.Manager'
[[ ! -e /run/systemd/machine ]] || no_manager+=' /run/systemd/machine'
offline=(User=daemon)
[[ ! -e /run/systemd/resolve ]] || offline+=(InaccessiblePaths=/run/systemd/resolve)

# Root may enter any process with PrivateUsers=. So those hide all that the twins do, and only one case hides more.
all_hidden="$no_manager /run/dbus /srv/bypass"
systemd-run --quiet --unit=bypass-owned --service-type=exec -p User=lp -p PrivateUsers=yes -p "$all_hidden" sleep infinity
owned=$(systemctl show -P MainPID bypass-owned)

bypass manager broker-socket "$ask/run/systemd/private" "$hidden" CapabilityBoundingSet= BindPaths=/run/bypass/manager:/run/systemd/private -- User=daemon
bypass bus broker-socket "$ask/run/dbus/system_bus_socket" "$hidden" CapabilityBoundingSet= "$no_manager" BindPaths=/run/bypass/dbus:/run/dbus -- \
    InaccessiblePaths=-/run/dbus/system_bus_socket
bypass docker broker-socket "$ask/run/docker.sock" "$hidden" User=daemon SupplementaryGroups=bin -- InaccessiblePaths=-/run/docker.sock
bypass user-bus broker-socket "$ask$user_directory/bus" "$hidden" User=man -- "InaccessiblePaths=-$user_directory/bus"
bypass proxy network-broker "$ask/run/tor/socks" "${offline[@]}" PrivateNetwork=yes -- InaccessiblePaths=-/run/tor
bypass peer proc-root "/run/bypass/witness peer $peer" "$all_hidden" User=games Group=games -- PrivateUsers=yes
bypass owner proc-root "/run/bypass/witness peer $owned /srv/bypass-of-root" "$all_hidden /srv/bypass-of-root" CapabilityBoundingSet= -- PrivateUsers=yes
bypass tracer proc-root '/run/bypass/witness peer 1' "$hidden" "$no_manager /run/dbus" 'CapabilityBoundingSet=CAP_SYS_PTRACE CAP_DAC_READ_SEARCH' -- \
    'CapabilityBoundingSet=~CAP_SYS_PTRACE'
bypass ring io-uring "$by_call ring-socket" "${offline[@]}" "$no_resolver" RestrictAddressFamilies=AF_UNIX "$native" SystemCallFilter=@system-service -- "$no_ring"
bypass ring-call io-uring "$by_call ring-socket" User=daemon "$native" 'SystemCallFilter=~@network-io' -- "$no_ring"
bypass ring-setuid io-uring "$by_call ring-setuid /run/bypass/setuid" User=daemon RestrictSUIDSGID=yes -- "$no_ring"
bypass deny-list family-deny-list "$by_call wide-socket" User=daemon "$native" "$no_ring" 'RestrictAddressFamilies=~AF_INET' -- \
    RestrictAddressFamilies= 'RestrictAddressFamilies=AF_UNIX AF_INET6'
bypass realtime sched-setattr "$by_call realtime" User=daemon LimitRTPRIO=1 RestrictRealtime=yes -- 'SystemCallFilter=~sched_setattr:EPERM'
if [[ $HOSTTYPE == x86_64 ]]; then
    bypass x86 foreign-abi "$by_call x86-socket" User=daemon RestrictAddressFamilies=none "$no_ring" -- "$native"
    bypass x86-call foreign-abi "$by_call x86-socket" User=daemon SystemCallFilter=@system-service 'SystemCallFilter=~socket @aio' -- "$native"
    # From 254 on, the kernel's own switch covers every ABI.
    ((SYSTEMD_VERSION >= 254)) || bypass x86-memory foreign-abi "$by_call x86-write-execute" User=daemon MemoryDenyWriteExecute=yes -- "$native"
fi

# Here the fix goes in the socket unit, and the witness is a client.
bypass handed handed-socket true "${offline[@]}" "$no_resolver" IPAddressDeny=any ExecStart= 'ExecStart=perl /run/bypass/server'
unit bypass-handed-open.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4701)"
unit bypass-handed-closed.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4702 IPAddressDeny=any)"
unit bypass-each.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4703 Accept=yes)"
unit bypass-each@.service <<<"$(lines '[Service]' X-SandboxCheck=yes IPAddressDeny=any StandardInput=socket 'ExecStart=echo BREACH')"

# Where the journal's socket is out of reach, a finding has no fields. So these tell a code by its line.
declare -A line_of=(
    [broker-socket]='way_out .*programs started outside' [network-broker]='way_out .*can reach the network'
    [proc-root]='way_out .*/proc/[0-9]+/root' [io-uring]='second_road .*through io_uring' [foreign-abi]='second_road .*32-bit'
    [family-deny-list]='second_road .*upper bits' [sched-setattr]='second_road .*through sched_setattr'
    [handed-socket]='handed_socket .*bypass-handed-open.socket'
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

open_bypasses() {
    for name; do echo "bypass-$name-open.service ${code[$name]}"; done | sort
}

reload
systemctl start bypass-{handed-open,handed-closed,each}.socket
start_all "${units[@]}"
/run/bypass/witness ask TCP:127.0.0.1:4701 >/run/bypass/seen/handed-open
/run/bypass/witness ask TCP:127.0.0.1:4702,connect-timeout=2 >/run/bypass/seen/handed-closed

for name in "${bypasses[@]}"; do
    is "$name: the witness gets out" "$(<"/run/bypass/seen/$name-open")" BREACH
    ok "$name: the one WARN is ${code[$name]}" has_warnings "bypass-$name-open" 1 "${line_of[${code[$name]}]}"
    is "$name: with the fix it does not get out" "$(<"/run/bypass/seen/$name-closed")" HELD
    ok "$name: with the fix there is no WARN" has_warnings "bypass-$name-closed" 0
done
ok "the WARN names each socket, and the line that it undoes" reported bypass-manager-open WARN User \
    '/run/systemd/private, /run/dbus/system_bus_socket, .*/run/docker.sock .*bypass-manager-open.service:[0-9]'
ok "the WARN names the peer" reported bypass-peer-open WARN User "/proc/$peer/root"

is "Accept=yes: a denied client is served" "$(/run/bypass/witness ask TCP:127.0.0.1:4703)" BREACH
journalctl --sync
ok "Accept=yes: the WARN names the socket unit" grep bypass-each.socket <(journalctl --output=cat SANDBOX_CHECK_CODE=handed-socket)
is "the journal has the code and the path" \
    "$(journalctl --output=json SANDBOX_CHECK_UNIT=bypass-docker-open.service SANDBOX_CHECK_STATUS=WARN | jq -r '.SANDBOX_CHECK_CODE, .SANDBOX_CHECK_PATH')" \
    "$(lines broker-socket /run/docker.sock)"

is "inspect finds the same bypasses, and none in the twins" "$(warned_by inspect "${units[@]}")" "$(open_bypasses "${bypasses[@]}")"
is "so it does with --read-filters" "$(warned_by inspect --read-filters "${units[@]}")" "$(open_bypasses "${bypasses[@]}")"
is "check finds them" "$(warned_by check bypass-{docker,peer,ring,handed}-open bypass-handed-closed)" "$(open_bypasses docker peer ring handed)"

if ((SYSTEMD_VERSION == 257)); then
    tunables=(X-SandboxCheck=yes CapabilityBoundingSet= ProtectKernelTunables=yes)
    oneshot sys-beside-bypass.service "${tunables[@]}"
    oneshot sys-alone.service "${tunables[@]}" "$all_hidden"
    reload
    start_all sys-beside-bypass sys-alone
    ok "beside root's access to the manager, a writable /sys is an INFO" reported sys-beside-bypass INFO ProtectKernelTunables '/sys stays writable'
    ok "and that access is the one WARN" has_warnings sys-beside-bypass 1 "${line_of[broker-socket]}"
    ok "without that access, it is a WARN" reported sys-alone WARN ProtectKernelTunables '/sys stays writable'
fi

if [[ -e /proc/sys/kernel/io_uring_disabled ]]; then
    echo 2 >/proc/sys/kernel/io_uring_disabled
    ok "on a host without io_uring, the service starts" starts bypass-ring-open
    is "the witness does not get out" "$(tail -n 1 /run/bypass/seen/ring-open)" HELD
    ok "the gate gives no WARN" has_warnings bypass-ring-open 0
    prints_nothing "and neither does inspect" warned_by inspect bypass-ring-open
    echo 0 >/proc/sys/kernel/io_uring_disabled
fi

kill "${mocks[@]}"
wait "${mocks[@]}"
systemctl stop bypass-peer bypass-owned bypass-{handed-open,handed-closed,each}.socket "${units[@]}"
rm -rf /run/bypass /srv/bypass{,-of-root} /run/tor /run/docker.sock "$user_directory"
