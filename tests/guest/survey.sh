# shellcheck shell=bash
# boot: own
# seconds: 600
# "make survey-gate": gates every service of Debian's server packages, asks a witness about each FAIL, and counts the WARNs.
# The mode is warn, so that a refused service does not take those that need it along.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"
# shellcheck source=tests/guest/lib-package.sh
. "$TESTS/guest/lib-package.sh"

# "make survey-release" only counts the last release's WARNs, on the hardened services.
if [[ -e /opt/package/release.deb ]]; then
    of_release=yes
    prepare_for_packages || return
    dpkg --install /opt/package/release.deb >/dev/null
fi
echo "# $(systemd-sandbox-check --version)"

is_hardened() {
    (($(grep -cE '^(Protect|Private|Restrict|SystemCall|CapabilityBoundingSet|NoNewPrivileges|MemoryDeny|DynamicUser)' \
        "/usr/lib/systemd/system/${1/@*./@.}") >= 3))
}

# These are our own, end the boot, or wait for somebody at the console.
left_out='^((systemd-)?sandbox-check|initrd-|emergency|rescue|debug-shell|console-getty|getty|system-update|systemd-(exit|halt|poweroff|reboot|kexec|soft-reboot|suspend|hibernate|hybrid|storagetm|firstboot|ask-password))'
services=() hardened=()
for file in /usr/lib/systemd/system/*.service; do
    name=${file##*/}
    [[ ! -L $file && $name != *@.service && ! $name =~ $left_out ]] || continue
    [[ ! ${of_release-} ]] || is_hardened "$name" || continue
    services+=("$name")
done
[[ ${of_release-} ]] || services+=(postgresql@17-main.service)

declare -A was_active
while read -r name _; do was_active[$name]=yes; done < <(systemctl list-units --plain --no-legend --state=active '*.service')

past_the_gate() { ! systemctl show --property=SubState,Job -- "$@" | tr '\n' ' ' | grep -qE 'SubState=(dead|condition|start-pre) Job=[0-9]|Job=[0-9]+ SubState=(dead|condition|start-pre) '; }

# What a daemon does after the gate takes long, and is not the subject.
pass_through() {
    local name i started
    for ((i = 1; i <= $#; i += 4)); do
        started=()
        ((i % 20 != 1)) || echo "# $i of $#, after $SECONDS s"
        for name in "${@:i:4}"; do
            if [[ ${was_active[$name]-} ]]; then timeout 120 systemctl restart "$name"; else started+=("$name"); fi
        done
        ((${#started[@]})) || continue
        systemctl start --no-block "${started[@]}"
        await 120 past_the_gate "${started[@]}"
        systemctl stop --no-block "${started[@]}"
        systemctl kill --signal=KILL "${started[@]}"
    done 2>/dev/null
}

for name in "${services[@]}"; do
    unit "$name.d/survey.conf" <<<"$(lines '[Service]' X-SandboxCheck=warn)"
done
reload
batch_begin
pass_through "${services[@]}"

# One line a finding of each unit's last report: unit, status, directive, cause, path and message, with tabs between.
journalctl --sync
journalctl --all --since="@$batch_since" --output=json --grep="$REPORT_LINE" | jq --slurp --raw-output '
    map(. + { unit: (.SANDBOX_CHECK_UNIT // .OBJECT_SYSTEMD_UNIT // .UNIT // ._SYSTEMD_UNIT // "unknown") }) | group_by(.unit)[]
    | map(. as $entry | .MESSAGE | (capture("^\\[(?<status>[A-Z]+)\\] (?<name>[^ ]+) +\\((?<directive>[^)]*)\\): (?<text>.*)") // { status: "SUMMARY" })
          | [$entry.unit, .status, .directive // "-", $entry.SANDBOX_CHECK_CODE // .name // "-", $entry.SANDBOX_CHECK_PATH // "-", .text // "-"])
    | unique[] | @tsv' >"$STATE/findings"

findings() { awk -F '\t' -v status="$1" -v unit="${2-}" '$2 == status && (!unit || $1 == unit)' "$STATE/findings"; }

mapfile -t checked < <(findings SUMMARY | cut -f 1)
echo "# ${#services[@]} services, of which ${#checked[@]} reached the gate. The others, mostly because of their conditions:"
comm -23 <(lines "${services[@]}" | sort) <(lines "${checked[@]}" | sort) | sed 's/\.service$//' | xargs | fold -s -w 130 | sed 's/^/#   /'
ok "services were checked" test ${#checked[@]} -gt 0

# ---- Each FAIL against a witness in the same sandbox ----

findings FAIL | sed 's/^/# /'
echo "# $(findings FAIL | cut -f 1 | sort -u | wc -l) services would be refused."
# shellcheck source=tests/guest/survey-witnesses.sh
[[ ${of_release-} ]] || . "$TESTS/guest/survey-witnesses.sh"

# ---- WARNs ----

for name in "${checked[@]}"; do
    ! is_hardened "$name" || hardened+=("$name")
done
for name in "${hardened[@]}"; do findings WARN "$name"; done >"$STATE/warnings"
mapfile -t counts < <(for name in "${hardened[@]}"; do grep -c "^$name" "$STATE/warnings"; done | sort -n)
median=${counts[${#counts[@]} / 2]}

sed 's/^/# /' "$STATE/warnings"
echo "# The WARNs on the ${#hardened[@]} services with three sandbox lines or more, by cause:"
cut -f 4 "$STATE/warnings" | sort | uniq -c | sort -rn | sed 's/^/# /'
echo "# In all $(wc -l <"$STATE/warnings"); for one service, the median is $median and the most is ${counts[-1]}."
ok "the median hardened service has at most one WARN" test "$median" -le 1
