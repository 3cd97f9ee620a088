# shellcheck shell=bash
# seconds: 35
# Written but not loaded, and loaded but defeated: more cases of each kind of trap. They are in cases/dropped-lines.cases.

# shellcheck source=/dev/null
. "$TESTS/guest/lib-cases.sh"

mkdir /srv/tree
unit open.slice <<<$'[Slice]\nIPAddressAllow=any'
run_cases dropped-lines
not_ok "a path that ProtectSystem= exempts gets no WARN" reported trap-exempt-path-made-noexec WARN ProtectSystem /dev/shm
rm -rf /srv/tree /var/lib/executable-state
