# shellcheck shell=bash
# sweep: bookworm trixie
# seconds: 20
# The manager merges the lines of a suggested drop-in with a unit's own as we expect.

/opt/tests/test-fix loaded || fail "the comparison with the manager ran"
