#!/bin/bash
# The manual's table of checks, against the code's.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..
in_code=$(sed -n 's/^DIRECTIVE(\([a-z_]*\), .key = "\([A-Za-z]*\)".*/\2 \1/p' "$source/generator/model/directives.def" | sort)
in_manual=$(sed -n 's/^\.BR \([A-Za-z]*\)= " (\([a-z_]*\))"$/\1 \2/p' "$source/man/systemd-sandbox-check.checks.7" | sort)

ok "the code's table was found" grep -x 'ProtectSystem protect_system' <<<"$in_code"
is "the manual lists each directive once, with its check's name" "$in_manual" "$in_code"

# By its whole name, and not in a comment.
is_tested() { grep -rhE --exclude=manual.sh '^[^#]*(EXAMPLES|examples)' "$source"/tests/{guest/groups,host} | grep -qwF -- "$1"; }

not_ok "an example that no test uses would be noticed" is_tested chroot-untested.service
for example in "$source"/man/examples/*; do
    ok "a test uses ${example##*/}" is_tested "${example##*/}"
done
