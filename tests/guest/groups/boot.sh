# shellcheck shell=bash
# boot: whole
# seconds: 45
# The gate during a real boot.

# enabled NAME TARGET UNIT-LINES SERVICE-LINES
enabled() {
    cat >"/etc/systemd/system/$1.service" <<END
[Unit]
$3
[Service]
X-SandboxCheck=yes
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/touch /run/$1.ran
$4
END
    systemctl --no-reload --quiet add-wants "$2" "$1.service"
}

if ((BOOT == 1)); then
    early=$'DefaultDependencies=no\nBefore=sysinit.target'
    enabled sound multi-user.target '' $'ProtectSystem=full\nPrivateTmp=yes'
    enabled broken multi-user.target '' "$FAILING_SETTING"
    enabled early-sound sysinit.target "$early" ProtectSystem=full
    enabled early-broken sysinit.target "$early" "$FAILING_SETTING"
    reboot_guest
fi

for when in '' early-; do
    ok "${when}sound is up" systemctl is-active ${when}sound
    ok "${when}sound ran" test -e /run/${when}sound.ran
    ok "${when}sound was checked" reported ${when}sound PASS ProtectSystem
    ok "${when}broken stays down" systemctl is-failed ${when}broken
    not_ok "${when}broken never ran" test -e /run/${when}broken.ran
    ok "${when}broken has its report in the journal" reported ${when}broken FAIL ProtectProc
    ok "systemctl status shows why ${when}broken was refused" grep -F '[FAIL] protect_proc' <(systemctl status --full ${when}broken)
done

became_active() { systemctl show --property=ActiveEnterTimestampMonotonic --value "$1"; }
ok "the early service came before sysinit.target" test "$(became_active early-sound)" -le "$(became_active sysinit.target)"
prints_no_line "there was no ordering cycle" '[Oo]rdering cycle' journalctl --boot --quiet
is "nothing else failed" "$(systemctl --failed --plain --no-legend | cut -d ' ' -f 1 | xargs)" "broken.service early-broken.service"
