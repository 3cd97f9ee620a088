# shellcheck shell=bash
# The assertions of every shell test, on the host and in the guests. Each prints one TAP line.
# The caller sets $STATE to a scratch folder. State lives in files there, so that these work in pipelines and subshells too.
#
# A function that looks for something follows grep: 0 if it is there, 1 if it is not, and 2 if there was nothing to look at.
# tests/host/assertions.sh shows that each assertion fails when it should.

# ok DESCRIPTION COMMAND...: the command succeeds.
ok() {
    forget_subject
    if "${@:2}" >"$STATE/output" 2>&1; then echo "ok - $1"; else fail "$1" "failed: ${*:2}"; fi
}

# not_ok DESCRIPTION COMMAND...: the command says no, with status 1. Any other is a crash, a usage error or missing input.
not_ok() {
    forget_subject
    "${@:2}" >"$STATE/output" 2>&1
    case $? in
    1) echo "ok - $1" ;;
    *) fail "$1" "ended with status $?, not 1: ${*:2}" ;;
    esac
}

# is DESCRIPTION GOT WANT: WANT may not be empty, because that is also what a command gives that never ran.
is() {
    : >"$STATE/output"
    if [[ $3 != *[![:space:]]* ]]; then
        fail "$1" "nothing is wanted: use prints_nothing or prints_no_line" "got:  $2"
    elif [[ $2 == "$3" ]]; then
        echo "ok - $1"
    elif [[ $2$3 == *$'\n'* ]]; then
        fail "$1" "$(diff --unified --label want --label got <(printf '%s\n' "$3") <(printf '%s\n' "$2"))"
    else
        fail "$1" "got:  $2" "want: $3"
    fi
}

# With pipefail, so that a filter cannot hide the failure of what feeds it.
capture_strictly() {
    forget_subject
    (set -o pipefail && "$@") >"$STATE/output" 2>&1
}

# prints_nothing DESCRIPTION COMMAND...: the command succeeds, with no output but empty lines.
prints_nothing() {
    if ! capture_strictly "${@:2}"; then
        fail "$1" "failed: ${*:2}"
    elif [[ $(<"$STATE/output") ]]; then
        fail "$1" "should have printed nothing: ${*:2}"
    else
        echo "ok - $1"
    fi
}

# prints_no_line DESCRIPTION REGEX COMMAND...: the command succeeds and prints something, but no such line.
prints_no_line() {
    local matches
    if ! capture_strictly "${@:3}" || [[ ! $(<"$STATE/output") ]]; then
        fail "$1" "failed, or printed nothing: ${*:3}"
    elif matches=$(grep -aE -- "$2" "$STATE/output" 2>&1) || (($? != 1)); then
        : >"$STATE/output"
        fail "$1" "should have printed no $2: ${*:3}" "$matches"
    else
        echo "ok - $1"
    fi
}

# skip DESCRIPTION REASON
skip() { echo "ok - $1 # SKIP ${*:2}"; }

# fail DESCRIPTION DIAGNOSTIC...: also shows the command's output and, in a guest, the journal of the unit that it asked about.
fail() {
    local subject=
    echo "not ok - $1"
    [[ ! -s $STATE/subject ]] || subject=$(<"$STATE/subject")
    {
        printf '%s\n' "${@:2}"
        [[ ! -s $STATE/output ]] || tail -n 40 "$STATE/output"
        [[ ! $subject ]] || messages "$subject" | tail -n 30
    } | sed 's/^/#   /'
    return 1
}

forget_subject() { [[ ! -s $STATE/subject ]] || : >"$STATE/subject"; }

out=$STATE/out

# run ARGUMENT...: runs systemd-sandbox-check and prints its exit status. Its output stays in the file $out.
run() {
    "${BIN:+$BIN/}systemd-sandbox-check" "$@" >"$out" 2>&1
    local status=$?
    if [[ -s $out ]]; then echo $status; else echo "$status, with no output"; fi
}

# printed REGEX: the last run printed such a line.
printed() {
    [[ -s $out ]] || return 2
    grep -E -- "$1" "$out" || { local status=$? && cat "$out" && return $status; }
}

command_not_found_handle() {
    echo "not ok - no such command: $1" >&2
    return 127
}
