# shellcheck shell=bash
# sweep: bookworm
# seconds: 100
# What can happen to a sandbox while its service runs. Each service is sound before its event, and a witness proves the damage.
# shellcheck source=tests/guest/lib-inspect.sh
. "$TESTS/guest/lib-inspect.sh"

base=/srv/inspect
mkdir -p $base/{disk,closed,programs/disk,shown/disk,granted,bound,jail,home/dead,auto} /etc/inspect
chmod 777 $base/{granted,bound}
for file in key read-only settings; do echo old >$base/$file; done
cp /bin/busybox $base/jail/sleep

daemon late-mount User=daemon ProtectSystem=strict
daemon late-programs User=daemon NoExecPaths=$base/programs
daemon hidden User=daemon "InaccessiblePaths=$base/key -$base/later"
daemon read-only User=daemon ReadOnlyPaths=$base/read-only
daemon granted User=daemon ReadOnlyPaths=$base ReadWritePaths=$base/granted
daemon state User=daemon ProtectSystem=strict StateDirectory=inspect "InaccessiblePaths=/srv"
daemon bound User=daemon BindReadOnlyPaths=$base/settings BindPaths=$base/bound:/mnt
daemon shown User=daemon BindReadOnlyPaths=$base/shown:/mnt
daemon offline User=daemon PrivateNetwork=yes
daemon runtime User=daemon ProtectSystem=strict RuntimeDirectory=inspect InaccessiblePaths=/srv
daemon tmp User=daemon PrivateTmp=yes
daemon remounted ProtectSystem=yes
daemon hardened User=daemon PrivateTmp=yes
daemon limited User=daemon MemoryMax=200M LimitNOFILE=100:200
daemon moved User=daemon TasksMax=20 IPAddressDeny=any DevicePolicy=closed
daemon waived User=daemon InaccessiblePaths=$base/key X-SandboxCheckIgnore=mount-detached
daemon tightens ProtectSystem=full 'CapabilityBoundingSet=CAP_SETUID CAP_SETGID CAP_SETPCAP' Group=adm SupplementaryGroups=tty \
    LimitNOFILE=1024:4096 LimitCORE=1M UMask=0027 OOMScoreAdjust=-100 'ExecStart=/bin/sh -c "umask 077; exec choom -n 5 -- \
    prlimit --nofile=4096:4096 --core=0:0 setpriv --reuid=1 --regid=1 --clear-groups --bounding-set=-all sleep infinity"'
daemon jailed ProtectSystem=full ReadWritePaths=/etc/inspect PrivateTmp=yes "ExecStart=/usr/sbin/chroot $base/jail /sleep 1d"
daemon nested User=daemon CapabilityBoundingSet= PrivateTmp=yes \
    'ExecStart=/usr/bin/unshare -Urm sh -c "mount -t tmpfs own /tmp && exec sleep infinity"'
daemon shut-in ReadOnlyPaths=/etc ReadWritePaths=/etc/inspect \
    "ExecStart=/usr/bin/unshare --fork sh -c 'unshare -m sh -c \"mount -o remount,bind,ro /etc/inspect && exec sleep 1d\"'"
daemon plus User=daemon ProtectSystem=yes 'ExecStartPost=+/usr/bin/setsid --fork sleep infinity'
daemon worker ProtectSystem=yes 'ExecStart=/bin/sh -c "sleep 1d & nsenter -m -t 1 sleep 1d & nsenter -m -t 1 sleep 1d & wait"'
daemon switching User=daemon AmbientCapabilities=CAP_SETUID 'ExecStart=/bin/sh -c "setpriv --reuid=2 sleep 1d & wait"'
daemon dead User=daemon ProtectSystem=strict "InaccessiblePaths=-$base/home/dead/x -$base/auto/x -$base/link"
daemon bare 'ExecStart=/usr/bin/socat TCP-LISTEN:4711 /dev/null'
daemon filtered SystemCallFilter=~@swap
daemon a-quiet-one
daemon granted-only BindReadOnlyPaths=/dev/log ReadWritePaths=/var IPAddressAllow=localhost
daemon lifted ProtectSystem=strict 'ExecStart=+/bin/sleep infinity'
daemon stopped PrivateTmp=yes
unit srv-inspect-auto.automount <<<"$(lines '[Automount]' Where=$base/auto)"
unit srv-inspect-auto.mount <<<"$(lines '[Mount]' What=auto Where=$base/auto Type=tmpfs)"
reload

services=(late-mount late-programs hidden read-only granted state bound tmp remounted hardened limited moved waived tightens jailed nested
    shown offline runtime shut-in plus dead filtered bare a-quiet-one)
systemctl start "${services[@]}" worker
systemd-run --quiet --unit=transient -p Type=exec -p InaccessiblePaths=$base/key sleep infinity
for name in tightens jailed nested shut-in; do eventually runs $name 1 sleep; done
eventually runs plus 2 sleep
eventually runs worker 3 sleep

systemctl start switching
eventually runs switching 1 sleep
inspect switching
systemctl stop switching
ok "a child that has changed its user is a WARN" found switching 'WARN User child-changed-user '

inspect "${services[@]}" transient
is "before any event, the exit status is 0" "$status" 0
for name in "${services[@]}" transient; do ok "$name is sound at first" sound "$name"; done
ok "a daemon that lowers its limits passes" found tightens 'PASS LimitCORE .* within'
ok "another process of the same user is named with its unit" found late-mount 'WARN User proc-root /proc /proc/[0-9]+/root, of [a-z-]+\.service,'
ok "one that changes its root is unseen there" found jailed 'INFO .* not-visible .*ProtectSystem='
not_ok "and gets no PASS for it" found jailed 'PASS ProtectSystem'

# ---- Events ----

cannot_touch() { inside "$1" touch "$2" 2>&1 | grep '^touch: cannot touch'; }
replace() { echo new >"$1.new" && chmod 666 "$1.new" && mv "$1.new" "$1"; }

mount -t tmpfs disk $base/disk
mount -t tmpfs -o mode=755 disk $base/closed
mount -t tmpfs -o mode=755 disk $base/programs/disk
mount -t tmpfs disk $base/shown/disk
ip link add inspect0 type veth peer name inspect1 netns "$(pid_of offline)"
cp /bin/true $base/programs/disk/
for file in key read-only settings later; do replace $base/$file; done
rmdir $base/{granted,bound} /var/lib/inspect /run/inspect /tmp/systemd-private-*-tmp.service-*/tmp
mkdir -m 777 $base/{granted,bound} /var/lib/inspect
nsenter --mount --target "$(pid_of remounted)" mount -o remount,bind,rw /usr
unit hardened.service.d/more.conf <<<"$(lines '[Service]' ProtectHome=yes)"
daemon filtered SystemCallFilter=~@swap LockPersonality=yes
unit jailed.service.d/more.conf <<<"$(lines '[Service]' RestrictRealtime=yes)"
reload
echo max >/sys/fs/cgroup/system.slice/limited.service/memory.max
prlimit --pid "$(pid_of limited)" --nofile=100:300
mkdir /sys/fs/cgroup/system.slice/elsewhere
pid_of moved >/sys/fs/cgroup/system.slice/elsewhere/cgroup.procs

inspect "${services[@]}" transient worker
is "after them it is 1" "$status" 1
ok "a late mount is writable" inside late-mount touch $base/disk/x
ok "and fails" found late-mount "FAIL ProtectSystem late-mount $base/disk $base/disk was mounted after the start and is writable"
ok "one that permissions guard is a WARN" found late-mount "WARN ProtectSystem late-mount $base/closed "
ok "a late mount is executable" inside late-programs $base/programs/disk/true
ok "and fails" found late-programs "FAIL NoExecPaths late-mount $base/programs/disk "
ok "a late mount below a read-only bind is writable" inside shown touch /mnt/disk/x
ok "and fails" found shown "FAIL BindReadOnlyPaths late-mount /mnt/disk "
ok "a device in a private network fails" found offline "FAIL PrivateNetwork network-device - the device inspect1 "
ok "a replaced file is uncovered" inside hidden grep new $base/key $base/later
ok "and fails" found hidden "FAIL InaccessiblePaths mount-detached $base/key "
ok "as does one that appears" found hidden "FAIL InaccessiblePaths mount-detached $base/later "
ok "in a transient unit too" found transient "FAIL InaccessiblePaths mount-detached "
ok "a waiver applies" found waived "WARN InaccessiblePaths mount-detached "
ok "a replaced file is writable" inside read-only touch $base/read-only
ok "and fails" found read-only "FAIL ReadOnlyPaths mount-detached $base/read-only "
ok "a replaced directory is no longer writable" cannot_touch granted $base/granted/x
ok "and fails" found granted "FAIL ReadWritePaths mount-detached $base/granted "
ok "nor is a replaced state directory" cannot_touch state /var/lib/inspect/x
ok "and fails" found state "FAIL ProtectSystem mount-detached /var/lib/inspect "
ok "a removed runtime directory fails" found runtime "FAIL ProtectSystem mount-detached /run/inspect "
ok "a bind mount of a removed directory is dead" cannot_touch bound /mnt/x
ok "and fails" found bound "FAIL BindPaths source-replaced /mnt "
ok "a replaced file loses its bind mount" found bound "FAIL BindReadOnlyPaths mount-detached $base/settings "
ok "a removed private /tmp is dead" cannot_touch tmp /tmp/x
ok "and fails" found tmp "FAIL PrivateTmp source-replaced /tmp "
ok "a remount from inside fails" found remounted "FAIL ProtectSystem remounted /usr "
ok "a reload hides no home" inside hardened ls /home
ok "and fails, at the new line" found hardened "FAIL ProtectHome not-restarted /home .*more.conf:2.*Restart"
ok "while the old line passes" found hardened "PASS PrivateTmp "
ok "a missing filter shows without reading any" found jailed "FAIL RestrictRealtime not-restarted "
ok "a rewritten cgroup limit fails" found limited "FAIL MemoryMax cgroup-value "
ok "a raised hard limit fails" found limited "FAIL LimitNOFILE not-in-force "
ok "a moved process is named" found moved "WARN .* process-moved .*/system.slice/elsewhere"
for key in TasksMax IPAddressDeny DevicePolicy; do ok "and has lost $key=" found moved "FAIL $key "; done
ok "a worker that left the sandbox fails" found worker "FAIL ProtectSystem not-in-force /usr in process [0-9]+ \(sleep\)"
is "once for two of them" "$(grep -c '^FAIL.* /usr ' <<<"${inspected[worker]}")" 1
for name in tightens nested plus; do ok "$name is still sound" sound $name; done
umount $base/{disk,closed,{programs,shown}/disk}
ip link delete inspect0

# ---- It does no harm ----

# A FUSE mount whose server never answers, and a link that leads into it.
modprobe fuse
exec {fuse}<>/dev/fuse
mount -i -t fuse -o "fd=$fuse,rootmode=40000,user_id=0,group_id=0,allow_other,ro" dead $base/home/dead
ln -s home/dead/y $base/link
systemctl start srv-inspect-auto.automount
mkdir $base/$'\e[2J\nx'
mount -t tmpfs disk $base/$'\e[2J\nx'

switches() { grep ctxt_switches "/proc/$(pid_of dead)/status"; }
before=$(switches)
inspect dead
ok "a dead file system is left alone" found dead 'INFO .* not-visible .*InaccessiblePaths='
is "an automount is not triggered" "$(systemctl is-active srv-inspect-auto.mount)" inactive
is "the process is not woken" "$(switches)" "$before"
ok "a name stays text" found dead "FAIL ProtectSystem late-mount $base/.x1b.2J.x0ax "
exec {fuse}>&-
umount $base/home/dead $base/$'\e[2J\nx'

# A reader that takes nothing, of a pipe that is full. Each format's first write waits, and so does an error message.
mkdir $base/data
mkfifo $base/pager
exec {pager}<>$base/pager
dd if=/dev/zero of=$base/pager oflag=nonblock bs=4096 count=1000 2>/dev/null
daemon on-disk User=daemon ProtectSystem=strict ReadWritePaths=$base/data/a BindReadOnlyPaths=$base/data/b:/mnt
mount -t tmpfs disk $base/data
mkdir $base/data/{a,b}
systemctl start on-disk
waits_to_write() { grep -q pipe_write "/proc/$1/wchan"; }
opened_by() {
    [[ -e /proc/$1/fd/1 ]] || return 2
    readlink "/proc/$1"/fd/* | grep -vxF "$(readlink /proc/$$/fd/*)"
}
writers=()
for arguments in on-disk '--json on-disk' '--output=sarif on-disk' '--output=prometheus on-disk' 'on-disk nothing' --all; do
    # shellcheck disable=SC2086
    systemd-sandbox-check inspect $arguments >$base/pager 2>&1 {pager}>&- &
    writers+=($!)
    ok "inspect $arguments waits for its reader" eventually waits_to_write $!
    not_ok "and holds no file, process or connection" opened_by "${writers[-1]}"
done
systemctl stop on-disk
ok "the service's disk can be unmounted meanwhile" umount $base/data
kill "${writers[@]}"
wait "${writers[@]}" 2>/dev/null
exec {pager}>&-

# ---- Filters ----

state_of() { grep -q "^$2:.$3" "/proc/$(pid_of "$1")/status"; }

inspect filtered
ok "a filter that may be outdated is one WARN" found filtered 'WARN .* not-visible .*changed since the start: SystemCallFilter=, LockPersonality='
kill -STOP "$(pid_of filtered)"
eventually state_of filtered State T
inspect --read-filters filtered
ok "reading it shows the old line in force" found filtered 'PASS SystemCallFilter'
ok "and the new one missing" found filtered 'FAIL LockPersonality not-restarted'
ok "a stopped process stays stopped" eventually state_of filtered State T
kill -CONT "$(pid_of filtered)"
strace -o /dev/null -qp "$(pid_of filtered)" &
tracer=$!
eventually state_of filtered TracerPid '[1-9]'
inspect --read-filters filtered
ok "a process that is traced already is an error" found filtered 'ERROR .*traced already'
kill $tracer
wait $tracer

# ---- The command ----

is "a stopped service cannot be inspected" "$(run inspect stopped)" 2
ok "which it says" printed '^stopped.service has no running process'
is "nor one that does not exist" "$(run inspect nothing)" 2
ok "which it says" printed '^There is no service nothing.service'

inspect --require='PrivateTmp ProtectSystem=full' late-mount tmp
ok "a requirement that is not met fails" found late-mount 'FAIL PrivateTmp requirement'
not_ok "one that is met does not" found late-mount 'FAIL ProtectSystem requirement'

systemctl start granted-only lifted
is "--all fails with any service" "$(run inspect --all)" 1
ok "its table names what failed" printed '^hardened.service +FAIL .* ProtectHome$'
is "a service that listens comes first of those without a sandbox" "$(grep -A1 '^NO SANDBOX' "$out" | tr -s ' ' | tail -n 1)" 'bare.service 0 tcp/4711'
ok "before the others" printed '^a-quiet-one.service +0 +-$'
ok "settings that only grant are no sandbox" printed '^granted-only.service +0 +-$'
ok "nor are those that + lifts" printed '^lifted.service +0 +-$'
not_ok "one that restricts is" printed '^tmp.service +1 +-$'
systemctl stop granted-only lifted
run inspect --output=prometheus hidden >/dev/null
ok "it prints metrics" printed '^systemd_sandbox_check_findings\{unit="hidden.service",status="(FAIL|fail)",command="inspect"\} 2$'

unit flapping.service <<<"$(lines '[Unit]' StartLimitIntervalSec=0 '[Service]' Restart=always RestartSec=0 User=daemon ProtectSystem=full \
    PrivateTmp=yes NoNewPrivileges=yes TasksMax=9 'ExecStart=/bin/sleep 0.05')"
systemctl start flapping
inspect flapping flapping flapping
systemctl stop flapping
not_ok "a service that keeps restarting gets no FAIL" found flapping FAIL

# ---- The timer ----

# Another group may have run the service in this boot.
rm -rf /run/systemd-sandbox-check-inspect
timer_began=$EPOCHREALTIME
drift_log() { journalctl --quiet --output=cat --since="@$timer_began" MESSAGE_ID=3c1f6b0de8a24f0c9a5d7e41b92f6a08 "$@"; }

logged() {
    systemctl start systemd-sandbox-check-inspect.service && journalctl --sync &&
        drift_log --output-fields=SANDBOX_CHECK_VERDICT "SANDBOX_CHECK_UNIT=$1.service" | xargs
}

is "the timer is off by default" "$(systemctl is-enabled systemd-sandbox-check-inspect.timer)" disabled
systemctl stop late-{mount,programs} read-only granted state bound tmp remounted waived worker dead transient nested plus jailed \
    shown offline runtime shut-in
begin_start systemd-sandbox-check-inspect
is "its service logs a FAIL" "$(logged hardened)" FAIL
ok "from behind the gate" reported systemd-sandbox-check-inspect PASS SystemCallFilter
forget_subject
is "and sees what the command sees" \
    "$(drift_log | grep Summary: | grep -v sandbox-check-inspect | sort)" \
    "$(systemd-sandbox-check inspect --all --json | jq -r '.. | objects | select(has("findings")) | . as $r | .unit + ": Summary: " +
        (["PASS", "FAIL", "WARN", "INFO"] | map(. as $s | "\([$r.findings[] | select(.status == $s)] | length) \($s)") | join(", "))' | sort)"
is "it logs that only once" "$(logged hardened)" FAIL
is "and stops nothing" "$(systemctl is-active hardened)" active
systemctl restart hardened
is "a restart helps, which it logs" "$(logged hardened)" "FAIL PASS"

# ---- A user's services ----

start_user_manager
SCOPE=user daemon own NoNewPrivileges=yes PrivateUsers=yes InaccessiblePaths=$base/key
SCOPE=user reload
SCOPE=user manager start own
SCOPE=user inspect own
ok "a user's service passes" found own 'PASS InaccessiblePaths'
inspect user@1000
ok "its manager is sound, with all that is below it" sound user@1000
replace $base/key
SCOPE=user inspect --all
ok "and fails" found own 'FAIL InaccessiblePaths mount-detached'

kill "$(pid_of moved)"
systemctl stop "${services[@]}" srv-inspect-auto.automount
rm -rf $base /etc/inspect /var/lib/inspect /run/systemd-sandbox-check-inspect
eventually rmdir /sys/fs/cgroup/system.slice/elsewhere
