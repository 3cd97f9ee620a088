# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: trixie
# seconds: 80
# boot: own
# The command's "enable", "disable" and "status".

# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

service() { printf '%s\n' '[Service]' 'ExecStart=sleep infinity' "${@:2}" >"/etc/systemd/system/$1.service"; }
lost() { systemd-sandbox-check status --json | jq -r '[.units[] | select(.notes["opt-in-lost"]) | .unit] | sort | join(" ") | sub("^$"; "none")'; }

if ((BOOT == 2)); then
    is "status -b -1 finds the FAIL of the boot before" "$(run status -b -1 bad)" 1
    ok "with its report" printed '^\[FAIL\] private_tmp'
    is "this boot has no report of it, but predicts the refusal" \
        "$(run status --json bad) $(jq -c '.units[0] | [.verdict, (.notes | keys)]' "$out")" '1 [null,["would-be-refused"]]'
    is "a sound unit without a report gives 2" "$(run status mute)" 2
    is "a boot that the journal lacks gives 2" "$(run status -b -7)" 2
    is "an opt-in that vanished in the boot before is still missed, and no other" "$(lost)" "dropped.service"
    is "until disable says that it was meant" "$(run disable dropped) $(lost)" "0 none"
    return
fi

service good ProtectSystem=strict
service bad PrivateTmp=ys
service own X-SandboxCheck=yes NoNewPrivileges=yes
service mute X-SandboxCheck=yes User=nobody RestrictAddressFamilies=AF_INET SyslogIdentifier=other
service many@ X-SandboxCheck=yes NoNewPrivileges=yes
# A service that failed its check in warn mode, and then claims to have passed.
service liar X-SandboxCheck=warn PrivateTmp=ys SyslogIdentifier=systemd-sandbox-check ExecStart= \
    'ExecStart=sh -c "echo Summary: 9 PASS, 0 FAIL, 0 WARN, 0 INFO; exec sleep infinity"'
mkdir -p /run/systemd/system-generators
cat >/run/systemd/system-generators/other <<'END'
#!/bin/sh
printf '[Service]\nExecStart=sleep infinity\nNoNewPrivileges=yes\nX-SandboxCheck=yes\n' >"$1/made.service"
END
chmod +x /run/systemd/system-generators/other

is "status gives 1 for a unit that is not gated yet" "$(run status)" 1
ok "and says to reload" printed '^own.service is not gated.*daemon-reload'

is "enable gives 1 if a unit would fail to start" "$(run enable good bad)" 1
ok "it shows why" printed '^\[FAIL\] private_tmp'
not_ok "and does not enable that unit" test -e /etc/systemd/system/bad.service.d
ok "but enables the other" test -n "$(probe_command good)"
last_load() { systemctl show --property=UnitsLoadTimestampMonotonic; }
drop_ins() { find /etc/systemd/system -name 'zz-sandbox-check.conf' -printf '%p %i %C@\n'; }
actions() { jq -r '[.units[] | "\(.changed) \(.action)"] | join(", ")' "$out"; }
before=$(last_load; drop_ins)
is "enabling again succeeds" "$(run enable good own)" 0
ok "and says that nothing changed" printed '^good.service is in mode yes already. Nothing changed.$'
is "so does --json" "$(run enable --json good) $(actions)" "0 false none"
is "and disabling what is off" "$(run disable --json bad) $(actions)" "0 false none"
is "--dry-run tells what would change" "$(run disable --dry-run --json good own) $(actions)" "0 true remove, true write"
is "none of these wrote or reloaded anything" "$(last_load; drop_ins)" "$before"

is "--warn enables it all the same" "$(run enable --warn bad)" 0
ok "and it starts" starts bad
is "--force enables it in full" "$(run enable --force --json bad) $(actions)" "0 true write"
ok "which a reload shows" test "$(last_load)" != "${before%%$'\n'*}"
ok "and it is refused" refused bad

start_all good mute liar many@one
as_tester logger --journald <<'END'
MESSAGE=Summary: 9 PASS, 0 FAIL, 0 WARN, 0 INFO
MESSAGE_ID=fb56216f60334f7483514b78989c81e8
SYSLOG_IDENTIFIER=systemd-sandbox-check
SANDBOX_CHECK_VERDICT=PASS
SANDBOX_CHECK_UNIT=bad.service
OBJECT_SYSTEMD_UNIT=bad.service
_SYSTEMD_UNIT=bad.service
END
journalctl --sync
is "both false summaries are in the journal" "$(journalctl --boot --output=cat | grep -c '^Summary: 9 PASS')" 2

is "status gives 1 for a FAIL" "$(run status)" 1
ok "it shows mode, verdict, counts and time" printed '^good.service +yes +yes +PASS +0 +[0-9]+ +1 +[A-Z][a-z]{2} [0-9]{4}-'
ok "a user cannot forge a PASS" printed '^bad.service +yes +yes +FAIL +1 '
ok "nor can the service" printed '^liar.service +warn +yes +FAIL +1 '
ok "a report through standard error counts" printed '^mute.service +yes +yes +PASS '
ok "an instance has its row" printed '^many@one.service +yes +yes +PASS '
ok "a unit that never started has no verdict" printed '^own.service +yes +yes +- '
ok "a generated unit is flagged, with the fix" printed '^made.service is not gated.*enable made.service'
is "status UNIT gives 0 for a PASS" "$(run status good)" 0
is "and shows the last report" "$(grep -E '^(\[|Summary)' "$out")" "$(report good)"
run status --json >/dev/null
ok "--json has the same" jq -e '.units | any(.unit == "bad.service" and .verdict == "FAIL" and .gated and .time_usec > 0)
    and any(.unit == "made.service" and .gated == false and .problem != null and .verdict == null)' "$out"

is "the fix for the generated unit works" "$(run enable made)" 0
ok "it is gated" test -n "$(probe_command made)"

is "disable succeeds" "$(run disable good own)" 0
not_ok "it removes the drop-in and its directory" test -e /etc/systemd/system/good.service.d
is "and both gates are gone, also where the unit's own file opts in" "$(systemctl show -P LoadState,ExecStartPre good own | xargs)" "loaded loaded"
is "disabling again changes nothing" "$(run disable --json good own) $(actions)" "0 false none, false none"

# ---- A pin ----

extra() { lines '[Service]' "${@:2}" >"/etc/systemd/system/$1.service.d/upgrade.conf" && reload; }
mkdir -p /srv/{a,b}
service pinned@ ProtectSystem=strict 'ReadWritePaths=/srv/%i -/var/log/%m' ProtectProc=invisible SystemCallFilter=@system-service
is "enable --pin succeeds" "$(mkdir /srv/check && run enable --pin pinned@)" 0
ok "an unchanged instance starts" starts pinned@a
is "pinning again changes nothing" "$(run enable --pin --json pinned@) $(actions)" "0 false none"
extra pinned@ ReadWritePaths=/srv/b
is "status shows the pin, and predicts that a wider list is refused" \
    "$(run status --json pinned@a) $(jq -c '.units[0] | [.pinned, (.notes | keys)]' "$out")" '1 [true,["changed","would-be-refused"]]'
ok "it is" refused pinned@a
extra pinned@ ProtectHome=yes SystemCallFilter=~@resources
ok "a tighter one starts" starts pinned@a
systemctl stop pinned@a

# ---- An opt-in that vanishes ----

for name in dropped meant gone; do
    service $name NoNewPrivileges=yes
    mkdir /etc/systemd/system/$name.service.d
    lines '[Service]' X-SandboxCheck=yes >/etc/systemd/system/$name.service.d/on.conf
done
reload
await 120 monitor_is_idle
rm -r /etc/systemd/system/{{dropped,meant,gone,pinned@}.service.d,gone.service}
echo X-SandboxCheck=no >>/etc/systemd/system/meant.service
reload
await 120 monitor_is_idle
is "it is listed, unless it was meant or the unit is gone" "$(lost)" "dropped.service pinned@.service pinned@a.service"
ok "the unit's journal has a warning" grep 'had a gate' <(messages dropped)
prints_no_line "that of a disabled one has none" 'had a gate' messages good
is "disable accepts the loss" "$(run disable --json pinned@) $(actions) $(lost)" "0 true reload dropped.service"

start_user_manager
SCOPE=user unit mine.service <<<$'[Service]\nExecStart=sleep infinity\nNoNewPrivileges=yes'
ok "--user enable succeeds" as_tester systemd-sandbox-check --user enable mine
SCOPE=user ok "the user's service starts" starts mine
journalctl --sync
as_tester systemd-sandbox-check --user status >"$out" 2>&1
ok "--user status shows it" printed '^mine.service +yes +yes +PASS '

completions() {
    # shellcheck disable=SC2016 # the inner shell expands these
    bash -c '. /usr/share/bash-completion/bash_completion; . /usr/share/bash-completion/completions/systemd-sandbox-check
        COMP_WORDS=(systemd-sandbox-check "$@") COMP_CWORD=$# COMP_LINE="systemd-sandbox-check $*"; COMP_POINT=${#COMP_LINE}
        _systemd_sandbox_check; echo "${COMPREPLY[*]}"' - "$@"
}
is "bash completes commands" "$(completions en)" enable
is "and units" "$(completions enable goo)" good.service
is "and the options of diagnose" "$(completions diagnose --res)" --restart
ok "zsh can read its completion" zsh -n /usr/share/zsh/vendor-completions/_systemd-sandbox-check

journalctl --flush
reboot_guest
