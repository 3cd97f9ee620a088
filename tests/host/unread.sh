#!/bin/bash
# Files with sandbox lines that lie beside a unit, and that systemd does not read.
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

etc=image/etc/systemd/system lib=image/usr/lib/systemd/system
begin() {
    rm -rf image
    service "$lib/${1:-web.service}" "${@:2}"
}
# shellcheck disable=SC2016 # jq's variable
unread() { found '"\(.status) \(.code) \($file):\(.line)"' "$@"; }
in_image() { unread --root=image "${1:-web.service}"; }

for file in $etc/web.service.d/{hardening,x.cnf,x.CONF,x.conf.txt,'x.conf ',.x.conf,override.service,x.conf.bak,x.conf.disabled,x.conf.j2} \
    $etc/web.service.d/sub/x.conf $etc/service.d/hardening $etc/web.service.d \
    $etc/{web.d,web.conf.d,web.service.D,web.services.d,web.service.conf.d,web.service.wants,Web.service.d,.web.service.d,web}/x.conf \
    $etc/{web@.service.d,'w*.service.d',services.d,web.timer.d,web.socket.d}/x.conf $etc/web.{conf,service.conf,service.new,sevice,timer} \
    image/etc/systemd/{,user/}web.service.d/x.conf $lib/web.service.dpkg-dist \
    $etc/multi-user.target.wants/web.service{,.d/x.conf} "$etc/web.service.d/.#override.conf5f2a"; do
    begin
    put "$file" ProtectSystem=full
    is "${file#image}" "$(in_image)" "0 WARN unread-file $file:2"
done

for file in $etc/{web.service.d,service.d}/x.conf $etc/web.{sh,md,example.service,example.service.bak} $etc/{web2,other}.service.d/x.conf \
    $lib/web.service{~,.bak,.dpkg-old,.rpmsave,.20261201} $etc/web.service.d/.x.conf.swp $etc/web.service.wants/other.service; do
    begin
    put "$file" ProtectSystem=full
    is "not ${file#image}" "$(in_image)" 0
done

# warns DESCRIPTION FILE [UNIT]
warns() { is "$1" "$(in_image "${3-}")" "0 WARN unread-file $2"; }

begin nginx.service
put $etc/ngnix.service.d/x.conf PrivateTmp=yes
warns "a misspelt directory" $etc/ngnix.service.d/x.conf:2 nginx
service $lib/ngnix.service
is "unless it is another service's" "$(in_image nginx)" 0

begin ssh.service '[Install]' Alias=remote.service
put $etc/remote.service.d/x.conf PrivateTmp=yes
warns "the directory of an alias that is not installed" $etc/remote.service.d/x.conf:2 ssh
ln -s /usr/lib/systemd/system/ssh.service $etc/remote.service
is "and of one that is" "$(in_image ssh)" 0

begin db@.service
put $etc/db.service.d/x.conf PrivateTmp=yes
warns "an instance does not read the directory without the @" $etc/db.service.d/x.conf:2 db@main

begin
put image/etc/systemd/user/web.service.d/x.conf PrivateTmp=yes
service image/usr/lib/systemd/user/web.service
is "a user service of the same name has its own drop-ins" "$(in_image)" 0

begin
put $etc/service.d/override.conf PrivateTmp=yes LimitNOFILE=5
put $etc/web.service.d/override.conf Nice=5
warns "a drop-in that another of its name hides" $etc/service.d/override.conf:2
ok "which is named" printed 'because [^ ]*/web.service.d/override.conf takes its place, so PrivateTmp= has no effect'
put $etc/web.service.d/override.conf PrivateTmp=no
is "unless that decides otherwise" "$(in_image)" 0
ln -sf /dev/null $etc/web.service.d/override.conf
warns "a masked one" $etc/service.d/override.conf:2

begin web.service User=web ProtectHome=yes
service $etc/web.service
warns "a main file that an old copy hides" $lib/web.service:4
begin db@.service ProtectHome=yes
service $etc/db@main.service
warns "a template that an instance's file hides" $lib/db@.service:3 db@main

begin
put $etc/web.service.d/x.conf ProtectSystem=full
put $etc/web.service.d/x.conf.dpkg-old ProtectHome=yes
put $etc/web.service.d/copy ProtectSystem=yes PrivateTmp=no Environment=A=b
printf '[main]\nUser=web\n' >$etc/web.conf
printf '[Socket]\nListenStream=80\nIPAddressDeny=any\n' >$etc/web.socket
is "what is old, in force, off, or not for a service is no loss" "$(in_image)" 0

put $etc/web.service.d/copy ProtectSystem=strict
warns "a stricter value is" $etc/web.service.d/copy:2
put $etc/web.service.d/copy ReadWritePaths= CapabilityBoundingSet=
warns "as is an empty set of capabilities" $etc/web.service.d/copy:3

begin
put $etc/web.service.d/gate PrivateTmp=yes X-SandboxCheck=yes
is "an unread opt-in has its own code" "$(in_image)" "0 WARN unread-opt-in $etc/web.service.d/gate:3"
put $etc/web.service.d/gate X-SandboxCheckRequire=PrivateTmp
is "as has a requirement" "$(in_image)" "0 WARN unread-opt-in $etc/web.service.d/gate:2"
put $etc/web.service.d/gate X-SandboxCheck=warn
service $lib/web.service X-SandboxCheck=yes
is "but not an opt-in that asks for less" "$(in_image)" 0

put alone/service.d/baseline X-SandboxCheck=yes
is "one that is meant for all services, with none at hand" "$(unread alone)" "0 WARN unread-opt-in alone/service.d/baseline:2"

service repo/web.service
put repo/web.service.d/hardening ProtectSystem=full
put repo/web.service.d/x.conf.j2 ProtectHome=yes
service repo/web.service.in PrivateTmp=yes
service installed/web.service PrivateDevices=yes
for operand in repo repo/web.service repo/web.service.d/hardening; do
    is "in a repository, sources and installed copies do not count: $operand" "$(unread $operand)" \
        "0 WARN unread-file repo/web.service.d/hardening:2"
done
put repo/web.service.d/waiver.conf "X-SandboxCheckIgnore=unread-file:$work/repo/web.service.d/hardening"
is "one file can be waived" "$(run lint --fail-on-warn repo/web.service)" 0
