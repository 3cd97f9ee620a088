# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# 40 connections at once to a hardened Accept=yes service, until the last is answered.

# listener NAME SETTING...
listener() {
    lines '[Socket]' "ListenStream=/run/bench-$1" Accept=yes TriggerLimitIntervalSec=0 RemoveOnStop=yes | unit "bench-crowd-$1.socket"
    lines '[Service]' StandardInput=socket StandardError=journal 'ExecStart=/bin/echo served' "${@:2}" | unit "bench-crowd-$1@.service"
}

for kind in gated floor plain; do listener $kind "$hardened" "${extra[$kind]}"; done
for kind in gated floor; do listener "light_$kind" "$light" "${extra[$kind]}"; done
reload
systemctl start bench-crowd-{gated,floor,plain,light_gated,light_floor}.socket
await_forecast

all_are_served() { [[ $("$TESTS/guest/connect" "/run/bench-$1" "$2") == "$2" ]]; }

# crowd KIND N
crowd() {
    profiled "${1}_$2" all_are_served "$1" "$2" || return
    while [[ $(systemctl list-units --no-legend 'bench-crowd-*@*') ]]; do sleep 0.2; done
    await_sweep
}

sample_gated_40() { crowd gated 40; }
sample_floor_40() { crowd floor 40; }
sample_plain_40() { crowd plain 40; }
sample_light_gated_40() { crowd light_gated 40; }
sample_light_floor_40() { crowd light_floor 40; }
sample_gated_1() { crowd gated 1; }
sample_floor_1() { crowd floor 1; }

in_turns 9 gated_1 floor_1 && compare "one connection: gate / floor" gated_1 floor_1 ms && profile gated_1 floor_1
if WARM_UP=no in_turns 4 gated_40 floor_40 plain_40; then
    compare "40 connections: gate / floor" gated_40 floor_40 ms "at most 1.25, aim 1.15"
    spread gated_40 floor_40
    profile gated_40 floor_40
    compare "40 connections: gate / no gate" gated_40 plain_40 ms
fi
if WARM_UP=no in_turns 4 light_gated_40 light_floor_40; then
    compare "40 connections, light sandbox: gate / floor" light_gated_40 light_floor_40 ms
    spread light_gated_40 light_floor_40
    profile light_gated_40 light_floor_40
fi
