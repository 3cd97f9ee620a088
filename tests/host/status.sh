#!/bin/bash
# What "status", "enable --dry-run" and "disable --dry-run" make of a tree of units, with no manager.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

units=$work/systemd/user
export XDG_CONFIG_HOME=$work XDG_RUNTIME_DIR=$work/run SYSTEMD_UNIT_PATH=$units

put() {
    mkdir -p "$(dirname "$units/$1")"
    printf '%s\n' '[Service]' "${@:2}" >"$units/$1"
}
service() { put "$1.service" ExecStart=/bin/true "${@:2}"; }
quietly() { "$BIN/systemd-sandbox-check" --user "$@" 2>/dev/null; }

# ---- Waivers, and the next start ----

service on X-SandboxCheck=yes 'X-SandboxCheckIgnore=ProtectProc # runs as root, review=2020-01-31'
service off $'X-SandboxCheckIgnore=ReadOnlyPaths:/srv # \e[2J"quoted" review=2999-01-01'
service 'odd\x2dname' X-SandboxCheck=warn PrivateTmp=ys
put service.d/all.conf X-SandboxCheckIgnore=MemoryMax

is "a unit without its gate gives 1" "$(run --user status)" 1
ok "a waiver is listed with its reason, date and place" \
    printed "^ProtectProc +on.service +2020-01-31 \(overdue\) +$units/on.service:4 +runs as root$"
ok "also that of a unit that has not opted in" printed '^ReadOnlyPaths:/srv +off.service +2999-01-01 '
is "a shared one is there once" "$(printed '^MemoryMax +3 units ' | wc -l)" 1
not_ok "a reason cannot drive the terminal" grep $'\e' "$out"
ok "the unit's row shows an overdue waiver" printed '^on.service +yes +no .*waiver-overdue'
is "JSON has the waivers" \
    "$(quietly status --json | jq -c '[.waivers[] | [.waiver, .overdue, .line, (.units | length)]] | sort')" \
    '[["MemoryMax",false,2,3],["ProtectProc",true,4,1],["ReadOnlyPaths:/srv",false,3,1]]'
is "a named unit has only its own" "$(quietly status --json on | jq -r '[.waivers[].waiver] | join(" ")')" "ProtectProc MemoryMax"
is "in warn mode a bad line refuses nothing" "$(quietly status --json 'odd\x2dname' | jq -c '.units[0].notes')" '{}'

service forgotten
put forgotten.service.d/check.cfg X-SandboxCheck=yes
put 'odd\x2dname.service.d/check.cfg' X-SandboxCheck=yes
is "an opt-in that systemd never reads gives 1" "$(run --user status forgotten)" 1
run --user status >/dev/null
ok "the overview names its line" printed "^forgotten.service is not gated: .*$units/forgotten.service.d/check.cfg:2"
ok "and notes one that asks for more than the unit has" printed '^odd.x2dname.service +warn .*opt-in-unread'

service overruled X-SandboxCheck=yes
put overruled.service.d/off.conf X-SandboxCheck=no
run --user status >/dev/null
ok "a gate that a later file turns off is shown" printed "^overruled.service is weakened by $units/overruled.service.d/off.conf:2: "

printf '%s\n' '[Socket]' ListenStream=4000 X-SandboxCheck=yes IPAdressDeny=any >"$units/on.socket"
printf '%s\n' '[Socket]' ListenStream=4001 IPAddressDeny=any >"$units/off.socket"
is "a socket that opts in is listed, and no other" \
    "$(quietly status --json | jq -c '[.units[] | select(.unit | endswith(".socket")) | [.unit, .gated, (.notes | keys)]]')" \
    '[["on.socket",false,["would-be-refused"]]]'

# ---- Metrics ----

quietly status --output=prometheus >"$out"
ok "promtool takes the metrics" promtool check metrics <"$out"
ok "a backslash in a unit's name is escaped" grep -xF 'systemd_sandbox_check_exit_status{unit="odd\\x2dname.service"} 1' "$out"
ok "an overdue waiver has its sample" printed '^systemd_sandbox_check_waiver_overdue\{waiver="ProtectProc",.*line="4"\} 1$'
not_ok "a unit without a verdict has no count of FAILs" printed '^systemd_sandbox_check_findings'

# ---- --dry-run ----

ours=zz-sandbox-check.conf
service plain NoNewPrivileges=yes
service broken PrivateTmp=ys
service many@
put many@.service.d/$ours X-SandboxCheck=yes
put many@own.service.d/$ours X-SandboxCheck=warn
service enabled
put enabled.service.d/$ours X-SandboxCheck=yes
service held
put held.service.d/zzz.conf X-SandboxCheck=warn

# would VERB ARGUMENT...: the action, and the exit status.
would() {
    quietly "$@" --dry-run --json | jq -j '.units[0].action + " "'
    echo "${PIPESTATUS[0]}"
}
before=$(find "$units" -printf '%p %C@\n')
is "enable would write its drop-in" "$(would enable plain)" "write 0"
is "but not for a unit that would be refused" "$(would enable broken)" "none 1"
is "unless it only warns" "$(would enable --warn broken)" "write 0"
is "or where a later file has the last word" "$(would enable held)" "none 2"
is "disable has nothing to do for a unit that is off" "$(would disable plain)" "none 0"
is "it would remove its drop-in" "$(would disable enabled)" "remove 0"
is "and override a unit's own line" "$(would disable on)" "write 0"
is "or a template's drop-in that its own has hidden" "$(would disable many@own)" "write 0"
is "a socket can be enabled" "$(would enable off.socket)" "write 0"
is "and held to warn mode, as its refusal advises" "$(would enable --warn on.socket)" "write 0"
is "and disabled" "$(would disable on.socket)" "write 0"
is "a timer cannot" "$(would enable on.timer)" "none 2"
is "a unit that does not exist is an error" "$(would enable missing)" "none 2"
run --user enable --dry-run plain >/dev/null
ok "the text names the file" printed "^Would write X-SandboxCheck=yes to $units/plain.service.d/$ours.$"
is "and nothing was written" "$(find "$units" -printf '%p %C@\n')" "$before"

# ---- The manual's alert rules ----

tests=$(dirname "$0")/..
"$tests/manual-example" "$tests/../man/systemd-sandbox-check.rollout.7" alerts >"$work/rules.yml"
sample=$(quietly status --output=prometheus on | grep '^systemd_sandbox_check_exit_status')
cat >"$work/test.yml" <<END
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: '${sample% *}', values: '${sample##* }+0x60' }
      - { series: 'systemd_sandbox_check_exit_status{unit="sound.service"}', values: '0+0x60' }
      - { series: 'node_textfile_mtime_seconds{file="/dir/sandbox.prom"}', values: '0+60x10 600+0x50' }
    alert_rule_test:
      - { eval_time: 5m, alertname: SandboxNeedsAttention }
      - eval_time: 15m
        alertname: SandboxNeedsAttention
        exp_alerts:
          - exp_labels: { unit: on.service }
            exp_annotations: { summary: Run systemd-sandbox-check status on.service }
      - { eval_time: 35m, alertname: SandboxMetricsStale }
      - eval_time: 45m
        alertname: SandboxMetricsStale
        exp_alerts:
          - exp_labels: { file: /dir/sandbox.prom }
            exp_annotations: { summary: See systemctl status sandbox-metrics }
END
ok "each alert rule fires when it should, and not before" promtool test rules "$work/test.yml"
