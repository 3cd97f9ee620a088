# shellcheck shell=bash
# seconds: 10
# `systemctl set-property` changes limits without running the generator. The next start is judged by the new values.

unit limits.service <<'END'
[Service]
X-SandboxCheck=yes
Type=oneshot
RemainAfterExit=yes
MemoryMax=100M
MemoryHigh=90M
TasksMax=20
CPUWeight=50
ExecStart=/bin/true
END
reload
pause_monitor
ok "the unit starts with its own limits" starts limits
mapfile -t probe < <(probe_command limits.service)

systemctl set-property --runtime limits MemoryMax=200M MemoryHigh=180M TasksMax=37 CPUWeight=73 IOWeight=61
ok "it starts right after set-property" starts limits
for directive in MemoryMax MemoryHigh; do
    ok "$directive passes" reported limits PASS $directive
done
ok "TasksMax passes with its new value" reported limits PASS TasksMax 37
ok "CPUWeight passes with its new value" reported limits PASS CPUWeight 73
ok "IOWeight, which only set-property declared, passes" reported limits PASS IOWeight 61

unit old-limits.service <<END
[Service]
Type=oneshot
MemoryMax=100M
MemoryHigh=90M
TasksMax=20
CPUWeight=50
ExecStartPre=${probe[*]}
ExecStart=/bin/true
END
ok "the old limits no longer satisfy the plan" refused old-limits
for directive in MemoryMax MemoryHigh TasksMax CPUWeight IOWeight; do
    ok "$directive fails under the old limits" reported old-limits FAIL $directive
done

rm -r /run/systemd/system.control/limits.service.d
