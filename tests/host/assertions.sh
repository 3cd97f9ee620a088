#!/bin/bash
# The tests' own machinery: each assertion fails when it should, and no test passes on programs that do nothing.
# shellcheck disable=SC2016,SC2317 # The snippets are expanded, and their functions called, where they run.
# shellcheck source=tests/host/tap.sh
. "$(dirname "$0")/tap.sh"

here=$(realpath "$(dirname "$0")")

crash() { sh -c 'kill -SEGV $$'; }
fails_before_a_filter() { false | cat; }

# gives ok|'not ok' ASSERTION ARGUMENT...: judged without the assertions, which are under test.
gives() {
    local line
    line=$("$2" name "${@:3}" 2>&1 | grep -aE '^(not )?ok - name')
    if [[ $line == "$1 - name" ]]; then echo "ok - ${*:2}: $1"; else echo "not ok - ${*:2}: $1"; fi
}

gives ok ok true
gives 'not ok' ok false
gives 'not ok' ok crash

gives ok not_ok false
for command in true crash 'exit 2' 'exit 99' /no/such/command 'grep a /no/such/file'; do gives 'not ok' not_ok eval "($command)"; done

gives ok is a a
gives 'not ok' is a b
gives 'not ok' is a '*'
gives 'not ok' is '' ''
gives 'not ok' is ' ' ' '

gives ok prints_nothing true
gives ok prints_nothing echo
for command in 'echo a' 'echo a >&2' false crash fails_before_a_filter; do gives 'not ok' prints_nothing eval "$command"; done

gives ok prints_no_line b echo a
gives 'not ok' prints_no_line '(' echo a
for command in 'echo b' true 'echo a; crash' 'echo a; fails_before_a_filter'; do gives 'not ok' prints_no_line b eval "$command"; done

echo a >"$out"
gives ok not_ok printed b
gives 'not ok' not_ok printed '('
: >"$out"
gives 'not ok' not_ok printed b

# ---- The runner ----

mkdir "$work/runner"
cp "$here/run" "$work/runner/"

# failures_of SNIPPET: what the runner adds to a test file with that text.
failures_of() {
    echo "$1" >"$work/runner/a.sh"
    "$work/runner/run" a.sh | sed -n 's|^not ok - host/a: ||p' | grep . || echo none
}

is "a sound file" "$(failures_of 'echo ok - a')" none
is "a file that ends badly" "$(failures_of 'echo ok - a; exit 3')" "ended with status 3"
is "a file without an assertion" "$(failures_of true)" "asserted nothing"

cc -xc -o "$work/faulty" -fsanitize=address,undefined -fno-sanitize-recover=all - <<'END'
#include <assert.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv) {
        char *block = malloc(1), fault = argv[1][0];

        assert(fault != 'a');
        if (fault == 's')
                raise(SIGSEGV);
        free(block);
        return fault == 'u' ? *block : fault == 'o' ? INT_MAX - 1 + argc : 0;
}
END
is "a sound program" "$(failures_of "$work/faulty none && echo ok - a")" none
for fault in assert segfault use-after-free overflow; do
    is "$fault, in a program whose output and status are thrown away" "$(failures_of "$work/faulty $fault &>/dev/null; echo ok - a")" \
        "a program crashed, or a sanitizer found a fault"
done

# ---- Programs that print nothing, and succeed ----

mkdir "$work/mute"
for program in generator systemd-sandbox-check; do echo '#!/bin/sh' | install /dev/stdin "$work/mute/$program"; done
for file in "$here"/*.sh; do
    # These test the source, the build or this.
    [[ ${file##*/} != @(assertions|codes|install|layers|manual|pre-commit|tap).sh ]] || continue
    prints_no_line "${file##*/} passes nothing then" ^ok env BIN="$work/mute" "$here/run" "$file"
done
