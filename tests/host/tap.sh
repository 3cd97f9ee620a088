# shellcheck shell=bash
# For the host's shell tests: assertions, and a scratch folder $work.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# ok DESCRIPTION COMMAND...
ok() {
    if "${@:2}" >"$work/output" 2>&1; then
        echo "ok - $1"
    else
        echo "not ok - $1"
        sed 's/^/#   /' "$work/output"
    fi
}

# is DESCRIPTION GOT WANT
is() { ok "$1" diff <(printf '%s\n' "$3") <(printf '%s\n' "$2"); }
