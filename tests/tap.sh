# shellcheck shell=bash
# The assertions of every shell test, on the host and in the guests. Each prints one TAP line.
# The caller sets $STATE to a scratch folder. State lives in files there, so that these work in pipelines and subshells too.

# ok DESCRIPTION COMMAND...: the command succeeds.
ok() {
    forget_subject
    if "${@:2}" >"$STATE/output" 2>&1; then echo "ok - $1"; else fail "$1" "failed: ${*:2}"; fi
}

# not_ok DESCRIPTION COMMAND...: the command exists, and fails.
not_ok() {
    forget_subject
    "${@:2}" >"$STATE/output" 2>&1
    case $? in
    0 | 127) fail "$1" "should have run and failed: ${*:2}" ;;
    *) echo "ok - $1" ;;
    esac
}

# is DESCRIPTION GOT WANT
is() {
    : >"$STATE/output"
    if [[ $2 == "$3" ]]; then
        echo "ok - $1"
    elif [[ $2$3 == *$'\n'* ]]; then
        fail "$1" "$(diff --unified --label want --label got <(printf '%s\n' "$3") <(printf '%s\n' "$2"))"
    else
        fail "$1" "got:  $2" "want: $3"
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
    echo $?
}

# printed REGEX: the last run printed such a line.
printed() { grep -E -- "$1" "$out" || { cat "$out" && false; }; }

command_not_found_handle() {
    echo "not ok - no such command: $1" >&2
    return 127
}
