# shellcheck shell=bash
# For the groups that test the command line.

out=$STATE/out

# run ARGUMENT...: prints the exit status, and keeps the output for "printed".
run() {
    systemd-sandbox-check "$@" >"$out" 2>&1
    echo $?
}

printed() { grep -E -- "$1" "$out" || { cat "$out" && false; }; }
