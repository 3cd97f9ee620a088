# shellcheck shell=bash
# sweep: trixie
# seconds: 45
# A refusal is announced before it happens, easy to recognise when it does, and kept outside the journal.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

refusal='^Start refused: '

# twins NAME SETTING...: ref-NAME.service is enforced, and ref-NAME-no.service is its control.
twins() {
    oneshot "ref-$1.service" X-SandboxCheck=yes "${@:2}"
    oneshot "ref-$1-no.service" X-SandboxCheck=no "${@:2}"
    enforced+=("ref-$1.service") controls+=("ref-$1-no.service")
}

enforced=() controls=()
twins plain "$FAILING_SETTING" ProtectSystem=strict ProtectHome=yes PrivateTmp=yes PrivateDevices=yes NoNewPrivileges=yes LockPersonality=yes
twins noisy "$FAILING_SETTING" LogRateLimitIntervalSec=1h LogRateLimitBurst=2 \
    "ExecStartPre=/bin/sh -c 'for p in 3 4 6 7; do seq -f \"<\$\$p>%%g\" 40; done; journalctl --sync'"
twins mute "$FAILING_SETTING" RestrictAddressFamilies=none StandardOutput=null StandardError=null
twins no-probe NoNewPrivileges=yes "ExecStartPre=/bin/true"
twins text NoNewPrivileges=yess TimeoutSec=1999ms ExecStart=/bin/true Type=simple
oneshot ref-warned.service X-SandboxCheck=warn "$FAILING_SETTING"
oneshot ref-crash.service X-SandboxCheck=yes ExecStart=/bin/false
oneshot ref-brief.service X-SandboxCheck=yes X-SandboxCheckLog=summary NoNewPrivileges=yes LockPersonality=yes
oneshot ref-brief-broken.service X-SandboxCheck=yes X-SandboxCheckLog=summary NoNewPrivileges=yes "$FAILING_SETTING"

# The handler of systemd-sandbox-check-generator(8).
unit ref-handler@.service <<END
[Unit]
After=sandbox-check-failure@%i.service
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'if [ -e %t/systemd-sandbox-check/refused/%i ]; then echo refusal; else echo crash; fi >$STATE/%i'
END
for name in plain crash text; do lines '[Unit]' OnFailure=ref-handler@%n.service | unit "ref-$name.service.d/handler.conf"; done

for mode in yes no; do
    lines '[Unit]' StartLimitIntervalSec=1h StartLimitBurst=4 '[Service]' "X-SandboxCheck=$mode" "$FAILING_SETTING" NoNewPrivileges=yes \
        Restart=always RestartSec=0 'ExecStart=/bin/sleep 1000' | unit "ref-loop-$mode.service"
    lines '[Service]' "X-SandboxCheck=$mode" 'ExecStart=/bin/sleep 1000' | unit "ref-running-$mode.service"
done
lines '[Unit]' StartLimitIntervalSec=1h StartLimitBurst=1 '[Service]' X-SandboxCheck=yes Restart=always RestartSec=0 ExecStart=/bin/false |
    unit ref-limited.service
lines '[Service]' X-SandboxCheck=yes 'ExecStart=/bin/sleep 1000' | unit ref-running-sound.service
reload

# start_and_wait UNIT...
start_and_wait() {
    batch_begin
    systemctl start "$@" 2>/dev/null
    await 60 helpers_are_done
    batch_read "$@"
}

start_and_wait ref-{plain,noisy,mute,text}{,-no}.service ref-no-probe-no.service ref-{warned,crash,brief,brief-broken}.service \
    ref-running-{yes,no,sound}.service
for name in "${controls[@]}"; do ok "control: $name starts" is_up "$name"; done

status=$(systemctl status --full ref-plain)
ok "systemctl status says that the start was refused, and why" grep -E 'Start refused: ProtectProc=.*ref-plain\.service:[0-9]' <<<"$status"
way_back=$(sed -n 's/.*To start it anyway: //p' <<<"$status")
is "it says so once" "$(lines_of ref-plain.service "$refusal" | wc -l)" 1
not_ok "a service in warn mode is not called refused" said ref-warned.service refused
not_ok "nor is one that crashes" said ref-crash.service refused
is "that one is told of diagnose, once" "$(lines_of ref-crash.service diagnose)" \
    'The sandbox passed its check, but may be too tight. Run: systemd-sandbox-check diagnose --restart ref-crash.service'
ok "by status too" grep -F 'diagnose --restart ref-crash.service' <(systemd-sandbox-check status ref-crash)
prints_nothing "a refused one is not" lines_of ref-plain.service diagnose
prints_nothing "nor is a sound one" lines_of ref-brief.service diagnose
is "OnFailure= tells refusals from a crash" "$(cat "$STATE"/ref-{plain,text,crash}.service | xargs)" 'refusal refusal crash'
is "the record has the invocation" "$(tail -n 1 "$PLANS/refused/ref-plain.service")" "$(systemctl show -P InvocationID ref-plain)"
ok "and the reason" grep '^ProtectProc=' "$PLANS/refused/ref-plain.service"

not_ok "a rate limit that is used up swallows the report" said ref-noisy.service '^\[FAIL\]'
ok "but not the reason" stopped_at_gate ref-noisy.service "${refusal}ProtectProc="
ok "a refusal is logged even if the probe cannot reach the journal" stopped_at_gate ref-mute.service "$refusal"
ok "the hook's own refusal reads the same" said ref-text.service "${refusal}NoNewPrivileges="

is "X-SandboxCheckLog=summary logs a clean start in one line" "$(report_of ref-brief.service)" 'Summary: 2 PASS, 0 FAIL, 0 WARN, 0 INFO'
ok "and a refused one in full" said ref-brief-broken.service '^\[PASS\] no_new_privileges '

chmod -x "$PROBE"
start_and_wait ref-no-probe.service
chmod +x "$PROBE"
ok "a probe that cannot be executed is a refusal" stopped_at_gate ref-no-probe.service "$refusal.*could not be executed"

loop_has_ended() { [[ $(systemctl show -P SubState ref-loop-yes ref-limited | xargs) == "failed failed" ]] && helpers_are_done; }
batch_begin
systemctl start --no-block ref-loop-{yes,no} ref-limited
await 90 loop_has_ended
batch_read ref-loop-{yes,no}.service ref-limited.service
is "the start limit does not point to diagnose again" "$(lines_of ref-limited.service diagnose | wc -l)" 1
is "Restart=always: each refusal has its line" "$(lines_of ref-loop-yes.service "$refusal" | wc -l)" 4
is "and only the first a report" "$(lines_of ref-loop-yes.service '^(\[FAIL\]|Summary)' | wc -l)" 2
ok "control: it runs without the gate" is_up ref-loop-no.service

# An edit to running services. The command of the refusal brings the reload.

for mode in yes no; do lines '[Service]' ProtectSytem=strict | unit "ref-running-$mode.service.d/typo.conf"; done
lines '[Service]' ProtectSystem=strict | unit ref-running-sound.service.d/more.conf
install -D /dev/stdin /run/systemd/system-generators/ref-generator <<'END'
#!/bin/sh
for name in own drop-in; do
    printf '[Service]\nType=oneshot\nExecStart=/bin/true\nProtectProc=invisible\nCapabilityBoundingSet=\n' >"$1/ref-generated-$name.service"
done
echo X-SandboxCheck=yes >>"$1/ref-generated-own.service"
END
for name in generated-drop-in transient; do lines '[Service]' X-SandboxCheck=yes | unit "ref-$name.service.d/gate.conf"; done
batch_begin
ok "the command in the refusal starts the service" bash -c "$way_back"
await 60 helpers_are_done
batch_read ref-running-{yes,no,sound}.service
ok "after a reload, a service that would be refused gets a warning" is_up_saying ref-running-yes.service 'would be refused: .*typo\.conf:2'
prints_nothing "a sound edit gets none" lines_of ref-running-sound.service refused
prints_nothing "nor does a unit without the gate" lines_of ref-running-no.service refused
ok "an opt-in in a generated file is told that it has no effect" said ref-generated-own.service 'is not gated: .* enable '
ok "a drop-in gates a generated unit" refused ref-generated-drop-in
not_ok "and a transient one" systemd-run --unit=ref-transient --service-type=oneshot --property={ProtectProc=invisible,CapabilityBoundingSet=~CAP_SETUID} true
ok "control: under another name it starts" systemd-run --unit=ref-other --service-type=oneshot --property={ProtectProc=invisible,CapabilityBoundingSet=~CAP_SETUID} true
ok "the transient one was refused for its sandbox" reported ref-transient FAIL ProtectProc
rm -r /etc/systemd/system/ref-plain.service.d /run/systemd/system-generators/ref-generator
