#!/bin/bash
# The manual's tables of checks and codes against the program's, and its examples against the tests.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..
in_code=$(sed -n 's/^DIRECTIVE(\([a-z_]*\), .key = "\([A-Za-z]*\)".*/\2 \1/p' "$source/generator/lib/model/directives.def" | sort)
in_manual=$(sed -n 's/^\.BR \([A-Za-z]*\)= " (\([a-z_]*\))"$/\1 \2/p' "$source/man/systemd-sandbox-check.checks.7" | sort)

ok "the code's table was found" grep -x 'ProtectSystem protect_system' <<<"$in_code"
is "the manual lists each directive once, with its check's name" "$in_manual" "$in_code"

one_line() { tr -s ' \n' ' ' | sed 's/^ //; s/ $//'; }
mapfile -t codes < <("$BIN/systemd-sandbox-check" explain | cut -d ' ' -f 1)
ok "explain lists the codes" grep -x unknown-key < <(printf '%s\n' "${codes[@]}")
is "the page of codes says what explain says" \
    "$(mandoc -Tutf8 -Owidth=1000 "$BIN/../systemd-sandbox-check.codes.7" | sed 's/.\x08//g' | sed '1,/^CODES/d; /^SEE ALSO/,$d' | one_line)" \
    "$("$BIN/systemd-sandbox-check" explain "${codes[@]}" | one_line)"

# A reference has the form NAME(7) or .BR NAME (7), and in a page its hyphens may be escaped.
pages=$(find "$source"/{README.md,generator,hook,man,probe} -type f -exec sed 's/\\-/-/g' {} + |
    grep -oE 'systemd-sandbox-check[-.a-z]* ?\([1-8]\)' | tr -d ' )' | tr '(' . | sort -u)
ok "the references were found" grep -x systemd-sandbox-check.rollout.7 <<<"$pages"
for page in $pages; do
    ok "$page, to which a page, a unit, the catalog or a message refers, exists" test -e "$source/man/$page" -o -e "$BIN/../$page"
done

# By its whole name, and not in a comment.
is_tested() { grep -rhE --exclude=manual.sh '^[^#]*(EXAMPLES|examples)' "$source"/tests/{guest/groups,host} | grep -qwF -- "$1"; }

not_ok "an example that no test uses would be noticed" is_tested chroot-untested.service
for example in "$source"/man/examples/*; do
    ok "a test uses ${example##*/}" is_tested "${example##*/}"
done
