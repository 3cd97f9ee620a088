# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# seconds: 20
# X-SandboxCheck= in [Socket] checks the socket unit's own settings before it listens.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

port=4300
declare -A port_of

# listener NAME SETTING...
listener() {
    port_of[$1]=$((++port))
    lines '[Socket]' "ListenStream=127.0.0.1:$port" Accept=yes "${@:2}" | unit "sock-$1.socket"
    lines '[Service]' StandardInput=socket 'ExecStart=/bin/echo served' | unit "sock-$1@.service"
}

answer() { socat -T 60 -u "TCP:127.0.0.1:${port_of[$1]}" - 2>/dev/null; }

listener sound X-SandboxCheck=yes IPAddressDeny=any IPAddressAllow=localhost
listener limit X-SandboxCheck=yes IPAddressDeny=any IPAddressAllow=localhost MaxConnections=many
listener private X-SandboxCheck=yes PrivateNetwork=yes
for mode in yes warn no; do
    listener "typo-$mode" "X-SandboxCheck=$mode" IPAdressDeny=any
    listener "value-$mode" "X-SandboxCheck=$mode" IPAddressDeny=127.0.0.0/33
done
reload

batch_start sock-{sound,limit,private,{typo,value}-{yes,warn,no}}.socket
ok "a sound socket passes" passed_gate sock-sound.socket
ok "its address filter was tested" said sock-sound.socket '^\[PASS\] ip_address_deny '
is "and it serves" "$(answer sound)" served
ok "a mistake in its limits, which the gate does not judge, lets it start" passed_gate sock-limit.socket
is "and status expects no refusal" "$(run status --json sock-limit.socket) $(jq -c '.units[0].notes' "$out")" '0 {}'
ok "a socket's own network namespace is tested" is_up_saying sock-private.socket '^\[PASS\] private_network '
for name in typo value; do
    ok "$name: a dropped line is a FAIL with its place" said "sock-$name-yes.socket" "^\[FAIL\] .*sock-$name-yes\.socket:5"
    ok "$name: the socket is refused" said "sock-$name-yes.socket" '^Start refused: '
    is "$name: and does not listen" "$(property_of "sock-$name-yes.socket" ActiveState) $(answer "$name-yes")" 'failed '
    ok "$name: in warn mode it does" is_up_saying "sock-$name-warn.socket" '^\[FAIL\] '
    is "$name: control: without the gate it serves those that the line should deny" "$(answer "$name-no")" served
done
