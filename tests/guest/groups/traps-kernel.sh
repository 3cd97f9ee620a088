# shellcheck shell=bash
# append: cgroup_disable=memory SYSTEMD_SECCOMP=0 sysctl.kernel.unprivileged_userns_clone=0 lsm=capability
# seconds: 20
# Directives that the host skips. The four handicaps do not affect each other, so they share a boot.

# shellcheck source=/dev/null
. "$TESTS/guest/lib-cases.sh"

run_cases traps-kernel
start_user_manager
SCOPE=user run_cases traps-kernel-user
