# shellcheck shell=bash
# sweep: trixie
# seconds: 35
# shellcheck disable=SC1003
# A unit file gives the same report however it was saved. Where systemd reads it differently, the report says why.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

# The waived FAIL makes the verdict depend on both of our settings, and puts a file:line into the report.
clean='[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/true
ProtectHome=yes
ReadOnlyPaths=/srv /opt
ProtectProc=invisible
X-SandboxCheckIgnore=ProtectClock ProtectProc
X-SandboxCheck=yes'

filler() {
    head -c "$1" /dev/zero | tr '\0' "${2:-x}"
}

styles=()

# unit reads a pipe a byte at a time, which is too slow for these sizes.
large_unit() {
    unit "$1" </dev/null
    cat >"/run/systemd/system/$1"
}

# saved STYLE TEXT: writes the text byte for byte.
saved() {
    styles+=("$1")
    large_unit "saved-$1.service" < <(printf %s "$2")
}

nl=$'\n'
saved clean "$clean$nl"
saved crlf "${clean//$nl/$'\r\n'}"$'\r\n'
saved cr "${clean//$nl/$'\r'}"$'\r'
saved bom $'\xef\xbb\xbf'"$clean$nl"
saved tabs "${clean//=/$'\t=\t'}"$'\t\n'
saved indented "  ${clean//$nl/$'\n \t'}$nl"
saved spaced "${clean//=/ = } $nl"
saved continued "${clean// /$' \\\n# X-SandboxCheck=no\n; a comment \\\n    '}$nl"
saved continued-crlf "${clean// /$' \\\r\n    '}$nl"
saved unfinished "$clean"
saved open-ended "$clean\\"
saved comment-backslash "${clean/X-SandboxCheck=/$'# a comment \\\n'X-SandboxCheck=}$nl"
# inih cuts lines at 200 bytes and reads the rest as a new line.
saved long-comments "$clean$nl$(for length in {195..201}; do echo "#$(filler "$length")X-SandboxCheck=no"; done)$nl"
saved long-value "${clean%ProtectClock *}ProtectClock$(filler 100000 ' ')${clean#*ProtectClock}$nl"
saved at-the-limit "$clean$nl#$(filler $((1024 * 1024 - 2)))$nl"

# misread NAME: a sound unit, with a drop-in from standard input that systemd reads otherwise than it was meant.
misread() {
    oneshot "saved-$1.service" X-SandboxCheck=yes
    large_unit "saved-$1.service.d/saved.conf"
}

misread semicolon < <(printf '[Service]\nProtectHome=yes ; keeps users out\n')
misread blank-after-backslash < <(printf '[Service]\nReadOnlyPaths=/srv \\ \n    /opt\n')
misread header-comment < <(printf '[Service] # hardening\nProtectHome=yes\n')
misread latin1 < <(printf '[Service]\nSyslogIdentifier=caf\351\nProtectHome=yes\n')
misread utf16 < <(printf '[Service]\nProtectHome=yes\n' | perl -0777 -pe 's/(.)/$1\0/gs; s/^/\xff\xfe/')
misread no-break-space < <(printf '[Service]\nProtectHome=\302\240yes\n')
misread colon < <(printf '[Service]\nProtectHome: yes\n')
misread over-the-limit < <(printf '[Service]\n#%s\nProtectHome=yes\n' "$(filler $((1024 * 1024)))")
misread joined-over-the-limit < <(printf '[Service]\nX-Note=%s\\\n%s\nProtectHome=yes\n' "$(filler 600000)" "$(filler 600000)")
declare -A cause=(
    [semicolon]='comment'
    [blank-after-backslash]='backslash'
    [header-comment]='header'
    [latin1]='UTF-8'
    [utf16]='UTF-16'
    [no-break-space]='space|ASCII|\\xc2|\\302'
    [colon]='"="'
    [over-the-limit]='1 MiB'
    [joined-over-the-limit]='1 MiB'
)
large_unit saved-unloadable.service < <(printf '%s\n#%s\n' "$clean" "$(filler $((1024 * 1024)))")
reload

findings() {
    report_of "saved-$1.service" | sed -E "s/saved-$1\.service(:[0-9]+)?/UNIT/g; s/[0-9]+/N/g"
}

names=("${styles[@]/#/saved-}")
batch_start "${names[@]/%/.service}"
ok "the clean file passes" passed_gate saved-clean.service
expected=$(findings clean)
for style in "${styles[@]}"; do
    [[ $style == clean ]] || is "$style: the same report" "$(property_of "saved-$style.service" ActiveState) $(findings "$style")" "active $expected"
    case $style in
    continued) number=10 ;;
    continued-crlf) number=8 ;;
    *) number=7 ;;
    esac
    ok "$style: the right line number" is_up_saying "saved-$style.service" "^\[WARN\] protect_proc .*saved-$style\.service:${number}[^0-9]"
done

names=("${!cause[@]}")
names=("${names[@]/#/saved-}")
batch_start "${names[@]/%/.service}"
for name in "${!cause[@]}"; do
    # The cause may not come from the unit's own name, which is in the file's path.
    batch_journal[saved-$name.service]=${batch_journal[saved-$name.service]//saved-$name/UNIT}
    ok "$name: refused, with the cause" stopped_at_gate "saved-$name.service" "^\[(FAIL|WARN)\] .*(${cause[$name]})"
    ok "$name: and with the place" said "saved-$name.service" '^\[FAIL\] .*saved\.conf:[0-9]'
    if [[ $name != blank-after-backslash ]]; then
        is "$name: systemd did drop the line" "$(systemctl show -P ProtectHome "saved-$name.service")" no
    fi
done

is "systemd itself does not load a main file that is over the limit" "$(systemctl show -P LoadState saved-unloadable.service)" error
