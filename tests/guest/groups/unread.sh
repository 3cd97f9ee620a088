# shellcheck shell=bash
# suites: trixie
# seconds: 20
# Hardening that systemd never reads. Each witness opens a file in /etc for writing, and its twin, with the fix applied, cannot.

witness=("StandardOutput=truncate:$STATE/%N" "ExecStart=$TESTS/guest/witness opens_to_write /etc/passwd")
hardening=$(lines '[Service]' ProtectSystem=full)
mistakes=(suffix hidden directory nested shadowed copy)

for name in "${mistakes[@]}"; do
    oneshot "$name.service" X-SandboxCheck=yes "${witness[@]}"
done
unit suffix.service.d/hardening <<<"$hardening"
unit hidden.service.d/.hardening.conf <<<"$hardening"
unit directory.d/hardening.conf <<<"$hardening"
unit nested.service.d/more/hardening.conf <<<"$hardening"
unit shadowed.service.d/override.conf <<<"$(lines '[Service]' Nice=1)"
vendor=/usr/lib/systemd/system
mkdir $vendor/shadowed.service.d
echo "$hardening" >$vendor/shadowed.service.d/override.conf
lines "$hardening" ExecStart=/bin/true >$vendor/copy.service

unit nick.service.d/hardening <<<"$hardening"
oneshot real.service X-SandboxCheck=yes
ln -s real.service /run/systemd/system/nick.service
oneshot ungated.service
unit ungated.service.d/gate <<<"$(lines '[Service]' X-SandboxCheck=yes)"

reload
start_all "${mistakes[@]}" real
for name in "${mistakes[@]}"; do
    ok "$name: the witness gets out" grep -x BREACH "$STATE/$name"
    ok "$name: the gate warns" reported "$name" WARN ProtectSystem "unread_file .*does not read this file.*/${name}[^ ]*:2\)\. [A-Z]"
done
ok "also of what lies beside an alias" reported real WARN ProtectSystem nick.service.d/hardening:2

for verb in check lint; do
    is "$verb warns too" "$(systemd-sandbox-check $verb --json suffix 2>/dev/null | jq -c '[.units[].findings[] | select(.status == "WARN") | .code, .line]')" \
        '["unread-file",2]'
done
is "lint points out an unread opt-in" "$(systemd-sandbox-check lint --json ungated | jq -r '.units[].findings[].code')" unread-opt-in

for name in "${mistakes[@]}"; do
    unit "$name.service.d/hardening.conf" <<<"$hardening"
done
unit suffix.service.d/hardening.conf.dpkg-old <<<"$(lines '[Service]' ProtectSystem=yes)"
reload
start_all "${mistakes[@]}"
for name in "${mistakes[@]}"; do
    ok "$name, fixed: the witness is held" grep -x HELD "$STATE/$name"
    is "$name, fixed: no warning" "$(report "$name" | grep -c unread_file) $(report "$name" | grep -c ^Summary)" "0 1"
done

rm -r $vendor/{shadowed.service.d,copy.service} /run/systemd/system/nick.service
