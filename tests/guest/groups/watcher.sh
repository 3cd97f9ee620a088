# shellcheck shell=bash
# seconds: 55
# The watcher: it logs each cause once, and "status" is red from a kill or a lost write until that is mended.
# shellcheck source=tests/guest/lib-watcher.sh
. "$TESTS/guest/lib-watcher.sh"

name=my-servant@a-b watcher=$(watcher $name)
drop_in() { unit my-servant@.service.d/x.conf <<<"$(lines '[Service]' "$@")" && reload; }

unit my-servant@.service <<<"$(servant_unit $name ProtectSystem=strict 'SystemCallFilter=~sync')"
install -d -m 1777 /srv/cache
ok 'the watcher starts before its service' starts "$watcher"
ok 'from behind the gate' reported "$watcher" PASS SystemCallFilter
systemctl start $name

tell $name ': >/srv/cache/a; : >/srv/cache/b; : </etc/hostname'
ok 'a handled denial is a WARN, under the service' eventually denials_are $name 'WARN ProtectSystem'
is 'status is green, though the service has no gate' "$(run status $name)" 0
ok 'and shows the denial with its line and fix' printed '^\[WARN\] protect_system .*/srv/cache/a.*my-servant@.service:2.*ReadWritePaths=/srv/cache'

tell $name "sync; : >/var/lib/$name/data"
logged=('WARN ProtectSystem' 'FAIL SystemCallFilter' 'FAIL ProtectSystem')
ok 'a kill and a lost write are FAILs' eventually denials_are $name "${logged[@]}"
ok 'with the fields of a finding' gave $name.service FAIL call-filtered
ok 'both stand' eventually counts_are $name '2 1'
is 'plain status is red, and lists the service' \
    "$(run status --json) $(jq -c ".units[] | select(.unit == \"$name.service\") | [.gated, .denials.fail, .denials.warn, (.notes | keys)]" "$out")" \
    '1 [false,2,1,["denial-handled","denied"]]'
ok 'the metrics tell another user too' grep "_denials{unit=\"$name.service\",status=\"FAIL\".* 2\$" \
    <(as_journal_reader systemd-sandbox-check status --output=prometheus $name)

drop_in SystemCallFilter=sync ReadWritePaths=/var/lib/$name
systemctl restart "$watcher"
tell $name 'sync; : >/srv/cache/c'
is 'a fix that the service does not run with leaves it red, also for a new watcher' "$(run status $name)" 1

systemctl restart $name
ok 'a restart with the fix mends both' eventually counts_are $name '0 1'
is 'so status is green' "$(run status $name)" 0
tell $name ": >/var/lib/$name/data"
systemctl reload $name
systemctl stop $name "$watcher"
ok 'nothing was logged twice' denials_are $name "${logged[@]}"

for line in seen=reload seen=stop user=65534 call=openat read=/etc/hostname "write=/var/lib/$name/data" execute=/bin/bash; do
    ok "the record has $line" recorded $name "$line"
done
is 'it is for root alone' "$(stat --format='%a %U' $STORE $STORE/$name.service.record | xargs)" '700 root 600 root'
rm -r $STORE /srv/cache /var/lib/{servants,$name}
