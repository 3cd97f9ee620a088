# shellcheck shell=bash
# seconds: 45
# Written but not loaded, and loaded but defeated: more cases of each kind of trap. They are in cases/dropped-lines.cases.

# shellcheck source=/dev/null
. "$TESTS/guest/lib-cases.sh"

mkdir /srv/tree
touch /home/tester/key
unit open.slice <<<$'[Slice]\nIPAddressAllow=any'
run_cases dropped-lines
not_ok "a path that ProtectSystem= exempts gets no WARN" reported trap-exempt-path-made-noexec WARN ProtectSystem /dev/shm

# Each twin has the fix that its trap's WARN gives.
witness="$TESTS/guest/witness reads /home/tester/key"
gated=(X-SandboxCheck=yes ProtectHome=yes)
works() { oneshot "$1.service" "StandardOutput=append:/run/witnessed/$1.service" StandardError=journal "${@:2}"; }
mkdir -m 777 /run/witnessed

works first-step "${gated[@]}" "ExecStart=+$witness" "ExecStart=$witness"
works first-step-bare X-SandboxCheck=no ProtectHome=yes "ExecStart=+$witness" "ExecStart=$witness"
works family "${gated[@]}" '[Unit]' Wants=family@a.service After=family@a.service '[Service]'
works family@ "ExecStart=$witness" StandardOutput=append:/run/witnessed/family.service
works fixed-family '[Unit]' Wants=fixed-family@a.service After=fixed-family@a.service '[Service]'
works fixed-family@ "${gated[@]}" "ExecStart=$witness" StandardOutput=append:/run/witnessed/fixed-family.service
works beside "${gated[@]}"
works beside@ "ExecStart=$witness"
works client "${gated[@]}" 'ExecStart=systemctl start worker.service'
works worker "ExecStart=$witness"
works fixed-client 'ExecStart=systemctl start fixed-worker.service'
works fixed-worker "${gated[@]}" "ExecStart=$witness"
limited=(X-SandboxCheck=yes MemoryMax=200M) unlimited="$TESTS/guest/witness has_no_memory_limit"
works scope "${limited[@]}" "ExecStart=systemd-run --quiet --scope $unlimited"
works session "${limited[@]}" "ExecStart=su tester -c '$unlimited'"
works staying "${limited[@]}" User=tester "ExecStart=$unlimited"
reload
start_user_manager
start_all beside scope session staying first-step{,-bare}.service {,fixed-}family.service {,fixed-}client.service

ok "one ExecStart=+ among others is a WARN" reported first-step WARN ExecStart 'the \+ prefix runs this command'
ok "and only that command gets out" witnessed first-step $'BREACH\nHELD'
ok "as it does without the gate" witnessed first-step-bare $'BREACH\nHELD'
ok "a unit that stands for its instances gets a WARN" reported family WARN ExecStart 'only runs "true"'
ok "whose instance does get out" witnessed family BREACH
ok "and does not with the lines in the template" witnessed fixed-family HELD
ok "a template beside it is sign enough" reported beside WARN ExecStart 'only runs "true"'
is "check passes it" "$(run check beside)" 0
ok "with the same WARN" printed 'WARN.*only runs "true"'
ok "a unit that has another started gets a WARN" reported client WARN ExecStart 'holds only systemctl'
ok "which does get out" witnessed worker BREACH
ok "and does not with the lines in its own unit" witnessed fixed-worker HELD
for twin in fixed-family@a fixed-worker; do
    ok "$twin is checked" reported "$twin" PASS ProtectHome
    not_ok "and gets no such WARN" reported "$twin" WARN ExecStart
done

for name in scope session; do
    ok "a command that moves to a $name gets a WARN" reported $name WARN ExecStart 'moves the workload .* MemoryMax= does not apply'
    ok "and has no limit there" witnessed $name BREACH
done
ok "run directly, it has the limit" witnessed staying HELD
not_ok "and gets no WARN" reported staying WARN ExecStart

rm -rf /srv/tree /var/lib/executable-state /home/tester/key /run/witnessed
