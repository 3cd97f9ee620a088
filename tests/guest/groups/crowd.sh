# shellcheck shell=bash
# suites: trixie
# sweep: trixie
# seconds: 90
# Load makes a start slow, and never a refusal.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

for mode in yes no; do
    lines '[Socket]' "ListenStream=/run/crowd-$mode" Accept=yes MaxConnections=300 TriggerLimitIntervalSec=0 RemoveOnStop=yes |
        unit "crowd-$mode.socket"
    lines '[Service]' "X-SandboxCheck=$mode" NoNewPrivileges=yes StandardInput=socket StandardError=journal 'ExecStart=/bin/busybox echo served' |
        unit "crowd-$mode@.service"
done
reload
systemctl start crowd-{yes,no}.socket

batch_begin
is "control: 20 connections at once are served without the gate" "$("$TESTS/guest/connect" /run/crowd-no 20)" 20
is "200 connections at once are all served" "$("$TESTS/guest/connect" /run/crowd-yes 200)" 200
journalctl --sync
is "each was checked" "$(journalctl --since "@$batch_since" --output=cat SANDBOX_CHECK_VERDICT=PASS | wc -l)" 200
prints_nothing "no failed unit stays behind" systemctl list-units --failed --plain --no-legend 'crowd-*' '*sandbox-check*'
