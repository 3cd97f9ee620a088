# shellcheck shell=bash
# sweep: bookworm trixie
# seconds: 100
# Real daemons start behind the gate as they did without it, unless a witness inside their sandbox proves the FAIL.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

services=(dbus.service memcached.service redis-server.service chrony.service ssh.service systemd-journald@real.service)
while read -r file; do
    [[ $file == *@.service || -L $file ]] || grep -q ^RefuseManualStop=yes "$file" || services+=("${file##*/}")
done < <(grep -lE '^(Protect|Private|Restrict|SystemCallFilter|CapabilityBoundingSet)' /usr/lib/systemd/system/systemd-*.service)
mapfile -t running_before < <(systemctl list-units --plain --no-legend --state=active "${services[@]}" | cut -d' ' -f1)
active_sockets() { systemctl list-units --plain --no-legend --state=active --type=socket | cut -d' ' -f1 | sort; }
sockets_before=$(active_sockets)

# Below /usr/lib, because redis may execute nothing else.
witness=/usr/lib/real-services-witness
mkdir "$witness"
cp /bin/{sh,cp,rm,sleep} "$witness/"
systemd-run --quiet --unit=real-bystander -p User=tester -p Type=exec sleep infinity
bystander=$(systemctl show -P MainPID real-bystander.service)

cat >"$witness/ProtectProc" <<END
if [ -e /proc/$bystander/status ]; then echo "BREACH ProtectProc"; else echo "HELD ProtectProc"; fi
END
cat >"$witness/NoExecPaths" <<END
for dir in /tmp /var/tmp /dev/shm /var/lib/redis /var/log/redis /run/redis; do
    if $witness/cp /bin/true \$dir/true 2>/dev/null; then
        if \$dir/true 2>/dev/null; then echo "BREACH NoExecPaths"; fi
        $witness/rm \$dir/true
    fi
done
END

# configure UNIT SETTING...
configure() {
    local name=$1
    shift
    unit "$name.d/real.conf" <<<"$(lines '[Unit]' StartLimitIntervalSec=0 '[Service]' Restart=no "$@")"
}

# The journal goes first, so that no other service's lines arrive while it is away.
restart_all() {
    local name others=()
    for name in "${services[@]}"; do
        [[ $name == systemd-journald.service || $name == dbus.service ]] || others+=("$name")
    done
    batch_begin
    systemctl stop "${others[@]}" 2>/dev/null
    systemctl restart systemd-journald.service dbus.service 2>/dev/null
    systemctl start "${others[@]}" 2>/dev/null
    batch_read "${services[@]}"
}

# These exit when idle, which can happen while the others start. Any other daemon must still be running.
leaves_when_idle='^systemd-(hostnamed|importd|localed|portabled|timedated|journald@real)\.service$'

outcome() {
    local state
    state=$(property_of "$1" ActiveState)
    if [[ $state == inactive && $1 =~ $leaves_when_idle ]] && said "$1" '^Started '; then state=active; fi
    echo "$state $(property_of "$1" Result)"
}

has_outcome() {
    explain "$1"
    [[ $(outcome "$1") == "$2" ]]
}

# The witness lingers, because journald can name the unit only of a process that it finds.
for name in "${services[@]}"; do
    commands=()
    for directive in ProtectProc NoExecPaths; do
        if grep -qs "^$directive=" "/usr/lib/systemd/system/${name/@*./@.}"; then
            commands+=("ExecStartPre=$witness/sh -c '. $witness/$directive; $witness/sleep 0.5'" StandardOutput=journal)
        fi
    done
    configure "$name" "${commands[@]}"
done
reload
restart_all

declare -A outcome_before breaches
for name in "${services[@]}"; do
    outcome_before[$name]=$(outcome "$name")
    breaches[$name]=$(lines_of "$name" '^BREACH ' | cut -d' ' -f2 | sort -u)
    configure "$name" X-SandboxCheck=yes
done
for name in systemd-{journald,udevd,logind,networkd,resolved,timesyncd,hostnamed} dbus memcached redis-server chrony ssh; do
    ok "$name runs without the gate" has_outcome "$name.service" 'active success'
done
is "the witness sees through hostnamed's ProtectProc=" "${breaches[systemd-hostnamed.service]}" ProtectProc
ok "the witness cannot see through timesyncd's" said systemd-timesyncd.service '^HELD ProtectProc'

reload
restart_all

waived=()
for name in "${services[@]}"; do
    if [[ $(property_of "$name" ConditionResult) == no && ${outcome_before[$name]} == inactive* ]]; then
        skip "$name" "its conditions do not hold in this guest"
        continue
    fi

    if [[ ${breaches[$name]} == ProtectProc && $(systemctl show -P CapabilityBoundingSet "$name") == *cap_setuid* ]]; then
        ok "$name may yet change its user, so what the witness saw is a WARN" said "$name" '^\[WARN\] protect_proc .*until'
        breaches[$name]=
    fi

    is "$name: the FAILs are what the witness saw" \
        "FAIL: $(lines_of "$name" '^\[FAIL\]' | sed -E 's/^[^(]*\(([^)]*)\).*/\1/' | sort -u)" "FAIL: ${breaches[$name]}"
    if [[ -z ${breaches[$name]} ]]; then
        ok "$name starts as before" has_outcome "$name" "${outcome_before[$name]}"
        ok "$name has a report" said "$name" '^Summary: '
    else
        ok "$name is refused" stopped_at_gate "$name" '^\[FAIL\]'
        configure "$name" X-SandboxCheck=yes "X-SandboxCheckIgnore=${breaches[$name]//$'\n'/ }"
        waived+=("$name")
    fi
done

reload
batch_start "${waived[@]}"
for name in "${waived[@]}"; do
    ok "$name starts once its FAIL is waived" passed_gate "$name"
done

for name in "${services[@]}"; do
    configure "$name"
    [[ " ${running_before[*]} " == *" $name "* ]] || started_here+=("$name")
done
reload
# A socket that stayed would bring its daemon back in a later group.
mapfile -t new_sockets < <(comm -13 <(echo "$sockets_before") <(active_sockets))
batch_stop "${started_here[@]}" real-bystander.service "${new_sockets[@]}"
systemctl start "${running_before[@]}"
rm -r "$witness"
