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
not_ok "a reason cannot drive the terminal" printed $'\e'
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
are_metrics() { [[ -s $1 ]] && promtool check metrics <"$1"; }
ok "promtool takes the metrics" are_metrics "$out"
ok "a backslash in a unit's name is escaped" grep -xF 'systemd_sandbox_check_exit_status{unit="odd\\x2dname.service",command="status"} 1' "$out"
ok "an overdue waiver has its sample" printed '^systemd_sandbox_check_waiver_overdue\{waiver="ProtectProc",.*line="4",command="status"\} 1$'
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
printf '%s\n' '[Socket]' ListenStream=4711 MaxConnections=many >"$units/limited.socket"
printf '%s\n' '[Socket]' ListenStream=4712 IPAddressDeny=all >"$units/filtered.socket"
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
is "a mistake in its limits, which the gate does not judge, is no refusal" "$(would enable limited.socket)" "write 0"
is "though lint fails it" "$(run --user lint limited.socket)" 1
is "one in its sandbox is" "$(would enable filtered.socket)" "none 1"
is "a socket can be held to warn mode, as its refusal advises" "$(would enable --warn on.socket)" "write 0"
is "and disabled" "$(would disable on.socket)" "write 0"
is "a timer cannot" "$(would enable on.timer)" "none 2"
is "a unit that does not exist is an error" "$(would enable missing)" "none 2"
run --user enable --dry-run plain >/dev/null
ok "the text names the file" printed "^Would write X-SandboxCheck=yes to $units/plain.service.d/$ours.$"
is "and nothing was written" "$(would enable plain) $(find "$units" -printf '%p %C@\n')" "write 0 $before"

# ---- enable checks the unit as it will be ----

service wanting PrivateTmp=yes X-SandboxCheckRequire=PrivateTmp
service mistyped X-SandboxCheck=ys
service switched-off X-SandboxCheck=yes
put switched-off.service.d/off.conf X-SandboxCheck=no
is "enable finds nothing wrong with the opt-in that it replaces" \
    "$(quietly enable --dry-run --json wanting mistyped switched-off | jq -c '[.units[] | .action, (.findings[] | select(.status != "INFO").code)]')" \
    '["write","write","write"]'

# ---- Pins ----

pin_of() { quietly enable --dry-run --pin "$1" | sed -n 's/^  X-/X-/p'; }
pin() {
    local values
    mapfile -t values < <(pin_of "$1")
    put "$1.service.d/$ours" X-SandboxCheck=warn "${values[@]}"
}
pinned() { quietly status --json "$@" | jq -c '[.units[] | .pinned, (.notes | keys)[]]'; }

service tight ProtectSystem=strict ReadWritePaths=/srv/a
is "enable --pin would write" "$(would enable --pin tight)" "write 0"
is "also where the unit is enabled" "$(would enable --pin enabled)" "write 0"
pin tight
is "status shows the pin" "$(pinned tight plain)" '[true,false]'
run --user status >/dev/null
ok "in its table too" printed '^tight.service .* pinned$'
is "pinning again writes the same" "$(pin_of tight)" "$(grep Require "$units/tight.service.d/$ours")"
put tight.service.d/upgrade.conf ReadWritePaths=/srv/b
is "plain enable keeps the pin, which a wider list fails" "$(would enable tight)" "none 1"
run --user enable --dry-run tight >/dev/null
ok "with the way to accept it" printed 'it allows /srv/b .*upgrade.conf:2.*"systemd-sandbox-check --user enable --pin tight.service"'
sed -i s/=warn/=yes/ "$units/tight.service.d/$ours"
run --user enable --dry-run --warn tight >/dev/null
ok "enable --warn keeps it too" printed '^\[FAIL\] .*it allows /srv/b '
is "pinning again accepts it" "$(run --user enable --dry-run --pin tight)" 0
ok "and says what it gives up" printed '^No longer pinned: ReadWritePaths=.*/srv/a"?$'
is "disable removes the pin with the gate" "$(would disable tight)" "remove 0"
sed -i s/=yes$/=warn/ "$units/tight.service.d/$ours"
put tight.service.d/zzz.conf X-SandboxCheckRequire=
is "a later file that resets the pin is noted" "$(pinned tight)" '[false,"weakened"]'
is "and keeps enable --pin from claiming one" "$(would enable --pin tight)" "none 2"

service each@ ProtectSystem=strict ReadWritePaths=/srv/%i
put each@wide.service.d/more.conf ReadWritePaths=/opt
put each@narrow.service.d/more.conf PrivateTmp=yes
is "an instance that is looser than its template gets its own pin" \
    "$(quietly enable --dry-run --pin --json each@ | jq -c '[.units[] | .unit, .action]')" '["each@.service","write","each@wide.service","write"]'
pin each@
pin each@wide
is "which replaces the template's without a note" "$(pinned each@wide each@narrow)" '[true,true]'

# ---- An opt-in that has vanished ----

records=$XDG_RUNTIME_DIR/systemd-sandbox-check/.gated
mkdir -p "$records"
service dropped
service meant X-SandboxCheck=no
service ended
service lost@
for name in dropped meant gone lost@; do ln -s gated "$records/$name.service"; done
ln -s ended "$records/ended.service"
is "it is listed, unless it was meant or the unit is gone" \
    "$(quietly status --json | jq -c '[.units[] | select(.notes["opt-in-lost"]) | .unit] | sort')" '["dropped.service","lost@.service"]'
is "it gives 1" "$(run --user status dropped)" 1
is "for an instance too" "$(run --user status lost@one)" 1
is "disable has something to do" "$(would disable dropped)" "reload 0"
is "but not twice" "$(would disable ended)" "none 0"

# ---- What the settings decide about the next start ----

mkdir -p "$work/tree/cache"
# forecast SETTING...: the directive that status expects to refuse the start.
forecast() {
    service next PrivateUsers=yes "$@"
    quietly enable --dry-run --json next | json '[.units[].findings[] | select(.status == "FAIL") | "FAIL \(.directive) \(.code)"] | join(", ") | sub("^$"; "none")'
}
if findmnt --noheadings --output OPTIONS --target "$work" | grep -q noexec; then
    skip "a writable path under NoExecPaths=" "the scratch folder is mounted noexec"
else
    is "a writable path under NoExecPaths=" "$(forecast "NoExecPaths=$work/tree" "ReadWritePaths=-$work/tree/cache")" "FAIL NoExecPaths stays-executable"
fi
is "but not one that is missing" "$(forecast "NoExecPaths=$work/tree" "ReadWritePaths=-$work/tree/absent")" none
is "or listed itself" "$(forecast "NoExecPaths=$work/tree $work/tree/cache" "ReadWritePaths=$work/tree/cache")" none
is "an optional grant in a hidden directory" "$(forecast "InaccessiblePaths=$work/tree" "ReadWritePaths=-$work/tree/cache")" "FAIL ReadWritePaths grant-lost"
is "a bind there" "$(forecast "InaccessiblePaths=$work/tree" "BindPaths=$work/tree/cache")" "FAIL BindPaths grant-lost"
is "a bind over PrivateTmp=" "$(forecast PrivateTmp=yes "BindPaths=$work/tree:/var/tmp")" "FAIL PrivateTmp overridden"
is "two binds on one path" "$(forecast "BindPaths=$work/tree:/mnt $work/tree/cache:/mnt")" "FAIL BindPaths overridden"
is "a tmpfs that another entry replaces" "$(forecast TemporaryFileSystem=/mnt ReadWritePaths=/mnt)" "FAIL TemporaryFileSystem overridden"
is "a path that is executable and is not" "$(forecast NoExecPaths=/mnt ExecPaths=/mnt)" "FAIL ExecPaths grant-lost"
is "an ambient capability outside the bounding set" "$(forecast AmbientCapabilities=CAP_MKNOD PrivateDevices=yes)" "FAIL AmbientCapabilities grant-lost"
is "MemoryLimit= beside a newer limit" "$(forecast MemoryLimit=2G MemoryHigh=1G)" "FAIL MemoryLimit overridden"
printf '%s\n' '[Slice]' IPAddressAllow=10.0.0.0/8 >"$units/open.slice"
is "an address that a slice allows" "$(forecast IPAddressDeny=10.1.0.0/16 Slice=open-inner.slice)" "FAIL IPAddressDeny allow-wins"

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
          - exp_labels: { unit: on.service, command: status }
            exp_annotations: { summary: Run systemd-sandbox-check status on.service }
      - { eval_time: 35m, alertname: SandboxMetricsStale }
      - eval_time: 45m
        alertname: SandboxMetricsStale
        exp_alerts:
          - exp_labels: { file: /dir/sandbox.prom }
            exp_annotations: { summary: See systemctl status sandbox-metrics }
END
ok "each alert rule fires when it should, and not before" promtool test rules "$work/test.yml"
