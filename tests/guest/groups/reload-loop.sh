# shellcheck shell=bash
# sweep: bookworm trixie
# seconds: 90
# The manager reloads again and again, for as long as some services take to start.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

oneshot loop-sound.service X-SandboxCheck=yes NoNewPrivileges=yes
oneshot loop-broken.service X-SandboxCheck=yes "$FAILING_SETTING"
reload

while [[ ! -e $STATE/enough ]]; do reload; done &
batch_begin
timeout 300 systemctl start loop-{sound,broken}.service 2>/dev/null
status=$?
: >"$STATE/enough"
wait $!
batch_read loop-{sound,broken}.service
is "the starts come to an end while the reloads go on" "$status" 1
ok "a sound service passes" passed_gate loop-sound.service
ok "a broken one is refused for its own fault" stopped_at_gate loop-broken.service '^\[FAIL\] protect_proc '
