# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The command line against systemd's own review of the same units, which reads settings and starts nothing.

printf '%s\n' '[Service]' Type=oneshot ExecStart=/bin/true "$hardened" | unit bench-checked.service
reload

sample_check() { timed check systemd-sandbox-check check bench-checked.service; }
sample_analyze() { timed analyze systemd-analyze security bench-checked.service; }

in_turns 7 check analyze && compare "check / systemd-analyze security" check analyze ms

# A FAIL is a result like any other.
check_all() { systemd-sandbox-check check --all || (($? == 1)); }
sample_check_all() { timed check_all check_all; }
sample_analyze_all() { timed analyze_all systemd-analyze security; }

running=(systemd-{resolved,timesyncd} memcached redis-server haproxy nginx ssh)
must systemctl start "${running[@]}" && must check_all && n_checked=$(grep -cE '^[^ ]+\.service +(PASS|FAIL) ' "$samples/output") &&
    WARM_UP=no in_turns 3 check_all analyze_all &&
    compare "check --all ($n_checked services) / systemd-analyze security" check_all analyze_all ms "at most 4"
systemctl stop "${running[@]}"
