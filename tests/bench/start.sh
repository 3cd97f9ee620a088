# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The repeated start of a hardened service, as systemctl waits for it.

for kind in gated floor plain; do
    lines '[Unit]' StartLimitIntervalSec=0 '[Service]' Type=oneshot ExecStart=/bin/true "$hardened" "${extra[$kind]}" | unit "bench-$kind.service"
done
# Keeps the units loaded, as those of a real machine are.
lines '[Unit]' After=bench-{gated,floor,plain}.service | unit bench.target
reload
systemctl start bench.target
await_forecast

sample_gated() { profiled gated systemctl start bench-gated.service && await_sweep; }
sample_floor() { profiled floor systemctl start bench-floor.service; }
sample_plain() { timed plain systemctl start bench-plain.service; }

if must starts bench-gated && must reported bench-gated PASS ProtectSystem && in_turns 60 gated floor plain; then
    compare "start: gate / floor" gated floor ms "at most 1.25, aim 1.15"
    spread gated floor
    profile gated floor
    compare "start: gate / no gate" gated plain ms
fi
