# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The command line against systemd's own review of the same unit, which reads settings and starts nothing.

printf '%s\n' '[Service]' Type=oneshot ExecStart=/bin/true "$hardened" | unit bench-checked.service
reload

sample_check() { timed check systemd-sandbox-check check bench-checked.service; }
sample_analyze() { timed analyze systemd-analyze security bench-checked.service; }

in_turns 7 check analyze && compare "check / systemd-analyze security" check analyze ms
