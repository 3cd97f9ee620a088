# shellcheck shell=bash
# Reads many units' state and journal at once, and then answers questions about each. Unlike start_all, it can watch
# starts that all come at the same moment or that a test makes itself. The questions print what a failed assertion should show.

LIBEXEC=/usr/lib/systemd-sandbox-check
# shellcheck disable=SC2034
PLANS=/run/systemd-sandbox-check
# shellcheck disable=SC2034
PROBE=$LIBEXEC/probe

declare -gA batch_journal=() batch_property=()

batch_begin() {
    batch_since=$EPOCHREALTIME
}

# batch_read UNIT...: the units' state now, and their journal since batch_begin.
batch_read() {
    local line name asked=("$@") index=0

    batch_journal=() batch_property=()
    while IFS= read -r line; do
        if [[ -z $line ]]; then
            index=$((index + 1))
        else
            batch_property["${asked[index]} ${line%%=*}"]=${line#*=}
        fi
    done < <(systemctl show -p ActiveState,Result,MainPID,ExecMainPID,ConditionResult -- "$@")

    journalctl --sync
    # A line belongs to a unit by the same fields that "journalctl -u" trusts.
    while IFS=/ read -r name line; do
        batch_journal[$name]+=$line$'\n'
    done < <(journalctl --all --since "@$batch_since" -o json --output-fields=MESSAGE,UNIT,OBJECT_SYSTEMD_UNIT,_SYSTEMD_UNIT,_PID,_UID |
        jq -r '([._SYSTEMD_UNIT, (select(._PID == "1") | .UNIT), (select(._UID == "0") | .OBJECT_SYSTEMD_UNIT)] | unique[]) as $unit
            | select($unit) | .MESSAGE | (if type == "array" then implode else tostring end) | split("\n")[] | "\($unit)/\(.)"')
}

batch_start() {
    batch_begin
    systemctl restart -- "$@" 2>/dev/null || true
    batch_read "$@"
}

batch_stop() {
    systemctl stop -- "$@" 2>/dev/null || true
}

# await SECONDS COMMAND...: until the command succeeds.
await() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.3
    done
}

has_no_job() {
    [[ -z $(systemctl list-jobs --no-legend -- "$@") ]]
}

# No job is left, none of the gate's own services is starting, and the monitor has dealt with the last reload.
helpers_are_done() {
    has_no_job '*' && [[ -z $(systemctl list-units --plain --no-legend --state=activating '*sandbox-check*.service') ]] && monitor_is_idle
}

property_of() {
    printf '%s\n' "${batch_property["$1 $2"]-}"
}

journal_of() {
    printf '%s' "${batch_journal[$1]-}"
}

# lines_of UNIT REGEX
lines_of() {
    local line
    while IFS= read -r line; do
        if [[ $line =~ $2 ]]; then printf '%s\n' "$line"; fi
    done <<<"${batch_journal[$1]-}"
}

# said UNIT REGEX
said() {
    local line
    [[ ${batch_journal[$1]-} ]] || return 2
    while IFS= read -r line; do
        if [[ $line =~ $2 ]]; then return 0; fi
    done <<<"${batch_journal[$1]-}"
    return 1
}

explain() {
    echo "$1 is ${batch_property["$1 ActiveState"]-unknown} (${batch_property["$1 Result"]-})"
    lines_of "$1" '^([^[]|\[[^PI])'
}

is_up() {
    explain "$1"
    [[ ${batch_property["$1 ActiveState"]-} == active ]]
}

is_up_saying() {
    is_up "$1" && said "$1" "$2"
}

# Checked, found sound and started.
passed_gate() {
    is_up_saying "$1" '^Summary: [0-9]+ PASS, 0 FAIL'
}

# stopped_at_gate UNIT [REGEX]: failed before its ExecStart= ran.
stopped_at_gate() {
    explain "$1"
    [[ ${batch_property["$1 ActiveState"]-} == failed && ${batch_property["$1 ExecMainPID"]-} == 0 ]] &&
        { (($# == 1)) || said "$1" "$2"; }
}

# Every line that the gate reported.
report_of() {
    lines_of "$1" "$REPORT_LINE"
}
