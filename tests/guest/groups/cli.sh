# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: trixie
# seconds: 72
# The command's "check" gives the gate's verdicts, harms no service, and leaves nothing behind.

# findings_of UNIT: its part of the output, without the texts.
findings_of() { sed -n "/^$1 (/,/^Summary/p" "$out" | verdicts; }
verdicts() { sed -n 's/^\(\[.*\) (\([A-Za-z-]*\)): .*/\1/p' | sort; }
existing() { local path; for path; do [[ ! -e $path && ! -L $path ]] || echo "$path"; done; }
traces() {
    find /run/systemd/system /run/systemd-sandbox-check /run/user -name 'sandbox_check_*' 2>/dev/null
    systemctl list-units --all --plain --no-legend 'sandbox_check_*'
}

# ---- The same verdicts as the gate ----

unit cli-root.service <"$EXAMPLES/chroot-refused.service"
unit 'cli-rich@.service' <<'END'
[Unit]
OnFailure=cli-witness.service
Conflicts=cli-daemon.service
[Service]
X-SandboxCheck=warn
Type=notify
NotifyAccess=all
BusName=org.example.%p
ExecStartPre=+touch /run/cli-ran
ExecStart=sh -c 'systemd-notify --ready; exec sleep infinity'
ExecStopPost=+touch /run/cli-ran
DynamicUser=yes
StateDirectory=%p/%I
RuntimeDirectory=%p
NoExecPaths=/
ExecPaths=/usr
InaccessiblePaths=/srv/%p/%I
SystemCallFilter=@system-service
LimitFSIZE=0
PrivateDevicez=yes
END
unit cli-.service.d/prefix.conf <<<$'[Service]\nMemoryMax=200M'
unit service.d/cli.conf <<<$'[Service]\nExecStopPost=-+sh -c "case %n in sandbox_check*) touch /run/cli-ran; esac"'
unit cli-delegate.service <<<$'[Service]\nX-SandboxCheck=yes\nExecStart=sleep infinity\nDelegate=yes\nDelegateSubgroup=a'
unit cli-witness.service <<<$'[Service]\nExecStart=touch /run/cli-ran'
unit cli-daemon.service <<'END'
[Service]
Type=exec
ExecStart=sleep infinity
User=tester
RuntimeDirectory=cli-daemon
StateDirectory=cli-daemon
LogsDirectory=cli-daemon
PIDFile=/run/cli-daemon/pid
StandardOutput=truncate:/run/cli-output
ProtectSystem=strict
RemoveIPC=yes
END
mkdir -p '/srv/cli-rich/a b'
rich='cli-rich@a\x20b.service'
reload
systemctl start cli-daemon redis-server

is "a unit with a FAIL gives 1" "$(run check cli-root cli-delegate "$rich")" 1
ok "the FAIL cites the real file" printed '^\[FAIL\] no_exec_paths .*/run/systemd/system/cli-root.service:[0-9]+'
is "and is there once" "$(findings_of cli-root.service | grep -c FAIL)" 1
ok "specifiers have the real unit's values" printed '^\[PASS\] inaccessible_paths .*/srv/cli-rich/a b '
ok "a prefix's drop-in applies" printed '^\[PASS\] memory_max'
root_findings=$(findings_of cli-root.service) delegate_findings=$(findings_of cli-delegate.service)
rich_findings=$(findings_of 'cli-rich@.*')
not_ok "no command of the unit, of a drop-in or of OnFailure= ran" test -e /run/cli-ran
ok "Conflicts= did not fire" systemctl is-active cli-daemon
prints_nothing "the directories that systemd made are gone" existing /run/{chroot-refused,cli-rich} /var/lib/{,private/}cli-rich
is "so is the template's slice" "$(systemctl is-active 'system-cli\x2drich.slice')" inactive

start_all cli-root cli-delegate "$rich"
is "the gate agrees about a unit with its own root" "$root_findings" "$(report cli-root | verdicts)"
is "the gate agrees about a delegated subgroup" "$delegate_findings" "$(report cli-delegate | verdicts)"
is "the gate agrees about a dynamic user's instance" "$rich_findings" "$(report "$rich" | verdicts)"
before=$(stat -c '%n %i %u %a %F' /run/cli-rich /var/lib/{,private/}cli-rich/*)
run check "$rich" >/dev/null
is "and check says the same while that runs" "$(findings_of 'cli-rich@.*')" "$rich_findings"
is "without touching its directories" "$(stat -c '%n %i %u %a %F' /run/cli-rich /var/lib/{,private/}cli-rich/*)" "$before"
systemctl stop "$rich"
rm /run/systemd/system/service.d/cli.conf /run/cli-ran
reload

# ---- No harm to a running daemon ----

systemctl start cli-daemon
echo kept | tee /run/cli-output /run/cli-daemon/pid /var/lib/cli-daemon/data >/dev/null
mkdir /root/cli-{other,dynamic}
sed 's/User=tester/User=nobody\nStateDirectoryMode=0700/' /run/systemd/system/cli-daemon.service >/root/cli-other/cli-daemon.service
sed 's/User=tester/DynamicUser=yes\nUser=nobody/' /run/systemd/system/cli-daemon.service >/root/cli-other/cli-static.service
sed 's/User=tester/DynamicUser=yes/' /run/systemd/system/cli-daemon.service >/root/cli-dynamic/cli-daemon.service
setpriv --reuid=nobody touch /dev/shm/cli-ipc
snapshot() {
    find /run/cli-output /{run,var/lib,var/log}/cli-daemon /run/redis /dev/shm/cli-ipc -printf '%p %i %y %u %g %m %s\n'
    systemctl show -p MainPID -p ActiveState cli-daemon redis-server
}
before=$(snapshot)
is "the daemon passes, also with another user or a dynamic one" "$(run check cli-daemon /root/cli-*/*.service)" 0
ok "all four were checked" test "$(printed '^\[PASS\] protect_system' | wc -l)" = 4
run check --json redis-server >/dev/null
ok "redis has a report, as JSON" jq -e '.units[0] | .unit == "redis-server.service" and .counts.pass > 15' "$out"
is "their directories, owners, PID files, output and IPC objects are as before" "$(snapshot)" "$before"
is "redis still answers" "$(redis-cli ping)" PONG
is "--exec-check refuses while the service runs" "$(run --exec-check --unit /run/systemd/system/cli-daemon.service)" 2
ok "and says how to go on" printed 'systemctl stop cli-daemon.service'

run check --all >/dev/null
ok "--all shows progress" printed '^Checking 1 of [0-9]+'
ok "and a row for each sandboxed service" printed '^cli-daemon.service +PASS +0 '
ok "journald among them" printed '^systemd-journald.service +(PASS|FAIL) '
not_ok "and could check each" printed ERROR
ok "worst first" sort --check --stable --reverse --numeric-sort --key=3,3 <(grep -E '^[^ ]+\.service +(PASS|FAIL)' "$out")
systemctl stop cli-daemon redis-server

# ---- --exec-check, --thorough and --dry-run ----

mkdir /root/cli-exec
service() { printf '%s\n' '[Service]' ProtectSystem=strict "${@:2}" >"/root/cli-exec/$1.service"; }
service up 'ExecStart=sleep infinity'
# shellcheck disable=SC2016 # the service's shell expands it
service finishes Type=oneshot Environment=A=b RuntimeDirectory=cli-exec 'ExecStart=sh -ec "test $$A = b; touch $$RUNTIME_DIRECTORY/a"'
service fails 'ExecStart=touch /etc/cli-denied'
service killed SystemCallFilter=~chroot 'ExecStart=-/usr/sbin/chroot / true'
service killed-first Type=oneshot SystemCallFilter=~chroot SuccessExitStatus=SIGSYS 'ExecStart=/usr/sbin/chroot / true' ExecStart=true
service may-fail ExecStart=-false
service plus 'ExecStart=+touch /run/cli-plus'
is "--exec-check gives 1 if a command fails" "$(run --exec-check --exec-check-timeout 3 /root/cli-exec/*.service)" 1
ok "it warns first" printed 'side effects'
ok "a daemon came up" printed '^\[PASS\] exec_check .*came up.*up.service:3'
ok "a oneshot finished well" printed '^\[PASS\] exec_check .*finished well.*finishes.service'
ok "a failure comes with its journal" printed '^\[FAIL\] exec_check .*exit status 1.*Read-only file system'
ok "a - hides no kill" printed '^\[FAIL\] exec_check .*signal SYS.*killed.service:4'
ok "nor do SuccessExitStatus= and a later command" printed '^\[FAIL\] exec_check .*signal SYS.*killed-first.service:6'
ok "an exit status that a - allows is a WARN" printed '^\[WARN\] exec_check .*exit status 1.*may-fail.service'
ok "a + command is skipped" printed '^\[WARN\] exec_check .*plus.service'
not_ok "and did not run" test -e /run/cli-plus

service broken ExecStart=true ReadWritePaths=/cli-missing
is "a sandbox that cannot be set up gives 2" "$(run check /root/cli-exec/broken.service)" 2
ok "with systemd's reason" printed '226.*cli-missing'

mkdir /root/cli-exec/root
service rooted ExecStart=true RootDirectory=/root/cli-exec/root PrivateTmp=yes ProtectKernelTunables=yes BindReadOnlyPaths=/bin/busybox
is "a unit with an empty root passes" "$(run check /root/cli-exec/rooted.service)" 0
prints_nothing "and the root is empty again" find /root/cli-exec/root -mindepth 1

truncate --size=2M /root/cli-exec/image
busybox mke2fs -F /root/cli-exec/image >/dev/null
# With the "extents" feature it counts as ext4. systemd 257 mounts no ext2.
printf '\x42' | dd of=/root/cli-exec/image bs=1 seek=1120 conv=notrunc status=none
unit cli-image.service <<<$'[Service]\nType=exec\nExecStart=sleep infinity\nMountImages=/root/cli-exec/image:/mnt'
ok "a service with an image starts" systemctl start cli-image
is "a writable image that is in use is not mounted again" "$(run check cli-image) $(printed 'second time' | wc -l)" "2 1"
systemctl stop cli-image
is "but it is once the service has stopped" "$(run check cli-image)" 0

service filter ExecStart=true SystemCallFilter=@system-service
run check /root/cli-exec/filter.service >/dev/null
sampled=$(printed '^\[PASS\] system_call_filter' | grep -oE '[0-9]+' | head -n 1)
run check --thorough /root/cli-exec/filter.service >/dev/null
ok "--thorough tries more calls" test "$(printed '^\[PASS\] system_call_filter' | grep -oE '[0-9]+' | head -n 1)" -gt "$sampled"

# Each service that the guest has is a sample of what people write.
for name in chrony memcached systemd-{hostnamed,timesyncd,udevd}; do
    command=$(systemd-sandbox-check --dry-run --json "$name" | jq -r '.units[0].command')
    is "systemd-run takes the settings of $name" "$(echo 'echo inside' | sh -c "$command" 2>&1 | grep -xE 'inside|Failed.*')" inside
done

service quoted ExecStart=true 'InaccessiblePaths="/srv/cli-rich/a b" relative' 'CapabilityBoundingSet=CAP_CHOWN CAP_KILL' \
    'CapabilityBoundingSet=~CAP_KILL' 'CapabilityBoundingSet=CAP_FOWNER' RestrictNamespaces=yes 'SystemCallFilter=~@mount'
command=$(systemd-sandbox-check --dry-run --json /root/cli-exec/quoted.service | jq -r '.units[0].command')
is "the command from --dry-run gives the sandbox" \
    "$(echo 'grep CapBnd /proc/self/status; stat -c %a /srv/cli-rich/a*; test -w /etc || echo read-only' | sh -c "$command" 2>/dev/null)" \
    $'CapBnd:\t0000000000000009\n0\nread-only'

# ---- Interruptions ----

# interrupt SIGNAL: sends it while a copy's command runs, and prints the exit status.
interrupt() {
    env --default-signal systemd-sandbox-check --exec-check --exec-check-timeout 100 /root/cli-exec/slow.service >"$out" 2>&1 &
    while [[ ! -e /run/cli-slow/up ]] && kill -0 $!; do sleep 0.2; done
    kill "-$1" $!
    wait $!
    echo $?
}
service slow RuntimeDirectory=cli-slow 'ExecStart=sh -c ": >/run/cli-slow/up; exec sleep infinity"'
is "Ctrl-C ends a check" "$(interrupt INT)" 130
prints_nothing "and nothing is left" traces
prints_nothing "not even its directory" existing /run/cli-slow
interrupt KILL >/dev/null 2>&1
ok "a killed check leaves its copy" test -n "$(traces)"

# ---- A build tree under /home, and a user's manager ----

tree=/home/tester/cli-build
mkdir -m 700 $tree
cp /usr/lib/systemd-sandbox-check/{generator,hook,probe} /usr/bin/systemd-sandbox-check $tree
chown -R tester $tree
service home ExecStart=true User=nobody ProtectHome=yes 'NoExecPaths=/ /dev/shm' ExecPaths=/usr
mv /usr/lib/systemd-sandbox-check{,.away}
ok "it works from a private build tree" $tree/systemd-sandbox-check check /root/cli-exec/{home,up}.service "$EXAMPLES/chroot-fixed.service"
mv /usr/lib/systemd-sandbox-check{.away,}
prints_nothing "and that run cleared the killed one away" traces

start_user_manager
SCOPE=user unit cli-user.service <<<$'[Service]\nExecStart=true\nNoNewPrivileges=yes\nRuntimeDirectory=cli-user'
as_tester systemd-sandbox-check --user check cli-user >"$out" 2>&1
ok "--user checks a user's service" printed '^\[PASS\] no_new_privileges'
as_tester systemd-sandbox-check check cli-daemon >"$out" 2>&1
ok "without root, it says what to do" printed 'needs root.*--user'
prints_nothing "nothing is left at the end" traces

rm -rf $tree /root/cli-* /srv/cli-rich /run/cli-* /dev/shm/cli-ipc /var/{lib,lib/private,log}/cli-*
