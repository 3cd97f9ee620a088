# shellcheck shell=bash
# Runs cases/denials-*.cases: services that their sandbox breaks, and controls that it does not.
#
#     == NAME                      starts the case, whose unit is NAME.service, of Type=oneshot unless it says otherwise
#     since: 257                   the oldest systemd that it is for; "until:" is the newest
#     setup: SHELL                 runs as root before each run of the case, so it also undoes an earlier run
#     run: SHELL                   a line of the service's bash script, which is its ExecStart= unless it has one
#     command: SHELL               COMMAND, which runs once the service has started
#     Key=value                    a line of [Service]
#     > Key=value                  the same, and the FAILs must name the lines so marked
#     gives STATUS Directive code  a finding. There must be no other WARN or FAIL.
#     says: REGEX                  some finding's message, with its fix, has this
#     works                        the service and COMMAND succeed, though a process may fail. Otherwise one of them fails.
#     unproved                     no drop-in can mend it
#
# ONLY=REGEX, as a line of a script or in the environment of tests/recording/record-denials, picks cases by their names.

DENIALS=/opt/denials

case_has() { [[ -e $DENIALS/$1.$2 ]]; }

# load_denial_cases KIND: writes the units, and fills the array $cases.
load_denial_cases() {
    local line name all=() file version
    mkdir -p $DENIALS
    while IFS= read -r line; do
        case $line in
        '' | '#'*) ;;
        '== '*)
            name=${line#== } && all+=("$name") && file=$DENIALS/$name
            lines '[Service]' Type=oneshot >"$file.service"
            for line in setup gives says marked; do : >"$file.$line"; done
            ;;
        since:* | until:* | setup:* | run:* | command:* | says:*) printf '%s\n' "${line#*: }" >>"$file.${line%%:*}" ;;
        'gives '*) printf '%s\n' "${line#gives }" >>"$file.gives" ;;
        works | unproved) : >"$file.$line" ;;
        '> '*) printf '%s\n' "${line#> }" >>"$file.service" && wc -l <"$file.service" >>"$file.marked" ;;
        *=*) printf '%s\n' "$line" >>"$file.service" ;;
        *) fail "denials-$1.cases can be read" "$line" ;;
        esac
    done <"$TESTS/guest/cases/denials-$1.cases"

    cases=()
    for name in "${all[@]}"; do
        file=$DENIALS/$name
        [[ $name =~ ${ONLY:-.} ]] || continue
        ! case_has "$name" since || { read -r version <"$file.since" && ((SYSTEMD_VERSION >= version)); } || continue
        ! case_has "$name" until || { read -r version <"$file.until" && ((SYSTEMD_VERSION <= version)); } || continue
        [[ $(<"$file.service") == *$'\n'ExecStart=* ]] || echo "ExecStart=/bin/bash $file.run" >>"$file.service"
        unit "$name.service" <"$file.service"
        cases+=("$name")
    done
    reload
}

# judge_denials NAME: standard input has a line for each WARN or FAIL: its status, directive, code, line and message.
judge_denials() {
    local file=$DENIALS/$1 status directive code line message pattern found=() failed=() text='' faults=()
    while read -r status directive code line message; do
        found+=("$status $directive $code")
        [[ $status != FAIL ]] || failed+=("$line")
        text+="$status $directive $code: $message"$'\n'
    done
    [[ $(lines "${found[@]}" | sort) == "$(sort "$file.gives")" ]] || faults+=("want: $(<"$file.gives")")
    [[ $(lines "${failed[@]}" | sort -nu) == "$(<"$file.marked")" ]] || faults+=("the FAILs must name the lines: $(<"$file.marked")")
    while IFS= read -r pattern; do [[ $text =~ $pattern ]] || faults+=("it must say: $pattern"); done <"$file.says"

    if ((${#faults[@]} == 0)); then
        echo "ok - $1 is blamed as it should be"
    else
        : >"$STATE/output"
        echo "$1.service" >"$STATE/subject"
        fail "$1 is blamed as it should be" "${faults[@]}" "got: ${text:-nothing}"
    fi
}

# record_denials KIND: runs each case once, all under one tracer, and prints the recording for the host.
record_denials() {
    local cases name file arguments=() wanted
    load_denial_cases "$1"
    for name in "${cases[@]}"; do
        file=$DENIALS/$name
        {
            echo "exec >&2 </dev/null; bash $file.setup; systemctl start $name.service && status=0 || status=1"
            ! case_has "$name" command || echo "[ \$status = 1 ] || bash $file.command || status=2"
            echo "systemctl stop $name.service; exit \$status"
        } >"$file.script"
        arguments+=("$name.service" "$file.script")
    done
    /opt/tests/record-denials "${arguments[@]}" >"$STATE/denials" 2>"$STATE/errors" || fail "the cases ran" "$(tail "$STATE/errors")"

    for name in "${cases[@]}"; do
        case_has "$name" works && wanted=worked || wanted=failed
        ok "$name has $wanted" grep -x "ended $name.service $wanted" "$STATE/denials"
        judge_denials "$name" < <(sed -n "s/^found $name.service //p" "$STATE/denials")
    done
    sed -n 's/^record [^ ]* //p' "$STATE/denials" | gzip | base64 | sed 's/^/# recorded /'
}

# prove_denials KIND: has "diagnose --restart" find each cause, and then runs the case with the drop-in that it suggests.
prove_denials() {
    local cases name file command status json=$STATE/json drop_in
    load_denial_cases "$1"
    for name in "${cases[@]}"; do
        file=$DENIALS/$name command=()
        ! case_has "$name" command || command=(-- bash "$file.command")
        bash "$file.setup" >/dev/null 2>&1
        systemd-sandbox-check diagnose --restart --json "$name.service" "${command[@]}" >"$json" 2>"$STATE/errors"
        status=$?

        if [[ $(<"$file.gives") != *FAIL* ]]; then
            is "$name: nothing is blamed" "$status $(jq -r '.units[0].suggested' "$json")" '0 null' || sed 's/^/#   /' "$json" "$STATE/errors"
            continue
        fi
        # The trial may find more than the first run shows.
        is "$name: the trial names the lines at fault" \
            "$status $(jq '.units[0].findings[] | select(.status == "FAIL").line' "$json" | sort -nu | grep -Fxf "$file.marked")" \
            "1 $(<"$file.marked")" || sed 's/^/#   /' "$json" "$STATE/errors"
        ! case_has "$name" unproved || continue

        drop_in=$name.service.d/zzz.conf
        unit "$drop_in" < <(jq -r '.units[0].suggested' "$json")
        reload
        bash "$file.setup" >/dev/null 2>&1
        systemctl reset-failed
        ok "$name: the drop-in mends it" mended "$name" || sed 's/^/#   /' "/run/systemd/system/$drop_in"
        systemctl stop "$name.service"
    done
}

mended() { starts "$1" && { ! case_has "$1" command || bash "$DENIALS/$1.command"; }; }
