# shellcheck shell=bash
# sweep: trixie
# seconds: 35
# Opting in works wherever systemd would read the line. Every unit here is broken, so a gated one is refused.

# broken NAME [LINE...]: root sees all processes, whatever ProtectProc= says.
broken() {
    local IFS=$'\n'
    unit "$1.service" <<<$'[Service]\nType=oneshot\nExecStart=/bin/true\n'"$FAILING_SETTING"$'\n'"${*:2}"
}

# drop_in NAME FILE LINE...
drop_in() {
    local IFS=$'\n'
    unit "${1:+$1.}service.d/$2.conf" <<<$'[Service]\n'"${*:3}"
}

untouched() {
    outcome_is "$1" started && [[ ! $(report "$1") ]]
}

# expect refused|warned|untouched UNIT DESCRIPTION
expect() { units+=("$2") outcomes+=("$1") descriptions+=("$3"); }

judge() {
    local i
    reload
    start_all "${units[@]}"
    for i in "${!units[@]}"; do
        case ${outcomes[i]} in
        untouched) ok "${descriptions[i]}: not checked" untouched "${units[i]}" ;;
        refused) ok "${descriptions[i]}: refused" outcome_is "${units[i]}" refused ;;
        warned)
            ok "${descriptions[i]}: starts" outcome_is "${units[i]}" started
            ok "${descriptions[i]}: reported" reported "${units[i]}" 'FAIL|WARN' ProtectProc
            ;;
        esac
    done
    units=() outcomes=() descriptions=()
}

units=() outcomes=() descriptions=()
yes=X-SandboxCheck=yes no=X-SandboxCheck=no
vendor=/usr/lib/systemd/system

broken plain
expect untouched plain "no setting"
broken own $yes
expect refused own "in the unit"
broken section '[Unit]' $yes
expect refused section "in [Unit]"
broken foreign '[X-Other]' $yes
expect untouched foreign "in another program's section"
broken lowercase X-sandboxcheck=yes
expect refused lowercase "any letter case after X-"
for value in 1 y TRUE t on; do
    broken "value$value" "X-SandboxCheck=$value"
    expect refused "value$value" "the value $value"
done
for value in 0 n False f off; do
    broken "value$value" $yes "X-SandboxCheck=$value"
    expect untouched "value$value" "the value $value, after yes"
done
broken warn X-SandboxCheck=warn
expect warned warn "warn"
broken badvalue ProtectProc=default X-SandboxCheck=enforce
expect refused badvalue "an unknown value"

broken dropin
drop_in dropin a $yes
expect refused dropin "in a drop-in"
broken dropout $yes
drop_in dropout a $no
expect untouched dropout "switched off by a drop-in"
broken sorted
drop_in sorted a $no
mkdir $vendor/sorted.service.d
printf '[Service]\n%s\n' $yes >$vendor/sorted.service.d/b.conf
expect refused sorted "drop-ins apply by name, not by directory"
broken masked
cp -r $vendor/sorted.service.d $vendor/masked.service.d
unit masked.service.d/b.conf </dev/null
expect untouched masked "in a masked drop-in"
broken overridden
cp /run/systemd/system/own.service $vendor/overridden.service
expect untouched overridden "in an overridden unit file"
broken suffix
unit suffix.service.d/a.conf.old <<<$'[Service]\n'$yes
expect untouched suffix "in a file that is no drop-in"

broken all@ $yes
drop_in all@out a $no
expect refused all@one "in a template"
expect untouched all@out "one instance opts out"
broken some@
drop_in some@in a $yes
expect refused some@in "one instance opts in"
expect untouched some@other "its sibling"
broken real
ln -s real.service /run/systemd/system/nickname.service
drop_in nickname a $yes
expect refused real "through an alias"
broken web-front-end
broken web-pool@
broken website
drop_in web- a $yes
expect refused web-front-end "in a dash-prefix directory"
expect refused web-pool@1 "an instance under a dash prefix"
expect untouched website "a name that only resembles the prefix"

for name in zzz '~~~'; do
    broken "reset${name//\~/t}" $yes
    drop_in "reset${name//\~/t}" "$name" ExecStartPre=
    expect refused "reset${name//\~/t}" "$name.conf resets ExecStartPre="
done

broken waived $yes X-SandboxCheckIgnore=ProtectProc
expect warned waived "waived by directive"
broken waivedname $yes 'X-SandboxCheckIgnore=UMask protect_proc' X-SandboxCheckIgnore=PrivateTmp
expect warned waivedname "waived by check name, in a list that accumulates"
broken waivedother $yes X-SandboxCheckIgnore=PrivateTmp
expect refused waivedother "another directive waived"
broken waivedreset $yes X-SandboxCheckIgnore=ProtectProc X-SandboxCheckIgnore=
expect refused waivedreset "waivers reset"

judge
ok "warn still says FAIL" reported warn FAIL ProtectProc
ok "a waived FAIL is a WARN" reported waived WARN ProtectProc
ok "an unknown value is named with its place" reported badvalue FAIL X-SandboxCheck 'badvalue\.service:7'
ok "a unit that did not opt in gets no drop-in" has_no_drop_in plain

drop_in '' a $yes
broken exempt
drop_in exempt b $no
broken shadowed
drop_in shadowed a
expect refused plain "in service.d"
expect refused some@new "service.d reaches an instance"
expect untouched exempt "one unit opts out of service.d"
expect untouched shadowed "a drop-in of the same name hides service.d's"
judge

rm -r /run/systemd/system/nickname.service $vendor/{sorted.service.d,masked.service.d,overridden.service}
