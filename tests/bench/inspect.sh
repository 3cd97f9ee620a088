# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# "inspect --all" against systemd's own survey, which reads settings alone, and its growth with processes, services and mounts.

# A FAIL is as much work as a PASS.
inspect() { systemd-sandbox-check inspect "$@" || (($? == 1)); }

sample_inspect() { timed inspect inspect --all; }
sample_survey() { timed survey systemd-analyze security; }

systemctl start nginx haproxy redis-server memcached ssh systemd-{resolved,timesyncd,logind}
in_turns 5 inspect survey && compare "inspect --all / systemd-analyze security" inspect survey ms "at most 1"
systemctl stop nginx haproxy redis-server memcached ssh systemd-{resolved,timesyncd,logind}

# The other service's processes cannot be ruled out by their namespaces or capabilities, so each is looked at.
lines '[Service]' Type=exec User=nobody ProtectSystem=strict PrivateTmp=yes NoNewPrivileges=yes 'ExecStart=/bin/sleep 1d' |
    unit bench-one.service
lines '[Service]' Type=forking User=daemon TasksMax=600 "ExecStart=/usr/bin/perl -e 'fork or exit !sleep for 1..500'" |
    unit bench-workers.service
reload
await_forecast
systemctl start bench-one.service
for _ in 1 2 3; do
    for _ in 1 2 3 4 5; do cpu_timed alone inspect bench-one.service; done
    must systemctl start bench-workers.service
    for _ in 1 2 3 4 5; do cpu_timed among-500 inspect bench-one.service; done
    systemctl stop bench-workers.service
done
compare "inspect's CPU time, 500 other processes / none" among-500 alone ms "at most 2.5"
systemctl stop bench-one.service

# repeat SERIES ARGUMENT...
repeat() { for _ in 1 2 3; do timed "$1" inspect "${@:2}" || return; done; }

lines '[Unit]' DefaultDependencies=no '[Service]' User=daemon ProtectSystem=full NoNewPrivileges=yes TasksMax=9 \
    'ExecStart=/bin/busybox sleep 1d' | unit bench-running@.service
reload

systemctl start bench-running@{1..50}.service
repeat services-50 bench-running@{1..50}.service
systemctl start bench-running@{51..500}.service
repeat services-500 bench-running@{1..500}.service && compare "inspect, 500 services / 50" services-500 services-50 ms "at most 10"
timed all-500 inspect --all && timed survey-500 systemd-analyze security &&
    compare "inspect --all / systemd-analyze security, with 500" all-500 survey-500 ms
systemctl stop 'bench-running@*.service'

# The mounts are made in the service's namespace alone, because the manager would take long over each. All are writable, and
# must be looked into. Every round binds a directory with ten times as many.
lines '[Service]' Type=exec User=daemon ReadOnlyPaths=/srv 'ExecStart=/bin/sleep 1d' | unit bench-mounts.service
reload
systemctl start bench-mounts.service
inside=(nsenter --mount --target "$(systemctl show --property=MainPID --value bench-mounts.service)")
# shellcheck disable=SC2016 # for the inner shell
multiply='mkdir "/srv/$1"; for i in $(seq "$3"); do mkdir "/srv/$1/$i"; mount --rbind "/srv/$2" "/srv/$1/$i"; done'
"${inside[@]}" sh -c 'mount -t tmpfs -o mode=755 top /srv && mkdir /srv/1 && mount -t tmpfs -o mode=755 one /srv/1'
"${inside[@]}" sh -c "$multiply" - 10 1 10
"${inside[@]}" sh -c "$multiply" - 100 10 10
"${inside[@]}" sh -c "$multiply" - 400 100 4
"${inside[@]}" mount -o remount,bind,ro /srv
repeat mounts-500 bench-mounts.service
"${inside[@]}" mount -o remount,bind,rw /srv
"${inside[@]}" sh -c "$multiply" - 4400 400 10
"${inside[@]}" mount -o remount,bind,ro /srv
repeat mounts-5000 bench-mounts.service && compare "inspect, 5,000 mounts / 500" mounts-5000 mounts-500 ms "at most 10"
echo "# mounts: $("${inside[@]}" grep -c . /proc/self/mountinfo)"
