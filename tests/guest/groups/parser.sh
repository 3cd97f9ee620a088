# shellcheck shell=bash
# seconds: 35
# Our reading of unit files against this systemd's own: its keys, its groups of calls, and what it makes of random lines.
# And whether it loads what we write as we meant it.

/opt/tests/test-vocabulary || fail "test-vocabulary ran"
/opt/tests/test-against-systemd verify "${SEED:-2}" "${UNITS:-30}" || fail "the comparison with systemd-analyze ran"
/opt/tests/test-against-systemd loaded "${SEED:-2}" "${UNITS:-30}" || fail "the comparison with the manager ran"
