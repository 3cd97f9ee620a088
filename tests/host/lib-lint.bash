# shellcheck shell=bash
# For the host's tests of lint: files in the scratch folder, and findings as one line.
# shellcheck source=tests/host/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BIN=$(realpath "$BIN")
export source SYSTEMD_UNIT_PATH=$work/installed
mkdir "$work/installed"
cd "$work" || exit

# put FILE LINE...: the lines go in [Service]. "service" also gives the unit a command, on line 2.
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' '[Service]' "${@:2}" >"$1"
}
service() { put "$1" ExecStart=/bin/true "${@:2}"; }

# found FILTER ARGUMENT...: lint's exit status, and what the jq filter makes of each WARN and FAIL.
# Any unit that runs as root has bypasses, so those count only where WITH_BYPASSES is set.
# shellcheck disable=SC2016 # jq's variables
found() {
    "$BIN/systemd-sandbox-check" lint --json "${@:2}" >"$out" 2>"$work/errors"
    local status=$?
    [[ $status != 2 || -s $out ]] || { echo 2 && return; }
    echo "$status$(json '[.units[] | .unit as $unit | .findings[] | select(.status == "WARN" or .status == "FAIL") |
        select(env.WITH_BYPASSES or (.name | IN("way_out", "second_road") | not)) |
        ((.file // "") | ltrimstr($work)) as $file | " " + ('"$1"')] | join(",")' --arg work "$work/" <"$out")"
}

# The units of the last run.
judged() { json '[.units[].unit] | join(" ")' <"$out"; }
