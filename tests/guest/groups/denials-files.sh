# shellcheck shell=bash
# "diagnose --restart" on each case of cases/denials-files.cases, and then the case with the suggested drop-in.
# sweep: bookworm trixie
# seconds: 600

# shellcheck source=tests/guest/lib-denials.sh
. "$TESTS/guest/lib-denials.sh"

prove_denials files
