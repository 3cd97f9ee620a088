# shellcheck shell=bash
# What "diagnose" finds in the records alone: of a run that is over, without a tracer, and for a user's service.
# sweep: bookworm trixie
# seconds: 110
# shellcheck source=tests/guest/lib-container.sh
. "$TESTS/guest/lib-container.sh"

json=$STATE/json

# Each prints the exit status, and then the status, directive, code and line of each FAIL.
verdict() {
    "$@" >"$json" 2>"$STATE/errors"
    echo "$?" "$(jq -r '[.units[0].findings[]? | select(.status == "FAIL") | "FAIL \(.directive) \(.code) \(.line // "-")"] | join(", ")' "$json")" | xargs
}
traced() { verdict systemd-sandbox-check diagnose --json "$@"; }
untraced() { verdict systemd-run --quiet --pipe --wait --property=SystemCallFilter=~bpf:EPERM systemd-sandbox-check diagnose --json "$@"; }

says() { jq -r '.units[0].findings[] | "\(.status) \(.code) \(.message)"' "$json" | tee /dev/stderr | grep -E -- "$1"; }
proved() { jq -r '.units[0] | select(.proved).suggested' "$json" | grep -E -- "$1"; }

filter=SystemCallFilter=~uname
oneshot rec-killed.service $filter ExecStart=/bin/uname
oneshot rec-child.service $filter User=daemon 'ExecStart=/bin/sh -ec "uname; true"'
oneshot rec-hidden-child.service $filter User=daemon 'ExecStart=/bin/sh -c "uname || exit 1"'
oneshot rec-bystander.service $filter 'ExecStart=/bin/sh -c "systemctl start rec-killed; exit 1"'
oneshot rec-signal.service $filter 'ExecStart=/bin/sh -c "kill -SYS $$$$"'
oneshot rec-memory.service MemoryMax=20M MemorySwapMax=0 'ExecStart=/bin/dd if=/dev/zero of=/dev/null bs=24M count=1'
oneshot rec-tasks.service TasksMax=1 'ExecStart=/bin/sh -c "/bin/true; true"'
oneshot rec-size.service LimitFSIZE=1 "ExecStart=/bin/cp /etc/passwd $STATE/copy"
oneshot rec-forgotten.service ReadWritePaths=/var/lib/rec-forgotten
oneshot rec-refused.service X-SandboxCheck=yes "$FAILING_SETTING"
oneshot rec-no-user.service User=absent PrivateUsers=yes
lines '[Service]' TasksMax=1 Type=exec "ExecStart=/usr/bin/perl -e '\$\$SIG{HUP} = sub { fork; mkdir q($STATE/forked) }; mkdir q($STATE/ready); sleep while 1'" |
    unit rec-daemon.service
lines '[Unit]' StartLimitBurst=3 StartLimitIntervalSec=1h '[Service]' ReadOnlyPaths=/absent Restart=always RestartSec=0 ExecStart=/bin/true |
    unit rec-loop.service
reload

# ---- A run that is over ----

for name in killed child memory tasks size forgotten refused no-user loop; do systemctl start rec-$name 2>/dev/null; done
is "a kill is blamed afterwards" "$(untraced rec-killed)" '1 FAIL SystemCallFilter call-filtered 4'
ok "with its call, once" says 'FAIL call-filtered uname [^,]*uname[^,]*$'
is "so is a child's" "$(traced rec-child)" '1 FAIL SystemCallFilter call-filtered 4'
is "the OOM killer" "$(untraced rec-memory)" '1 FAIL MemoryMax limit-reached 4'
is "a fork too many" "$(untraced rec-tasks)" '1 FAIL TasksMax limit-reached 4'
is "a file too large" "$(untraced rec-size)" '1 FAIL LimitFSIZE limit-reached 4'
is "the last of many starts" "$(untraced rec-loop)" '1 FAIL ReadOnlyPaths mount-path-missing 5'
not_ok "which alone counts" says ' times'
is "a refusal gives the gate's FAIL" "$(traced rec-refused | cut -d ' ' -f 1-7)" '1 FAIL X-SandboxCheck start-refused -, FAIL ProtectProc'
is "a missing user is not the sandbox" "$(traced rec-no-user)" 0
ok "and the report says what failed" says '^INFO start-failed systemd could not find or change to its User='

# ---- Without a tracer ----

is "a restart finds a child's kill" "$(untraced --restart rec-hidden-child)" '1 FAIL SystemCallFilter call-filtered 4'
ok "and proves the fix" proved uname
is "the journal outlasts a reload" "$(untraced rec-forgotten)" '1 FAIL ReadWritePaths mount-path-missing 4'
is "another service's kill is not blamed" "$(untraced --restart rec-bystander)" 2
is "SIGSYS without a record names the filter" "$(untraced --restart rec-signal)" '1 FAIL SystemCallFilter killed-by-filter 4'
is "a tracer knows better" "$(traced --restart rec-signal)" 0

systemctl start rec-daemon
until [[ -d $STATE/ready ]]; do sleep 0.2; done
is "a running daemon's fork is counted" \
    "$(untraced rec-daemon -- sh -c "systemctl kill -s HUP rec-daemon; until [ -d $STATE/forked ]; do sleep 0.2; done; false")" \
    '1 FAIL TasksMax limit-reached 2'
is "but not for a later failure" "$(untraced rec-daemon -- false)" 2

is "with a tracer, a kill is found" "$(traced --restart rec-killed)" '1 FAIL SystemCallFilter call-filtered 4'
not_ok "and not twice" says ' times'

systemctl start auditd
systemctl restart rec-killed 2>/dev/null
is "auditd's record serves too" "$(untraced rec-killed)" '1 FAIL SystemCallFilter call-filtered 4'
systemctl stop auditd
auditctl -e 0 >/dev/null

# ---- A user's service ----

start_user_manager
SCOPE=user oneshot rec-capabilities.service CapabilityBoundingSet=
SCOPE=user oneshot rec-path.service InaccessiblePaths=/absent PrivateUsers=yes
SCOPE=user oneshot rec-killed.service $filter ExecStart=/bin/uname
SCOPE=user oneshot rec-refused.service X-SandboxCheck=yes NoNewPrivileges=yess
SCOPE=user reload
SCOPE=user manager start rec-killed rec-refused 2>/dev/null

is "a user's manager cannot drop capabilities" "$(traced --user --restart rec-capabilities)" '1 FAIL CapabilityBoundingSet setting-not-applied 4'
ok "but can in a user namespace" proved '^PrivateUsers=yes'
is "a user's missing path" "$(traced --user --restart rec-path)" '1 FAIL InaccessiblePaths mount-path-missing 4'
ok "is made optional" proved '=-/absent'
is "a user's kill" "$(traced --user rec-killed)" '1 FAIL SystemCallFilter call-filtered 4'
is "a user's refusal" "$(traced --user rec-refused | cut -d ' ' -f 1-7)" '1 FAIL X-SandboxCheck start-refused -, FAIL NoNewPrivileges'

# ---- In a container, which has neither eBPF nor the kernel's log ----

contained() {
    local name
    local -A wanted=([killed]='FAIL killed-by-filter' [path]='FAIL mount-path-missing' [memory]='FAIL limit-reached')
    oneshot killed.service SystemCallFilter=~uname ExecStart=/bin/uname
    oneshot path.service ReadWritePaths=/var/lib/absent
    oneshot memory.service MemoryMax=20M MemorySwapMax=0 'ExecStart=/bin/dd if=/dev/zero of=/dev/null bs=24M count=1'
    reload
    for name in "${!wanted[@]}"; do
        systemctl start "$name" 2>/dev/null
        is "in a container: $name" \
            "$(systemd-sandbox-check diagnose --json "$name" 2>/dev/null | jq -r '.units[0].findings[] | select(.status == "FAIL") | "FAIL \(.code)"')" \
            "${wanted[$name]}"
    done
}

if ((SYSTEMD_VERSION >= 257)); then
    # shellcheck disable=SC2119 # it needs no options
    boot_container
    in_container contained
    remove_container
fi
