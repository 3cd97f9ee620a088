# shellcheck shell=bash
# sweep: bookworm trixie
# append: systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1
# seconds: 30
# The tracer under the hybrid layout of cgroups, on rarer kinds of service, and in a kernel that is locked down.
# shellcheck source=tests/guest/lib-tracer.sh
. "$TESTS/guest/lib-tracer.sh"

ok "the layout is hybrid" test -e /sys/fs/cgroup/unified/cgroup.procs

install /dev/stdin /run/descend <<'END'
#!/bin/bash
cgroup=/sys/fs/cgroup/unified/system.slice/delegated.service
for depth in 1 2 3 4 5; do
    cgroup+=/below
    mkdir $cgroup && echo $$ >$cgroup/cgroup.procs && [[ -e /absent-$depth ]]
done
exit 0
END
oneshot delegated.service Delegate=yes 'ExecStart=/bin/bash /run/descend'
# Without pam_systemd, which would move the command to a session's cgroup.
lines {auth,account,session}' required pam_permit.so' >/etc/pam.d/tracer
oneshot session.service User=tester PAMName=tracer 'ExecStart=/bin/mkdir /etc/by-session'
oneshot bound.service X-SandboxCheck=yes InaccessiblePaths=/usr/lib/systemd-sandbox-check ProtectSystem=strict SystemCallFilter=~@swap
reload

trace delegated systemctl start delegated
is "cgroups below the service's are watched" "$(total failed 'path=/absent-[1-5]')" 5

trace session systemctl start session 2>/dev/null
is "PAM and (sd-pam) are left out" "$(names)" mkdir

trace bound systemctl start bound
ok "a probe that is bound elsewhere ran" grep 'path=/run/systemd-sandbox-check/.* status=0' <(systemctl show --property=ExecStartPre bound)
is "and is left out" "$(names)" true

start_user_manager
SCOPE=user oneshot own.service 'ExecStart=-/bin/mkdir /etc/by-user'
SCOPE=user reload
trace /user.slice/user-1000.slice/user@1000.service/app.slice/own.service systemctl --user --machine=tester@ start own
saw "a user's service is watched" failed error=EACCES,act=create,path=/etc/by-user uid=1000
is "without its manager's setup" "$(names)" mkdir

is "with only cgroup v1, it says so" "$(why_not unshare --mount sh -c 'umount --lazy /sys/fs/cgroup/unified && exec "$@"' -)" \
    "This host has only cgroup v1, by which eBPF cannot tell a service's processes."

echo integrity >/sys/kernel/security/lockdown
ok "the lockdown of Secure Boot allows it" trace bound systemctl restart bound
saw "and it sees" exec path=/bin/true
