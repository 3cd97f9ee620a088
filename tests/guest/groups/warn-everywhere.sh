# shellcheck shell=bash
# sweep: bookworm
# seconds: 120
# boot: whole
# A whole boot and shutdown with X-SandboxCheck=warn on every service. Boot 1 prepares, boot 2 is the one under
# test, and boot 3 is the plain one to compare with: unlike boot 1, it runs no first-boot service.

state=/var/lib/warn-everywhere
everywhere=/etc/systemd/system/service.d/warn.conf

settled_units() {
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
    settled_units >"$state/units"
    cut -d ' ' -f 1 /proc/modules | sort >"$state/modules"
    tr -d - </proc/sys/kernel/random/boot_id >"$state/boot-id"

    mapfile -t services < <(awk '$1 ~ /\.service$/ && !/sandbox-check/ { print $1 }' "$state/units")
    is "every service that came up has a gate that ran" "$(systemctl show -p Id,ExecStartPre "${services[@]}" |
        awk -v RS= '!/--stamp=[^\n]*ignore_errors=yes/ { print }' | grep ^Id=)" ''
    is "the hook and its helpers have no gate" \
        "$(systemctl show -P ExecStartPre systemd-sandbox-check@dbus.service.service "$MONITOR" systemd-sandbox-check-plan.service)" ''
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
    is "the same units come up as in a plain boot" "$(settled_units | diff - "$state/units")" ''
    is "and no probe had a kernel module loaded" "$(cut -d ' ' -f 1 /proc/modules | sort | comm -13 - "$state/modules")" ''

    log=$(journal_of_warn_boot -o cat)
    is "no ordering cycle" "$(grep -i 'ordering cycle' <<<"$log")" ''
    is "nothing timed out, at boot or at shutdown" "$(journal_of_warn_boot -o cat _PID=1 | grep -iE 'timed out|timeout')" ''
    is "no hook failed" "$(grep -E '^systemd-sandbox-check[@-].*Failed' <<<"$log")" ''
    is "no hook ran for a hook" "$(grep -E 'sandbox-check@(systemd-)?sandbox-check' <<<"$log")" ''
    is "no check lacked its plan" "$(grep -E '^\[FAIL\] plan ' <<<"$log")" ''
    is "no probe was killed" "$(journal_of_warn_boot -o cat _PID=1 | grep -E 'Control process exited, code=(killed|dumped)')" ''
    # ProtectProc= on a root service is the one true FAIL in these units.
    is "no other FAIL than ProtectProc=" "$(grep '^\[FAIL\]' <<<"$log" | grep -vF '(ProtectProc)')" ''
    for name in systemd-{journald,udevd,logind,networkd,resolved,timesyncd}; do
        ok "$name was checked at boot" grep -q '^Summary: ' <<<"$(journal_of_warn_boot -o cat -u "$name.service")"
    done
    ok "the shutdown reached its end" shutdown_ended
    shutdown_log=$(sed -n '/^Stopped target .*\(graphical\|multi-user\)/I,$p' <<<"$log")
    ok "its log has the services that it stopped" grep '^Stopped systemd-logind' <<<"$shutdown_log"
    is "no unit failed in it" "$(grep -F 'Failed with result' <<<"$shutdown_log" | grep -v ^test-driver)" ''
    ;;
esac
