#!/bin/bash
# The source's layers: which file may use which, by its #include lines and by the symbols that its object needs.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

cd "$(dirname "$0")/../.." || exit
mapfile -t sources < <(find generator probe hook -name '*.c' ! -name '*.bpf.c' ! -name without-bpf.c | sort)

# A use is a line "USER USED". A file and its header count as one, and go by their path without the suffix.
uses_by_include() {
    grep -rE --include='*.[ch]' '^#include ".*\.h"' generator probe hook | awk -F '[:"]' '{
        used = $3
        if (used !~ /^(generator|probe|hook)\//) { used = $1; sub(/[^\/]*$/, $3, used) }
        while (sub(/[^\/]+\/\.\.\//, "", used));
        print substr($1, 1, length($1) - 2), substr(used, 1, length(used) - 2)
    }'
}

# Prints "FILE SYMBOL TYPE".
symbols() { (cd "$BIN/.." && nm --portability --print-file-name --extern-only "${sources[@]/%.c/.o}") | sed 's/\.o: / /'; }

uses_by_symbol() {
    awk 'NR == FNR { if ($3 != "U") home[$2] = $1; next } $3 == "U" && $2 in home { print $1, home[$2] }' "$work/symbols" "$work/symbols"
}

# One a line.
cycles() { { LC_ALL=C tsort >/dev/null; } 2>&1 | sed -z 's/\ntsort: \([^-]\)/ \1/g; s/tsort: -: input contains a //g'; }

# The first that a file's path begins with is its layer, so a folder comes before the one that it is in.
layers=(generator/lib/{basic,unit,model,finding,policy,gate} generator probe/{evidence,plan,rules} probe
    hook/{files,manager,journal,process,planning,gate,trial,watch,watcher,harden,monitor,cli} hook)

upward() {
    awk -v layers="${layers[*]}" 'BEGIN { n = split(layers, folders) }
        function layer(file, i) { for (i = 1; i <= n; i++) if (index(file, folders[i] "/") == 1) return i }
        layer($1) < layer($2)'
}

symbols >"$work/symbols"
uses_by_include | sort -u >"$work/includes"
uses_by_symbol | sort -u >"$work/calls"
for kind in includes calls; do
    ok "the $kind were found" grep -x 'probe/main probe/journal' "$work/$kind"
done
sort -u "$work/includes" "$work/calls" >"$work/uses"

prints_nothing "no cycle between files" cycles <"$work/uses"
ok "one would be noticed" grep '^loop:.* probe/main' <(cycles < <(cat "$work/uses" && echo probe/journal probe/main))
prints_nothing "each folder uses only those before them" upward <"$work/uses"
is "a use of a later one would be noticed" "$(upward <<<'hook/trial/copy hook/cli/main')" 'hook/trial/copy hook/cli/main'

folders() { xargs -r dirname | sort -u | xargs; }

is "only hook/manager calls sd-bus" "$(awk '$2 ~ /^sd_bus_/ { print $1 }' "$work/symbols" | folders)" hook/manager
is "only it reads a property's raw value" \
    "$(awk '$2 ~ /^hook\/manager\/(properties|setting-value)$/ { print $1 }' "$work/uses" | folders)" hook/manager

# The rules that test a process are for the probe and for inspect. The hook has only the forecast.
directive_rules=$(sed -n 's/^RULE(.*, \(.*\))$/\1/p' probe/rules/directives/index.def | sort -u)
defined_in() { nm --defined-only --just-symbols "$BIN/$1"; }

prints_no_line "the hook links no rule that tests a process" "^(rules_run|${directive_rules//$'\n'/|})\$" defined_in hook
is "the command, which inspects, links them all" "$(defined_in systemd-sandbox-check | grep -Fx "$directive_rules" | sort)" "$directive_rules"

# ---- Rules make no system call ----

rules='^(probe/rules|generator/lib/(finding|policy/(text|requirements|own-settings|unread|verdict|waivers)))'
computing='^(_|str|mem|(free|abs|fnmatch|inet_ntop|getpagesize)$)'
looking='/(fileio|scope|unit-tree|unread-files|host|calls|self/.*)$'

# Prints "FILE SYMBOL" where one of these files calls a library for more than computing, or code of ours that looks at the host.
calls_to_host() {
    awk -v files="$1" -v computing="$computing" -v looking="$looking" '
        NR == FNR { if ($3 != "U") home[$2] = $1; next }
        $3 != "U" || $1 !~ files || $2 ~ /_done$/ { next }
        $2 in home ? home[$2] ~ looking && home[$2] != "probe/plan/host" || $2 ~ /^(path_resolve|.*_read)$/ : $2 !~ computing { print $1, $2 }
    ' "$work/symbols" "$work/symbols"
}

prints_nothing "no rule looks at the host by itself" calls_to_host "$rules"
ok "a call of the C library would be noticed" grep -x 'hook/planning/planner access' <(calls_to_host ^hook/planning)
ok "and one of ours that reads a file" grep -x 'hook/planning/planner unread_files_find' <(calls_to_host ^hook/planning)

# ---- No dead code ----

# The compiler finds an unused static function. This prints each exported symbol that no other file needs, and that
# its own file names only once.
unused() {
    local file symbol
    awk 'NR == FNR { if ($3 == "U") needed[$2]; next } $3 ~ /^[TDRB]$/ && $2 !~ /^(main$|_)/ && !($2 in needed) { print $1, $2 }' "$work/$1" "$work/$1" |
        while read -r file symbol; do
            (($(grep -cw "$symbol" "$file.c") > 1)) || echo "$symbol"
        done
}

prints_nothing "a program uses each function" unused symbols
grep -v ' kernel_command_line_mode U' "$work/symbols" >"$work/fewer"
ok "one that loses its last caller would be noticed" grep -x kernel_command_line_mode <(unused fewer)

# ---- Each file says what it is for ----

without_opening_line() { awk 'FNR == 3 && !/^\/\* / { print FILENAME }' "$@"; }

mapfile -t files < <(find generator probe hook -name '*.[ch]' -o -name '*.def')
prints_nothing "each file opens with a line on its job" without_opening_line "${files[@]}"
printf '%s\n' '/* SPDX-License-Identifier: MIT */' '' '#include <stdio.h>' >"$work/bare.c"
is "one that does not would be noticed" "$(without_opening_line "$work/bare.c")" "$work/bare.c"
