#!/bin/bash
# What lint takes (folders, images, drop-ins, other units) and what it gives (places, SARIF, exit statuses).
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

# shellcheck disable=SC2016 # jq's variables
places() { found '"\($unit) \(.directive) \($file):\(.line)"' "$@"; }

# ---- Folders ----

service repo/a.service PrivateTmp=ys
service repo/deep/er/b.service.j2 ProtectHome=ys
service repo/c.service
put repo/c.service.d/x.conf ProtectClock=ys
put repo/elsewhere.service.d/x.conf PrivateIPC=ys
put repo/files/hardening.conf PrivateDevices=ys
service repo/.git/hidden.service PrivateTmp=ys
printf '[Timer]\nOnCalendar=daily\n' >repo/a.timer
printf 'PrivateTmp=ys\n' | tee repo/app.conf >repo/README
: >repo/masked.service
mkdir repo/multi-user.target.wants
ln -s /dev/null repo/null.service
ln -s a.service repo/alias.service
ln -s nothing.service repo/dangling.service
ln -s ../a.service repo/multi-user.target.wants/
ln -s .. repo/deep/loop

everything='1 a.service PrivateTmp repo/a.service:3, c.service ProtectClock repo/c.service.d/x.conf:2, b.service ProtectHome repo/deep/er/b.service.j2:3,'
everything+=' elsewhere.service PrivateIPC repo/elsewhere.service.d/x.conf:2, hardening.conf PrivateDevices repo/files/hardening.conf:2'
is "a folder gives each of its units and drop-ins once" "$(places repo)" "$everything"
is "however it is written" "$(places ./repo//)" "$everything"
is "a unit that is named twice is judged once" "$(places repo/c.service repo/c.service.d/x.conf repo/c.service.d)" \
    "1 c.service ProtectClock repo/c.service.d/x.conf:2"
service installed/repo.service
is "a bare word is a service before it is a folder" "$(places repo) $(judged)" "0 repo.service"
rm installed/repo.service

deep=$(printf 'd/%.0s' {1..300})
service "nested/$deep/a.service" PrivateTmp=ys
is "a folder is searched to any depth" "$(places nested)" "1 a.service PrivateTmp nested/${deep}a.service:3"
(cd nested && for _ in {1..20}; do name=$(printf 'x%.0s' {1..250}) && mkdir "$name" && cd "$name" || exit; done)
is "and what no path can name is an error" "$(places nested | cut -c 1) $(grep -c 'File name too long' errors)" "2 1"

mkdir -p timers/a.timer.d
cp repo/a.timer timers/
printf '[Timer]\nPersistent=yes\n' >timers/a.timer.d/x.conf
printf '[Mount]\nWhat=tmpfs\n' >timers/srv.mount
printf '[Socket]\nListenStream=80\nTriggerLimitBurst={{ burst }}\n' >timers/s.socket
is "other types of unit are no error" "$(places timers/*.* timers/a.timer.d/x.conf) $(judged)" "0 s.socket"
printf '[Socket]\nListenStream=80\nIPAdressDeny=any\n' >timers/typo.socket.j2
is "a socket's dropped line is found, and --require is for services" "$(places --require=PrivateTmp timers)" \
    "1 typo.socket.j2 IPAddressDeny timers/typo.socket.j2:3"
is "a missing one is an error" "$(places timers/b.timer)" 2

# shellcheck disable=SC2016 # a template's variables
service made/a.service.in TasksMax=@TASKS@ 'CPUQuota=${QUOTA}' SystemCallFilter=@system-service @MORE@ 'X-SandboxCheck=${MODE}' PrivateTmp=ys
is "in the source of a unit, the variables of a build are placeholders" "$(places made)" "1 a.service PrivateTmp made/a.service.in:8"
service made/b.service TasksMax=@TASKS@
is "in a unit they are mistakes" "$(places made/b.service)" "1 b.service TasksMax made/b.service:3"

# ---- Drop-ins ----

service own/web.service User=web
put own/web.service.d/proc.conf ProtectProc=invisible CapabilityBoundingSet=~CAP_SETUID
is "a drop-in is judged with its unit" "$(places own/web.service.d/proc.conf) $(judged)" "0 web.service"
is "also from inside its directory" "$(cd own/web.service.d && places proc.conf) $(judged)" "0 web.service"
service own/web.service
is "which may make it fail" "$(places own/web.service.d/proc.conf)" "1 web.service ProtectProc own/web.service.d/proc.conf:2"
mv own/web.service installed/
is "the unit may be an installed one" "$(places own/web.service.d/proc.conf)" "1 web.service ProtectProc own/web.service.d/proc.conf:2"
rm installed/web.service
is "alone, it is not blamed for what its unit may set" "$(places own/web.service.d/proc.conf) $(judged)" "0 web.service"
put override.conf ReadOnlyPaths=/srv/%p/%N/%i ProtectProc=invisible CapabilityBoundingSet=~CAP_SETUID X-SandboxCheckIgnore=ProtectHome X-SandboxCheckRequire=PrivateTmp
is "nor is a loose one" "$(places override.conf) $(judged)" "0 override.conf"
put override.conf ProtectSytem=strict
is "but for what it proves" "$(places override.conf)" "1 override.conf ProtectSystem override.conf:2"

put family/service.d/all.conf ProtectProc=invisible CapabilityBoundingSet=~CAP_SETUID
put family/app-.service.d/apps.conf PrivateTmp=ys
is "a type-wide drop-in with no service beside it" "$(places family/service.d/all.conf) $(judged)" "0 service.d"
service family/app-1.service User=a
service family/other.service
is "and with some" "$(places family/service.d/all.conf)" \
    "1 app-1.service PrivateTmp family/app-.service.d/apps.conf:2, other.service ProtectProc family/service.d/all.conf:2"
is "a prefix's is judged with its family" "$(places family/app-.service.d/apps.conf >/dev/null; judged)" app-1.service

# ---- Slices ----

service sliced/a.service IPAddressAllow=localhost Slice=a-b.slice
service sliced/b.service IPAddressAllow=localhost
is "an allow list of addresses needs a deny list" "$(places sliced)" \
    "0 a.service IPAddressAllow sliced/a.service:3, b.service IPAddressAllow sliced/b.service:3"
printf '[Slice]\nIPAddressDeny=any\n' >sliced/a.slice
is "which a slice above it may have" "$(places sliced)" "0 b.service IPAddressAllow sliced/b.service:3"
mkdir sliced/system.slice.d
cp sliced/a.slice sliced/system.slice.d/deny.conf
is "also the default one" "$(places sliced)" 0

service legacy.service User=a ProtectHome=yes PrivateTmp=yes PermissionsStartOnly=yes
is "what the probe could not verify is no WARN of lint's" "$(found .code legacy.service)" "0 permissions-for-start-only"

# ---- Images ----

lib=image/usr/lib/systemd/system etc=image/etc/systemd/system
service $lib/vendor.service PrivateTmp=ys
service $lib/replaced.service Nice=x LimitCORE=ys
service $etc/replaced.service
service $lib/masked.service PrivateTmp=ys
service $lib/real.service
service $lib/t@.service
service image/opt/linked.service ProtectHome=ys
service /"$work"/outside.service PrivateTmp=ys
put $etc/nick.service.d/x.conf ProtectClock=ys
put $etc/t@one.service.d/x.conf PrivateIPC=ys
put image/srv/shared.conf PrivateDevices=ys
put $lib/vendor.service.d/masked.conf LimitCORE=ys
mkdir $etc/vendor.service.d $etc/s.socket.d
printf '[Socket]\nListenStream=80\n' >$lib/s.socket
printf '[Socket]\nTriggerLimitBurst=many\n' >$etc/s.socket.d/x.conf
ln -s usr/lib image/lib
ln -s /dev/null $etc/masked.service
ln -s /dev/null $etc/vendor.service.d/masked.conf
ln -s /srv/shared.conf $etc/vendor.service.d/shared.conf
ln -s /lib/systemd/system/real.service $etc/nick.service
ln -s ../../../../../../../opt/linked.service $etc/linked.service

is "an image is read as its systemd would" "$(places --root=image | tr , '\n' | sed 's/^1//' | sort)" \
    " linked.service ProtectHome image/opt/linked.service:3
 real.service ProtectClock $etc/nick.service.d/x.conf:2
 s.socket TriggerLimitBurst $etc/s.socket.d/x.conf:2
 t@one.service PrivateIPC $etc/t@one.service.d/x.conf:2
 vendor.service PrivateDevices image/srv/shared.conf:2
 vendor.service PrivateTmp $lib/vendor.service:3"
is "a name is looked up in it" "$(places --root=image/ nick)" "1 real.service ProtectClock $etc/nick.service.d/x.conf:2"
is "a file in it is judged as loaded" "$(places --root=image $lib/replaced.service)" 0
is "a masked unit that is asked for is an error" "$(places --root=image masked) $(grep -c 'is masked' errors)" "2 1"
ln -s "$work/outside.service" $etc/outside.service
is "a link does not lead out of it" "$(places --root=image outside) $(grep -c 'No such file' errors)" "2 1"
is "nor does an operand" "$(places --root=image ./outside.service) $(grep -c 'outside of --root' errors)" "2 1"
is "a folder without a search path is no image" "$(places --root=repo) $(grep -c 'no unit in' errors)" "2 1"
is "nor is a file" "$(places --root=override.conf) $(grep -c 'Not a directory' errors)" "2 1"

service $lib/new.service PrivatePIDs=yes
too_new="1 new.service PrivatePIDs $lib/new.service:3"
is "a new directive" "$(places $lib/new.service)" 0
is "under --systemd-version=252" "$(places --systemd-version=252 $lib/new.service)" "$too_new"
mkdir -p image/usr/lib/x86_64-linux-gnu/systemd
: >image/usr/lib/x86_64-linux-gnu/systemd/libsystemd-shared-252.so
is "in an image with that version" "$(places --root=image new)" "$too_new"
is "unless the option says otherwise" "$(places --root=image --systemd-version=257 new)" 0
mv image/usr/lib/x86_64-linux-gnu/systemd/libsystemd-shared-{252,247}.so
printf '%s\n' '[Service]' ExecStart=/bin/true PrivateIPC=yes >$lib/ipc.service
is "an image may have a systemd that is too old for the gate" "$(places --root=image ipc)" "1 ipc.service PrivateIPC $lib/ipc.service:3"
is "and the option may name one" "$(places --systemd-version=247 $lib/ipc.service) $(places --systemd-version=249 $lib/ipc.service)" \
    "1 ipc.service PrivateIPC $lib/ipc.service:3 0"
rm $lib/ipc.service
mv image/usr/lib/x86_64-linux-gnu/systemd/libsystemd-shared-{247,252}.so

# ---- Exit statuses ----

service warned.service X-SandboxCheck=yes X-SandboxCheckIgnore=PrivateTmp
service waived.service PrivateTmp=ys X-SandboxCheckIgnore=PrivateTmp
is "a WARN is no failure" "$(run lint warned.service)" 0
is "but with --fail-on-warn" "$(run lint --fail-on-warn warned.service)" 1
is "where a waiver still counts" "$(run lint --fail-on-warn waived.service)" 0

# ---- SARIF ----

sarif() {
    "$BIN/systemd-sandbox-check" --output=sarif "${@:2}" 2>/dev/null | jq -c ".runs[0] | $1"
}
service $'odd dir/100% #\xc3\xa4.service' 'X-SandboxCheck=[a](b) {0} "'$'\e'
is "a result has its code, level and place" \
    "$(sarif '.results[] | [.ruleId, .level, .locations[0].physicalLocation[]]' lint warned.service)" \
    '["unused-waiver","warning",{"uri":"warned.service","uriBaseId":"%SRCROOT%"},{"startLine":4}]'
is "its rule is described once" "$(sarif '[.tool.driver.rules[] | .id, (.help.text | length > 0)]' lint warned.service ./warned.service)" \
    '["unused-waiver",true]'
is "a waived one is no result, and is listed apart with a suppression" \
    "$(sarif '[.results, (.properties.waivedResults[] | .ruleId, .suppressions[].kind)]' lint waived.service)" '[[],"rejected-value","inSource"]'
is "the run says how columns are counted" "$(sarif .columnKind lint warned.service)" '"unicodeCodePoints"'
is "a file's name is a URI" "$(sarif '.results[0].locations[0].physicalLocation.artifactLocation.uri' lint 'odd dir')" \
    '"odd%20dir/100%25%20%23%C3%A4.service"'
is "which is absolute outside the working directory" \
    "$(cd repo && sarif '.results[0].locations[0].physicalLocation.artifactLocation' lint ../warned.service)" \
    "{\"uri\":\"file://$work/warned.service\"}"
is "a unit's text is neither link nor placeholder" "$(sarif '.results[0].message.text | contains("[a] (b) {{0}}")' lint 'odd dir')" true
is "an error is not taken for a clean unit" \
    "$(sarif '[.results, (.invocations[0] | .executionSuccessful, .toolExecutionNotifications[].level)]' lint ./missing.service)" \
    '[[],false,"error"]'
is "check writes it too" "$(sarif '[.results[].ruleId]' check --dry-run warned.service)" '["unused-waiver"]'
