# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# seconds: 220
# What the rounds of "diagnose --restart" make of each kind of service.

# shellcheck source=tests/guest/lib-diagnose.sh
. "$TESTS/guest/lib-diagnose.sh"

need() { echo "echo >$D/$1/file || exit 1"; }

strict chain Type=oneshot RemainAfterExit=yes "ExecStart=$(script "echo >$D/cache/file; $(need a); $(need b); $(need c)")"
strict loop Restart=always RestartSec=0 "ExecStart=$(script "$(need a); exec sleep 1d")"
strict early Type=oneshot "ExecStart=$(script "echo >$D/a/file; s=\$?; echo >$D/cache/file; exit \$s")"
strict broken Type=oneshot "ExecStart=$(script "echo >$D/cache/file; exit 3")"
strict killed Type=oneshot SystemCallFilter=~chroot "ExecStart=$(script '/usr/sbin/chroot / true; exit 3')"
strict late "ExecStart=$D/server 3"
strict silent Type=notify NotifyAccess=all RestrictAddressFamilies=AF_INET TimeoutStartSec=infinity \
    "ExecStart=$(script 'systemd-notify --ready; exec sleep 1d')"
strict forking Type=forking "ExecStart=$(script "($(need c); exec sleep 1d) & sleep 1d &")"
strict socketed "ExecStart=$(script "$(need c); exec sleep 1d")" Restart=on-failure RestartSec=0
unit socketed.socket <<<$'[Socket]\nListenStream=/run/socketed'
strict limited Type=oneshot LimitNOFILE=16 "ExecStart=/usr/bin/perl -e 'open(\$\$f[\$\$_], \"/dev/null\") or exit 1 for 1..100'"
unit quick.service <<<"$(lines '[Service]' CapabilityBoundingSet= Type=oneshot 'ExecStart=/bin/busybox chroot / /bin/busybox true')"
strict stopping 'ExecStart=/bin/sleep 1d' "ExecStop=$(script "$(need b)")"
strict pinned Type=oneshot SystemCallFilter=~chroot 'ExecStart=/usr/sbin/chroot / true' X-SandboxCheck=yes X-SandboxCheckRequire=SystemCallFilter=~chroot
strict gated Type=oneshot X-SandboxCheck=yes "ExecStart=$(script "$(need a)")"
unit gated.service.d/~zz.conf <<<$'[Service]\nReadWritePaths='
reload

is "a chain of three is followed, and the cache is left out" "$(diagnosed --restart chain)" \
    '1: PASS -, WARN ProtectSystem:2 cache, FAIL ProtectSystem:2 a, FAIL ProtectSystem:2 b, FAIL ProtectSystem:2 c, fix=a+b+c, proved=true'
is "each finding cites the unit's own file" "$(jq -r '[.units[0].findings[].file | values] | unique[]' "$out")" /run/systemd/system/chain.service

systemctl start loop
is "a service that has run into its start limit is mended" "$(diagnosed --restart --duration=1 loop)" '1: PASS -, FAIL ProtectSystem:2 a, fix=a, proved=true'
is "a denial that looked handled can be the cause" "$(diagnosed --restart early)" \
    '1: PASS -, WARN ProtectSystem:2 cache, FAIL ProtectSystem:2 a, fix=a, proved=true'
is "a denial that changes nothing is a WARN" "$(diagnosed --restart broken)" '0: INFO not-the-sandbox, WARN ProtectSystem:2 cache, fix=null, proved=false'
is "a kill stays a FAIL" "$(diagnosed --restart killed)" '1: WARN fix-not-proved, FAIL SystemCallFilter:4, fix=, proved=false'
is "a daemon that listens late is not taken for broken" "$(diagnosed --restart late -- $D/request a)" '1: PASS -, FAIL ProtectSystem:2 a, fix=a, proved=true'

is "a start that hangs is given up on" "$(diagnosed --restart --duration=1 silent)" '1: PASS -, FAIL RestrictAddressFamilies:5, fix=, proved=true'
is "a daemon's worker counts though the service stays up" "$(diagnosed --restart --duration=1 forking)" '1: PASS -, FAIL ProtectSystem:2 c, fix=c, proved=true'

systemctl start socketed.socket
is "a socket's service is mended" "$(diagnosed --restart --duration=1 socketed)" '1: PASS -, FAIL ProtectSystem:2 c, fix=c, proved=true'
is "and the socket listens again" "$(systemctl is-active socketed.socket socketed.service | xargs)" 'active inactive'

is "a limit that has to rise more than once is one cause" "$(diagnosed --restart limited)" '1: PASS -, FAIL LimitNOFILE:4, fix=, proved=true'

# The manager is held up between the fork and its note of the start.
systemctl set-property --runtime init.scope CPUQuota=4% CPUQuotaPeriodSec=100ms
is "a denial counts though it came before the manager noted the start" "$(diagnosed --restart quick)" '1: PASS -, FAIL CapabilityBoundingSet:2, fix=, proved=true'
systemctl set-property --runtime init.scope CPUQuota=

systemctl start stopping
is "the fix for ExecStop= is proved by a stop" "$(diagnosed --restart --duration=1 stopping)" '1: PASS -, FAIL ProtectSystem:2 b, fix=b, proved=true'

is "a gated unit is tried, whatever its drop-ins are called" "$(diagnosed --restart gated)" '1: PASS -, FAIL ProtectSystem:2 a, fix=a, proved=true'
is "a requirement keeps the fix from being proved" "$(diagnosed --restart pinned)" '1: WARN fix-not-proved, FAIL SystemCallFilter:4, fix=, proved=false'
ok "and the report says so" printed 'gate refuses to start it with the fix'

rm -r $D
