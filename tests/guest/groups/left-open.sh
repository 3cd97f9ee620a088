# shellcheck shell=bash
# seconds: 15
# What a unit seems to take away or to grant, and does not: a witness shows it, the gate warns, and the fix ends both.
# The variants are in tests/host/test-second-mounts.c and test-lint.c.
# shellcheck disable=SC2154 # lib.sh sets $out

mkdir -p /srv/left/{home,data,view,team} /home/left /run/left
echo private | tee /srv/left/{home,team}/file >/dev/null
chmod 777 /srv/left/data
mount --bind /srv/left/home /home/left
mount --bind /srv/left/data /srv/left/view
printf 'g left-team -\nu left-member -\nm left-member left-team\n' | systemd-sysusers - 2>/dev/null
chown :left-team /srv/left/team
chmod 750 /srv/left/team

# case_of NAME WITNESS SETTING...: each has its own user, or one would be a bypass for another.
units=()
case_of() {
    oneshot "left-$1.service" X-SandboxCheck=yes "StandardOutput=append:/run/left/$1" StandardError=journal \
        "ExecStart=sh -c 'if $2 2>/dev/null; then echo works; else echo denied; fi'" "${@:3}"
    units+=("left-$1.service")
}

# shows NAME RESULT [DIRECTIVE REGEX]: what the witness saw, and the one WARN or else none.
shows() {
    is "$1: the witness says \"$2\"" "$(<"/run/left/$1")" "$2"
    is "$1: the number of WARNs" "$(report "left-$1" | sed -n 's/^Summary: .* \([0-9]*\) WARN.*/\1/p')" $(($# > 2))
    (($# == 2)) || ok "$1: the WARN is under $3=" reported "left-$1" WARN "$3" "$4"
}

read_home='test -r /srv/left/home/file' write_data='test -w /srv/left/view' read_team='test -r /srv/left/team/file'
listen='socat -u /dev/null UDP-SENDTO:127.0.0.1:9,bind=127.0.0.1:81'
case_of home "$read_home" User=daemon ProtectHome=yes ProtectProc=invisible
case_of home-fixed "$read_home" User=bin ProtectHome=yes InaccessiblePaths=/srv/left/home
case_of data "$write_data" User=sys ReadOnlyPaths=/srv/left/data
case_of data-fixed "$write_data" User=lp ReadOnlyPaths=/srv/left/data ReadOnlyPaths=/srv/left/view
case_of team "$read_team" User=left-member SupplementaryGroups=
case_of team-fixed "$read_team" User=news SupplementaryGroups=
case_of port "$listen" User=uucp AmbientCapabilities=CAP_NET_BIND_SERVICE PrivateUsers=yes
case_of port-fixed "$listen" User=proxy AmbientCapabilities=CAP_NET_BIND_SERVICE

# This mount is made after the plan, as one in fstab is at boot.
mkdir /srv/left/late /home/late
case_of late 'test -r /srv/left/late' User=mail ProtectHome=yes InaccessiblePaths=/srv/left/home \
    '[Unit]' Requires=left-mount.service After=left-mount.service
oneshot left-mount.service 'ExecStart=mount --bind /srv/left/late /home/late' '[Unit]' After=systemd-sandbox-check@left-late.service.service
reload
start_all "${units[@]}"

shows home works ProtectHome '/home/left is hidden.* as /srv/left/home .*Add InaccessiblePaths=/srv/left/home,'
shows home-fixed denied
shows late works ProtectHome '/home/late is hidden'
shows data works ReadOnlyPaths '/srv/left/data is read-only.* as /srv/left/view .*Add ReadOnlyPaths=/srv/left/view,'
shows data-fixed denied
shows team works SupplementaryGroups 'still in left-team .*left-team.service:[0-9]'
shows team-fixed denied
shows port denied AmbientCapabilities 'makes CAP_NET_BIND_SERVICE useless'
shows port-fixed works

umount /home/late

# warned_by ARGUMENT...: the code of each WARN.
warned_by() {
    systemd-sandbox-check "$@" --json >"$out"
    jq --raw-output '[.units[].findings[] | select(.status == "WARN") | .code] | sort | join(" ")' "$out"
}

# A daemon that was started before its unit got a sandbox.
unit left-old.service <<<"$(lines '[Service]' Type=exec User=games 'ExecStart=sleep infinity')"
systemctl start left-old
unit left-old.service.d/new.conf <<<"$(lines '[Service]' InaccessiblePaths=/srv/left)"
is "check: the unit's own old process is no bypass" "$(run check --json left-old) $(grep -c proc-root "$out")" "0 0"
systemd-run --quiet --unit=left-other --service-type=exec -p User=games sleep infinity
is "check: one of another unit is" "$(warned_by check left-old | grep -c proc-root)" 1
ok "check: and that unit is named" printed '/proc/[0-9]+/root, of left-other.service,'

systemd-run --quiet --unit=left-running --service-type=exec -p User=games -p ProtectHome=yes sleep infinity
is "inspect: finds the second mount and the other process" "$(warned_by inspect left-running)" 'proc-root second-path'
ok "inspect: and names its unit" printed '/proc/[0-9]+/root, of left-(old|other).service,'

systemctl stop left-old left-other left-running "${units[@]}"
umount /home/left /srv/left/view
sed -i '/^left-\(team\|member\):/d' /etc/{passwd,group,shadow,gshadow}
rm -rf /srv/left /home/{left,late} /run/left
