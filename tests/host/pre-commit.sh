#!/bin/bash
# The hook that this repository offers to pre-commit.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

source=$(dirname "$0")/../..
pattern=$(sed -n "s/^  files: '\(.*\)'$/\1/p" "$source/.pre-commit-hooks.yaml")
is "pre-commit picks units and drop-ins" \
    "$(printf '%s\n' a.service a.service.j2 a.socket a.service.d/x service.d/x.conf a.timer myservice.d/x a.service.md | grep -E "$pattern" | xargs)" \
    'a.service a.service.j2 a.socket a.service.d/x service.d/x.conf'
ok "and its entry can be run" test -x "$source/$(sed -n 's/^  entry: //p' "$source/.pre-commit-hooks.yaml")"
