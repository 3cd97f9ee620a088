# shellcheck shell=bash
# suites: trixie
# sweep: trixie
# seconds: 500
# Real daemons in tight sandboxes: "diagnose" finds each line that one needs when it is taken out, and blames nothing with all in.
# shellcheck source=tests/guest/lib-daemons.sh
. "$TESTS/guest/lib-daemons.sh"

daemon nginx use_nginx 'CapabilityBoundingSet=CAP_SETUID CAP_SETGID CAP_NET_BIND_SERVICE' ReadWritePaths=/run
needs uploads ProtectSystem /var/lib/nginx/body/ ReadWritePaths=/var/lib/nginx
needs logs ProtectSystem /var/log/nginx ReadWritePaths=/var/log/nginx
needs open-logs CapabilityBoundingSet CAP_DAC_OVERRIDE CapabilityBoundingSet=CAP_DAC_OVERRIDE
needs first-start CapabilityBoundingSet CAP_CHOWN CapabilityBoundingSet=CAP_CHOWN
needs workers SystemCallFilter 'setuid|setgid|setgroups|chown' 'SystemCallFilter=@setuid @chown'
needs affinity SystemCallFilter sched_setaffinity SystemCallFilter=sched_setaffinity
diagnose_daemon

daemon haproxy use_haproxy 'CapabilityBoundingSet=CAP_SETUID CAP_SETGID' ReadWritePaths=/run 'SystemCallFilter=@setuid @chown sched_setaffinity'
needs socket CapabilityBoundingSet CAP_DAC_OVERRIDE CapabilityBoundingSet=CAP_DAC_OVERRIDE
needs chroot-call SystemCallFilter chroot SystemCallFilter=chroot
needs chroot-capability CapabilityBoundingSet CAP_SYS_CHROOT CapabilityBoundingSet=CAP_SYS_CHROOT
needs reload CapabilityBoundingSet CAP_KILL CapabilityBoundingSet=CAP_KILL
diagnose_daemon

daemon "postgresql@$(basename /etc/postgresql/*)-main" use_postgresql 'CapabilityBoundingSet=CAP_SETUID CAP_SETGID' \
    'ReadWritePaths=/var/log/postgresql /run/postgresql'
needs data ProtectSystem /var/lib/postgresql ReadWritePaths=/var/lib/postgresql
needs user SystemCallFilter 'setgroups|set.*[ug]id' 'SystemCallFilter=@setuid @chown'
needs jit MemoryDenyWriteExecute mprotect MemoryDenyWriteExecute=no
diagnose_daemon

if command -v prometheus-node-exporter >/dev/null; then
    daemon prometheus-node-exporter use_exporter CapabilityBoundingSet= ProtectClock=no
    needs time SystemCallFilter adjtimex SystemCallFilter=adjtimex
    needs memory ProcSubset /proc/ ProcSubset=all
    needs interfaces RestrictAddressFamilies AF_NETLINK RestrictAddressFamilies=AF_NETLINK
    diagnose_daemon
fi

restore_daemons
