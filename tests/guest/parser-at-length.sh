# shellcheck shell=bash
# boot: own
# seconds: 600
# "make test-parser": the group "parser", with many more random units.

for SEED in 11 12 13 14 15; do
    # shellcheck source=tests/guest/groups/parser.sh
    UNITS=100 . "$TESTS/guest/groups/parser.sh"
done
