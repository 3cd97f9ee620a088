# shellcheck shell=bash
# suites: bookworm
# boot: own
# seconds: 45
# The packages, which "make test" builds from git: each installs, gates, is replaced and goes away.
# shellcheck source=tests/guest/lib-package.sh
. "$TESTS/guest/lib-package.sh"

prepare_for_packages || return

# The guest's RPM database is empty, so it knows of no dependency.
if command -v rpm >/dev/null; then
    install=(rpm --upgrade --nodeps --replacepkgs /opt/package/new.rpm) remove=(rpm --erase systemd-sandbox-check)
else
    install=(dpkg --install /opt/package/new.deb) remove=(dpkg --remove systemd-sandbox-check)
fi

unit sound.service <<'UNIT'
[Service]
X-SandboxCheck=yes
ExecStart=/bin/sleep infinity
ProtectSystem=strict
NoExecPaths=/srv
TemporaryFileSystem=/run
UNIT
for scope in system user; do
    SCOPE=$scope unit broken.service <<'UNIT'
[Service]
X-SandboxCheck=yes
Type=oneshot
ExecStart=/bin/true
NoNewPrivileges=yess
UNIT
done
reload
start_user_manager

ok 'without the package, the broken unit starts' starts broken
ok "the package installs with ${install[0]}" "${install[@]}"
ok 'with no reload by hand, the broken unit is refused' refused broken
SCOPE=user ok 'in a running user manager too' eventually refused broken
ok 'the sound unit starts' starts sound
ok 'and was checked' reported sound PASS ProtectSystem
ok 'the catalog is registered' grep -q sandbox <(journalctl --list-catalog)

pid=$(systemctl show --property=MainPID --value sound)
ok 'the package replaces itself' "${install[@]}"
is 'the running service is left alone' "$(systemctl show --property=MainPID --value sound)" "$pid"
ok 'it starts again afterwards' starts sound
ok 'and is still checked' reported sound PASS ProtectSystem
ok 'the broken unit is still refused' refused broken

ok 'the package is removed' "${remove[@]}"
ok 'the sound unit starts without it' starts sound
ok 'so does the broken one' starts broken
SCOPE=user ok 'and that of the user' eventually starts broken
is 'nothing of it is left' "$(find /usr /etc /run/systemd/*generator* /run/*sandbox* -name '*sandbox-check*' 2>/dev/null)" ''
