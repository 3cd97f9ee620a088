# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out, and harden_daemon $exposure
# suites: trixie-servers
# sweep: trixie
# boot: own
# seconds: 700
# Part of "make survey": the daemons that must score under 3.0, some more, and those that "harden" must decline.
# shellcheck source=tests/guest/lib-harden-daemons.sh
. "$TESTS/guest/lib-harden-daemons.sh"

for name in nginx haproxy postgresql:postgresql@17-main prometheus-node-exporter; do
    harden_daemon "${name%:*}" "${name#*:}"
    ok "${name%:*} scores under 3.0" test "$exposure" -lt 30
    is "${name%:*} has no WARN from its gate" "$n_warnings" 0
done
for name in apache2 beanstalkd named cups dovecot; do harden_daemon $name; done

for name in ssh cron atd; do
    systemctl start $name
    systemd-sandbox-check harden --apply --json $name -- true >"$out" 2>/dev/null
    is "$name is declined" "$? $(findings_of | cut -d ' ' -f 1-2)" '2 WARN sandbox-passed-on'
done

ssh-keygen -q -N '' -f /tmp/key
install -D -o tester /tmp/key.pub ~tester/.ssh/authorized_keys
echo 'tester ALL=NOPASSWD: ALL' >/etc/sudoers.d/tester
ok "a login can still use sudo, mount and write anywhere" ssh -i /tmp/key -o StrictHostKeyChecking=no tester@localhost \
    'touch ~/a /tmp/a && sudo touch /usr/a && sudo mount -t tmpfs none /mnt && unshare --user true'
