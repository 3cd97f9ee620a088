#!/bin/bash
# Large units: within the limits they are judged, and beyond them refused. Both under a cap on memory and on CPU time.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

BIN=$(realpath "$BIN")
export SYSTEMD_UNIT_PATH=$work/units
mkdir "$work/units"
cd "$work/units" || exit

# Work that is quadratic in these sizes takes minutes. ASan reserves more address space than any cap allows, and has its own.
capped() (
    ulimit -t 60
    if grep -q __asan_init "$1"; then ASAN_OPTIONS+=:hard_rss_limit_mb=512:quarantine_size_mb=16; else ulimit -v $((256 << 10)); fi
    "$@"
)

# lint_counts UNIT: the exit status, and how often each code is a FAIL.
lint_counts() {
    capped "$BIN/systemd-sandbox-check" lint --json "./$1.service" >"$out"
    echo "$? $(json '[.units[].findings[] | select(.status == "FAIL") | .code] | group_by(.) | map("\(length) FAIL \(.[0])") | join(", ")' <"$out")"
}

# write_unit NAME FORMAT COUNT: a line for each number.
write_unit() { { printf '%s\n' '[Service]' ExecStart=/bin/true && seq --format="$2" "$3" && echo X-SandboxCheck=yes; } >"$1.service"; }

write_unit values 'ReadOnlyPaths=relative%g' 30000
is "30,000 rejected lines" "$(lint_counts values)" "1 30000 FAIL rejected-value"
write_unit keys 'ReadOnlyPath=/%g' 10000
is "10,000 misspelt keys" "$(lint_counts keys)" "1 10000 FAIL unknown-key"
write_unit interfaces 'RestrictNetworkInterfaces=eth%g' 30000
is "30,000 lines that add up" "$(lint_counts interfaces)" "0 "
write_unit groups $'SystemCallFilter=@system-service @known\n#%g' 10000
is "10,000 lines of groups" "$(lint_counts groups)" "0 "
write_unit required 'X-SandboxCheckRequire=ReadOnlyPaths=/%g' 20000
seq --format=ReadOnlyPaths=/%g 19999 >>required.service
is "20,000 required paths" "$(lint_counts required)" "1 1 FAIL requirement-weaker"
write_unit waived 'X-SandboxCheckIgnore=path-without-plus:/%g' 19999
{ seq --format=NoExecPaths=/%g 20000 && echo RootDirectory=/srv/root; } >>waived.service
is "20,000 waivers" "$(lint_counts waived)" "1 1 FAIL path-without-plus"
write_unit dropped 'InaccessiblePaths=/%g' 30000
echo RootDirectory=/srv/root >>dropped.service
is "30,000 entries outside the root" "$(lint_counts dropped)" "1 30000 FAIL path-without-plus"
rm ./*.service

too_large() {
    is "more than $2 $1 are refused" "$(lint_counts "$1")" "1 1 FAIL unit-too-large"
    ok "by the name of that limit" printed "more than $2 $1"
}

write_unit lines 'Nice=%.0f' 1000000
too_large lines 50000
write_unit words "ReadOnlyPaths=/%g $(printf '/a %.0s' {1..1000})" 2000
too_large words 200000
write_unit files 'Nice=%g' 1
mkdir files.service.d
for i in {1..1000}; do echo '[Service]' >"files.service.d/$i.conf"; done
too_large files 1000
write_unit bytes 'Nice=%g' 1
mkdir bytes.service.d
for i in 1 2; do seq --format="#%1000g" 9000 >"bytes.service.d/$i.conf"; done
too_large bytes 16777216
write_unit one "#%1000g" 18000
is "so is one file of that size" "$(lint_counts one)" "1 1 FAIL unit-too-large"
ok "by the name of that limit" printed 'more than 16777216 bytes \(16 MiB\)'
rm one.service

mkdir "$work/generated"
capped "$BIN/generator" "$work/generated" 2>"$work/log"
is "an opt-in beyond a limit is still read" "$? $(cd "$work/generated" && echo {bytes,files,lines,words}.service.d/*.conf | sed 's,/[^* ]*conf,,g')" \
    "0 bytes.service.d files.service.d lines.service.d words.service.d"
