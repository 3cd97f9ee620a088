# shellcheck shell=bash
# boot: own
# seconds: 45
# The Debian package, which "make test" builds from a fresh clone: it installs, gates, upgrades and goes away.

packages=(/opt/package/systemd-sandbox-check_*.deb)
if [[ ! -e ${packages[0]} ]]; then
    fail 'the package is in the guest' 'run this group through "make test GROUP=package"'
    return
fi

needed=$(dpkg-deb --field "${packages[0]}" Depends | grep -oP 'libc6 \(>= \K[^)]+')
if dpkg --compare-versions "$(dpkg-query --show --showformat='${Version}' libc6)" lt "$needed"; then
    skip 'the package' "it was built on a newer Debian than $SUITE"
    return
fi

# Only the package's files are to be there.
find /usr -name '*sandbox-check*' -prune -exec rm -r {} +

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

# A user manager reloads on a signal, which nothing waits for.
eventually() { for _ in {1..30}; do "$@" && return; sleep 0.5; done; return 1; }

ok 'without the package, the broken unit starts' starts broken
ok 'the package installs, with its dependencies met' dpkg --install "${packages[0]}"
ok 'with no reload by hand, the broken unit is refused' refused broken
SCOPE=user ok 'in a running user manager too' eventually refused broken
ok 'the sound unit starts' starts sound
ok 'and was checked' reported sound PASS ProtectSystem
ok 'the catalog is registered' grep -q sandbox <(journalctl --list-catalog)

pid=$(systemctl show --property=MainPID --value sound)
dpkg-deb --raw-extract "${packages[0]}" /tmp/newer
sed -i 's/^Version: .*/&+1/' /tmp/newer/DEBIAN/control
dpkg-deb -Znone --build /tmp/newer /tmp/newer.deb >/dev/null
ok 'a newer package replaces it' dpkg --install /tmp/newer.deb
is 'the running service is left alone' "$(systemctl show --property=MainPID --value sound)" "$pid"
ok 'it starts again afterwards' starts sound
ok 'and is still checked' reported sound PASS ProtectSystem
ok 'the broken unit is still refused' refused broken

ok 'the package is removed' dpkg --remove systemd-sandbox-check
ok 'the sound unit starts without it' starts sound
ok 'so does the broken one' starts broken
SCOPE=user ok 'and that of the user' eventually starts broken
is 'nothing of it is left' "$(find /usr /etc /run/systemd/*generator* /run/*sandbox* -name '*sandbox-check*' 2>/dev/null)" ''
