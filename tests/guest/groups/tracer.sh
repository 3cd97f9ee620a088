# shellcheck shell=bash
# shellcheck disable=SC2016 # for the inner shells
# seconds: 20
# The tracer's events, from real processes. tests/guest/traced-acts.c makes the calls.
# shellcheck source=tests/guest/lib-tracer.sh
. "$TESTS/guest/lib-tracer.sh"

mkdir -p /run/tracer /run/noexec
mount -t tmpfs tracer /run/tracer
mount -t tmpfs -o noexec tracer /run/noexec
echo >/run/noexec/library
cp /bin/false /run/tracer/probe
install /dev/stdin /run/tracer/script <<<'#!/absent/interpreter'

oneshot traced.service X-SandboxCheck=yes ProtectSystem=strict RuntimeDirectory=traced WorkingDirectory=/run/traced \
    NoNewPrivileges=yes LimitNOFILE=2000 SupplementaryGroups=daemon CapabilityBoundingSet=CAP_SYS_CHROOT \
    'IPAddressDeny=127.0.0.2 ::1' 'SystemCallFilter=~sync:EAGAIN syncfs:0 acct:ENOSYS swapoff' \
    'ExecStart=/opt/tests/traced-acts all' 'ExecStop=/bin/systemctl --version'
lines '[Service]' Type=exec ProtectSystem=strict IPAddressDeny=any 'ExecReload=-/bin/mkdir /etc/on-reload' \
    'ExecStart=/usr/bin/socat -u UDP-RECV:7070 /dev/null' | unit running.service
oneshot hungry.service MemoryMax=8M MemorySwapMax=0 'ExecStart=/bin/dd if=/dev/zero of=/dev/null bs=64M count=1'
oneshot flooding.service ProtectSystem=strict RuntimeDirectory=flooding WorkingDirectory=/run/flooding 'ExecStart=/opt/tests/traced-acts flood'
reload

ok "a service that has no cgroup yet is watched" trace traced sh -c 'mkdir /etc/passwd/bystander 2>&-; systemctl start traced && systemctl stop traced'
is "with every hook, and nothing lost" "$(matching end | jq --raw-output 'keys | join(" ")')" 'closing_msec kind opening_msec'
ok "the probe ran" reported traced PASS ProtectSystem
is "but neither it, systemd's setup nor a bystander is seen" "$(names)" 'probe systemctl traced-acts'
is "of the name probe, only the service's own program" "$(matching '(exec|exit)' name=probe | jq --raw-output '.path // .status' | xargs)" '/run/tracer/probe 256'

saw "a failure has its actor" failed name=traced-acts path=/etc/repeated 'group=1,nnp=1,files=2000'
is "repeats in four threads are counted exactly" "$(total failed path=/etc/repeated)" 1000
ok "in a few events" test "$(matching failed path=/etc/repeated | wc -l)" -lt 20
is "which come before the one exit, with the status that a thread gave" \
    "$(grep -E '/etc/repeated|"status":1792' "$events" | jq --raw-output .kind | uniq -c | tail -n 1 | xargs)" '1 exit'
saw "an exit has the parent" exit "status=1792,count=1,pid=[0-9]+,parent=$(matching exec name=traced-acts | jq .pid)"

saw "the working directory is filled in, across mounts" failed 'error=ENOENT,act=look,path=/sys/fs/cgroup/across/mounts,access=4'
saw "and a descriptor's" failed 'error=EROFS,act=open,path=/usr/share/by-descriptor,access=6,follows=1'
saw "and a chroot()" failed 'error=EROFS,act=create,path=/usr/share/in-chroot'
saw "openat2() has its flags and its root" failed 'path=/usr/share/by-openat2,access=2,asked=[0-9]+'
saw "rename() has both paths" failed 'act=rename,path=/usr/share/old,second=/usr/share/new'
saw "and link()" failed 'error=EXDEV,act=link,path=/etc/passwd,second=/run/traced/linked'
saw "fchmod() has its file's" failed 'call=fchmod,error=EROFS,act=change,path=/etc/passwd'
saw "and write()" failed 'call=write,error=ENOSPC,path=/dev/full'
saw "and mmap()" failed 'call=mmap,error=EPERM,act=execute,path=/run/noexec/library,access=1'
is "the longest name is whole" "$(matching failed 'act=remove' | jq '.path | length')" 4095
for call in truncate:'is too long' statfs:'cannot be read' chdir:'is empty' readlinkat:'is too deep' fsync:"is a pipe's"; do
    is "there is no path where it ${call#*:}" "$(matching failed name=traced-acts "call=${call%:*}" | jq .path)" null
done
saw "a missing interpreter is named" failed 'call=execve,error=ENOENT,act=execute,path=/absent/interpreter,second=/run/tracer/script'
is "and stands for the failure" "$(total failed call=execve)" 1
saw_no "EAGAIN is no event" failed call=read

saw "unless a filter gave it" failed call=sync,error=EAGAIN filter=1
saw "as for the error 0" failed call=syncfs filter=1
saw "and ENOSYS" failed call=acct,error=ENOSYS filter=1
saw_no "an error that the kernel gave is not the filter's" failed error=EROFS filter=1
saw "a kill names its call" killed call=swapoff
[[ $HOSTTYPE != x86_64 ]] || saw "another ABI has its own numbers and registers" failed foreign=39,error=EFAULT,third=77
saw "a missing capability is named" failed call=bind,error=EACCES program=/opt/tests/traced-acts,address=127.0.0.2,family=2,protocol=6,port=80 lacked=1024
saw "also for a netlink request" failed call=sendto,error=EPERM lacked=4096
saw "a new hard limit is given" failed call=prlimit64,error=EPERM asked=5000
saw "a socket's path too" failed error=ENOENT,act=connect,path=/run/traced/absent.socket
saw "a connection that hangs is in progress" failed error=EINPROGRESS,act=connect,address=127.0.0.2
saw "and its packet dropped" packet name=traced-acts,address=127.0.0.2,interface=lo,family=2,protocol=6,port=80
saw "sendmsg() has its address" failed call=sendmsg,error=EPERM address=::1,family=10,protocol=17,port=53
saw "and so has its packet" packet address=::1

is "a use is an event once" "$(total use act=open,path=/run/traced/made,access=2)" 1
is "also that of a plain call" "$(total use call=wait4)" 1
saw "a capability is a use" use call=chroot used=262144
saw "and an address family" use act=socket,family=16
saw "and a bound name" use act=bind,path=@abstract
is "and a port, once in each family" "$(matching use act=bind port=7071 | jq .family | xargs)" '2 10'
saw "and writable code" use call=mmap third=6
saw "and a library" use 'act=execute,path=/usr/lib/.*/libc.so.6'
saw "and its loader" use 'act=execute,path=/lib.*/ld-linux.*'
saw_no "a call that a filter stopped is none" use 'call=(sync|syncfs|acct|swapoff)'

systemctl start running
until grep -q ':1B9E ' /proc/net/udp; do sleep 0.1; done
ok "a running service is watched" trace running bash -c 'echo >/dev/udp/127.0.0.1/7070; systemctl reload running; systemctl restart running; systemctl reload running'
saw "a packet for it has no actor" 'packet","address":"127.0.0.1' protocol=17 incoming=1
is "a reload is seen before and after a restart" "$(total failed path=/etc/on-reload)" 2

trace hungry systemctl start hungry 2>/dev/null
saw "a kill for the service's memory limit" oom name=dd own_limit=1
saw "and its exit" exit name=dd status=9

trace flooding sh -c 'kill -STOP $PPID; systemctl start flooding; kill -CONT $PPID' 2>/dev/null
saw "a flood that nobody reads leaves room for a denial" failed path=/etc/after-the-flood
saw "and for an exit" exit status=2304
is "each failure is an event or counted as lost" "$(($(total failed error=ENOENT,act=remove) + $(matching end | jq .lost)))" 8000
saw "and lost uses are counted apart" end 'lost_uses=[0-9]+'

is "without root, it says so" "$(why_not as_tester)" 'Watching the kernel needs root, with CAP_BPF and CAP_PERFMON.'
is "in a container" "$(why_not unshare --pid --fork)" 'The kernel cannot be watched from inside a container.'
is "without BTF" "$(why_not unshare --mount sh -c 'mount -t tmpfs none /sys/kernel/btf && exec "$@"' -)" \
    'This kernel does not describe its types: /sys/kernel/btf/vmlinux cannot be read.'

umount /run/tracer /run/noexec
