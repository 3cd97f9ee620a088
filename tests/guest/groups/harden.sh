# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm
# seconds: 60
# "harden" from the proposal to the revert, on one small daemon.

# shellcheck source=tests/guest/lib-harden.sh
. "$TESTS/guest/lib-harden.sh"

unit web.service <<<"$(lines '[Service]' "ExecStart=$D/server 0")"
reload
systemctl start web
await 30 $D/request a >/dev/null
run_id=$(property web InvocationID)

is "a proposal opens what was written, and says what it did not see" "$(harden web -- $D/request a)" '0: WARN use-not-seen, none, writes=a'
is "it changes and restarts nothing" "$(traces web) $(property web InvocationID)" "$UNTOUCHED $run_id"
is "a command that fails as things are ends it early" "$(harden --apply web -- false) $(property web InvocationID)" "2: none, writes=null $run_id"

is "--apply widens by what only the trial showed" "$(harden --apply web -- bash -c "$D/request a && { ! in_trial web || $D/request b; }")" \
    '0: PASS -, write, writes=a+b'
is "the service runs in the sandbox" "$(traces web)" "$HARDENED"
is "the file is what the JSON suggests" "$(</etc/systemd/system/web.service.d/hardening.conf)" "$(member suggested)"
ok "the exposure is that of systemd-analyze" grep -F "web.service: $(printf %.1f "$(member exposure_after)") " <(systemd-analyze security web)
not_ok "what it never wrote is closed" $D/request c
run status --json web >/dev/null
is "it is gated, pinned and watched, and passes" "$(jq -c '.units[0] | [.gated, .pinned, .denials.watched, .verdict]' "$out")" '[true,true,true,"PASS"]'

is "--revert undoes it" "$(harden --revert web) $(traces web)" "0: PASS -, remove, writes=null $UNTOUCHED"
is "and stops the watcher" "$(property systemd-sandbox-check-watch@web.service ActiveState)" inactive
is "ssh is declined" "$(harden --apply ssh)" '2: WARN sandbox-passed-on, none, writes=null'

systemctl stop web
rm -r $D /var/lib/systemd-sandbox-check/web.service.*
