# shellcheck shell=bash
# sweep: trixie
# seconds: 30
# The gate gives nobody a new power: plans belong to root, text stays text, and secrets stay where they were.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

work=/srv/no-way-in
mkdir -p "$work"
escape=$'\e'
secret=hunter2

# Prints each change to a plan that works.
cat >"$work/change-plans" <<END
exec 2>/dev/null
for plan in $PLANS/* $LIBEXEC/plan; do
    case \$plan in */nwi-victim.service | */nwi-self*.service | */plan) ;; *) continue ;; esac
    echo "TRIED \$plan"
    true >>"\$plan" && echo "CHANGED by writing \$plan"
    chmod 666 "\$plan" && echo "CHANGED the mode of \$plan"
    mv "\$plan" "\$plan.old" && echo "CHANGED by renaming \$plan"
done
mkdir $PLANS/nwi-next.service && echo "CHANGED by taking a name"
mv $PLANS $PLANS.old && echo "CHANGED by renaming the directory"
exit 0
END
oneshot nwi-victim.service X-SandboxCheck=yes NoNewPrivileges=yes
oneshot nwi-self.service X-SandboxCheck=yes User=tester NoNewPrivileges=yes "ExecStart=/bin/sh $work/change-plans"
oneshot nwi-self-hiding.service X-SandboxCheck=yes User=tester TemporaryFileSystem=/run "ExecStart=/bin/sh $work/change-plans"

# Through %I, an instance's name puts newlines into a path.
forged='a\x0a\x5bPASS\x5d\x20forged\x0aSANDBOX_CHECK_STATUS\x3dforged\x0a\x1b\x5b2J\x25n\x24HOME'
mkdir "$work/$(systemd-escape --unescape "$forged")" "$work/%n\$HOME\${HOME}" "$work/${escape}[31m" "$work/a;b #c=d"
oneshot nwi-text@.service X-SandboxCheck=yes "ReadOnlyPaths=$work/%I -$work/absent/%I"
oneshot nwi-barred@.service X-SandboxCheck=yes "ReadOnlyPaths=$work/%I -$work/absent/%I" RestrictAddressFamilies=none
oneshot nwi-marks.service X-SandboxCheck=yes "ReadOnlyPaths=$work/%%n\$HOME\${HOME} $work/${escape}[31m \"$work/a;b #c=d\""
oneshot nwi-value.service X-SandboxCheck=yes "ProtectHome=${escape}[2J%s%n'\"" "Protect${escape}System=yes"
oneshot nwi-mode.service "X-SandboxCheck=${escape}[2J%n%s \$HOME \"'"
oneshot nwi-file.service X-SandboxCheck=yes
mkdir -p /run/systemd/system/nwi-file.service.d
lines '[Service]' "$FAILING_SETTING" >"/run/systemd/system/nwi-file.service.d/~~"$'\n'"[PASS] forged$escape.conf"
texts=("nwi-text@$forged.service" "nwi-barred@$forged.service" nwi-{marks,value,mode,file}.service)

echo "FROM_FILE=$secret" >"$work/environment"
oneshot nwi-secrets.service X-SandboxCheck=warn "Environment=KEY=$secret" "EnvironmentFile=$work/environment" \
    "SetCredential=key:$secret" "StandardInputText=$secret" "ExecStart=+/bin/true --password=$secret" \
    "Environment KEY=$secret" "Enviroment=KEY=$secret" "Environment=JOINED=$secret \\" ProtectHome=yes \
    "ProtectSystem=strict \\" "Environment=SWALLOWED=$secret" "$FAILING_SETTING"

# of_length LENGTH PREFIX
of_length() {
    local padding
    printf -v padding '%*s' $(($1 - ${#2} - 8)) ''
    echo "$2${padding// /x}.service"
}

declare -A sound broken
# 225 bytes is the longest name that fits into the hook's, and 253 the longest that can have a directory.
for length in 225 226 253 254 255; do
    sound["$length bytes"]=$(of_length "$length" nwi-sound-)
    broken["$length bytes"]=$(of_length "$length" nwi-broken-)
done
sound[a backslash]='nwi-sound\x2d\\n:a.service' broken[a backslash]='nwi-broken\x2d\\n:a.service'
for kind in "${!sound[@]}"; do
    oneshot "${sound[$kind]}" X-SandboxCheck=yes NoNewPrivileges=yes
    oneshot "${broken[$kind]}" X-SandboxCheck=yes "$FAILING_SETTING"
done
oneshot nwi-sound@.service X-SandboxCheck=yes NoNewPrivileges=yes TemporaryFileSystem=/run
oneshot nwi-broken@.service X-SandboxCheck=yes "$FAILING_SETTING" TemporaryFileSystem=/run
sound[an instance with backslashes]='nwi-sound@a\x2db\x20c\.service' broken[an instance with backslashes]='nwi-broken@a\x2db\x20c\.service'
sound[an instance of 225 bytes]=$(of_length 225 nwi-sound@) broken[an instance of 225 bytes]=$(of_length 225 nwi-broken@)
reload
pause_monitor

# Plans

batch_start nwi-{victim,self,self-hiding}.service
for name in nwi-self nwi-self-hiding; do
    ok "$name tries to change its plan" is_up_saying "$name.service" "^TRIED $PLANS/"
    not_ok "$name cannot" said "$name.service" ^CHANGED
done
attempts=$(as_tester sh "$work/change-plans")
ok "a user tries to change a plan" grep -q "^TRIED $PLANS/nwi-victim" <<<"$attempts"
not_ok "the user cannot" grep ^CHANGED <<<"$attempts"
prints_nothing "all of the product's files are root's alone, and none is setuid" \
    find "$PLANS" "$LIBEXEC" /run/systemd/generator/nwi-* ! -type l \( ! -user root -o -perm /6022 \)

# Anyone who can read a file can lock it.
# shellcheck disable=SC2016 # Perl's variables
setpriv --reuid=tester --regid=tester --clear-groups perl -e \
    'for (@ARGV) { open(my $f, "<", $_) or next; flock($f, 2); push @held, $f } sleep 100' "$PLANS" "$PLANS"/{.lock,nwi-victim.service} &
locker=$!
await 10 grep -q " $locker " /proc/locks
batch_start nwi-victim.service
kill "$locker"
ok "a user's locks do not block a plan" passed_gate nwi-victim.service

# Text

batch_start "${texts[@]}" nwi-secrets.service
ok "newlines in a path pass" passed_gate "nwi-text@$forged.service"
ok "and pass where the report goes to standard error" passed_gate "nwi-barred@$forged.service"
ok "%, \$, ; and # in a path pass" passed_gate nwi-marks.service
ok "a rejected value is quoted, not formatted" stopped_at_gate nwi-value.service '^\[FAIL\] .*2J%s%n'
ok "a bad mode is quoted, not formatted" stopped_at_gate nwi-mode.service '^\[FAIL\] opt_in .*2J%n%s [$]HOME'
ok "a drop-in with a newline in its name is checked" stopped_at_gate nwi-file.service '^\[FAIL\] protect_proc '

# The manager prints paths as they are, so only the product's own entries count.
entries=$(journalctl --all --since "@$batch_since" -o json -t systemd-sandbox-check -t probe)
ok "the paths reach the report" grep -q forged <<<"$entries"
# shellcheck disable=SC2016 # jq's variable
prints_nothing "every entry is one of our lines, without control characters" \
    jq -c --arg line "$REPORT_LINE|^(Start refused|To start it anyway): |^The next start of | is gated( no longer)?[.]\$| had a gate, " '.MESSAGE | select(type != "string" or test("[[:cntrl:]]") or (test($line) | not) or test("^.PASS. forged"))' <<<"$entries"
prints_nothing "no field is forged or doubled" \
    jq -c '.SANDBOX_CHECK_STATUS // empty | select(type != "string" or (test("^(PASS|FAIL|WARN|INFO)$") | not))' <<<"$entries"
not_ok "no plan holds an escape character or a forged line" grep -laE "$escape|^\[PASS\]|^SANDBOX_CHECK_STATUS" "$PLANS"/nwi-*
not_ok "no gate holds any of the text" grep -rlaE "$escape|forged|HOME" /run/systemd/generator/nwi-*

mapfile -t probe < <(probe_command nwi-marks.service)
terminal=$(script -qc "${probe[*]@Q}" /dev/null </dev/null)
ok "on a terminal, the path is shown" grep -q 31m <<<"$terminal"
not_ok "but its escape sequence is not sent" grep -qF "$work/$escape" <<<"$terminal"

# Secrets

ok "a unit full of secrets has FAILs to report" is_up_saying nwi-secrets.service '^\[FAIL\] '
prints_no_line "no secret is in its report" "$secret" report_of nwi-secrets.service
prints_nothing "nor in its hook's journal" lines_of systemd-sandbox-check@nwi-secrets.service.service "$secret"
not_ok "nor in its plan or gate" grep -r "$secret" "$PLANS/nwi-secrets.service" /run/systemd/generator/nwi-secrets.service.d
ok "the copy of its text has them" grep -rq "$secret" /run/systemd/generator/sandbox-check
readable_text() { as_tester grep -rhas . /run/systemd/generator || (($? == 2)); }
prints_no_line "but no other user can read that" "$secret" readable_text

# Names

batch_start "${sound[@]}" "${broken[@]}"
for kind in "${!sound[@]}"; do
    ok "name with $kind: a sound service passes" passed_gate "${sound[$kind]}"
    ok "name with $kind: a broken one is refused" stopped_at_gate "${broken[$kind]}" '^\[FAIL\] protect_proc '
done

# Hardening flags, from the ELF headers

# A static libc has canaries of its own, so only the other programs tell how the objects that they share were built.
for program in probe hook generator; do
    canary=' canary'
    [[ $program != probe ]] || canary=
    is "$program is built with the usual hardening" "$(perl -0777 -ne '
        my ($type, $offset, $size, $count) = unpack "x16 v x14 Q< x14 v v", $_;
        my $elf = $_;
        my %flags = map { unpack "V V", substr($elf, $offset + $_ * $size) } 0 .. $count - 1;
        print join " ", ($type == 3 ? "pie" : ()), (exists $flags{0x6474e552} ? "relro" : ()),
            ($flags{0x6474e551} == 6 ? "no-exec-stack" : ()), (exists $flags{3} && /\0__stack_chk_fail\0/ ? "canary" : ());
    ' "$LIBEXEC/$program")" "pie relro no-exec-stack$canary"
done

rm -r "$work" /run/systemd/system/nwi-file.service.d
