# shellcheck shell=bash
# For the group diagnose-daemons: one strict sandbox, ordinary work for each daemon, and the runs of "diagnose".
# shellcheck disable=SC2154

# shellcheck disable=SC2191
STRICT=(
    Protect{Home,Clock,Hostname,ControlGroups,Kernel{Tunables,Modules,Logs}}=yes ProtectSystem=strict ProtectProc=invisible ProcSubset=pid
    Private{Tmp,Devices}=yes Restrict{Namespaces,Realtime,SUIDSGID}=yes {NoNewPrivileges,LockPersonality,MemoryDenyWriteExecute}=yes
    'RestrictAddressFamilies=AF_INET AF_INET6 AF_UNIX' SystemCallArchitectures=native
    SystemCallFilter=@system-service 'SystemCallFilter=~@resources @privileged'
)

# ---- The work, which runs as COMMAND ----

soon() {
    local i
    for ((i = 0; i < 30; i++)); do
        "$@" && return
        sleep 0.3
    done
    return 1
}

# http PORT PATH [SIZE]: a GET, or a POST of that many bytes.
http() {
    {
        printf '%s %s HTTP/1.0\r\nContent-Length: %d\r\n\r\n' "$([[ ${3-} ]] && echo POST || echo GET)" "$2" "${3:-0}"
        head -c "${3:-0}" /dev/zero
    } | timeout 20 socat -t 20 - "TCP:127.0.0.1:$1,shut-none" 2>/dev/null
}

is_ok() { [[ $(http "$@") == 'HTTP/1.'?' 200 '* ]]; }

# More than nginx keeps in memory.
use_nginx() { is_ok 8081 / 200000; }

has_one_worker() { (($(pgrep --count --exact haproxy) == 2)); }
use_haproxy() { systemctl is-active --quiet haproxy && is_ok 8083 / && systemctl reload haproxy && soon has_one_worker; }

use_postgresql() {
    setpriv --reuid=postgres --regid=postgres --clear-groups /usr/lib/postgresql/*/bin/psql --quiet --output=/dev/null \
        --command='SET jit_above_cost = 0; SELECT sum(i) FROM generate_series(1, 9) i'
}

listens() { : 2>/dev/null <>"/dev/tcp/127.0.0.1/$1"; }
use_exporter() {
    soon listens 9100 && (($(http 9100 /metrics | grep -cE '^node_scrape_collector_success.*"(meminfo|netdev|timex)"} 1') == 3))
}

export -f soon http is_ok has_one_worker listens use_{nginx,haproxy,postgresql,exporter}

cat >/etc/nginx/conf.d/uploads.conf <<'END'
server { listen 127.0.0.1:8081; location / { proxy_pass http://127.0.0.1:8082; } }
server { listen 127.0.0.1:8082; return 200; }
END
cp /etc/nginx/nginx.conf /etc/haproxy/haproxy.cfg "$STATE/"
grep -q worker_cpu_affinity /etc/nginx/nginx.conf || echo 'worker_cpu_affinity auto;' >>/etc/nginx/nginx.conf
lines 'frontend test' 'bind 127.0.0.1:8083' 'http-request return status 200' >>/etc/haproxy/haproxy.cfg

restore_daemons() {
    rm /etc/nginx/conf.d/uploads.conf
    cp "$STATE/nginx.conf" /etc/nginx/
    cp "$STATE/haproxy.cfg" /etc/haproxy/
}

# ---- The runs ----

# daemon UNIT WORK SETTING...: the settings come after the strict ones.
daemon() {
    service=$1.service work=$2 wants=()
    unit "$service.d/10-strict.conf" <<<"$(lines '[Unit]' StartLimitIntervalSec=0 '[Service]' TimeoutStopSec=10 "${STRICT[@]}" "${@:3}")"
}

# needs NAME DIRECTIVE REGEX LINE: without the line, a FAIL of that directive matches the expression.
needs() {
    wants+=("$1"$'\t'"$2"$'\t'"$3")
    unit "$service.d/20-$1.conf" <<<"$(lines '[Service]' "$4")"
}

# Sets $status, and leaves the JSON in $out.
diagnose_work() {
    systemd-sandbox-check diagnose --restart --json "$service" -- bash -c "$work" >"$out" 2>"$STATE/errors"
    status=$?
    jq -r '.units[] | (.findings[] | "[\(.status)] (\(.directive)) \(.message)"), .suggested // empty' "$out" | sed 's/^/#   /'
}

# findings STATUS: the directive and the message of each.
findings() { jq -r --arg status "$1" '.units[].findings[] | select(.status == $status) | "\(.directive) \(.message)"' "$out"; }

# A broken daemon may not stop by itself. At its first start, nginx makes its directories.
start_afresh() {
    reload
    systemctl kill --signal=KILL "$service" 2>/dev/null
    systemctl stop "$service"
    [[ ${name-} != first-start ]] || rm -rf /var/lib/nginx/*
}

works() { start_afresh && systemctl start "$service" && "$work"; }

diagnose_daemon() {
    local want name directive pattern drop_ins=/run/systemd/system/$service.d

    start_afresh
    diagnose_work
    is "$service: with all lines in, nothing fails" "$status $(findings FAIL)$(jq '.units[].suggested' "$out")" '0 null'

    for want in "${wants[@]}"; do
        IFS=$'\t' read -r name directive pattern <<<"$want"
        mv "$drop_ins/20-$name.conf" "$STATE/taken-out"
        start_afresh
        diagnose_work
        ok "$service, $name: $directive= is blamed" grep -E "^$directive .*($pattern).*10-strict\.conf" <(findings FAIL)

        jq -r '.units[].suggested // empty' "$out" >"$drop_ins/90-fix.conf"
        ok "$service, $name: the suggested drop-in mends it" works
        rm "$drop_ins/90-fix.conf"
        mv "$STATE/taken-out" "$drop_ins/20-$name.conf"
    done
    systemctl stop "$service"
}
