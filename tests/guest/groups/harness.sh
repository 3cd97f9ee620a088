# shellcheck shell=bash
# seconds: 3
# The guests' own machinery notices a crash, and takes a missing report for no answer.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"
# shellcheck source=tests/guest/lib-inspect.sh
. "$TESTS/guest/lib-inspect.sh"

# crash NAME SIGNAL: a shell of that name.
# shellcheck disable=SC2016 # that shell expands it
crash() { ln -sf /bin/sh "$STATE/$1" && ("$STATE/$1" -c 'kill -$0 $$' "$2"; :) 2>/dev/null; }

fail_on_crashes
for program in "$LIBEXEC"/{generator,probe,hook,monitor} /usr/bin/systemd-sandbox-check /usr/lib/systemd/system-generators/*sandbox*; do
    crash "${program##*/}" SEGV
    is "a crash of ${program##*/} is noticed" "$(fail_on_crashes | sed -n 1p)" "not ok - none of our programs crashed"
done
crash hook ABRT
is "so is a failed assert()" "$(take_crashes | grep -c ' sig=6 ')" 1
crash other SEGV
crash hook TERM
prints_nothing "but not another program's crash, nor a stop" take_crashes

for question in 'reported absent PASS User' 'said absent.service .' 'found absent PASS'; do
    $question >/dev/null
    is "${question%% *} gives 2 for a unit that never was" $? 2
done
