# shellcheck shell=bash
# append: security=selinux
# sweep: trixie
# seconds: 45
# SELinuxContext= on a host that enforces a policy, cases/selinux.cil.

# labelled NAME CONTEXT [LINE]: the service itself says which label it got.
labelled() { oneshot "$1.service" X-SandboxCheck=yes "SELinuxContext=$2" "ExecStart=/bin/cp /proc/self/attr/current /tmp/$1.label" "${@:3}"; }

label_of() { tr -d '\0' <"/tmp/$1.label"; }

prefix=system_u:system_r

if ((BOOT == 1)); then
    labelled no-policy $prefix:service_t:s0
    reload
    ok "with no policy loaded, the start is refused" refused no-policy
    ok "and the report says to load one" reported no-policy FAIL SELinuxContext 'Load the policy'

    mkdir -p /etc/selinux/test/{policy,contexts/files}
    printf 'SELINUX=enforcing\nSELINUXTYPE=test\n' >/etc/selinux/config
    echo '<busconfig/>' >/etc/selinux/test/contexts/dbus_contexts
    secilc --policyvers=33 --output=/etc/selinux/test/policy/policy.33 \
        --filecontext=/etc/selinux/test/contexts/files/file_contexts "$TESTS/guest/cases/selinux.cil"
    reboot_guest
fi

is "the policy is enforced" "$(</sys/fs/selinux/enforce)" 1

labelled as-root $prefix:service_t:s0
labelled as-user $prefix:service_t:s0 User=tester
labelled alias $prefix:alias_t:s0
labelled range $prefix:service_t:s0-s0
labelled categories $prefix:service_t:s0:c0,c1,c2
labelled permissive $prefix:permissive_t:s0
labelled optional -$prefix:absent_t:s0
labelled confined $prefix:confined_t:s0
reload
pause_monitor

for name in as-root as-user alias range categories; do
    ok "$name starts" starts $name
    ok "$name passes, with the label that the service has" reported $name PASS SELinuxContext "is $(label_of $name)\$"
done
is "the kernel spells a label its own way" "$(label_of categories)" $prefix:service_t:s0:c0.c2

for name in as-root as-user; do
    for lacking in '' $prefix:service_t:s0:c1; do
        oneshot "without-$name${lacking:+-category}.service" "$(grep ^User= /run/systemd/system/$name.service)" \
            "SELinuxContext=$lacking" "ExecStartPre=$(probe_command $name | xargs)"
        ok "$name is refused under ${lacking:-no label}" refused "without-$name${lacking:+-category}"
        ok "$name fails under ${lacking:-no label}" reported "without-$name${lacking:+-category}" FAIL SELinuxContext
    done
done

ok "a permissive domain starts" starts permissive
ok "a permissive domain gives WARN" reported permissive WARN SELinuxContext 'permissive_t is a permissive domain'
not_ok "a permissive domain gives no PASS" reported permissive PASS SELinuxContext

ok "an optional label that the policy lacks starts" starts optional
ok "an optional label that the policy lacks gives WARN" reported optional WARN SELinuxContext 'not applied'

is "check predicts that a domain does not let the probe in" "$(run check confined)" 2
ok "and says that the gate could not work" printed 'the gate could not either'

echo 0 >/sys/fs/selinux/enforce
ok "on a permissive host the service starts" starts as-root
ok "a permissive host gives WARN" reported as-root WARN SELinuxContext 'permissive mode'
not_ok "a permissive host gives no PASS" reported as-root PASS SELinuxContext
echo 1 >/sys/fs/selinux/enforce
