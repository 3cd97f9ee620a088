# shellcheck shell=bash
# suites: trixie
# sweep: trixie
# seconds: 60
# Real daemons get every line that their findings advise, taken from the journal. The WARNs must go, and they must still serve.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

daemons=(haproxy.service nginx.service redis-server.service memcached.service)

cat /etc/haproxy/haproxy.cfg - >/run/advice-haproxy.cfg <<'END'
frontend advice
    bind 127.0.0.1:4704
    http-request return status 200
END

# answers PORT REQUEST REGEX
answers() { printf '%b' "$2" | socat -t 30 - "TCP:127.0.0.1:$1,shut-none" 2>&1 | grep -E "$3"; }

serves() {
    case $1 in
    haproxy.service) await 60 answers 4704 'GET / HTTP/1.0\r\n\r\n' '^HTTP/1.. 200' ;;
    nginx.service) await 60 answers 80 'GET / HTTP/1.0\r\n\r\n' '^HTTP/1.. 200' ;;
    redis-server.service) await 60 answers 6379 'SAVE\r\nPING\r\nQUIT\r\n' '^\+PONG' ;;
    memcached.service) await 60 answers 11211 'set a 0 0 1\r\nb\r\nget a\r\nquit\r\n' '^VALUE a' ;;
    esac
}

# findings_of UNIT FILTER [MATCH]: what the jq filter makes of each WARN and FAIL of the last start.
findings_of() {
    journalctl --all --since="@$batch_since" --output=json SANDBOX_CHECK_UNIT="$1" SANDBOX_CHECK_STATUS={WARN,FAIL} "${@:3}" | jq --raw-output "$2"
}

# The lines of the sentences "Add Key=value, unless ..." and "Set Key=value as ...". A lesser bypass is an INFO while a greater one is open.
advised_lines() {
    findings_of "$1" '.SANDBOX_CHECK_FIX // "" | scan("(?:^|\\. )(?:Add|Set) ([A-Za-z]+=.+?)(?:, | as the |\\. |\\.$)")[]' \
        SANDBOX_CHECK_STATUS=INFO | sort -u
}

# Debian gives haproxy and nginx no sandbox.
for name in haproxy nginx; do
    unit "$name.service.d/1-sandbox.conf" <<<"$(lines '[Service]' ProtectSystem=strict "ReadWritePaths=/run /var/log /var/lib/$name" \
        ProtectHome=yes PrivateTmp=yes ProtectKernelTunables=yes 'RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6' \
        RestrictRealtime=yes RestrictSUIDSGID=yes)"
done
unit haproxy.service.d/1-config.conf <<<"$(lines '[Service]' Environment=CONFIG=/run/advice-haproxy.cfg)"
for name in "${daemons[@]}"; do
    unit "$name.d/2-gate.conf" <<<"$(lines '[Service]' X-SandboxCheck=warn Restart=no TimeoutStartSec=infinity)"
done
reload
batch_start "${daemons[@]}"

for name in "${daemons[@]}"; do
    ok "$name serves at first" serves "$name"
    findings_of "$name" '"# before: " + .MESSAGE'
    advised_lines "$name" >"$STATE/advice"
    ok "$name gets advice" test -s "$STATE/advice"
    unit "$name.d/3-advice.conf" <<<"$(lines '[Service]' X-SandboxCheck=yes "$(<"$STATE/advice")")"
done
is "haproxy is told of each bypass, and warned of the greater ones" \
    "$(findings_of haproxy.service '.SANDBOX_CHECK_CODE + ":" + .SANDBOX_CHECK_STATUS' SANDBOX_CHECK_STATUS=INFO \
        SANDBOX_CHECK_NAME={way_out,second_road,mount_undo} | sort | xargs)" \
    'broker-socket:WARN foreign-abi:INFO io-uring:INFO mount-undo:WARN sched-setattr:INFO'
reload
batch_stop "${daemons[@]}"

# Side by side, two root daemons with the same capabilities would be each other's bypass, through /proc/PID/root.
for name in "${daemons[@]}"; do
    batch_start "$name"
    ok "$name passes the gate with the advice" passed_gate "$name"
    prints_nothing "$name has no WARN left" findings_of "$name" .MESSAGE
    ok "$name still serves" serves "$name"
    if [[ $name == @(haproxy|nginx).service ]]; then
        ok "$name reloads" systemctl reload "$name"
        ok "$name serves after that" serves "$name"
    fi
    batch_stop "$name"
done

rm -f /run/advice-haproxy.cfg /var/lib/redis/dump.rdb
