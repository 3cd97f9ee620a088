# shellcheck shell=bash
# sweep: bookworm
# seconds: 45
# Real daemons get no false alarm from "inspect", and serve on.
# shellcheck source=tests/guest/lib-inspect.sh
. "$TESTS/guest/lib-inspect.sh"

cluster=postgresql@$(basename /etc/postgresql/*)-main
daemons=(nginx haproxy redis-server memcached ssh "$cluster" systemd-{resolved,timesyncd,logind,networkd})
hardening=(ProtectSystem=full ProtectHome=yes PrivateTmp=yes PrivateDevices=yes ProtectKernelTunables=yes ProtectControlGroups=yes
    NoNewPrivileges=yes RestrictNamespaces=yes LockPersonality=yes SystemCallArchitectures=native 'SystemCallFilter=~@reboot @swap'
    'RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK' TasksMax=200)

# These have no sandbox of their own, and their workers change user or root.
for name in nginx haproxy "$cluster"; do unit "$name.service.d/inspect.conf" <<<"$(lines '[Service]' "${hardening[@]}")"; done
reload
ok "the daemons start" systemctl start "${daemons[@]}"
daemons+=(systemd-{journald,udevd})

answers() { printf '%b' "$2" | socat -t 30 - "TCP:127.0.0.1:$1" | grep -q "$3"; }
serve() {
    answers 80 'GET / HTTP/1.0\r\n\r\n' '200 OK' && answers 6379 'PING\r\nQUIT\r\n' PONG && answers 11211 'version\r\nquit\r\n' VERSION &&
        answers 22 '\n' SSH- && setpriv --reuid=postgres --regid=postgres --clear-groups /usr/lib/postgresql/*/bin/psql -c 'SELECT 1'
}
identities() { systemctl show --property=MainPID,NRestarts,ActiveState "${daemons[@]}"; }

ok "and serve" eventually serve
before=$(identities)

inspect --all
# Redis can run what it writes despite NoExecPaths=, as the witness in real-services shows.
true_finding='redis-server FAIL NoExecPaths stays-executable'
is "--all finds no drift" "$(for name in "${!inspected[@]}"; do grep -E '^(FAIL|ERROR)' <<<"${inspected[$name]}" | cut -d ' ' -f 1-3 | sed "s/^/$name /"; done | sort -u)" "$true_finding"
for name in nginx haproxy "$cluster" redis-server memcached systemd-{resolved,timesyncd,logind,networkd}; do
    ok "$name has its files judged" found "$name" 'PASS ProtectSystem'
done
ok "sshd has no sandbox, and listens" found ssh 'INFO .* no-sandbox .*tcp/22'
ok "filters are not read by default" found systemd-resolved 'INFO .* not-visible .*SystemCallFilter='

inspect --read-filters "${daemons[@]}"
for name in "${daemons[@]}"; do
    [[ $name == ssh ]] || ok "$name has the filters of its unit" found "$name" 'PASS RestrictAddressFamilies'
    [[ $name == redis-server ]] || ok "$name is sound with its filters read" sound "$name"
done

is "no daemon has ended" "$(identities)" "$before"
ok "and all serve on" serve
systemctl stop "${daemons[@]:0:10}" systemd-networkd.socket
