# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# seconds: 60
# "diagnose --restart" puts everything back, however it ends.

# shellcheck source=tests/guest/lib-diagnose.sh
. "$TESTS/guest/lib-diagnose.sh"

# Its name tests the guard's command line, which a reload reads again.
web='my\x2dweb'
strict "$web" "ExecStart=$D/server 0"
strict fragile "ExecStart=$(script "[[ ! -e $D/once ]] || echo >$D/b/file || exit 1; exec sleep 1d")"
unit front.service <<<"$(lines '[Unit]' "BindsTo=$web.service" "After=$web.service" '[Service]' 'ExecStart=/bin/sleep 1d')"
reload
systemctl start "$web" front fragile

# Returns while the service runs under the fix. The command then waits.
begin_trial() {
    rm -f "$STATE/trying"
    systemd-sandbox-check diagnose --json --restart "$web" -- bash -c "$D/request a || exit; echo \$\$ >$STATE/trying; exec sleep 1d" \
        >"$out" 2>"$out.err" &
    pid=$!
    await 120 test -s "$STATE/trying"
}

begin_trial
is "during a trial, the service has the drop-in" "$(condition "$web")" 'active trial trial loose'
is "a second trial is refused" "$(out=$STATE/second diagnose --restart "$web") $(jq -r '.units[0].error[:13]' "$STATE/second")" '2 Another trial'
systemctl stop front
kill -KILL $pid "$(<"$STATE/trying")"
wait $pid 2>/dev/null
await 120 no_trial_is_left >/dev/null
is "after SIGKILL, it is put back" "$(condition "$web")" active
is "and a unit that depends on it runs again" "$(condition front)" active

for signal in INT HUP; do
    begin_trial
    kill -$signal $pid
    wait $pid
    is "SIG$signal ends the trial with a report" "$?: $(outcome)" '1: WARN fix-not-proved, FAIL ProtectSystem:2 a, fix=a, proved=false'
    is "and it is put back by then" "$(condition "$web")" active
    ok "and the command is gone" test ! -e "/proc/$(<"$STATE/trying")"
done

begin_trial
systemctl kill --signal=KILL 'sandbox_check_guard_*'
await 120 no_trial_is_left >/dev/null
is "it is also put back if the guard is killed" "$(condition "$web")" active
kill -TERM $pid
wait $pid

systemctl stop front "$web"
systemd-sandbox-check diagnose --restart "$web" -- $D/request a 2>&1 | head -n 1 >/dev/null
await 120 no_trial_is_left >/dev/null
is "and if nobody reads the output, here to stopped" "$(condition "$web")" inactive

# Nor may this keep the guard from its work.
unit service.d/all.conf <<<$'[Service]\nReadOnlyPaths=/run/systemd/system'
touch $D/once
is "a service that cannot start again is said to be down" "$(diagnosed --restart --duration=1 fragile)" \
    '1: PASS -, WARN left-stopped, FAIL ProtectSystem:2 b, fix=b, proved=true'
is "and is not left running under the fix" "$(condition fragile)" failed
rm /run/systemd/system/service.d/all.conf

rm -r $D
