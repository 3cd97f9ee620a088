#!/bin/bash
# What the command does without root or systemd: lint, --dry-run, --socket-unit, --json and its usage errors.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(realpath "$(dirname "$0")/../..")
BIN=$(realpath "$BIN")
export SYSTEMD_UNIT_PATH=$work/installed
mkdir "$work/installed" "$work/bin"
cd "$work" || exit

service() { printf '%s\n' '[Service]' ExecStart=/bin/true "${@:2}" >"$1.service"; }
# Bypasses are the subject of bypass.sh.
findings() { json '[.units[].findings[] | select(.name | IN("way_out", "second_road") | not) | .status + " " + .directive] | join(", ")' <"$out"; }

# lints DESCRIPTION "STATUS FINDINGS" LINE...
lints() {
    service a "${@:3}"
    is "$1" "$(run lint --json a.service) $(findings)" "$2"
}

lints "a sound unit has no findings" "0 " ProtectSystem=strict
lints "a misspelt key" "1 FAIL ProtectSystem" ProtectSytem=strict
lints "a rejected value" "1 FAIL PrivateTmp" PrivateTmp=ys
lints "a waiver" "0 WARN PrivateTmp" PrivateTmp=ys X-SandboxCheckIgnore=private_tmp
lints "NoNewPrivileges=no under a filter" "0 INFO NoNewPrivileges" User=a NoNewPrivileges=no SystemCallFilter=~@privileged
lints "which root can load without it" "0 " NoNewPrivileges=no SystemCallFilter=~@privileged
lints "a command outside the sandbox" "1 FAIL PrivateTmp" PrivateTmp=yes ExecStart= ExecStart=+/bin/true

lints "a path without + under RootDirectory=" "1 FAIL NoExecPaths" RootDirectory=/srv/a NoExecPaths=/tmp
lints "with +" "0 " RootDirectory=/srv/a NoExecPaths=+/tmp
lints "below the root, through specifiers" "0 " RootDirectory=%t/%N NoExecPaths=/run/a/tmp
lints "under RootImage=" "0 " RootImage=/srv/a.raw NoExecPaths=/tmp
lints "reset later" "0 " RootDirectory=/srv/a NoExecPaths=/tmp NoExecPaths=
lints "a lost grant that costs nothing" "0 WARN ReadWritePaths" RootDirectory=/srv/a ReadWritePaths=/var
lints "a lost grant that is needed" "1 FAIL ReadWritePaths" RootDirectory=/srv/a ReadWritePaths=/var ProtectSystem=strict

lints "ProtectProc= as root, who may leave that" "0 WARN ProtectProc" ProtectProc=invisible
lints "but not if it is required" "1 INFO X-SandboxCheckRequire, FAIL ProtectProc" ProtectProc=invisible X-SandboxCheck=yes X-SandboxCheckRequire=ProtectProc
lints "or without the calls for it" "1 FAIL ProtectProc" ProtectProc=invisible SystemCallFilter=~@setuid
lints "or without another user" "1 FAIL ProtectProc" ProtectProc=invisible PrivateUsers=yes
lints "which this user namespace has" "0 WARN ProtectProc" ProtectProc=invisible PrivateUsers=identity
lints "as root without capabilities" "1 FAIL ProtectProc" ProtectProc=invisible CapabilityBoundingSet=
lints "in group 0" "1 FAIL ProtectProc" ProtectProc=invisible User=a SupplementaryGroups=root
lints "with CAP_SYS_PTRACE" "1 FAIL ProtectProc" ProtectProc=ptraceable User=a AmbientCapabilities=CAP_SYS_PTRACE
lints "ptraceable, without that capability" "0 " ProtectProc=ptraceable CapabilityBoundingSet=~CAP_SYS_PTRACE
lints "as another user" "0 " ProtectProc=invisible User=a
lints "as a dynamic user" "0 " ProtectProc=invisible DynamicUser=yes

service b ProtectSystem=strict User=a
mkdir b.service.d
printf '[Service]\nPrivateTmp=ys\n' >b.service.d/x.conf
is "a drop-in beside the file applies" "$(run lint ./b.service)" 1
ok "and is cited" printed '^\[FAIL\] private_tmp +\(PrivateTmp\): .*/b.service.d/x.conf:2'
ok "a summary ends the report" printed '^Summary: 0 PASS, 1 FAIL, 0 WARN, 0 INFO$'
not_ok "a file gets no colour" printed $'\e'

service installed/c PrivateTmp=ys
is "a bare name means an installed service" "$(run lint c)" 1
is "which is not taken for a missing file" "$(run lint ./c.service)" 2
cp installed/c.service c.service.in
is "a file may have any name" "$(run lint c.service.in)" 1
is "one unreadable file makes it 2" "$(run lint --json ./missing.service c)" 2
is "and the others are still checked" "$(grep '^{' "$out" | jq -c '[.units[] | [.verdict, (.error | type)]]')" \
    '[["ERROR","string"],["FAIL","null"]]'

service a $'PrivateTmp="\\ \e[31m\xc3\xa4'
run lint --json a.service >/dev/null
is "JSON has the documented members, whatever the value" \
    "$(jq -c '[.version, (.units[0] | keys, (.counts | keys), (.findings[0] | keys))]' "$out")" \
    '[1,["counts","error","findings","path","unit","verdict"],["fail","info","pass","warn"],["code","directive","file","fix","line","message","name","path","status","waived"]]'

# sockets DESCRIPTION "STATUS FINDINGS" LINE...
sockets() {
    printf '%s\n' '[Socket]' ListenStream=80 "${@:3}" >a.socket
    is "$1" "$(run --json --socket-unit a.socket) $(findings)" "$2"
}
warnings() { json '[.units[].findings[] | select(.status == "WARN") | "WARN " + .code] | unique[]' <"$out"; }
limits=(TriggerLimitIntervalSec=2s TriggerLimitBurst=20) passes='PASS TriggerLimitIntervalSec, PASS TriggerLimitBurst'
sockets "absent trigger limits" "0 INFO TriggerLimitIntervalSec, INFO TriggerLimitBurst"
sockets "trigger limits of 0" "0 WARN TriggerLimitIntervalSec, WARN TriggerLimitBurst" TriggerLimitIntervalSec=0s TriggerLimitBurst=0
is "with their code" "$(warnings)" "WARN trigger-limit-off"
sockets "a rejected limit" "1 PASS TriggerLimitIntervalSec, FAIL TriggerLimitBurst" "${limits[@]}" TriggerLimitBurst=many
sockets "connection limits without Accept=" "0 $passes, WARN MaxConnections, WARN MaxConnectionsPerSource" \
    "${limits[@]}" MaxConnections=5 MaxConnectionsPerSource=1
sockets "with it" "0 $passes, PASS MaxConnections" "${limits[@]}" MaxConnections=5 Accept=true
sockets "tuning without KeepAlive=" "0 $passes, WARN KeepAliveProbes" "${limits[@]}" KeepAliveProbes=3
is "with its code" "$(warnings)" "WARN socket-setting-idle"
mkdir a.socket.d
printf '[Socket]\nKeepAlive=yes\n' >a.socket.d/x.conf
is "lint takes a socket, and its drop-ins" "$(run lint --json a.socket) $(findings)" "0 $passes, PASS KeepAliveProbes"

# The shell is the judge of the quoting.
printf '#!/bin/sh\nprintf "%%s\\n" "$@" | grep -v "^-"\n' >bin/systemd-run
chmod +x bin/systemd-run
# shellcheck disable=SC2016 # nothing may expand these
service 'd@' 'ReadOnlyPaths="/a b" "/it'\''s" /$HOME/`id`' 'InaccessiblePaths=%S/%p/%I relative' PrivateTmp=ys Environment=SECRET=1 \
    'CapabilityBoundingSet=CAP_CHOWN CAP_KILL' CapabilityBoundingSet=~CAP_KILL CapabilityBoundingSet=CAP_FOWNER RuntimeDirectory=%p
is "--dry-run gives the static verdict" "$(run --dry-run --unit './d@x\x20y.service')" 1
# shellcheck disable=SC2016
is "and a command with what systemd would load" "$(sed -n '/^systemd-run/,$p' "$out" | PATH=$work/bin:$PATH sh)" \
    'ReadOnlyPaths="/a b" "/it'\''s" /$HOME/`id`
InaccessiblePaths=/var/lib/d/x\ y
CapabilityBoundingSet=CAP_CHOWN CAP_FOWNER
RuntimeDirectory=d
RuntimeDirectoryPreserve=yes
/bin/sh'

# refuses MESSAGE ARGUMENT...
refuses() { is "\"${*:2}\" is refused" "$(run "${@:2}") $(grep -c -- "$1" "$out")" "2 1"; }
: >empty.service
refuses 'Name a command'
refuses 'no command "frob"' frob
refuses 'no option --frob' lint --frob
refuses 'no option -x' -x
refuses 'needs a value' --unit
refuses 'needs a unit' check
refuses 'needs a unit' enable
refuses 'goes with no unit' check --all a
refuses 'does not go with "lint"' lint --warn a.service
refuses 'takes 1 to' --exec-check-timeout soon --unit a.service
refuses 'takes a boot ID' status --boot=last
refuses 'not a service' lint a.timer
refuses 'not the name of a service' lint 'a b'
refuses 'no unit or file nothing.service' lint nothing
refuses 'masked' lint empty.service
refuses 'no unit file or drop-in in ./bin' lint ./bin
refuses 'no \[Socket\] section' --socket-unit a.service
XDG_RUNTIME_DIR=$work refuses 'Cannot reach.*work without one' --user check a.service

is "--version" "$(run --version) $(grep -cE '^systemd-sandbox-check [0-9.]+$' "$out")" "0 1"
is "--help" "$(run --help)" 0
options_in() { sed 's/\\-/-/g' "$1" | grep -oE -- '--[a-z-]+' | sort -u; }
for file in man/systemd-sandbox-check.1 hook/cli/completion.{bash,zsh}; do
    is "$file has every option of the help" "$(comm -12 <(options_in "$source/$file") <(options_in "$out"))" "$(options_in "$out")"
done
