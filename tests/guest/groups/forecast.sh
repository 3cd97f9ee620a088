# shellcheck shell=bash
# sweep: bookworm trixie
# seconds: 150
# boot: own
# "status" and the journal predict the refusals that the settings decide, and no others. The cases are in cases/forecast.table.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

mkdir -p /srv/f/{a,b,open,mine,sub/own,flat,deep/tmp,tree/{usr,opt}}
chmod 777 /srv/f/open
chown tester /srv/f/{mine,sub/own}
ln -s open /srv/f/link
ln -s usr/{bin,lib,lib64} /srv/f/tree/
mount -t tmpfs -o noexec tmpfs /srv/f/flat
mount -t tmpfs tmpfs /srv/f/deep/tmp
touch /run/forecast-ipc
unshare --ipc=/run/forecast-ipc true
mkfifo /run/forecast-fifo
exec {writer}<>/run/forecast-fifo
lines '[Slice]' IPAddressAllow=localhost | unit forecast.slice

names=()
declare -A wanted described
while IFS='|' read -r outcome settings; do
    [[ $outcome && $outcome != \#* ]] || continue
    IFS=';' read -ra each <<<"$settings"
    name=f${#names[@]}.service
    names+=("$name")
    wanted[$name]=$outcome described[$name]=$settings
    unit "$name" <<<"$(lines '[Service]' Type=oneshot ExecStart=/bin/true X-SandboxCheck=yes "${each[@]}")"
done <"$TESTS/guest/cases/forecast.table"
reload
ok "the monitor finishes its forecast" await 120 monitor_is_idle
timeout 30 journalctl --sync

expected_refusals() { jq -r '.units[] | select(.notes["would-be-refused"]) | .unit' | sort; }
by_status=$(systemd-sandbox-check status --json | expected_refusals)
is "the journal predicts the same as status" \
    "$(journalctl --quiet --output=cat MESSAGE_ID=d5b2e7f1406c4a839e0b6c7a28f13d59 | cut -d ' ' -f 5 | sort -u)" "$by_status"

# A unit without a probe is refused before any command, so its report has to tell.
went() { if [[ $2 == started ]]; then outcome_is "$1" started; else ! outcome_is "$1" started && reported "$1" FAIL '.*'; fi; }

start_all "${names[@]}"
for name in "${names[@]}"; do
    outcome=started
    [[ $'\n'$by_status$'\n' != *$'\n'$name$'\n'* ]] || outcome=refused
    [[ ${wanted[$name]} == either ]] || is "forecast: ${described[$name]}" "$outcome" "${wanted[$name]}"
    ok "$outcome as forecast: ${described[$name]}" went "$name" "$outcome"
done
exec {writer}>&-

start_user_manager
export SCOPE=user
oneshot packets.service X-SandboxCheck=yes IPAddressDeny=any
oneshot home.service X-SandboxCheck=yes ProtectHome=read-only
oneshot sound.service X-SandboxCheck=yes ProtectHome=read-only PrivateUsers=yes
reload
by_status=$(as_tester systemd-sandbox-check --user status --json | expected_refusals)
is "a user's services are refused as forecast" \
    "$(for name in home packets sound; do starts $name 2>/dev/null || echo $name.service; done)" "$by_status"
ok "and one of them is" grep -x packets.service <<<"$by_status"
