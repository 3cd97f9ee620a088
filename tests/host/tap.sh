# shellcheck shell=bash
# For the host's shell tests: the assertions of tests/tap.sh, and a scratch folder $work. $BIN holds the programs under test.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
STATE=$work

# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# json FILTER [OPTION...]: jq --raw-output on a report from standard input. Unlike jq, it tells when there is none.
json() {
    jq --raw-output --compact-output --null-input "${@:2}" \
        "([inputs][0] | select(.units | length > 0) // error(\"no report\")) | $1" || echo "(jq failed)"
}
