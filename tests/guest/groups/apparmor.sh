# shellcheck shell=bash
# sweep: trixie
# seconds: 45
# AppArmorProfile=: modes, stacks, and profiles that allow no more than their service needs.

profiles="
profile open flags=(attach_disconnected) { file, network, unix, }
profile open-too flags=(attach_disconnected) { file, network, unix, }
profile killing flags=(attach_disconnected kill) { file, network, unix, }
profile learning flags=(attach_disconnected complain) { file, network, unix, }
profile unaware { /{,usr/}bin/busybox mr, }
profile aware flags=(attach_disconnected) {
    /{,usr/}bin/busybox mr,
    include \"$EXAMPLES/apparmor-rules\"
}"
apparmor_parser --replace <<<"$profiles"

# confined NAME PROFILE [LINE...]
confined() { oneshot "$1.service" X-SandboxCheck=yes "AppArmorProfile=$2" 'ExecStart=/bin/busybox true' "${@:3}"; }

hardening=(
    User=tester ProtectSystem=strict ProtectHome=yes PrivateTmp=yes PrivateDevices=yes ProtectKernelTunables=yes MemoryMax=100M
    'RestrictAddressFamilies=AF_UNIX AF_INET' SystemCallFilter=@system-service IPAddressDeny=any
)
mkdir -p /srv/apparmor-root/bin
cp /bin/busybox /srv/apparmor-root/bin/

confined enforce open
confined kill killing
confined stack 'open//&open-too'
confined added '&open'
confined complain learning
confined mixed 'open//&learning'
confined optional -absent
confined none unconfined
confined hardened aware "${hardening[@]}"
confined own-root aware RootDirectory=/srv/apparmor-root MountAPIVFS=yes
confined sees-all aware ProtectProc=invisible
confined unaware unaware
confined unaware-warn unaware X-SandboxCheck=warn
reload
pause_monitor
started=(enforce kill stack added complain mixed optional none hardened own-root unaware-warn)
start_all "${started[@]}" sees-all unaware

for name in "${started[@]}"; do ok "$name starts" outcome_is "$name" started; done
for name in enforce kill stack added hardened own-root; do ok "$name gives PASS" reported $name PASS AppArmorProfile; done
for name in complain mixed optional; do ok "$name gives WARN" reported $name WARN AppArmorProfile; done
for name in complain mixed optional none; do not_ok "$name gives no PASS" reported $name PASS AppArmorProfile; done

for directive in ProtectSystem PrivateDevices MemoryMax SystemCallFilter; do
    ok "the example's rules let $directive be checked" reported hardened PASS $directive
done
ok "IPAddressDeny says that the profile is in the way" reported hardened WARN IPAddressDeny 'may not open the IP socket'
ok "the profile's denial is not taken for ProtectProc's" reported sees-all WARN ProtectProc 'PID 1 cannot be tried'

oneshot other-stack.service 'AppArmorProfile=open-too//&killing' "ExecStartPre=$(probe_command enforce | xargs)" 'ExecStart=/bin/busybox true'
ok "a stack of other profiles is refused" refused other-stack
ok "though one's name starts with the wanted one" reported other-stack FAIL AppArmorProfile

ok "a profile without the rules is refused" outcome_is unaware refused
is "check predicts that" "$(run check unaware)" 2
ok "and blames the policy" printed 'AppArmor or SELinux policy must let it read the plan'

# Ubuntu lets a user make a user namespace, and denies every capability in it. So does this profile, without Ubuntu's kernel.
if ((SYSTEMD_VERSION >= 257)); then
    restricted='abi <abi/4.0>,
profile restricted flags=(attach_disconnected) { deny capability, file, network, unix, signal, ptrace, dbus, userns, }'
    apparmor_parser --replace <<<"$restricted"
    lines '[Service]' AppArmorProfile=restricted | unit user@1000.service.d/restricted.conf
    reload
    start_user_manager
    export SCOPE=user

    oneshot home.service X-SandboxCheck=yes ProtectHome=yes
    oneshot home-bare.service X-SandboxCheck=no ProtectHome=yes 'ExecStart=/bin/ls -d /home/tester/.profile'
    oneshot hostname.service X-SandboxCheck=yes ProtectHostname=yes
    oneshot hostname-bare.service X-SandboxCheck=no ProtectHostname=yes 'ExecStart=/bin/grep -E ^Seccomp:.0 /proc/self/status'
    oneshot namespaces.service X-SandboxCheck=yes RestrictNamespaces=yes
    reload
    oneshot namespaces-bare.service "ExecStartPre=$(probe_command namespaces | xargs)"
    start_all home{,-bare} hostname{,-bare} namespaces

    ok "a restricted user's service sees the home in spite of ProtectHome=" outcome_is home-bare started
    ok "and is refused for that" reported home FAIL ProtectHome 'unprivileged user namespaces'
    ok "ProtectHostname= loads no filter there" outcome_is hostname-bare started
    ok "and the FAIL names the namespace" reported hostname FAIL ProtectHostname 'unprivileged user namespaces'
    not_ok "not the kernel's seccomp" reported hostname FAIL ProtectHostname CONFIG_SECCOMP
    ok "RestrictNamespaces= holds there" reported namespaces PASS RestrictNamespaces
    ok "and the restriction alone is not taken for it" refused namespaces-bare
    ok "but is a FAIL" reported namespaces-bare FAIL RestrictNamespaces

    unset SCOPE
    systemctl stop user@1000.service
    apparmor_parser --remove <<<"$restricted"
fi

apparmor_parser --remove <<<"$profiles"
rm -r /srv/apparmor-root
