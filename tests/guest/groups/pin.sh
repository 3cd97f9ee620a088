# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# seconds: 170
# boot: own
# A pin never refuses the unit that it was made from, and does refuse one that has lost a setting: for each row of
# cases/directives.table, and for values that are hard to write.
# shellcheck source=tests/guest/lib-directives.sh
. "$TESTS/guest/lib-directives.sh"

names=()
declare -A described
# add NAME SETTINGS
add() {
    unit "$1.service" <<<"$(lines '[Service]' Type=oneshot ExecStart=/bin/true "${2//; /$'\n'}")"
    names+=("$1.service")
    described[$1.service]=$2
}

while IFS='|' read -r row settings _ exceptions; do
    row=${row// /}
    [[ $row && $row != '#'* && $exceptions != *FAIL* ]] || continue
    [[ ! $exceptions =~ since=([0-9]+) ]] || ((SYSTEMD_VERSION >= BASH_REMATCH[1])) || continue
    [[ ! $exceptions =~ until=([0-9]+) ]] || ((SYSTEMD_VERSION <= BASH_REMATCH[1])) || continue
    [[ $exceptions == *only=root* ]] || settings="User=tester; $settings"
    add "pin$row" "$settings"
done <"$TESTS/guest/cases/directives.table"

prepare_host
mkfifo /run/pin-fifo
exec 7<>/run/pin-fifo
mkdir -p /srv/a/{'with space','c,d','e#f','100%i',"it's",'b\s',"$(</etc/machine-id)","$(uname -r)"}
odd='"/srv/a/with space" /srv/a/c,d /srv/a/e#f /srv/a/100%%i "/srv/a/it'\''s" /srv/a/b\\s /srv/a/%m /srv/a/%v'
add pinwritable "ProtectSystem=strict; ReadWritePaths=$odd"
add pinhidden "InaccessiblePaths=$odd"
# systemd 257 itself cannot bind a path with a space.
add pinbound 'ProtectHome=tmpfs; ProtectSystem=strict; BindPaths=/srv/a/c,d /srv/a/e#f:/mnt /srv/a/100%%i /srv/a/%m'
add pinroot 'ProtectProc=invisible; RemoveIPC=yes; ProtectSystem=strict; ReadWritePaths=/etc /var'
add pindevices 'PrivateDevices=yes; ProtectClock=yes; DeviceAllow=/dev/fuse rw; DeviceAllow=char-tty r; RootImage=/srv/root.squashfs'
add pinunprobed 'StandardInput=file:/run/pin-fifo; NoNewPrivileges=yes; ProtectHome=yes'
add pinoutside 'PermissionsStartOnly=yes; NoNewPrivileges=yes; MemoryMax=50%; CPUQuota=12.5%'
add pincalls 'SystemCallFilter=@system-service; SystemCallFilter=~@privileged @resources:EPERM; SystemCallFilter=@chown'
add pincramped 'TemporaryFileSystem=/run /usr/lib/systemd-sandbox-check; NoExecPaths=/srv; CapabilityBoundingSet=~CAP_SYS_ADMIN'

is "enable --pin takes them all" "$(run enable --pin --force "${names[@]}")" 0
is "and leaves out only what the probe runs without" "$(grep 'is not pinned' "$out" | cut -d ' ' -f 1-2)" \
    "pinoutside.service: NoNewPrivileges=yes"
start_all "${names[@]}"
for name in "${names[@]}"; do ok "starts: ${described[$name]}" outcome_is "$name" started; done

stripped=(pin{ProtectSystem,ProtectHome,InaccessiblePaths,PrivateTmp,SystemCallFilter,MemoryMax,IPAddressDeny,root,hidden,devices,calls})
for name in "${stripped[@]}"; do unit "$name.service" <<<"$(lines '[Service]' Type=oneshot ExecStart=/bin/true User=tester)"; done
reload
start_all "${stripped[@]}"
for name in "${stripped[@]}"; do
    ok "$name is refused without its settings" outcome_is "$name" refused
    ok "for its pin" reported "$name" FAIL '.*' 'enable --pin'
done
