#!/bin/bash
# Bypasses as lint reports them, and how it finds a service's socket units. test-bypass.c has the rules' variants.
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

export WITH_BYPASSES=yes
bypasses() { found '"\(.code) \(.directive):\(.line)"' "$@"; }

service a.service ProtectSystem=strict RestrictSUIDSGID=yes
is "what is true of nearly every unit is no WARN" "$(bypasses --fail-on-warn a.service)" 0
is "but an INFO" "$(jq -r '[.units[].findings[] | select(.code) | "\(.status) \(.code)"] | join(", ")' "$out")" "INFO broker-socket, INFO io-uring"
service a.service ProtectSystem=strict RestrictSUIDSGID=yes 'X-SandboxCheckIgnore=User second_road'
is "its waiver is not taken for unused" "$(bypasses a.service)" 0
service a.service ProtectSystem=strict CapabilityBoundingSet=
is "in a service that is otherwise closed, what comes of running as root is one WARN" "$(bypasses a.service)" "0 broker-socket User:3"
service a.service ProtectSystem=strict 'InaccessiblePaths=-/run/systemd/private -/run/dbus' 'CapabilityBoundingSet=~CAP_SYS_PTRACE'
is "and its advice ends it" "$(bypasses a.service)" 0
advice() { bypasses "$1" >/dev/null && jq -r '.units[].findings[] | select(.code == "io-uring").fix' "$out" | cut -d ' ' -f 2; }
service a.service RestrictSUIDSGID=yes SystemCallFilter=@system-service
is "the advised line keeps a filter from killing" "$(advice a.service)" 'SystemCallFilter=~io_uring_setup:EPERM'
service a.service RestrictSUIDSGID=yes SystemCallFilter=@system-service SystemCallErrorNumber=EPERM
is "and does not repeat its errno, which systemd 252 cannot load" "$(advice a.service)" 'SystemCallFilter=~io_uring_setup'
put part.conf ProtectSystem=strict
is "a drop-in alone may be for any user" "$(bypasses part.conf)" 0

socket() { printf '%s\n' '[Socket]' ListenStream=80 "${@:2}" >"units/$1"; }

# begin SERVICE LINE...
begin() {
    rm -rf units
    service "units/$1" IPAddressDeny=any "${@:2}"
}

# names DESCRIPTION SERVICE SOCKETS
names() {
    is "$1" "$(found 'select(.code == "handed-socket") | .fix | capture("in (?<unit>.*[.]socket)").unit' "units/$2")" "0${3:+ $3}"
}

begin a.service
socket b.socket
names "another service's socket" a.service ''
socket a.socket
names "the socket of the same name" a.service a.socket
socket b.socket Service=a.service
names "one that names the service" a.service 'a.socket, b.socket'
socket a.socket Service=c.service
names "one of the same name that starts another" a.service b.socket
mkdir units/b.socket.d
printf '[Socket]\nIPAddressDeny=any\n' >units/b.socket.d/deny.conf
names "the fix, in a drop-in" a.service ''

begin a.service 'Sockets=%p-web.socket missing.socket ../bad.socket'
socket a-web.socket
names "those in Sockets=" a.service a-web.socket

begin a.service
ln -s /dev/null units/a.socket
names "a masked one" a.service ''

begin a@.service
socket a.socket Accept=yes
names "one with Accept=yes, for the template" a@.service a.socket
names "and for an instance" a@1.service a.socket
rm units/a.socket
socket b@.socket Service=a@%i.service
names "a template's template" a@.service b@.socket
