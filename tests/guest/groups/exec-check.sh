# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# seconds: 55
# --exec-check sees a command that was killed or failed, also where the unit makes systemd accept that.

dir=/root/exec-check
mkdir -p $dir/root
cp /bin/true /srv/exec-check-true
killed='/usr/sbin/chroot / true'

# trial NAME VERDICT SETTING...: the verdict is a regular expression for "STATUS LINE MESSAGE". The first setting is line 3.
declare -A verdicts
trial() {
    verdicts[$1]=$2
    lines '[Service]' 'SystemCallFilter=~chroot' "${@:3}" >"$dir/$1.service"
}

trial dash 'FAIL 3 .*signal SYS.*prefix "-"' "ExecStart=-$killed"
trial dash-forking 'FAIL 3 .*signal SYS' "ExecStart=-$killed" Type=forking
trial declared-signal 'FAIL 3 .*signal SYS.*SuccessExitStatus=' "ExecStart=$killed" SuccessExitStatus=SIGSYS
trial second-of-three 'FAIL 4 .*signal SYS' ExecStart=-/bin/false "ExecStart=-$killed ; /bin/true" ExecStart=/bin/true Type=oneshot
trial through-shell 'FAIL 3 .*exit status 159' "ExecStart=-/bin/sh -c '$killed; exit'"
trial others-run-on 'FAIL 3 .*signal SYS' "ExecStart=/bin/sh -c 'sleep 1d & exec $killed'" ExitType=cgroup
trial daemon-killed 'FAIL 3 .*(no daemon|signal SYS)' "ExecStart=/bin/sh -c '$killed &'" Type=forking
trial no-daemon 'FAIL 3 .*exit status 1, and no daemon' "ExecStart=-/bin/sh -c '$killed; exit 1'" Type=forking
trial slow-daemon 'WARN 3 .*exit status 1' "ExecStart=-/bin/sh -c 'sleep 1d & exit 1'" Type=forking
trial not-executable 'FAIL 3 .*could not be executed' ExecStart=-/srv/exec-check-true NoExecPaths=/srv
trial first-hidden 'FAIL 3 .*could not be executed' ExecStart=-/srv/exec-check-true ExecStart=/bin/true InaccessiblePaths=/srv Type=oneshot
trial first-not-in-root '(WARN|FAIL) 3 .*be executed' ExecStart=-/bin/true 'ExecStart=/bin/busybox true' Type=oneshot \
    RootDirectory=$dir/root BindReadOnlyPaths=/bin/busybox
trial never-ready 'FAIL 3 .*exit status 1' ExecStart=-/bin/false Type=notify
trial may-fail 'WARN 3 .*exit status 1' ExecStart=-/bin/false
trial not-installed 'WARN 3 .*not installed' ExecStart=-/srv/exec-check-missing
trial declared-status 'PASS 3 .*finished well' "ExecStart=/bin/sh -c 'exit 3'" SuccessExitStatus=3
trial sound 'PASS 4 .*finished well' ExecStart=-/bin/true 'ExecStart=-/bin/true ; "-@/bin/sh" sh -c "test -n -x"' Type=oneshot
trial out-of-memory 'FAIL 3 .*oom-kill' "ExecStart=/bin/sh -c 'tail /dev/zero; sleep 1d'" MemoryMax=20M OOMPolicy=continue
trial sound-daemon 'PASS 3 .*came up' "ExecStart=-/bin/sh -c 'sleep 1d &'" Type=forking

systemd-sandbox-check check --json --exec-check --exec-check-timeout 4 $dir/*.service >"$STATE/json" 2>/dev/null
is "the exit status is 1" $? 1
jq --raw-output '.units[] | .unit + " " + (.findings[] | select(.name == "exec_check") | "\(.status) \(.line) \(.message)")' "$STATE/json" >"$out"
for name in "${!verdicts[@]}"; do
    ok "$name: ${verdicts[$name]%% [0-9]*}" printed "^$name.service ${verdicts[$name]}"
done
is "each FAIL has one code" "$(jq -r '.units[].findings[] | select(.name == "exec_check" and .status == "FAIL") | "FAIL \(.code)"' "$STATE/json" | sort -u)" \
    'FAIL exec-failed'
ok "and points to diagnose" printed '^dash.service FAIL .* diagnose --restart dash.service'

rm -r $dir /srv/exec-check-true
