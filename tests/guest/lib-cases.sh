# shellcheck shell=bash
# Runs the cases of a file in cases/. A case is a header, then lines of a [Service] section:
#
#     == NAME VERDICT DIRECTIVE [suite=SUITE] [says=REGEX]
#     witness ATTEMPT...      what ExecStart= tries (see ./witness); a first word of + or ! becomes the trap's prefix
#     Key=value               a line of both the trap and its fixed twin
#     trap: Key=value         a line of one of them; "twin:" alone asks for a twin with no line of its own
#     trap: >NAME.conf        its further lines go to this drop-in
#
# VERDICT is FAIL (refused), WARN (starts, with a WARN that the twin does not get) or START (no FAIL).
# A FAIL must give the file and number of the trap's line marked "trap*:", if there is one.
# Every twin starts. With a witness, the trap shows BREACH when it is not gated, and the twin shows HELD.

case_names=()
declare -A case_verdict case_directive case_says case_witness case_place case_text

# write_case NAME trap|twin|bare: "bare" is the trap without the gate.
write_case() {
    local service=$2-$1.service side=${2/bare/trap} mode=yes command=/bin/true attempt=${case_witness[$1]-} prefix='' line number=6
    [[ $2 != bare ]] || mode=no
    if [[ $attempt == [+!]* ]]; then
        [[ $side == twin ]] || prefix=${attempt:0:1}
        attempt=${attempt:2}
    fi
    [[ ! $attempt ]] || command="$prefix$TESTS/guest/witness $attempt"
    local file=$service text="[Service]
X-SandboxCheck=$mode
Type=oneshot
StandardOutput=append:/run/witnessed/$service
StandardError=journal
ExecStart=$command"
    while IFS= read -r line; do
        if [[ $line =~ ^(trap|twin)(\*?):\ ?(.*) ]]; then
            [[ ${BASH_REMATCH[1]} == "$side" ]] || continue
            [[ ! ${BASH_REMATCH[2]} || $2 != trap ]] || case_place[$1]=${file##*/}:$((number + 1))
            line=${BASH_REMATCH[3]}
        fi
        if [[ $line == '>'* ]]; then
            unit "$file" <<<"$text"
            file=$service.d/${line:1} text='[Service]' number=1
        else
            text+=$'\n'$line number=$((number + 1))
        fi
    done <<<"${case_text[$1]}"
    unit "$file" <<<"$text"
    case_units+=("$service")
}

read_cases() {
    local line name='' verdict directive options
    case_names=()
    while IFS= read -r line; do
        case $line in
        '' | '#'*) ;;
        '== '*)
            read -r _ name verdict directive options <<<"$line"
            if [[ $options == *suite=* && $options != *suite=$SUITE* ]]; then
                skip "$name" "not a case on $SUITE"
                continue
            fi
            case_names+=("$name")
            case_verdict[$name]=$verdict case_directive[$name]=$directive
            [[ $options != *says=* ]] || case_says[$name]=${options#*says=}
            ;;
        'witness '*) case_witness[$name]=${line#witness } ;;
        *) case_text[$name]+=$line$'\n' ;;
        esac
    done <"$TESTS/guest/cases/$1.cases"
}

has_twin() { [[ $'\n'${case_text[$1]} == *$'\n'twin:* || ${case_witness[$1]-} == [+!]* ]]; }

# witnessed UNIT TEXT: the witness printed that. An empty TEXT means that it never ran.
witnessed() {
    local seen=
    [[ ! -e /run/witnessed/$1.service ]] || seen=$(<"/run/witnessed/$1.service")
    echo "witnessed: $seen"
    messages "$1"
    [[ $seen == "$2" ]]
}

warns_only_trap() {
    local findings line twin_warnings=0 trap_warnings=0 pattern="^\[WARN\] .*\((${case_directive[$1]})\): "
    load_report "twin-$1"
    for line in "${findings[@]}"; do [[ ! $line =~ $pattern || $line == *mount_undo* ]] || ((++twin_warnings)); done
    load_report "trap-$1"
    for line in "${findings[@]}"; do [[ ! $line =~ $pattern || $line == *mount_undo* ]] || ((++trap_warnings)); done
    ((trap_warnings > twin_warnings))
}

checked_and_started() {
    local findings
    load_report "$1"
    outcome_is "$1" started && [[ ${findings[*]} == *'Summary: '*' 0 FAIL'* ]]
}

judge_case() {
    local name=$1 directive=${case_directive[$1]}
    if [[ ${case_verdict[$name]} == FAIL ]]; then
        ok "$name is refused" outcome_is "trap-$name" refused
        ok "$name gives FAIL for $directive" reported "trap-$name" FAIL "$directive" "${case_says[$name]-}"
        [[ ! ${case_place[$name]-} ]] ||
            ok "$name gives the place" reported "trap-$name" FAIL "$directive" "${case_place[$name]}([^0-9]|$)"
    else
        ok "$name is checked, and starts" checked_and_started "trap-$name"
        [[ ${case_verdict[$name]} != WARN ]] || ok "$name gives WARN for $directive" warns_only_trap "$name"
    fi
    ! has_twin "$name" || ok "$name: the twin is checked, and starts" checked_and_started "twin-$name"
    [[ ${case_witness[$name]-} ]] || return 0
    if [[ ${case_verdict[$name]} == FAIL ]]; then
        ok "$name: the witness shows BREACH without the gate" witnessed "bare-$name" BREACH
    else
        ok "$name: the witness shows BREACH" witnessed "trap-$name" BREACH
    fi
    ! has_twin "$name" || ok "$name: the twin's witness shows HELD" witnessed "twin-$name" HELD
}

# run_cases NAME [START]: START is a function that starts the given units, start_all by default.
run_cases() {
    local name case_units=()
    [[ -s $TESTS/guest/cases/$1.cases ]] || fail "there are cases in $1.cases"
    read_cases "$1"
    ((${#case_names[@]})) || return 0
    mkdir -m 777 /run/witnessed
    for name in "${case_names[@]}"; do
        write_case "$name" trap
        ! has_twin "$name" || write_case "$name" twin
        [[ ! ${case_witness[$name]-} || ${case_verdict[$name]} != FAIL ]] || write_case "$name" bare
    done
    reload
    "${2:-start_all}" "${case_units[@]}"
    for name in "${case_names[@]}"; do judge_case "$name"; done
    rm -r /run/witnessed
}
