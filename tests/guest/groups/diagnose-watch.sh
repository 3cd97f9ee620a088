# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# sweep: bookworm trixie
# seconds: 45
# "diagnose" without --restart, and on a user's service.

# shellcheck source=tests/guest/lib-diagnose.sh
. "$TESTS/guest/lib-diagnose.sh"

strict daemon 'ExecStart=/bin/sleep 1d' "ExecReload=$(script "echo >$D/a/file")" "ExecStop=$(script "echo >$D/b/file")"
strict unmade Type=oneshot ReadWritePaths=$D/missing ExecStart=/bin/true
strict careless Type=oneshot "ExecStart=$(script "echo >$D/a/file; echo >$D/b/file; exit 0")"
strict idle ExecStart=/bin/true
ln -s daemon.service /run/systemd/system/alias.service
ln -s /dev/null /run/systemd/system/masked.service
reload
systemctl start daemon
systemctl start unmade 2>/dev/null

is "ExecReload= is watched, also by an alias" "$(diagnosed alias -- systemctl reload daemon)" '1: FAIL ProtectSystem:2 a, fix=a, proved=false'

systemd-sandbox-check diagnose --json daemon >"$out" 2>"$out.err" &
await 120 grep -q '^Watching daemon.service' "$out.err"
kill -INT $!
wait $!
is "Ctrl-C ends a watch with its report" "$?: $(outcome)" '0: PASS -, fix=null, proved=false'

touch /run/systemd/system/daemon.service
reload
is "--duration ends the command, and an older process is pointed out" "$(diagnosed --duration=1 daemon -- sleep 1d)" \
    '0: WARN older-settings, WARN not-all-seen, fix=null, proved=false'

touch /run/systemd/system/daemon.service
is "ExecStop= is watched, and a reload that is due is pointed out" "$(diagnosed daemon -- systemctl stop daemon)" \
    '1: WARN needs-reload, FAIL ProtectSystem:2 b, fix=b, proved=false'

is "of two denials before a failed command, either may be the cause" "$(diagnosed careless -- sh -c 'systemctl start careless; exit 1')" \
    '1: WARN fix-not-proved, FAIL ProtectSystem:2 a, FAIL ProtectSystem:2 b, fix=a+b, proved=false'

is "a service that never ran gets no PASS" "$(diagnosed idle)" '0: WARN not-all-seen, fix=null, proved=false'
is "the records of a failed start are enough" "$(diagnose unmade) $(jq -r '.units[0].findings[-1] | "\(.status) \(.directive):\(.line)"' "$out")" \
    '1 FAIL ReadWritePaths:4'
untraced() { setpriv --bounding-set=-bpf,-perfmon,-sys_admin systemd-sandbox-check diagnose --json "$@" >"$out" 2>/dev/null; echo "$?: $(outcome)"; }
is "they are without the tracer too" "$(untraced unmade | cut -d , -f 1-3)" '1: WARN not-all-seen, WARN not-all-seen, FAIL ReadWritePaths:4 missing'
is "and if they prove nothing, the job was not done" "$(untraced idle -- systemctl start idle)" '2: WARN not-all-seen, fix=null, proved=false'

is "a masked service is an error" "$(diagnose masked) $(<"$out.err")" '2 masked.service is masked.'
rm /run/systemd/system/{alias,masked}.service

start_user_manager
export SCOPE=user
unit mine.service <<<"$(lines '[Service]' Type=oneshot SystemCallFilter=~uname:EPERM ExecStart=/bin/uname)"
reload

is "a user's service is pointed to" "$(diagnose mine) $(<"$out.err")" \
    '2 mine.service is a user'\''s service. Run "systemd-sandbox-check diagnose --user --machine=tester@ mine.service".'
# shellcheck disable=SC2016
is "root proves its fix" "$(diagnosed --user --restart mine -- sh -c 'id -u; stat -c %U /run/user/1000/systemd/user/mine.service.d/*')" \
    '1: PASS -, FAIL SystemCallFilter:3, fix=, proved=true'
is "the command runs as root, and the drop-in is the user's" "$(grep -xE '[0-9]+|tester|root' "$out.err" | xargs)" '0 tester'
is "it is put back" "$(condition mine)" inactive
prints_nothing "root has left nothing in the user's directory" find /run/user/1000 -user root
is "--machine names the user" "$(diagnosed --user -M tester@.host mine -- setpriv --reuid=1000 env XDG_RUNTIME_DIR=/run/user/1000 systemctl --user start mine)" \
    '1: FAIL SystemCallFilter:3, fix=, proved=false'
mkdir $D/roots
as_tester ln -s $D/roots /run/user/1000/systemd/user/mine.service.d
is "a link there does not lend the user root's rights" "$(diagnose --user --restart mine) $(grep -c 'Cannot write .*Permission denied' "$out.err")" '2 1'
rm /run/user/1000/systemd/user/mine.service.d

as_tester mkdir /home/tester/{data,logs}
unit home.service <<<"$(lines '[Service]' Type=oneshot PrivateUsers=yes ReadOnlyPaths=%h ReadWritePaths=%h/logs 'ExecStart=/bin/mkdir %h/data/new')"
reload
is "specifiers are the user's" "$(SUDO_UID=1000 diagnosed --user --restart home)" '1: PASS -, FAIL ReadOnlyPaths:4, fix=, proved=true'
rm -r /home/tester/{data,logs}
unset SCOPE

rm -r $D
