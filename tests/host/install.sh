#!/bin/bash
# "make install" and "make uninstall" into a scratch folder, and what the installed programs are made of.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..
libraries=$BUILD/shared-inih
in_stage() { make --silent --jobs=2 -C "$source" "$1" BUILD="$BUILD/default-prefix" DESTDIR="$work/stage" LDFLAGS="-L$libraries"; }
is_hardened() { readelf -Wdl "$1" | tr -d '\n' | grep 'GNU_STACK[^R]*RW .*GNU_RELRO.*NOW PIE'; }

links_with() { cc -xc -o "$work/a.out" "-L$libraries" "$@" - <<<'int main(void) { return 0; }'; }

# Fedora and RHEL have no libinih.a. The linker finds this one first, and cannot read it.
mkdir -p "$libraries"
ln -sf "$(cc -print-file-name=libinih.so)" "$libraries"
echo 'no archive' >"$libraries/libinih.a"
ok "inih links as a shared library" links_with -linih
not_ok "and not as a static one" links_with -static-pie -linih

rm -f "$BUILD"/default-prefix/bin/*
former_page=$work/stage/usr/local/share/man/man7/systemd-sandbox-check.doors.7
install -D /dev/null "$former_page"
ok "make install, with the default PREFIX and no libinih.a" in_stage install
lib=$work/stage/usr/local/lib
for scope in system user; do
    ok "the $scope generator is where systemd looks" test -x "$lib/systemd/$scope-generators/systemd-sandbox-check-generator"
    ok "the $scope hook's unit names the installed hook" \
        grep '^ExecStart=/usr/local/lib/systemd-sandbox-check/hook ' "$lib/systemd/$scope/systemd-sandbox-check@.service"
done

for program in "$lib"/systemd-sandbox-check/{generator,hook,monitor,probe,watcher} "$lib/../bin/systemd-sandbox-check"; do
    ok "${program##*/} is a PIE with full RELRO and no executable stack" is_hardened "$program"
done
prints_no_line "the probe needs no library" NEEDED readelf -d "$lib/systemd-sandbox-check/probe"
ok "and is under 2 MiB" test "$(stat --format=%s "$lib/systemd-sandbox-check/probe")" -lt $((2 << 20))
ok "the generated manual page is installed" test -s "$lib/../share/man/man7/systemd-sandbox-check.codes.7"
ok "a page that only the last release had is removed" test ! -e "$former_page"
prints_nothing "nothing is set-user-ID, or writable by others" find "$work/stage" ! -type l -perm /6022
is "every message has a catalog entry" "$(sed -n 's/^-- //p' "$lib"/systemd/catalog/*.catalog | sort)" \
    "$(grep -oE '[0-9a-f]{32}' "$source/probe/journal.h" | sort)"

for how in --system --global '--system --runtime'; do
    # shellcheck disable=SC2086
    ok "systemctl enables the timer with $how" systemctl --root="$work/stage" $how enable systemd-sandbox-check-inspect.timer
done
ok "and a watcher" systemctl --root="$work/stage" enable systemd-sandbox-check-watch@a.service
is "each by a link" "$(find "$work"/stage/{etc,run} -type l | wc -l)" 4
ok "a user's manager has no watcher" test ! -e "$lib/systemd/user/systemd-sandbox-check-watch@.service"

ok "make uninstall" in_stage uninstall
prints_nothing "leaves no file, and no link" find "$work/stage" ! -type d

for program in generator hook monitor; do
    prints_no_line "the $program does not link libbpf" libbpf readelf -d "$BUILD/default-prefix/bin/$program"
done
ok "the watcher does" grep 'NEEDED.*libbpf' <(readelf -d "$BUILD/default-prefix/bin/watcher")

# A copy with its dates, so that only what differs is built.
cp -a "$BUILD/default-prefix" "$work/without-bpf"
without_bpf() { make --silent -C "$source" --old-file="$work/without-bpf/settings" BUILD="$work/without-bpf" BPF=no CLANG=false; }
rm "$work/without-bpf/libhook.a"
ok "make BPF=no builds, and says what it leaves out" grep '^Built without eBPF' <(without_bpf)
prints_no_line "then the command does not link libbpf" libbpf readelf -d "$work/without-bpf/bin/systemd-sandbox-check"
