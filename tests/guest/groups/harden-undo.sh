# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# boot: own
# seconds: 300
# "harden --apply" puts everything back, however it ends.

# shellcheck source=tests/guest/lib-harden.sh
. "$TESTS/guest/lib-harden.sh"

# Returns while the service runs in the sandbox of a trial. The command then waits.
begin_trial() {
    rm -f "$STATE/trying"
    await 60 $D/request a >/dev/null
    systemd-sandbox-check harden --apply --json web -- bash -c "$D/request a || exit; in_trial web || exit 0; echo \$\$ >$STATE/trying; exec sleep 1d" \
        >"$out" 2>"$out.err" &
    pid=$!
    await 180 test -s "$STATE/trying"
}

is_put_back() {
    await 120 no_trial_is_left >/dev/null
    is "$1" "$(traces web)" "$UNTOUCHED"
}

if ((BOOT == 2)); then
    is_put_back "after a reboot half way, it runs as before"
    begin_trial
    echo 3 >/opt/guest/next-boot
    rm /opt/guest/running
    sync
    echo b >/proc/sysrq-trigger
    sleep infinity
elif ((BOOT == 3)); then
    is_put_back "and after a reset"
    await 60 $D/request a >/dev/null

    systemd-sandbox-check harden --apply web -- $D/request a >/dev/null 2>&1 &
    pid=$!
    await 180 test -e /var/lib/systemd-sandbox-check/web.service.hardening
    kill -KILL $pid
    wait $pid 2>/dev/null
    await 120 no_trial_is_left >/dev/null
    await 60 $D/request a >/dev/null
    is "SIGKILL after the first file was written leaves the whole" "$(traces web)" "$HARDENED"
    reboot_guest
elif ((BOOT == 4)); then
    await 60 $D/request a >/dev/null
    is "which outlasts a reboot, with the watcher" "$(traces web) $(property systemd-sandbox-check-watch@web.service ActiveState)" "$HARDENED active"
    return
fi

lines '[Service]' "ExecStart=$D/server 0" '[Install]' WantedBy=multi-user.target >/etc/systemd/system/web.service
systemctl enable --quiet --now web

begin_trial
is "a trial is for this boot only" "$(traces web)" 'active strict ro ~diagnose-trial.conf'
is "a second run is refused" "$(out=$STATE/second harden --apply web)" '2: none, writes=null'
is "and so is --revert" "$(out=$STATE/second harden --revert web)" '2: none, writes=null'
kill -KILL $pid "$(<"$STATE/trying")"
wait $pid 2>/dev/null
is_put_back "after SIGKILL, it is put back"

for signal in INT HUP; do
    begin_trial
    kill -$signal $pid
    wait $pid
    is "SIG$signal ends it with 1, once it is put back" "$?: $(hardened) $(traces web)" "1: FAIL put-back, none, writes=null $UNTOUCHED"
done

await 60 $D/request a >/dev/null
systemd-sandbox-check harden --apply web -- $D/request a 2>&1 | sed '/^Trial 1/q' >/dev/null
is_put_back "so it is if nobody reads the output any more"

await 60 $D/request a >/dev/null
is "a command that fails in the sandbox for no denial" "$(harden --apply web -- bash -c '! in_trial web') $(traces web)" \
    "1: FAIL put-back, none, writes=null $UNTOUCHED"

is "or hangs there" "$(harden --apply web -- bash -c '! in_trial web || sleep 1d') $(traces web)" "1: FAIL put-back, none, writes=null $UNTOUCHED"

unit web.service.d/10-fussy.conf <<<$'[Service]\nExecStartPre=/bin/test ! -e /etc/systemd/system/web.service.d/hardening.conf'
reload
is "a service that does not start with the final files" "$(harden --apply web -- $D/request a) $(traces web)" \
    "1: FAIL put-back, none, writes=null $UNTOUCHED 10-fussy.conf"
is "none of this leaves a note in status" "$(run status)" 0
rm -r /run/systemd/system/web.service.d
reload

begin_trial
reboot_guest
