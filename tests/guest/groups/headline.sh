# shellcheck shell=bash
# seconds: 15
# The example units, and what the journal says about them.

for example in chroot-refused chroot-fixed; do
    unit $example.service <"$EXAMPLES/$example.service"
done
mkdir -p /srv/jail/bin
cp /bin/busybox /srv/jail/bin/
for example in refused fixed; do
    sed '/^RuntimeDirectory=/d; /^BindReadOnlyPaths=/d; s|^RootDirectory=.*|RootDirectory=/srv/jail|' "$EXAMPLES/chroot-$example.service" |
        unit jail-$example.service
done
reload

for root in chroot jail; do
    line=$(grep -n ^NoExecPaths= /run/systemd/system/$root-refused.service)
    ok "$root: a path with no + is refused" refused $root-refused
    ok "$root: the FAIL advises +/tmp" reported $root-refused FAIL NoExecPaths '^\[FAIL\] no_exec_paths .*\+/tmp'
    ok "$root: the FAIL gives the line" reported $root-refused FAIL NoExecPaths "$root-refused\.service:${line%%:*}"
    is "$root: ExecStart= never ran" "$(systemctl show --property=ExecMainPID --value $root-refused)" 0
    ok "$root: with + it starts" starts $root-fixed
    ok "$root: NoExecPaths= passes" reported $root-fixed PASS NoExecPaths
    inside=/proc/$(systemctl show --property=MainPID --value $root-fixed)/root
    prints_nothing "$root: that root has no libc" find "$inside/" -xdev -name 'libc.so*'
    cp /bin/busybox "$inside/tmp/true"
    ok "$root: its /tmp really is not executable" test -s "$inside/tmp/true" -a ! -x "$inside/tmp/true"
done

ok "systemctl status shows why" grep -F '[FAIL] no_exec_paths' <(systemctl status --full chroot-refused)
mapfile -t lines < <(report chroot-refused)
ok "the FAIL comes last before the summary" grep '^\[FAIL\]' <<<"${lines[*]: -2:1}"
count() { printf '%s\n' "${lines[@]}" | grep -c "^\[$1\]"; }
is "the summary counts the lines" "${lines[*]: -1}" \
    "Summary: $(count PASS) PASS, $(count FAIL) FAIL, $(count WARN) WARN, $(count INFO) INFO"

# An ordinary sandbox, where the journal's socket is in reach.
unit fields.service <<'END'
[Service]
X-SandboxCheck=yes
Type=oneshot
NoNewPrivileges=yes
PrivateTmp=no
LimitRSS=1G
ProtectProc=invisible
CapabilityBoundingSet=~CAP_SETUID
ExecStart=/bin/true
END
reload
ok "a unit with a finding of each status is refused" refused fields
journalctl --sync
journalctl --unit=fields --output=json >"$STATE/fields"
fields() {
    jq -r --arg directive "$1" 'select(.SANDBOX_CHECK_DIRECTIVE == $directive)
        | "\(.SYSLOG_IDENTIFIER) \(.SANDBOX_CHECK_STATUS) \(.SANDBOX_CHECK_NAME) \(.PRIORITY)"' "$STATE/fields" | sort -u
}
is "a PASS has its fields" "$(fields NoNewPrivileges)" "systemd-sandbox-check PASS no_new_privileges 7"
is "an INFO has its fields" "$(fields PrivateTmp)" "systemd-sandbox-check INFO private_tmp 7"
ok "a WARN has its fields" grep -x "systemd-sandbox-check WARN limit_rss 4" <(fields LimitRSS)
is "a FAIL has its fields" "$(fields ProtectProc)" "systemd-sandbox-check FAIL protect_proc 3"

journalctl --update-catalog
mapfile -t ids < <(jq -r 'select(.SYSLOG_IDENTIFIER == "systemd-sandbox-check") | .MESSAGE_ID' "$STATE/fields" | sort -u)
ok "the report has message IDs" test ${#ids[@]} -gt 0
for id in "${ids[@]}"; do
    ok "message $id is in the catalog" grep '^Subject: ' <(journalctl --dump-catalog "$id")
done

systemctl stop jail-fixed
rm -r /srv/jail
