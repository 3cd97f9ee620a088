# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# seconds: 40
# The verb "diagnose", with and without --restart. The groups diagnose-* have the rest.

# shellcheck source=tests/guest/lib-diagnose.sh
. "$TESTS/guest/lib-diagnose.sh"

strict web "ExecStart=$D/server 0" ReadWritePaths=-$D/missing
strict job Type=oneshot "ExecStart=$(script "echo >$D/cache/file; echo >$D/b/file || exit 1")"
strict other Type=oneshot "ExecStart=/bin/cat $D/missing"
reload
systemctl start web
await 120 grep -q @diagnose /proc/net/unix
pid=$(systemctl show --property=MainPID --value web)

is "a request that fails is traced to its line" "$(diagnosed web -- $D/request a)" '1: FAIL ProtectSystem:2 a, fix=a, proved=false'
ok "the command's output goes to standard error" grep -x error "$out.err"
is "no event was lost" "$(jq '.units[0].lost_events' "$out")" 0
is "the service was not restarted" "$(systemctl show --property=MainPID --value web)" "$pid"

is "--restart proves the fix" "$(diagnosed --restart web -- $D/request a)" '1: PASS -, FAIL ProtectSystem:2 a, fix=a, proved=true'
is "and the service runs under its own configuration again" "$(condition web)" active

is "a oneshot is watched until it ends" "$(run diagnose --restart job)" 1
ok "the cause is a FAIL" printed "^\[FAIL\] +protect_system .*$D/b/file.*job.service:2"
ok "the cache is a WARN" printed "^\[WARN\] +protect_system .*$D/cache/file"
ok "the report says where to save the fix" printed '^# Save it as /etc/systemd/system/job.service.d/zz-sandbox-fix.conf,$'
is "and ends with it" "$(tail -n 1 "$out")" "ReadWritePaths=$D/b"
is "what was stopped is stopped again" "$(condition job)" inactive

is "another failure is not blamed on the sandbox" "$(diagnosed other -- systemctl start other)" '0: INFO not-the-sandbox, fix=null, proved=false'

is "it needs root" "$(as_tester systemd-sandbox-check diagnose web 2>&1; echo $?)" $'Watching a service needs root. Use sudo.\n2'
is "an unknown service is an error" "$(diagnose nothing) $(jq -r '.units[0].error' "$out")" '2 There is no service nothing.service.'

rm -r $D
