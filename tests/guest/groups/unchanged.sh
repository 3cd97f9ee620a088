# shellcheck shell=bash
# sweep: trixie
# seconds: 45
# Opting in changes nothing that the service, its clients or the machine can see.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

work=/srv/unchanged
mkdir -p "$PLANS" "$work"/{seen,root,writable,read-only,hidden,auto} "$work"/image/{dev,proc,sys,run,tmp,var/tmp,etc,usr,root}
cp /bin/busybox "$work/image/sleep"
cp /bin/busybox "$work/root/sleep"
mksquashfs "$work/image" "$work/root.squashfs" -quiet -no-progress -noI -noD -noF >/dev/null

hardened=(ProtectSystem=strict ProtectHome=yes PrivateTmp=yes PrivateDevices=yes ProtectKernelTunables=yes
    ProtectKernelModules=yes ProtectKernelLogs=yes ProtectControlGroups=yes ProtectClock=yes ProtectHostname=yes
    NoNewPrivileges=yes RestrictSUIDSGID=yes RestrictRealtime=yes RestrictNamespaces=yes MemoryDenyWriteExecute=yes
    SystemCallFilter=@system-service CapabilityBoundingSet=CAP_NET_BIND_SERVICE)

# The service's view

# sleeper NAME PROGRAM SETTING...
sleeper() {
    unit "unchanged-$1.service" <<<"$(lines '[Service]' Type=exec "ExecStart=$2 1000" "${@:3}")"
}

sleeper bare /bin/sleep
sleeper filtered /bin/sleep User=tester NoNewPrivileges=yes SystemCallFilter=@system-service AmbientCapabilities=CAP_NET_RAW
sleeper hardened /bin/sleep DynamicUser=yes Environment=A=b StateDirectory=unchanged "${hardened[@]}"
sleeper root /sleep "RootDirectory=$work/root" User=tester ProtectSystem=strict
sleeper image /sleep "RootImage=$work/root.squashfs"
sleeper tmpfs-run /bin/sleep TemporaryFileSystem=/run:ro ProtectSystem=strict
sleeper no-plans /bin/sleep "InaccessiblePaths=$PLANS" ProtectSystem=strict
sleeper no-libexec /bin/sleep "InaccessiblePaths=$LIBEXEC" ProtectSystem=strict
sleeper no-exec '/bin/busybox sleep' User=tester NoExecPaths=/ ExecPaths=/bin/busybox
sleeper control /bin/sleep
not_hiding=(bare filtered hardened)
hiding=(root image tmpfs-run no-plans no-libexec no-exec)
sleepers=("${not_hiding[@]}" "${hiding[@]}" control)
sleepers=("${sleepers[@]/#/unchanged-}")
sleepers=("${sleepers[@]/%/.service}")

# Writes NAME.mounts.WHEN and NAME.process.WHEN, without the numbers that differ at every start.
observe() {
    local name=$1 when=$2 proc
    proc=/proc/$(property_of "unchanged-$name.service" MainPID)

    awk '$5 !~ "^/run/credentials/" { for (i = 7; $i != "-"; i++); print $5, $6, $(i + 1) }' "$proc/mountinfo" |
        sort >"$work/seen/$name.mounts.$when"
    {
        grep -E '^(Cap|NoNewPrivs|Seccomp|Umask|Uid|Gid|Groups|SigBlk|SigIgn)' "$proc/status"
        tr '\0' '\n' <"$proc/environ"
        cat "$proc"/{limits,cgroup,oom_score_adj}
        find "$proc/fd" -type l -printf '%f %l\n'
        find "$proc/ns" -type l -printf '%l\n' | grep -Fx -f <(find /proc/1/ns -type l -printf '%l\n')
    } | sed -E 's/^(INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID)=.*/\1/; s/socket:.*/socket/' >"$work/seen/$name.process.$when"
}

same() {
    [[ -s $work/seen/$1.before && -s $work/seen/$1.after ]] || return 2
    diff "$work/seen/$1".{before,after}
}

# A mount may be added only for one read-only file: the probe, or a plan that cannot be executed.
only_probe_and_plan_added() {
    local name=$1 change path options root
    root=/proc/$(property_of "unchanged-$name.service" MainPID)/root

    [[ -s $work/seen/$name.mounts.before && -s $work/seen/$name.mounts.after ]] || return 2
    while read -r change path options _; do
        echo "$change $path $options"
        [[ $change == '>' && $options == ro,* && -f $root$path ]] || return 1
        cmp -s "$root$path" "$PROBE" || { cmp -s "$root$path" "$PLANS/unchanged-$name.service" && [[ ! -x $root$path ]]; } || return 1
    done < <(diff "$work/seen/$name.mounts".{before,after} | grep '^[<>]')
}

reload
batch_start "${sleepers[@]}"
for name in "${not_hiding[@]}" "${hiding[@]}" control; do
    observe "$name" before
done
root_before=$(find "$work/root" | sort)
batch_stop "${sleepers[@]}"

for name in "${not_hiding[@]}" "${hiding[@]}"; do
    unit "unchanged-$name.service.d/gate.conf" <<<"$(lines '[Service]' X-SandboxCheck=yes)"
done
unit unchanged-control.service.d/change.conf <<<"$(lines '[Service]' NoNewPrivileges=yes "BindPaths=$work/writable")"

# Debian's 252 cannot enforce these.
bind_rules=()
((SYSTEMD_VERSION < 257)) || bind_rules=(SocketBindAllow=4242 SocketBindDeny=any)
unit unchanged-watched.service <<END
[Service]
X-SandboxCheck=yes
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/true
$(lines "${hardened[@]}")
ReadWritePaths=$work/writable $work/writable/fifo
ReadOnlyPaths=$work/read-only
InaccessiblePaths=$work/hidden
BindPaths=/dev/ttyS3
DeviceAllow=/dev/ttyS3 rw
DeviceAllow=/dev/vda r
$(lines "${bind_rules[@]}")
IPAddressAllow=localhost
IPAddressDeny=any
UMask=0077
END
unit srv-unchanged-auto.mount <<<"$(lines '[Mount]' What=tmpfs Type=tmpfs "Where=$work/auto")"
unit srv-unchanged-auto.automount <<<"$(lines '[Automount]' "Where=$work/auto")"
unit unchanged-port.socket <<<"$(lines '[Socket]' ListenStream=127.0.0.1:4242 ListenDatagram=127.0.0.1:4242)"
unit unchanged-port.service <<<"$(lines '[Service]' 'ExecStart=/bin/sleep 1000')"

# inetd NAME SETTING...: answers each connection with the first line that it sent.
inetd() {
    unit "unchanged-$1.socket" <<<"$(lines '[Socket]' "ListenStream=$work/$1.socket" Accept=yes)"
    unit "unchanged-$1@.service" <<<"$(lines '[Unit]' CollectMode=inactive-or-failed '[Service]' StandardInput=socket \
        'ExecStart=/usr/bin/head -n1' NoNewPrivileges=yes "${@:2}")"
}
inetd sound X-SandboxCheck=yes
inetd barred X-SandboxCheck=yes RestrictAddressFamilies=none StandardError=socket
inetd warned X-SandboxCheck=warn RestrictAddressFamilies=none StandardError=socket "$FAILING_SETTING"
inetd refused X-SandboxCheck=yes RestrictAddressFamilies=none StandardError=socket "$FAILING_SETTING"
inetd planless X-SandboxCheck=warn RestrictAddressFamilies=none StandardError=socket "ExecStartPre=/usr/bin/truncate --size=0 $PLANS/%n"

reload
pause_monitor
batch_start "${sleepers[@]}"
for name in "${not_hiding[@]}" "${hiding[@]}" control; do
    observe "$name" after
done
for name in "${not_hiding[@]}" "${hiding[@]}"; do
    ok "$name: is checked and starts" passed_gate "unchanged-$name.service"
    ok "$name: same privileges, filters, limits, namespaces, environment and descriptors" same "$name.process"
done
for name in "${not_hiding[@]}"; do
    ok "$name: same mounts and flags" same "$name.mounts"
done
for name in "${hiding[@]}"; do
    ok "$name: same mounts but for a read-only probe and plan" only_probe_and_plan_added "$name"
done
is "nothing is added to a RootDirectory=" "$(find "$work/root" | sort)" "$root_before"
not_ok "control: a changed privilege is noticed" same control.process
not_ok "control: a writable mount is noticed" only_probe_and_plan_added control
batch_stop "${sleepers[@]}"
resume_monitor

# The client's view

ask() {
    echo ping | socat -t 60 - "UNIX-CONNECT:$work/$1.socket" 2>/dev/null | od -An -c | tr -d ' \n'
}

no_connection_left() {
    [[ -z $(systemctl list-units --plain --no-legend 'unchanged-*@*') ]]
}

sockets=(unchanged-{sound,barred,warned,refused,planless}.socket)
systemctl start "${sockets[@]}"
for name in sound barred warned planless; do
    is "Accept=yes, $name: the client gets the service's bytes alone" "$(ask "$name")" 'ping\n'
done
is "Accept=yes, refused: the client is accepted, and gets nothing" "<$(ask refused)> $(systemctl show -P NAccepted unchanged-refused.socket)" '<> 1'

for _ in 1 2 3 4 5; do ask sound >/dev/null; done
await 20 no_connection_left
batch_stop "${sockets[@]}"
plans_are_gone() { ! compgen -G "$PLANS/unchanged-*@*"; }
ok "plans of finished instances are gone" await 20 plans_are_gone
pause_monitor

# The machine's view

# A directory's time changes even when a file is created and removed at once, so a probe that keeps these
# times has no moment at which a kill would leave a file.
snapshot() {
    find "$@" -maxdepth 1 ! -type c -printf '%p %m %U %T@ %C@\n' | sort
}

mkfifo "$work/writable/fifo"
cat "$work/writable/fifo" >/dev/null &
reader=$!
systemctl start srv-unchanged-auto.automount unchanged-port.socket
places=("$work"/{writable,read-only,hidden})
before=$(snapshot "${places[@]}")
batch_start unchanged-watched.service
ok "a service among watched things is checked" passed_gate unchanged-watched.service
is "in its sandbox, the probe changes no file" "$(snapshot "${places[@]}")" "$before"

mapfile -t probe < <(probe_command unchanged-watched.service)
places+=(/usr /etc /boot /home /root /var/tmp /dev/shm /dev/mqueue)
before=$(snapshot "${places[@]}"; stat -c %y / /tmp /dev /run)
strace -f -y -o "$work/seen/trace" "${probe[@]}" >/dev/null 2>&1
status=$?
is "where no restriction holds, it changes no file either" "$(snapshot "${places[@]}"; stat -c %y / /tmp /dev /run)" "$before"
is "and it finds that they do not hold" "$status" 1
opened_devices() { grep -v O_PATH "$1" | grep -E 'open.* = [0-9]+</dev/(tty|vd|rtc|console|loop|mem|port|watchdog)'; }
listened() { grep -E ' listen\(.* = 0' "$1"; }
ok "the trace shows its work" grep -E "open.* = [0-9]+<$PLANS/unchanged-watched" "$work/seen/trace"
not_ok "it opens no device that could notice" opened_devices "$work/seen/trace"
not_ok "it listens on no port" listened "$work/seen/trace"
strace -f -y -o "$work/seen/control" perl -e 'open(D, "</dev/vda"); socket(S, 2, 1, 0); bind(S, pack "S n C4 x8", 2, 0, 127, 0, 0, 1); listen(S, 1)'
ok "control: such a trace would show an open device" opened_devices "$work/seen/control"
ok "control: and a listening socket" listened "$work/seen/control"
ok "a FIFO's reader still waits" kill "$reader"
is "neither a port's service nor an automount was triggered" \
    "$(systemctl is-active unchanged-port.service srv-unchanged-auto.mount)" $'inactive\ninactive'

ls "$work/auto/"
echo >/dev/udp/127.0.0.1/4242
ok "control: both can be triggered" await 10 systemctl --quiet is-active unchanged-port.service
is "control: the automount too" "$(systemctl is-active srv-unchanged-auto.mount)" active

batch_stop unchanged-port.{socket,service} srv-unchanged-auto.{automount,mount} unchanged-watched.service
rm -rf "$work" /var/lib/unchanged /var/lib/private/unchanged
