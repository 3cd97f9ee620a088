# shellcheck shell=bash
# suites: bookworm
# append: systemd.unified_cgroup_hierarchy=0
# seconds: 15
# A host on cgroup v1, which later versions of systemd no longer support.

# shellcheck source=/dev/null
. "$TESTS/guest/lib-cases.sh"

unit unlimited.slice <<<$'[Slice]\nDisableControllers=memory'
run_cases traps-cgroup-v1
ok "a limit that v1 has is tested" reported twin-high-memory PASS MemoryMax
ok "so is the number of tasks" reported twin-high-memory PASS TasksMax
