# shellcheck shell=bash
# suites: trixie
# sweep: trixie
# seconds: 30
# The example baselines on Debian's daemons: each is refused for what it lacks, and serves once it has that.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

lacks() { report "$1" | sed -n 's/^\[FAIL\] [^(]*(\([A-Za-z]*\)): .* is required by .*/\1/p' | LC_ALL=C sort | xargs; }
add() { unit "$1.service.d/$2.conf" <<<"$(lines '[Service]' "${@:3}")"; }

# answers PORT REQUEST REGEX
answers() (exec 3<>"/dev/tcp/127.0.0.1/$1" && printf '%b' "$2" >&3 && head -n 1 <&3 | grep -E "$3")
serves() { outcome_is "$1" started && await 60 answers "${@:2}"; }

for name in nginx chrony; do unit "$name.service.d/baseline.conf" <"$EXAMPLES/baseline-basic.conf"; done
for name in memcached redis-server; do unit "$name.service.d/baseline.conf" <"$EXAMPLES/baseline-strict.conf"; done
add memcached once Restart=no
# The group real-services shows that this finding about Debian's unit is true.
add redis-server waiver X-SandboxCheckIgnore=NoExecPaths
reload
start_all nginx chrony memcached redis-server

ok "chrony meets the basic one as it is" outcome_is chrony started
ok "redis meets the strict one, and serves" serves redis-server 6379 'PING\r\n' PONG
for name in nginx memcached; do ok "$name is refused" outcome_is "$name" refused; done
is "nginx lacks all of the basic one" "$(lacks nginx)" \
    "CapabilityBoundingSet PrivateTmp ProtectControlGroups ProtectHome ProtectKernelModules ProtectKernelTunables ProtectSystem"
is "memcached lacks a part of the strict one" "$(lacks memcached)" \
    "CapabilityBoundingSet ProtectHome ProtectKernelLogs ProtectSystem RestrictSUIDSGID SystemCallArchitectures SystemCallFilter User"

add nginx hardening ProtectSystem=full ProtectHome=yes PrivateTmp=yes ProtectKernel{Tunables,Modules}=yes ProtectControlGroups=yes \
    CapabilityBoundingSet=~CAP_SYS_ADMIN
# Debian's wrapper for memcached runs only as root.
add memcached hardening User=memcache CapabilityBoundingSet= ProtectSystem=strict ProtectHome=yes ProtectKernelLogs=yes RestrictSUIDSGID=yes \
    SystemCallArchitectures=native SystemCallFilter=@system-service PIDFile= ExecStart= 'ExecStart=memcached --listen=127.0.0.1'
reload
start_all nginx memcached
ok "with what it lacked, nginx serves" serves nginx 80 'GET / HTTP/1.0\r\n\r\n' '200 OK'
ok "and so does memcached" serves memcached 11211 'version\r\n' '^VERSION'
systemctl stop nginx memcached redis-server chrony
