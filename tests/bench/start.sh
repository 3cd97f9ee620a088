# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The start of a hardened service, as systemctl waits for it.

for kind in gated floor plain idle; do
    case $kind in
    gated) extra=X-SandboxCheck=yes ;;
    floor) extra='ExecStartPre=/bin/busybox true' ;;
    plain) extra= ;;
    idle) extra=$'ExecStartPre=/bin/busybox true\n[Unit]\nWants=bench-idle-hook.service\nAfter=bench-idle-hook.service' ;;
    esac
    printf '%s\n' '[Unit]' StartLimitIntervalSec=0 '[Service]' Type=oneshot ExecStart=/bin/true "$hardened" "$extra" | unit "bench-$kind.service"
done
# What any hook that is a unit costs.
sed 's|^ExecStart=.*|ExecStart=/bin/busybox true|; /%i/d' /usr/lib/systemd/system/systemd-sandbox-check@.service | unit bench-idle-hook.service
# Keeps the units loaded, as those of a real machine are.
printf '%s\n' '[Unit]' After=bench-{gated,floor,plain,idle}.service | unit bench.target
reload
systemctl start bench.target

sample_gated() { timed gated systemctl start bench-gated.service; }
sample_floor() { timed floor systemctl start bench-floor.service; }
sample_plain() { timed plain systemctl start bench-plain.service; }
sample_idle() { timed idle systemctl start bench-idle.service; }

if must starts bench-gated && must reported bench-gated PASS ProtectSystem && in_turns 20 gated floor plain idle; then
    compare "start: gate / empty static ExecStartPre=" gated floor ms "at most 1.45, aim 1.15"
    compare "start: empty hook and probe / empty ExecStartPre=" idle floor ms
    compare "start: gate / no ExecStartPre=" gated plain ms
fi
