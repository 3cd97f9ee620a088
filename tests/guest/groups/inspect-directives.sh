# shellcheck shell=bash
# suites: trixie
# sweep: trixie
# seconds: 230
# "inspect" can fail for each directive of cases/directives.table, unless the manual says that it cannot be seen.
# A service starts with the row's lacking settings, and its unit is then hardened and reloaded. A restart must make it pass.
# For some rows only, run a script that sets ONLY to a regular expression and then sources this file.
# shellcheck source=tests/guest/lib-inspect.sh
. "$TESTS/guest/lib-inspect.sh"
# shellcheck source=tests/guest/lib-directives.sh
. "$TESTS/guest/lib-directives.sh"

# The manual lists these. Nothing tells whether a process has the first; of the others, only a missing program or filter shows.
never_seen='^(SecureBits|KeyringMode|RestrictFileSystems|SocketBindAllow)$'
partly_seen='^(SocketBindDeny)$'
((SYSTEMD_VERSION < 254)) || never_seen+='|^MemoryDenyWriteExecute$'
# A reload puts these on the cgroup at once, so their services are moved out of it instead.
on_cgroup='^(Memory(Max|High|Swap|ZSwap|Min|Low|Limit)|TasksMax|CPU|IO|Allowed|Device|IP[AIE]|BPF|SocketBind|RestrictNetwork|Delegate$)'

# write ROW SETTINGS
write() { daemon "$1" "${user[$1]}" "${2//; /$'\n'}" 'ExecStart=/bin/sleep 1d'; }

rows=() stale=() moved=()
declare -A wanted user verdict
while IFS='|' read -r row settings lacks exceptions; do
    row=${row// /}
    [[ $row && $row != '#'* && $row =~ ${ONLY:-.} ]] || continue
    declare -A except=()
    for word in $exceptions; do except[${word%%=*}]=${word#*=}; done
    ((SYSTEMD_VERSION >= ${except[since]:-0} && SYSTEMD_VERSION <= ${except[until]:-SYSTEMD_VERSION})) || continue

    rows+=("$row")
    wanted[$row]=$settings verdict[$row]=${except[$SUITE]:-${except[all]:-PASS}} user[$row]=User=tester
    [[ ${except[only]-} != root && $row != User ]] || user[$row]=
    # A lower limit is no drift, and these are 0 by default.
    [[ $row != Limit@(NICE|RTPRIO) ]] || lacks=$row=10

    if [[ $row =~ $never_seen || (${verdict[$row]} != PASS && $row != Limit*) ]]; then
        write "$row" "$settings"
    elif [[ $row =~ $on_cgroup ]]; then
        moved+=("$row")
        write "$row" "$settings"
    else
        stale+=("$row")
        write "$row" "$lacks"
    fi
done <"$TESTS/guest/cases/directives.table"

prepare_host
reload
systemctl start "${rows[@]/%/.service}"

for row in "${stale[@]}"; do write "$row" "${wanted[$row]}"; done
reload
inspect --read-filters "${stale[@]/%/.service}"
for row in "${stale[@]}"; do ok "$row fails without a restart" found "$row" "FAIL ${row%%.*} not-restarted "; done

systemctl restart "${stale[@]/%/.service}"
inspect --read-filters "${rows[@]/%/.service}"
for row in "${rows[@]}"; do
    [[ ${verdict[$row]} == FAIL ]] || ok "$row has no FAIL after a fresh start" sound "$row"
    if [[ ${verdict[$row]} == PASS && ($row =~ $never_seen || $row =~ $partly_seen) ]]; then
        ok "$row cannot be seen" found "$row" "INFO .* not-visible .*$row="
        not_ok "$row gets no PASS" found "$row" "PASS $row "
    else
        ok "$row gives ${verdict[$row]}, as at the gate" found "$row" "${verdict[$row]} ${row%%.*} "
    fi
done

mkdir -p /sys/fs/cgroup/elsewhere/a
for row in "${moved[@]}"; do
    read -r pid <"/sys/fs/cgroup/system.slice/$row.service/cgroup.procs"
    target=elsewhere/a
    # What it grants is lost only where something is denied.
    [[ $row != IPAddressAllow ]] || target=system.slice/IPAddressDeny.service
    echo "$pid" >"/sys/fs/cgroup/$target/cgroup.procs"
done
inspect "${moved[@]/%/.service}"
for row in "${moved[@]}"; do ok "$row fails in another cgroup" found "$row" "FAIL ${row%%.*} "; done

systemctl stop "${rows[@]/%/.service}"
eventually rmdir /sys/fs/cgroup/elsewhere/a
rmdir /sys/fs/cgroup/elsewhere
restore_host
