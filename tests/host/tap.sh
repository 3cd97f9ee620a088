# shellcheck shell=bash
# For the host's shell tests: the assertions of tests/tap.sh, and a scratch folder $work. $BIN holds the programs under test.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
STATE=$work
# A sanitizer's own exit status must not pass for a FAIL.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"
