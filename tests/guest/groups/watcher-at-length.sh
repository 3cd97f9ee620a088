# shellcheck shell=bash
# sweep: bookworm trixie
# boot: own
# seconds: 240
# The watcher across a re-execution, a flood, kills and a reboot, and with bad names and files.
# shellcheck source=tests/guest/lib-watcher.sh
. "$TESTS/guest/lib-watcher.sh"

web=$(watcher www) flood=$(watcher flood.service) units=/etc/systemd/system
property() { systemctl show --property="$2" --value "$1"; }
said() { journalctl --quiet --output=cat --unit="$1" | grep -E -- "$2"; }
drop_in() { unit "$1.service.d/$2" <<<"$(lines '[Service]' "${@:3}")" && reload; }

if ((BOOT == 2)); then
    ok 'the watcher was up before its service' test "$(property "$web" ActiveEnterTimestampMonotonic)" -le "$(property web InactiveExitTimestampMonotonic)"
    prints_no_line 'one for a service of early boot makes no cycle' 'ordering cycle' journalctl --boot --quiet _PID=1
    is 'and runs' "$(systemctl is-active "$(watcher systemd-journald)")" active
    ok 'status is still red' status_is web 1
    tell web 'sync; : </etc/passwd'
    ok 'the record grows' eventually recorded web read=/etc/passwd
    ok 'and has what the last boot added, up to the stop at shutdown' recorded web execute=/bin/uname
    prints_no_line 'the kill is not logged again' '^\[' journalctl --boot --quiet --output=cat --unit=web

    drop_in web waiver.conf X-SandboxCheckIgnore=SystemCallFilter
    ok 'a waiver makes status green' status_is web 0
    rm /run/systemd/system/web.service.d/waiver.conf
    systemctl --quiet disable --now "$web"
    run status >/dev/null
    not_ok 'without its watcher, the service is not listed' printed '^web.service'
    return
fi

servant_unit web ProtectSystem=strict 'SystemCallFilter=~sync' ExecStop=/bin/uname MemoryMax=100M >$units/web.service
servant_unit flood ProtectSystem=strict StateDirectory=flood 'SystemCallFilter=~sync' >$units/flood.service
ln -s web.service $units/www.service
install -d -m 1777 /srv/{cache,shared}
systemctl --quiet enable web "$web" "$(watcher systemd-journald)"

# ---- Names ----

not_ok 'an unknown service is a failure' systemctl start "$(watcher typo)"
ok 'with its reason' eventually said "$(watcher typo)" 'There is no service typo'
is 'and no restart' "$(property "$(watcher typo)" SubState)" failed
is_idle() { [[ ! $(systemctl list-jobs --no-legend) ]]; }
eventually is_idle
prints_no_line 'nor advice to diagnose the watcher' 'too tight' journalctl --unit="$(watcher typo)"
systemctl reset-failed

systemctl start web
ok 'an alias is watched, from the middle of a run' systemctl start "$web"
ok 'a second instance for the same service stands by' systemctl start "$(watcher web)"

# ---- The manager, and the settings ----

systemctl daemon-reexec
drop_in web x.conf ProtectSystem=no
tell web 'touch /srv/cache/a'
ok 'a helper that fails is one FAIL, by the settings of its start' eventually denials_are web 'FAIL ProtectSystem'
ok 'which leaves status green' status_is web 0
systemctl stop "$(watcher web)"

drop_in web x.conf ReadWritePaths=/srv/missing
systemctl restart web
ok 'a start that systemd gives up is red' eventually counts_are web '1 1'
mkdir /srv/missing
systemctl restart web
ok 'until it works' eventually counts_are web '0 1'

tell web 'perl -e "push @a, 1 x 1e6 for 1 .. 200"'
ok 'a kill for lack of memory is red' eventually counts_are web '1 1'
systemctl set-property --runtime web MemoryMax=1G
systemctl start web
ok 'until the limit is raised' eventually counts_are web '0 1'

tell web ': >/var/lib/web/data'
ok 'a lost write is red' eventually counts_are web '1 1'
drop_in web x.conf StateDirectory=web
systemctl restart web
ok 'until the service has a StateDirectory=' eventually counts_are web '0 1'

drop_in web x.conf ReadWritePaths=-/var/lib/web/late
systemctl restart web
tell web :
install -d -o nobody /var/lib/web/late
tell web ': >/var/lib/web/late/data'
ok 'one to a directory that came after the start is red' eventually counts_are web '1 1'
systemctl restart web
ok 'until a restart' eventually counts_are web '0 1'

tell web sync
ok 'a kill is red' eventually counts_are web '1 1'
drop_in web '~diagnose-trial.conf' SystemCallFilter=sync ReadWritePaths=/srv/cache
systemctl restart web
tell web 'sync; : </etc/group'
ok 'a run in a trial is recorded' eventually recorded web call=sync
ok 'but mends nothing' counts_are web '1 1'
rm /run/systemd/system/web.service.d/*
reload
systemctl restart web

# ---- A flood ----

systemctl start "$flood" flood
# shellcheck disable=SC2016
perl -e 'mkdir "/srv/shared/$_" and chmod 0777, "/srv/shared/$_" for 1 .. 1000'
cat >/srv/load.pl <<'PERL'
for (1 .. 12000) {
    my $name = "x" x 200 . $_;
    open(my $allowed, '>', "/var/lib/flood/$name") and unlink "/var/lib/flood/$name";
    open(my $denied, '>', "/srv/shared/" . ($_ % 1000 + 1) . "/$name");
}
PERL
tell flood 'perl /srv/load.pl; sync'
ok 'a kill at the end of a flood is seen' eventually counts_are flood '1 20'
ok 'the journal has only its first causes' test "$(journalctl --quiet --unit=flood --identifier=systemd-sandbox-check-watch | wc -l)" -le 24
ok 'the record has its writes' eventually recorded flood write-below=/var/lib/flood
peak=$(<"/sys/fs/cgroup$(property "$flood" ControlGroup)/memory.peak")
resident=$(awk '$1 == "VmHWM:" { print $2 * 1024 }' "/proc/$(property "$flood" MainPID)/status")
echo "# peak KiB: $((peak >> 10)) for the cgroup, $((resident >> 10)) resident"
ok 'the watcher stays under 32 MiB' test "$peak" -lt $((32 << 20)) -a "$resident" -lt $((32 << 20))

# ---- Its files ----

record=$STORE/flood.service.record
systemctl stop "$flood"
cp $record /tmp/before

# The limit kills it in the middle of the record.
drop_in "${flood%.service}" cut.conf Restart=no
systemctl start "$flood"
prlimit --pid "$(property "$flood" MainPID)" --fsize=500 --core=0
tell flood ': </etc/shells; : </etc/fstab'
ok 'a watcher is killed in mid-write' eventually systemctl --quiet is-failed "$flood"
ok 'with a part written' test -s "$record~"
prints_nothing 'the record has lost nothing' comm -23 <(sort /tmp/before) <(sort $record)
systemctl start "$flood"
tell flood ': </etc/issue'
systemctl stop "$flood"
ok 'and grows again' recorded flood read=/etc/issue

sed -i '1s/=1$/=2/' $record
cp $record /tmp/before
ok 'a record of a newer version stops no watcher' systemctl start "$flood"
tell flood ': </etc/motd'
systemctl stop "$flood"
ok 'it is reported' eventually said flood 'has format version 2'
ok 'and left as it is' cmp /tmp/before $record

reboot_guest
