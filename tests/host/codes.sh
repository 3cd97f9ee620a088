#!/bin/bash
# Each code has a test that expects it: a line with "STATUS code" or "STATUS Directive code", outside a comment.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

# These two hand the program findings that they have made up.
grep -rhE --exclude={test-verdict.c,test-status.c,README} '(PASS|INFO|WARN|FAIL) ' "$(dirname "$0")"/../{host,guest} |
    grep -vE '^ *(#|/?\*)' >"$work/expectations"

is_expected() { grep -qE "(PASS|INFO|WARN|FAIL)( [A-Z.][^ ]*)? $1([^-a-z0-9]|\$)" "$work/expectations"; }

not_ok "a code without a test would be noticed" is_expected no-such-code
not_ok "as would one that only begins another" is_expected unknown
for code in $("$BIN/systemd-sandbox-check" explain | cut -d ' ' -f 1); do ok "a test expects $code" is_expected "$code"; done
ok "there are codes" test -n "${code-}"
