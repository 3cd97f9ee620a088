# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: trixie
# seconds: 65
# boot: own
# "status" shows the verdict of the last start, whatever became of the journal, and says what the next start will meet.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

# pair NAME SETTING...: a gated service, and NAME-control, which is the same with the check off.
pair() {
    unit "$1.service" <<<"$(lines '[Service]' Type=exec 'ExecStart=sleep infinity' NoNewPrivileges=yes X-SandboxCheck=yes "${@:2}")"
    unit "$1-control.service" <<<"$(<"/run/systemd/system/$1.service")"$'\nX-SandboxCheck=no'
}

add_to_pair() {
    unit "$1.service.d/added.conf" <<<"$(lines '[Service]' "${@:2}")"
    unit "$1-control.service.d/added.conf" <<<"$(lines '[Service]' "${@:2}")"
}

review() {
    journalctl --sync
    systemd-sandbox-check status --json "$@" >"$out" 2>/dev/null
    echo $?
}

# shown UNIT: its verdict and notes in the last review.
shown() { member "$1" '[.verdict // "none"] + (.notes | keys) | join(" ")'; }
member() { jq -r --arg u "$1" ".units[] | select(.unit == \$u or .unit == \$u + \".service\") | $2" "$out"; }
codes() { member "$1" '[.findings[] | select(.status == "FAIL") | "FAIL " + .code] | join(" ")'; }
active() { systemctl is-active "$@" | xargs; }
states_are() { [[ $(active "${@:2}") == "$1" ]]; }
has_forecast() { journalctl --quiet --grep="^The next start of $1.service would be refused"; }

pair sound
pair limited LogRateLimitIntervalSec=1h LogRateLimitBurst=1 SyslogLevel=err ExecStart= \
    'ExecStart=sh -c "seq 100; exec sleep infinity"'
pair barred
pair barred-warn X-SandboxCheck=warn
pair quiet LogLevelMax=notice
pair spaced LogNamespace=elsewhere
pair edited
pair cached NoExecPaths=/srv ReadWritePaths=-/srv/cache
pair crashed ExecStart= 'ExecStart=sh -c "exit 3"'
pair looping ExecStart= 'ExecStart=sh -c "exit 3"' Restart=always RestartSec=1h
pair early 'ExecStartPre=false'
pair late X-SandboxCheck=no
pair drifting InaccessiblePaths=/srv/secret
: >/srv/secret
for mode in yes no; do
    lines '[Socket]' "ListenStream=/run/listener-$mode" "X-SandboxCheck=$mode" IPAddressDeny=any | unit listener-$mode.socket
    oneshot listener-$mode.service
done
reload
systemctl start {sound,limited,barred,barred-warn,quiet,spaced,edited,cached,crashed,looping,early,drifting}{,-control} late listener-{yes,no}.socket 2>/dev/null
await 120 states_are 'failed activating' crashed looping
journalctl --namespace=elsewhere --sync

is "a service that has failed gives 1, and so does a loop" "$(review crashed) $(review looping) $(review early)" "1 1 1"
is "the metrics say so too" "$(run status --output=prometheus; grep -cE '_exit_status.*"(crashed|looping).service".* 1$' "$out")" $'1\n2'
review >/dev/null
is "a start that passed has no note" "$(shown sound)" PASS
is "a unit with LogNamespace= has its report" "$(shown spaced) $(member spaced '.counts.pass > 0')" "PASS true"
is "the manager's record takes the place of a report that the log level dropped" \
    "$(shown quiet) $(member quiet '.findings[0].code')" "PASS report-lost"
is "a service that failed after its PASS is marked" "$(shown crashed)" "PASS failed"
is "so is one that restarts" "$(shown looping)" "PASS restarting"
is "a start that ended before the probe has no verdict" "$(shown early)" "none failed no-verdict"
is "a socket has its verdict" "$(shown listener-yes.socket)" PASS
is "no control is listed, and no unit that serves the gate" "$(jq -c '[.units[].unit | select(test("control|listener-no|sandbox-check.*@|plan|forecast"))]' "$out")" []
systemctl stop looping{,-control} early{,-control}
systemctl reset-failed
is "sound starts give 0" "$(review)" 0

# ---- Drift ----

: >/srv/new
mv /srv/new /srv/secret
systemctl start systemd-sandbox-check-inspect.service
is "drift stands beside the verdict, and gives 1" "$(review drifting) $(shown drifting)" "1 PASS drift"
is "the control has drifted too, and has no verdict" "$(review drifting-control) $(shown drifting-control)" "1 none drift"
run status --output=prometheus drifting >/dev/null
systemd-sandbox-check inspect --output=prometheus drifting >"$STATE/inspect.prom"
is "status and inspect share three metrics with their HELP and TYPE, and no series" \
    "$(sed 's/} .*/}/' "$out" "$STATE/inspect.prom" | sort | uniq -d | cut -c 1-6 | uniq -c | xargs)" "3 # HELP 3 # TYPE"
systemctl restart drifting
is "a restart ends it" "$(review drifting) $(shown drifting)" "0 PASS"
systemctl stop drifting{,-control}

# ---- A path that appears ----

mkdir /srv/cache
is "the same lines would now be refused" "$(review cached) $(shown cached)" "1 PASS would-be-refused"
ok "and are" refused cached
rmdir /srv/cache
systemctl restart cached

# ---- An edit, before the restart ----

add_to_pair edited PrivateTmp=ys
add_to_pair sound ProtectHome=yes
is "a bad line that is not even loaded gives 1" "$(review edited) $(shown edited)" "1 PASS changed would-be-refused"
is "a good one only marks the unit" "$(review sound) $(shown sound)" "0 PASS changed"

add_to_pair limited PrivateDevices=ys
for mode in yes no; do unit listener-$mode.socket.d/added.conf <<<$'[Socket]\nIPAdressAllow=localhost'; done
unit late.service.d/on.conf <<<$'[Service]\nX-SandboxCheck=yes'
reload
is "after the reload it is still 1" "$(review) $(shown edited)" "1 PASS changed would-be-refused"
ok "the note names the line" grep -F edited.service.d/added.conf:2 <(member edited '.notes["would-be-refused"]')
ok "the journal predicts the same" await 120 has_forecast edited
not_ok "and not of the control" has_forecast edited-control
is "a reload alone changes no unit" "$(shown spaced)" PASS
is "a start from before the gate has no verdict" "$(shown late)" "none no-verdict"

# ---- Refusals that leave no report ----

systemctl restart {edited,limited}{,-control} listener-{yes,no}.socket 2>/dev/null
chmod -x /usr/lib/systemd-sandbox-check/probe
systemctl restart barred{,-warn}{,-control} 2>/dev/null
chmod +x /usr/lib/systemd-sandbox-check/probe
is "the gated units are refused, as forecast" "$(active edited limited barred listener-yes.socket)" "failed failed failed failed"
is "their controls run" "$(active {edited,limited,barred}-control barred-warn listener-no.socket)" "active active active active active"
await 120 has_no_job

is "status gives 1" "$(review)" 1
is "a refusal has its findings' codes and places" "$(shown edited) $(member edited '.findings[-1] | "\(.code != null) \(.line)"')" "FAIL refused true 2"
is "a refusal under a rate limit is no PASS" "$(shown limited) $(member limited .report_lost)" "FAIL refused true"
ok "and has its reason" grep -F PrivateDevices= <(member limited '.findings[].message')
is "a socket's refusal is shown" "$(shown listener-yes.socket)" "FAIL refused"
is "a probe that could not be executed gives no PASS" "$(shown barred) $(codes barred)" "ERROR refused FAIL probe-not-run"
# Whether the manager records the failure of a command with "-" depends on its version.
ok "nor one that warn mode skipped" grep -xE 'ERROR|none no-verdict' <(shown barred-warn)

journalctl --rotate --vacuum-size=1 2>/dev/null
is "the journal has lost the reports" "$(journalctl --quiet --identifier=systemd-sandbox-check | wc -l)" 0
is "a refusal outlasts a vacuum" "$(review edited) $(shown edited)" "1 FAIL refused"
reload
is "and a reload as well" "$(review edited) $(shown edited)" "1 FAIL refused would-be-refused"
ok "with its reason" grep -F edited.service.d/added.conf:2 <(member edited '.findings[].message')
is "a PASS that nothing proves any more is not shown" "$(review sound) $(shown sound)" "2 ERROR no-verdict"

is "the way back from a refusal works for a socket" "$(run enable --warn listener-yes.socket; systemctl restart listener-yes.socket; active listener-yes.socket)" $'0\nactive'

# ---- A gate that is lost ----

mask=/etc/systemd/system-generators/systemd-sandbox-check-generator
mkdir -p "${mask%/*}"
ln -s /dev/null $mask
systemctl restart sound
is "a masked generator gives 1 before the reload" "$(run status sound)" 1
ok "which will take the gate away" printed "lose its gate.*masked by $mask"
reload
is "and after it" "$(run status sound)" 1
ok "with the cause" printed "not gated: the generator is masked by $mask"
is "the control had no gate to lose" "$(review sound-control) $(member sound-control .problem)" "2 null"
rm $mask

# With its reserve of inodes, the generator would get through.
rm -r "$PLANS/.reserve"
read -r inodes used < <(df --output=itotal,iused /run | tail -n 1)
mount -o "remount,nr_inodes=$used" /run
reload
said=$(systemd-sandbox-check status sound 2>&1; echo "status $?")
mount -o "remount,nr_inodes=$inodes" /run
ok "a /run without inodes is named" grep -z 'not gated: /run is out of inodes.*status 1' <<<"$said"
is "once there are some again, it is still 1" "$(run status sound)" 1
ok "and no missing reload is blamed" printed 'the generator did not write its gate at the last reload'
reload
systemctl restart sound
is "a reload brings the gate back" "$(review sound) $(shown sound)" "0 PASS"
