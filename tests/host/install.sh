#!/bin/bash
# "make install" and "make uninstall" into a scratch folder, and what the installed programs are made of.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..
in_stage() { make --silent --jobs=2 -C "$source" "$1" BUILD="$BUILD/default-prefix" DESTDIR="$work/stage"; }
is_hardened() { readelf -Wdl "$1" | tr -d '\n' | grep 'GNU_STACK[^R]*RW .*GNU_RELRO.*NOW PIE'; }

ok "make install, with the default PREFIX" in_stage install
lib=$work/stage/usr/local/lib
for scope in system user; do
    ok "the $scope generator is where systemd looks" test -x "$lib/systemd/$scope-generators/systemd-sandbox-check-generator"
    ok "the $scope hook's unit names the installed hook" \
        grep '^ExecStart=/usr/local/lib/systemd-sandbox-check/hook ' "$lib/systemd/$scope/systemd-sandbox-check@.service"
done

for program in "$lib"/systemd-sandbox-check/{generator,hook,monitor,probe} "$lib/../bin/systemd-sandbox-check"; do
    ok "${program##*/} is a PIE with full RELRO and no executable stack" is_hardened "$program"
done
is "the probe needs no library" "$(readelf -d "$lib/systemd-sandbox-check/probe" | grep -c NEEDED)" 0
ok "and is under 2 MiB" test "$(stat --format=%s "$lib/systemd-sandbox-check/probe")" -lt $((2 << 20))
ok "the generated manual page is installed" test -s "$lib/../share/man/man7/systemd-sandbox-check.codes.7"
is "nothing is set-user-ID, or writable by others" "$(find "$work/stage" ! -type l -perm /6022)" ""
is "every message has a catalog entry" "$(sed -n 's/^-- //p' "$lib"/systemd/catalog/*.catalog | sort)" \
    "$(grep -oE '[0-9a-f]{32}' "$source/probe/journal.h" | sort)"

ok "make uninstall" in_stage uninstall
is "leaves no file" "$(find "$work/stage" ! -type d)" ""
