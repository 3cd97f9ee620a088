# shellcheck shell=bash
# What a test group can call, inside the guest. A new process is slow under emulation, so the common paths use only builtins.
# State lives in files under $STATE, so that these functions work in pipelines and subshells too.
#
# The functions act on the system manager. After start_user_manager, SCOPE=user makes them act on that of the user "tester".

# shellcheck source=tests/tap.sh
. "$TESTS/tap.sh"

# Root sees every process, and cannot become another user here. It is the shortest unit that the probe refuses.
# shellcheck disable=SC2034
FAILING_SETTING=$'ProtectProc=invisible\nCapabilityBoundingSet=~CAP_SETUID'
# shellcheck disable=SC2034
REPORT_LINE='^(\[(PASS|FAIL|WARN|INFO)\] |Summary: )'

# ---- Crashes ----

# The driver has the kernel note each signal that ends one of our programs as a crash, in any sandbox or container.
CRASHES=/sys/kernel/tracing/instances/crashes

# Prints those since the last call.
take_crashes() {
    local line
    while read -r line; do [[ $line == '#'* ]] || echo "$line"; done <$CRASHES/trace && : >$CRASHES/trace
}

fail_on_crashes() {
    local crashes
    if ! crashes=$(take_crashes) || [[ $crashes ]]; then fail "none of our programs crashed" "$crashes"; fi
}

# ---- Managers and unit files ----

as_tester() { XDG_RUNTIME_DIR=/run/user/1000 HOME=/home/tester setpriv --reuid=1000 --regid=1000 --clear-groups "$@"; }

start_user_manager() {
    : >"$STATE/user-manager"
    systemctl start systemd-logind.service user@1000.service
}

# manager ARGUMENT...: systemctl, for the manager that SCOPE names.
manager() {
    if [[ ${SCOPE-} == user ]]; then as_tester systemctl --user "$@"; else systemctl "$@"; fi
}

reload() { manager daemon-reload; }

# unit NAME: writes standard input to a unit file, or to a drop-in such as a.service.d/x.conf. It is removed when the group ends.
unit() {
    local file=/run/systemd/${SCOPE:-system}/$1 text
    [[ -d ${file%/*} ]] || mkdir -p "${file%/*}"
    {
        while IFS= read -r -d '' text; do printf '%s\0' "$text"; done
        printf '%s' "$text"
    } >"$file"
    printf '%s\n' "$file" >>"$STATE/files"
}

lines() {
    printf '%s\n' "$@"
}

# oneshot NAME SETTING...: a service that stays active once its command, /bin/true unless given, has succeeded.
oneshot() {
    local name=$1 command=ExecStart=/bin/true
    shift
    [[ " $*" != *' ExecStart='* ]] || command=
    unit "$name" <<<"$(lines '[Service]' Type=oneshot RemainAfterExit=yes "$@" "$command")"
}

MONITOR=systemd-sandbox-check-monitor.service

monitor_is_idle() {
    local processes
    mapfile -t processes <"/sys/fs/cgroup/$MONITOR/cgroup.procs"
    [[ ! -e /run/systemd/generator/sandbox-check/replan && ${#processes[@]} == 1 ]]
}

# The monitor empties a plan when its start is over. This keeps the plans, for a test to read or to use again.
pause_monitor() {
    mkdir -p /run/systemd-sandbox-check
    flock /run/systemd-sandbox-check/.lock systemctl kill --kill-who=main --signal=STOP $MONITOR && : >"$STATE/paused"
}

resume_monitor() {
    [[ ! -e $STATE/paused ]] || { systemctl kill --kill-who=main --signal=CONT $MONITOR && rm "$STATE/paused"; }
}

remove_units() {
    local files=() file names=()
    resume_monitor
    [[ ! -e $STATE/user-manager ]] || systemctl stop user{,-runtime-dir}@1000.service systemd-logind.service
    [[ -e $STATE/files ]] || return 0
    mapfile -t files <"$STATE/files"
    for file in "${files[@]}"; do
        [[ ! $file =~ ^/run/systemd/system/([^/]+)$ ]] || names+=("${BASH_REMATCH[1]/@./@*.}")
    done
    # Stopping a unit that is not loaded would load it first, which is slow.
    ((${#names[@]} == 0)) || systemctl list-units --plain --no-legend --state=active,activating -- "${names[@]//\\/\\\\}" |
        cut -d ' ' -f 1 | xargs -r -d '\n' systemctl stop -- 2>/dev/null
    rm -f -- "${files[@]}"
    find /run/systemd/system /run/systemd/user -mindepth 1 -type d -empty -delete 2>/dev/null
    systemctl reset-failed
    systemctl daemon-reload
}

# probe_command UNIT: the probe's command line as the manager loaded it, a word a line.
probe_command() {
    manager show --property=ExecStartPre --value -- "$1" |
        sed -n 's|^{ path=[^ ]*sandbox-check[^ ]*probe ; argv\[\]=\(.*\) ; ignore_errors=.*|\1|p' | tr ' ' '\n'
}

# Only in a group with a boot of its own. The script runs again from its top, with $BOOT raised.
reboot_guest() {
    fail_on_crashes
    echo $((BOOT + 1)) >/opt/guest/next-boot
    rm /opt/guest/running
    systemctl reboot
    sleep infinity
}

# ---- Starting a unit, and its report ----

# Sets $name to the unit's full name, and $record to the prefix of the files that describe its last start.
select_unit() {
    name=$1
    [[ $name =~ \.(service|socket|target|mount|slice|scope|timer|path)$ ]] || name+=.service
    record=$name
    # A name may be as long as a file name can be.
    ((${#name} < 200)) || record=$(cksum <<<"$name")
    record=$STATE/${SCOPE:-system}-$record
    printf '%s\n' "$name" >"$STATE/subject"
}

begin_start() {
    local name record
    select_unit "$1"
    echo "$EPOCHREALTIME" >"$record.since"
    : >"$record.messages"
    : >"$record.outcome"
}

# starts UNIT: a fresh start succeeds. A running unit is stopped first.
starts() {
    begin_start "$1"
    manager restart -- "$1"
}

# refused UNIT: a fresh start fails, in ExecStartPre=.
refused() {
    ! starts "$1" && manager show --property=ExecStartPre --value -- "$1" |
        grep -E 'ignore_errors=no ;.* code=(exited|killed|dumped) ; status=[1-9]'
}

# messages UNIT: all that `journalctl -u` holds since the last start that these functions made, or else since the boot.
messages() {
    local name record lines since=0 option=--unit
    select_unit "$1"
    if [[ -s $record.messages ]]; then
        mapfile -t lines <"$record.messages"
    else
        [[ ! -e $record.since ]] || since=$(<"$record.since")
        [[ ${SCOPE-} != user ]] || option=_SYSTEMD_USER_UNIT
        timeout 30 journalctl --sync
        [[ $option != --unit ]] || name=${name//\\/\\\\}
        mapfile -t lines < <(journalctl --boot --quiet --all --output=cat --since="@$since" "$option=$name")
        [[ $since == 0 || ${lines[*]} != *'Summary: '* ]] || printf '%s\n' "${lines[@]}" >"$record.messages"
    fi
    ((${#lines[@]} == 0)) || printf '%s\n' "${lines[@]}"
}

# Fills the caller's array $findings with the unit's last report.
load_report() {
    local line ended=
    findings=()
    messages "$1" >"$STATE/messages.$BASHPID"
    while IFS= read -r line; do
        [[ $line == \[[PFWI][AN][SIRF][SLNO]\]\ * || $line == 'Summary: '* ]] || continue
        [[ ! $ended ]] || findings=() ended=
        findings+=("$line")
        [[ $line != 'Summary: '* ]] || ended=yes
    done <"$STATE/messages.$BASHPID"
}

# report UNIT: the lines of the last start's report.
report() {
    local findings
    load_report "$1"
    ((${#findings[@]} == 0)) || printf '%s\n' "${findings[@]}"
}

# reported UNIT STATUS DIRECTIVE [REGEX]: the report has such a line. STATUS and DIRECTIVE are regular expressions too.
reported() {
    local findings line pattern="^\[($2)\] +[^ ]+ +\(($3)\): "
    load_report "$1"
    ((${#findings[@]})) || return 2
    for line in "${findings[@]}"; do
        [[ $line =~ $pattern && $line =~ ${4:-.} ]] && return 0
    done
    return 1
}

# gave UNIT STATUS CODE: a report in this boot had such a finding, going by the journal's fields.
gave() {
    journalctl --sync
    journalctl --boot --quiet --output=cat "SANDBOX_CHECK_UNIT=$1" "SANDBOX_CHECK_STATUS=$2" "SANDBOX_CHECK_CODE=$3" | grep .
}

# has_no_drop_in UNIT: it is loaded, too.
has_no_drop_in() { [[ $(systemctl show --property=LoadState,DropInPaths --value -- "$1" | xargs) == loaded ]]; }

# ---- Many units at once ----

# start_all UNIT...: starts them a few at a time and reads the journal once. Then ask outcome_is, reported, report or messages.
start_all() {
    local name record since=$EPOCHREALTIME names=() outcome message i
    for name; do
        begin_start "$name"
        select_unit "$name"
        names+=("$name")
    done
    for ((i = 0; i < $#; i += 6)); do
        manager restart -- "${names[@]:i:6}" 2>/dev/null
    done
    journalctl --sync
    journalctl --boot --all --since="@$since" --output=json \
        --output-fields=MESSAGE,UNIT,USER_UNIT,_SYSTEMD_UNIT,_SYSTEMD_USER_UNIT,OBJECT_SYSTEMD_UNIT,JOB_TYPE,JOB_RESULT,COMMAND,EXIT_STATUS |
        jq --raw-output '
            def unless_hook: strings | select(startswith("systemd-sandbox-check@") | not);
            (.USER_UNIT // .UNIT // ._SYSTEMD_USER_UNIT // (._SYSTEMD_UNIT | unless_hook) // .OBJECT_SYSTEMD_UNIT // empty | strings) + " "
            + (if .JOB_TYPE == "start" then (if .JOB_RESULT == "done" then "started" elif .JOB_RESULT then "failed" else "-" end)
               elif .COMMAND == "ExecStartPre" and .EXIT_STATUS != "0" then "pre" else "-" end)
            + " " + (.MESSAGE | tostring | split("\n") | join(" "))' >"$STATE/journal"
    while read -r name outcome message; do
        record=$STATE/${SCOPE:-system}-$name
        [[ -e $record.since && " ${names[*]} " == *" $name "* ]] || continue
        printf '%s\n' "$message" >>"$record.messages"
        [[ $outcome == - ]] || printf '%s' "$outcome" >>"$record.outcome"
    done <"$STATE/journal"
}

# outcome_is UNIT started|refused|failed, after start_all. "failed" is any failure other than in ExecStartPre=.
outcome_is() {
    local name record outcome=
    select_unit "$1"
    read -r outcome <"$record.outcome"
    case $outcome in
    *started) outcome=started ;;
    *prefailed) outcome=refused ;;
    esac
    echo "outcome: ${outcome:-none}"
    [[ $outcome == "$2" ]]
}
