# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# For the groups of the verb "diagnose".

# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

# Services with ProtectSystem=strict are denied these.
D=/srv/diagnose
mkdir -p $D/{a,b,c,cache}
chmod 777 $D/*

# strict NAME SETTING...: a service whose line 2 is ProtectSystem=strict.
strict() { unit "$1.service" <<<"$(lines '[Service]' ProtectSystem=strict "${@:2}")"; }

# script TEXT: a command for an Exec*= line.
script() { echo "/bin/bash -c '${1//\$/\$\$}'"; }

# diagnose ARGUMENT...: prints the exit status. The JSON stays in $out, and standard error in $out.err.
diagnose() {
    local status
    systemd-sandbox-check diagnose --json "$@" >"$out" 2>"$out.err"
    status=$?
    [[ ! ${VERBOSE-} ]] || { echo "$SECONDS s: diagnose $*" && cat "$out.err" && jq -r '.units[0].findings[] | "\(.status) \(.message)"' "$out"; } | sed 's/^/# /' >&2
    echo $status
}

# On one line: the WARNs and FAILs of denials as "STATUS Directive:LINE DIRECTORY", our own findings as "STATUS code", the paths
# in the fix, and whether that is proved.
outcome() {
    jq --raw-output --arg d "$D/" '.units[0] | [
        (.findings[] | if .name == "diagnose" then "\(.status) \(.code // "-")"
            elif .path // "" | startswith($d) then "\(.status) \(.directive):\(.line) \(.path | ltrimstr($d) | split("/")[0])"
            elif .status == "FAIL" then "FAIL \(.directive):\(.line)" else empty end),
        "fix=" + (.suggested | if . then [split("\n")[] | select(startswith("#") | not) | scan($d + "(\\w+)")[0]] | sort | join("+") else "null" end),
        "proved=\(.proved)"] | join(", ")' "$out"
}

# diagnosed ARGUMENT...: the exit status and the outcome.
diagnosed() { echo "$(diagnose "$@"): $(outcome)"; }

no_trial_is_left() {
    ! compgen -G "/run/systemd/transient/sandbox_check_guard_*" && ! compgen -G "/run/user/*/systemd/transient/sandbox_check_guard_*"
}

# condition UNIT: its state, and "trial" or "loose" for each trace of a trial in the manager, the files or its main process.
condition() {
    local key value active pid=0 traces=
    while IFS='=' read -r key value; do
        case $key in
        ActiveState) active=$value ;;
        MainPID) pid=$value ;;
        DropInPaths) [[ $value != *diagnose-trial* ]] || traces+=' trial' ;;
        esac
    done < <(manager show --property=ActiveState,MainPID,DropInPaths -- "$1.service")
    [[ ! -e /run/systemd/system/$1.service.d && ! -e /run/user/1000/systemd/user/$1.service.d ]] || traces+=' trial'
    ((pid == 0)) || [[ $(<"/proc/$pid/mountinfo") != *" $D/"* ]] || traces+=' loose'
    echo "$active$traces"
}

# A daemon that answers on a socket with "served" if it can write to the directory that the request names. It listens only
# after the number of seconds in its argument.
cat >$D/server <<'END'
#!/usr/bin/perl
use Socket;
sleep $ARGV[0];
socket(L, AF_UNIX, SOCK_STREAM, 0) && bind(L, pack_sockaddr_un("\0diagnose")) && listen(L, 9) or die;
while (accept(C, L)) {
    chomp(my $dir = <C>);
    print C open(F, ">", "/srv/diagnose/$dir/file") ? "served\n" : "error\n";
    close C;
}
END
cat >$D/request <<'END'
#!/usr/bin/perl
use Socket;
socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un("\0diagnose")) or exit 7;
syswrite(S, "$ARGV[0]\n");
print my $answer = <S>;
exit($answer ne "served\n");
END
chmod +x $D/{server,request}
