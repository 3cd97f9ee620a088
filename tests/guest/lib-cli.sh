# shellcheck shell=bash
# Every group has "run", "printed" and $out, from tests/tap.sh.

out=$STATE/out
export out
