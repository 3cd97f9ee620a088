# shellcheck shell=bash
# sweep: bookworm trixie
# seconds: 330
# Every check can pass and can fail, as root and as an unprivileged user. The cases are in cases/directives.table.
# For some rows only, run a script that sets ONLY to a regular expression and then sources this file.
# shellcheck source=tests/guest/lib-directives.sh
. "$TESTS/guest/lib-directives.sh"

# write_service NAME root|user SETTINGS LINE
write_service() {
    local user=
    [[ $2 == root ]] || user=User=tester
    unit "$1.service" <<END
[Service]
Type=oneshot
$user
${3//; /$'\n'}
$4
ExecStart=/bin/true
END
}

cases=()
declare -A verdict lacking mention
while IFS='|' read -r row settings lacks exceptions; do
    row=${row// /}
    [[ $row && $row != '#'* && $row =~ ${ONLY:-.} ]] || continue
    declare -A except=()
    for word in $exceptions; do except[${word%%=*}]=${word#*=}; done
    if ((SYSTEMD_VERSION < ${except[since]:-0})); then
        skip "$row" "needs systemd ${except[since]}"
        continue
    fi
    ((SYSTEMD_VERSION <= ${except[until]:-SYSTEMD_VERSION})) || continue
    ((SYSTEMD_VERSION < 258)) || except[all]=${except[from258]:-${except[all]-}}
    for who in ${except[only]:-root user}; do
        id=$row-$who
        cases+=("$id")
        verdict[$id]=${except[$HOSTTYPE]:-${except[$SUITE]:-${except[$who]:-${except[all]:-PASS}}}}
        lacking[$id]=$lacks mention[$id]=${except[names]-}
        write_service "with-$id" "$who" "$settings" X-SandboxCheck=yes
    done
done <"$TESTS/guest/cases/directives.table"

prepare_host
reload
pause_monitor
start_all "${cases[@]/#/with-}"

passing=()
for id in "${cases[@]}"; do
    outcome=started
    [[ ${verdict[$id]} != FAIL ]] || outcome=refused
    ok "$id is $outcome" outcome_is "with-$id" $outcome
    ok "$id gives ${verdict[$id]}" reported "with-$id" "${verdict[$id]/,/|}" "${id%%[.-]*}"
    [[ ${verdict[$id]} == PASS ]] || continue
    passing+=("$id")
    # The gate may name bound copies of the probe and the plan, which the lacking sandbox does not have.
    stamp=
    for gate in "/run/systemd/generator/with-$id.service.d/"*sandbox-check.conf; do
        [[ -e $gate && $(<"$gate") =~ --stamp=[0-9a-fA-F]+ ]] && stamp=${BASH_REMATCH[0]}
    done
    write_service "without-$id" "${id##*-}" "${lacking[$id]}" \
        "ExecStartPre=/usr/lib/systemd-sandbox-check/probe $stamp /run/systemd-sandbox-check/with-$id.service"
done

reload
start_all "${passing[@]/#/without-}"
for id in "${passing[@]}"; do
    ok "$id gives FAIL where the sandbox lacks it" reported "without-$id" FAIL "${id%%[.-]*}" "${mention[$id]}"
done

restore_host
