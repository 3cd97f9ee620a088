# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# boot: own
# seconds: 300
# "harden" a second time, and on services of other kinds.

# shellcheck source=tests/guest/lib-harden.sh
. "$TESTS/guest/lib-harden.sh"

files() { cat /etc/systemd/system/"$1".service.d/*; }
settings() { member suggested | grep -v '^#'; }

# ---- A second run ----

unit web.service <<<"$(lines '[Service]' "ExecStart=$D/server 0")"
reload
systemctl start web
run enable --warn web >/dev/null
former=$(files web)
await 30 $D/request a >/dev/null
is "a unit in warn mode is hardened" "$(harden --apply web -- $D/request a)" '0: PASS -, write, writes=a'

before="$(property web InvocationID) $(files web)"
is "a second run changes nothing" "$(harden --apply web -- $D/request a)" '0: PASS -, none, writes=a'
is "and restarts nothing" "$(property web InvocationID) $(files web)" "$before"

$D/request b >/dev/null
await 30 grep -qs $D/b /var/lib/systemd-sandbox-check/web.service.denials
is "it widens by what the watcher saw denied since" "$(harden --apply web -- $D/request a) $(traces web)" "0: PASS -, write, writes=a+b $HARDENED"
ok "which then works" $D/request b

unit web.service.d/looser.conf <<<$'[Service]\nProtectHome=no'
reload
ok "the pin refuses a looser sandbox" refused web
rm -r /run/systemd/system/web.service.d
reload
systemctl start web

echo '# mine' >>/etc/systemd/system/web.service.d/hardening.conf
is "an edited drop-in is not written over" "$(harden --apply web)" '2: none, writes=null'
is "--revert puts the former opt-in back" "$(harden --revert web) $(files web)" "0: PASS -, remove, writes=null $former"
ok "and keeps the edit" grep -x '# mine' /var/lib/systemd-sandbox-check/web.service.edited.conf
is "a second one has nothing to do" "$(harden --revert web)" '0: INFO -, none, writes=null'
systemctl stop web

# ---- The record ----

systemctl start systemd-sandbox-check-watch@web.service web
await 30 $D/request c >/dev/null
systemctl restart web
systemctl stop systemd-sandbox-check-watch@web.service
await 30 $D/request a >/dev/null
is "a proposal has what the record holds" "$(harden web -- $D/request a)" '0: none, writes=a+b+c'
systemctl stop web

# ---- Other kinds ----

useradd --system job
install -d -o job -g job -m 750 /var/lib/job
odd=$D/$'100% "odd"\\\nUser=root'
install -d -o job "$odd"
printf '#!/bin/bash\necho x >/var/lib/job/out && echo x >%q/out\n' "$odd" | install /dev/stdin $D/job
unit job.service <<<"$(lines '[Service]' Type=oneshot User=job "ExecStart=$D/job")"
reload
is "a oneshot is run twice" "$(harden --apply job | cut -d , -f 1-3) $(member restarts)" '0: PASS -, WARN use-not-seen, write 2'
is "it gets systemd's idiom, with the directory's own mode" "$(settings | grep ^State | xargs)" 'StateDirectory=job StateDirectoryMode=0750'
is "it is left stopped, and its user and files as they were" "$(property job ActiveState) $(property job User) $(stat -c '%U %a' /var/lib/job)" 'inactive job job 750'
ok "it works, also with a hostile name" systemctl start job

lines '[Service]' Type=oneshot "ExecStart=/usr/bin/perl -e 'open(F, q(>), q($D/a/moved)) && rename(q($D/a/moved), q($D/b/moved)) or die'" | unit mover.service
reload
is "a rename between two directories" "$(harden --apply mover | cut -d , -f 1,3)" '0: PASS -, write'
ok "still works" systemctl start mover

lines '[Service]' "ExecStart=/bin/bash -c 'while :; do cat /proc/1/comm >$D/c/seen 2>&1; sleep 0.5; done'" | unit looker.service
reload
systemctl start looker
is "a command may outlast --duration" "$(harden --apply --duration=3 looker -- sleep 1d)" '0: PASS -, write, writes=c'
ok "an error that the service swallows is allowed too" await 30 grep -x systemd $D/c/seen
systemctl stop looker

mkdir $D/socket
lines '[Service]' "ExecStart=/usr/bin/perl -MSocket -e 'socket(P, 17, SOCK_RAW, 0) && socket(S, AF_UNIX, SOCK_STREAM, 0) && bind(S, pack_sockaddr_un(q($D/socket/s))) && sleep'" |
    unit holder.service
reload
systemctl start holder
await 30 test -S $D/socket/s
is "open sockets stand in for a start that was not seen" "$(harden --duration=1 holder) $(settings | grep -oE 'AF_PACKET|CAP_NET_RAW' | xargs)" \
    '0: WARN use-not-seen, none, writes=socket CAP_NET_RAW AF_PACKET'
systemctl stop holder

unit half.service <<<"$(lines '[Service]' "ExecStart=$D/server 0" PrivateDevices=no ReadOnlyPaths=$D/b \
    'CapabilityBoundingSet=CAP_SYS_TIME CAP_NET_BIND_SERVICE' 'SystemCallFilter=~@mount' RestrictAddressFamilies=AF_UNIX)"
reload
is "a stopped service with a sandbox of its own" "$(harden --apply half -- bash -c "$D/request a && ! $D/request b")" '0: PASS -, write, writes=a'
is "keeps it, and stays stopped" "$(systemctl show --property=ActiveState,CapabilityBoundingSet,PrivateDevices,ProtectSystem,RestrictAddressFamilies half | sort | xargs)" \
    'ActiveState=inactive CapabilityBoundingSet=cap_net_bind_service PrivateDevices=no ProtectSystem=strict RestrictAddressFamilies=AF_UNIX'

unit refused.service <<<"$(lines '[Service]' 'ExecStart=/bin/sleep 1d' X-SandboxCheckRequire=RootDirectory)"
reload
is "a unit that the gate would refuse anyway is not restarted" "$(harden --apply refused) $(member restarts)" '2: none, writes=null 0'
is "a unit that only stands for others is declined" "$(harden --apply postgresql)" '2: WARN no-workload, none, writes=null'

# ---- nginx, and its drop-in on a machine where it never ran ----

is_served() { [[ $(printf 'GET / HTTP/1.0\r\n\r\n' | socat -t 9 - TCP:127.0.0.1:80,shut-none) == *'200 OK'* ]]; }
export -f is_served
systemctl start nginx
is "nginx is hardened" "$(harden --apply nginx -- bash -c is_served)" '0: PASS -, write, writes='
is "with no WARN from its gate" "$(jq '.units[0].counts.warn' "$out")" 0
member suggested >"$STATE/copy.conf"
harden --revert nginx >/dev/null
systemctl stop nginx
rm -rf /var/lib/nginx/*
unit nginx.service.d/copy.conf <<<"$(<"$STATE/copy.conf")"$'\nX-SandboxCheck=yes'
reload
ok "the copy works at a first start" systemctl start nginx
ok "and serves" is_served
is "lint finds nothing in it" "$(run lint --fail-on-warn /run/systemd/system/nginx.service.d/copy.conf)" 0

# ---- ssh ----

systemctl start ssh
run_id=$(property ssh InvocationID)
is "a running ssh is declined, with no restart" "$(harden --apply ssh -- true) $(traces ssh) $(property ssh InvocationID)" \
    "2: WARN sandbox-passed-on, none, writes=null $UNTOUCHED $run_id"
