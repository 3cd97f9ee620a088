#!/bin/bash
# "explain", and which options go with which command.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..

# answer ARGUMENT...: the output on one line, and the exit status.
answer() {
    local output status
    output=$("$BIN/systemd-sandbox-check" "$@" 2>&1)
    status=$?
    echo "$(tr -s ' \n' ' ' <<<"$output")$status"
}

# refuses MESSAGE ARGUMENT...
refuses() { is "${*:2}" "$(answer "${@:2}")" "$1 See \"systemd-sandbox-check --help\". 2"; }

names=$("$BIN/systemd-sandbox-check" explain | cut -d ' ' -f 1)
is "explain lists every code of the table once" "$names" \
    "$(sed -n 's/.*\.name = "\([^"]*\)".*/\1/p' "$source"/generator/lib/finding/codes/*.def | LC_ALL=C sort -u)"
is "each code is words joined by dashes" "$(grep -Ex '[a-z0-9]+(-[a-z0-9]+)*' <<<"$names")" "$names"
is "each has a cause, a consequence and a fix" \
    "$(for name in $names; do answer explain "$name"; done | sed -E 's/ Cause: .+ Consequence: .+ Fix: .+ 0$//')" "$names"
ok "the text is the code's own" grep '^no-plan Cause: The probe found no plan' <<<"$(answer explain NO-PLAN)"
is "a mistyped code" "$(answer explain no-plna)" 'There is no code "no-plna". Did you mean "no-plan"? 2'
is "an unknown code" "$(answer explain $'\e[2J')" 'There is no code "\x1b[2J". "explain" alone lists the codes. 2'

refuses '--output takes text, json, sarif or prometheus, not "xml".' lint --output=xml a
refuses '--output=prometheus does not go with "lint".' lint --output=prometheus a
refuses '--output=sarif does not go with "status".' status --output=sarif
refuses '--require does not go with "status".' status --require=PrivateTmp
refuses '--require takes one line of directives, such as "ProtectSystem=full PrivateTmp".' lint --require= a
refuses '--root does not go with "check".' check --root=/ a
refuses '--pin does not go with "disable".' disable --pin a
refuses '--root takes a directory.' lint --root=
refuses '--systemd-version takes a number such as 257, not "new".' lint --systemd-version=new a
refuses '"lint" needs a file, a directory or --root.' lint
refuses '"inspect" needs a unit or --all.' inspect
refuses '--output=sarif does not go with "inspect".' inspect --all --output=sarif
refuses '--read-filters does not go with "check".' check --read-filters a
refuses '"diagnose" needs a unit.' diagnose -- true
refuses '"diagnose" takes one unit. Put "--" before a command.' diagnose a true
refuses 'A command must follow "--".' diagnose a --
refuses '--duration takes 1 to 2592000 seconds, not "0".' diagnose --duration=0 a
refuses '"harden" takes one unit. Put "--" before a command.' harden a true
refuses '--revert goes with neither --apply, --duration nor a command.' harden --revert --apply a
refuses '--revert goes with neither --apply, --duration nor a command.' harden --revert a -- true
refuses "\"harden\" is for the system's services, as a user's manager cannot enforce most of a sandbox." harden --user a
refuses '--apply does not go with "diagnose".' diagnose --apply a
refuses '--restart does not go with "check".' check --restart a
refuses '--output=sarif does not go with "diagnose".' diagnose --output=sarif a
refuses '--machine goes only with --user.' diagnose -M a@ a
refuses '--machine takes a user of this host, as USER@, not "a@box".' diagnose --user --machine=a@box a
is "what follows \"--\" is a command, and no option" "$(answer diagnose a@ --json -- /no/such --help -- b)" \
    'Cannot execute /no/such: No such file or directory 2'
is "a template cannot be watched" "$(answer diagnose a@ -- true)" 'a@.service is a template. Name one of its instances. 2'
is "nor can a socket" "$(answer diagnose a.socket)" 'a.socket is not a service. Name the service that it belongs to. 2'
ok "the help warns of what --read-filters does" grep 'stops each process for a moment.*EINTR' <<<"$(answer --help)"
