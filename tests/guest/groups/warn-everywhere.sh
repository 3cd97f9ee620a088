# shellcheck shell=bash
# sweep: bookworm
# seconds: 120
# boot: whole
# A whole boot and shutdown with X-SandboxCheck=warn on every service. Boot 1 prepares, boot 2 is the one under
# test, and boot 3 is the plain one to compare with: unlike boot 1, it runs no first-boot service.

state=/var/lib/warn-everywhere
everywhere=/etc/systemd/system/service.d/warn.conf

units_after_boot() {
    # Devices pull in units of their own, later than the boot's targets.
    udevadm settle
    # Some services leave by themselves when idle.
    systemctl list-units --plain --no-legend --type=service,socket,target,timer,path --state=active,failed |
        awk '{ print $1, $3 }' | grep -vE '^systemd-(hostnamed|timedated|fsckd)\.service' | sort
}

journal_of_warn_boot() {
    journalctl -b "$(<"$state/boot-id")" "$@"
}

shutdown_ended() {
    tail -n 20 <<<"$log"
    grep -q '^Finished systemd-reboot\.service' <<<"$log" && grep -q '^Journal stopped' <<<"$log"
}

case $BOOT in
1)
    mkdir -p "$state" "${everywhere%/*}" /var/log/journal
    printf '%s\n' '[Service]' X-SandboxCheck=warn >"$everywhere"
    # The harness masks this one to save time, but here the boot should be a whole one.
    rm /etc/systemd/system/systemd-udev-trigger.service
    systemctl --quiet --no-reload enable systemd-{networkd,resolved,timesyncd}.service
    reboot_guest
    ;;
2)
    units_after_boot >"$state/units"
    cut -d ' ' -f 1 /proc/modules | sort >"$state/modules"
    tr -d - </proc/sys/kernel/random/boot_id >"$state/boot-id"

    mapfile -t services < <(awk '$1 ~ /\.service$/ && !/sandbox-check/ { print $1 }' "$state/units")
    without_gate() { systemctl show -p Id,ExecStartPre "$@" | awk -v RS= '!/--stamp=[^\n]*ignore_errors=yes/'; }
    prints_nothing "every service that came up has a gate that ran" without_gate "${services[@]}"
    prints_nothing "the hook and its helpers have no gate" \
        systemctl show -P ExecStartPre systemd-sandbox-check@dbus.service.service "$MONITOR" systemd-sandbox-check-plan.service
    loaded=$(systemctl list-units --all --plain --no-legend --type=service | awk '$2 == "loaded" { print $1 }')
    is "one helper stays loaded for each service, and two for all" \
        "$(($(grep -c sandbox-check <<<"$loaded") <= $(grep -vc sandbox-check <<<"$loaded") + 2))" 1

    ok "a user's manager starts, behind a gate that opens a PAM session" starts user@1000
    ok "and was checked" reported user@1000 PASS User
    ok "and runs services" as_tester systemd-run --user --wait --quiet true

    # With no reload, the shutdown still has its gates.
    rm "$everywhere"
    reboot_guest
    ;;
3)
    is "the same units come up as in a plain boot" "$(units_after_boot)" "$(<"$state/units")"
    prints_nothing "and no probe had a kernel module loaded" comm -13 <(cut -d ' ' -f 1 /proc/modules | sort) "$state/modules"

    log=$(journal_of_warn_boot -o cat)
    prints_no_line "no ordering cycle" '[Oo]rdering cycle' cat <<<"$log"
    prints_no_line "nothing timed out, at boot or at shutdown" '[Tt]ime(d )?out' journal_of_warn_boot -o cat _PID=1
    prints_no_line "no hook failed" '^systemd-sandbox-check[@-].*Failed' cat <<<"$log"
    prints_no_line "no hook ran for a hook" 'sandbox-check@(systemd-)?sandbox-check' cat <<<"$log"
    prints_no_line "no check lacked its plan" '^\[FAIL\] plan ' cat <<<"$log"
    prints_no_line "no probe was killed" 'Control process exited, code=(killed|dumped)' journal_of_warn_boot -o cat _PID=1
    # ProtectProc= on a root service is the one true FAIL in these units.
    prints_no_line "no other FAIL than ProtectProc=" '^\[FAIL\]' grep -vF '(ProtectProc)' <<<"$log"
    for name in systemd-{journald,udevd,logind,networkd,resolved,timesyncd}; do
        ok "$name was checked at boot" grep -q '^Summary: ' <<<"$(journal_of_warn_boot -o cat -u "$name.service")"
    done
    ok "the shutdown reached its end" shutdown_ended
    shutdown_log=$(sed -n '/^Stopped target .*\(graphical\|multi-user\)/I,$p' <<<"$log")
    ok "its log has the services that it stopped" grep '^Stopped systemd-logind' <<<"$shutdown_log"
    prints_no_line "no unit failed in it" 'Failed with result' grep -v ^test-driver <<<"$shutdown_log"
    ;;
esac
