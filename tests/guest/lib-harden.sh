# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# For the groups of the verb "harden". They use the daemon of lib-diagnose.sh, which writes where a request says.

# shellcheck source=tests/guest/lib-diagnose.sh
. "$TESTS/guest/lib-diagnose.sh"

# harden ARGUMENT...: prints the exit status and the outcome. The JSON stays in $out, and standard error in $out.err.
harden() {
    systemd-sandbox-check harden --json "$@" >"$out" 2>"$out.err"
    echo "$?: $(hardened)"
}

# Our own findings but the exposure as "STATUS code", what was done, and the directories in $D that the drop-in opens.
hardened() {
    jq --raw-output --arg d "$D/" '.units[0] | [
        (.findings[] | select(.name == "harden" and (.message | startswith("exposure") | not)) | "\(.status) \(.code // "-")"), .action,
        "writes=" + (.suggested | if . then [split("\n")[] | select(startswith("#") | not) | scan($d + "(\\w+)")[0]] | join("+") else "null" end)
        ] | join(", ")' "$out"
}

member() { jq --raw-output ".units[0].$1" "$out"; }
property() { systemctl show --property="$2" --value -- "$1"; }

# traces UNIT: its state, its ProtectSystem= as loaded and as its main process has it, and the files of "harden".
traces() {
    local pid root=none file files=
    pid=$(property "$1" MainPID)
    ((pid == 0)) || root=$(awk '$5 == "/" { root = substr($6, 1, 2) } END { print root }' "/proc/$pid/mountinfo")
    for file in /{etc,run}/systemd/system/"$1".service.d/* /etc/systemd/system/*.wants/*watch@"$1".service \
        /var/lib/systemd-sandbox-check/"$1".service.hardening /run/systemd-sandbox-check-commit-*; do
        [[ ! -e $file ]] || files+=" ${file##*[/@]}"
    done
    echo "$(property "$1" ActiveState) $(property "$1" ProtectSystem) $root$files"
}

in_trial() { compgen -G "/run/systemd/system/$1.service.d/*trial.conf" >/dev/null; }
export -f in_trial

# shellcheck disable=SC2034
UNTOUCHED='active no rw' HARDENED='active strict ro hardening.conf zz-sandbox-check.conf web.service web.service.hardening'
