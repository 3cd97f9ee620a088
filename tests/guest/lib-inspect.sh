# shellcheck shell=bash
# shellcheck disable=SC2154 # $out is from tap.sh
# For the groups that test "inspect".

# daemon NAME SETTING...: a service that sleeps, unless it is given a command.
daemon() {
    local name=$1 command='ExecStart=/bin/sleep infinity'
    shift
    [[ " $*" != *' ExecStart='* ]] || command=
    unit "$name.service" <<<"$(lines '[Service]' Type=exec "$@" "$command")"
}

pid_of() { manager show --property=MainPID --value -- "$1"; }

# inside UNIT COMMAND...: runs a witness in the service's mount namespace, as the user "daemon".
inside() { nsenter --mount --target "$(pid_of "$1")" --setuid 1 --setgid 1 "${@:2}"; }

# eventually COMMAND...
eventually() {
    local i
    for ((i = 0; i < 300; i++)); do
        "$@" && return
        sleep 0.2
    done
    return 1
}

# runs UNIT COUNT NAME: so many of its processes have that name.
runs() { (($(pgrep --count --exact --cgroup "/system.slice/$1.service" "$3") == $2)); }

# inspect ARGUMENT...: keeps the exit status in $status, and the findings of each unit for the functions below.
declare -A inspected
inspect() {
    local name line as=()
    [[ ${SCOPE-} != user ]] || as=(as_tester)
    "${as[@]}" timeout 120 systemd-sandbox-check inspect "--${SCOPE:-system}" --json "$@" >"$out"
    # shellcheck disable=SC2034 # The groups read it.
    status=$?
    inspected=()
    while read -r name line; do inspected[${name%.service}]+=$line$'\n'; done < <(jq --raw-output '
        .. | objects | select(has("findings")) | .unit + " " +
        ((.error // empty | "ERROR - - - " + .), (.findings[] | "\(.status) \(.directive) \(.code // "-") \(.path // "-") \(.message)"))' "$out")
}

# found UNIT REGEX: it has such a finding, as "STATUS DIRECTIVE CODE PATH MESSAGE".
found() {
    local line
    while read -r line; do [[ $line =~ ^$2 ]] && return; done <<<"${inspected[$1]-}"
    echo "${inspected[$1]-no report}"
    [[ ${inspected[$1]-} ]] || return 2
    return 1
}

# sound UNIT: it has a report, without a FAIL or an error.
sound() {
    echo "${inspected[$1]-no report}"
    [[ ${inspected[$1]-} && ! $'\n'${inspected[$1]} =~ $'\n'(FAIL|ERROR) ]]
}
