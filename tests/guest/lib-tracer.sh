# shellcheck shell=bash
# Runs the tracer alone, through trace-events.c, and looks among its events.

TRACE=/opt/tests/trace-events
events=$STATE/events

# trace UNIT|CGROUP COMMAND...: with no capabilities but the two that it needs.
trace() {
    local cgroup=$1
    [[ $cgroup == /* ]] || cgroup=/system.slice/$1.service
    setpriv --bounding-set=-all,+bpf,+perfmon $TRACE "$cgroup" "${@:2}" >"$events"
}

# matching KIND PART...: the events with these parts, in the order of trace-events.c. A part is a regular expression
# for KEY=VALUE, or for two that directly follow each other, with a comma between.
matching() {
    local part pattern="^\{\"kind\":\"$1\""
    for part in "${@:2}"; do
        part=${part//,/\"?,\"}
        pattern+="(,.*)?,\"${part//=/\":\"?}\"?"
    done
    grep -E "${pattern}[,}]" "$events"
}

saw() { ok "$1" matching "${@:2}"; }
saw_no() { not_ok "$1" matching "${@:2}"; }
total() { matching "$@" | jq --slurp 'map(.count) | add'; }
names() { jq --raw-output 'select(.kind != "use" and .name).name' "$events" | sort -u | xargs; }

why_not() { "$@" $TRACE /init.scope true 2>&1; }
