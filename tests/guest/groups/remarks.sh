# shellcheck shell=bash
# seconds: 50
# What a report says beside its verdict: what is implied, what a directive does not cover, and what has one cause.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

gated() { oneshot "say-$1.service" X-SandboxCheck=yes "${@:2}"; }
count() { lines_of "say-$1.service" "$2" | wc -l; }

mkdir -m 777 /run/say-flags
show_flag=$'StandardOutput=file:/run/say-flags/%N\nExecStart=/bin/grep NoNewPrivs /proc/self/status'
declare -A privileges=(
    [filter]='User=tester SystemCallFilter=~@privileged'
    [mild-filter]='User=tester SystemCallFilter=@system-service'
    [devices]='User=tester PrivateDevices=yes'
    [root]='SystemCallFilter=~@privileged CapabilityBoundingSet='
    [capability]='User=tester SystemCallFilter=~@privileged AmbientCapabilities=CAP_SYS_ADMIN'
    [plain]='User=tester'
)
for name in "${!privileges[@]}"; do
    # shellcheck disable=SC2086
    gated "$name" NoNewPrivileges=no ${privileges[$name]} "$show_flag"
done

list_processes='busctl call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager GetUnitProcesses s init.scope'
gated bus User=tester ProtectProc=invisible "ExecStart=-$list_processes"
gated no-bus User=tester ProtectProc=invisible InaccessiblePaths=-/run/dbus "ExecStart=-$list_processes"

mkdir -m 700 /var/lib/say-{opened,kept} /etc/say-kept
gated opened StateDirectory=say-opened
gated kept StateDirectory=say-kept StateDirectoryMode=0700 ConfigurationDirectory=say-kept

gated swap MemoryMax=200M
gated swap-max MemoryMax=200M MemorySwapMax=0
gated swap-slice MemoryMax=200M Slice=noswap.slice
lines '[Slice]' MemorySwapMax=0 | unit noswap.slice

gated plus ProtectSystem=full ProtectHome=yes NoNewPrivileges=yes ExecStart=+/bin/true
gated typo ProtectSytem=full X-SandboxCheckRequire=ProtectSystem
gated start-only User=tester PermissionsStartOnly=yes ProtectSystem=full
gated every-capability CapabilityBoundingSet=~ X-SandboxCheckRequire=CapabilityBoundingSet
mkdir /run/say-root && mount --bind --make-private / /run/say-root
gated hosts-root RootDirectory=/run/say-root X-SandboxCheckRequire=RootDirectory=/run/say-root

limits=(MemoryMax=200M TasksMax=50 IPAddressDeny=any)
lines 'account required pam_permit.so' 'session required pam_permit.so' >/etc/pam.d/say-plain
lines 'account required pam_permit.so' 'session required pam_systemd.so' >/etc/pam.d/say-session
gated session User=tester PAMName=say-session "${limits[@]}"
gated session-root User=root PAMName=say-session "${limits[@]}"
gated session-sound User=tester PAMName=say-session NoNewPrivileges=yes
gated no-session User=tester PAMName=say-plain "${limits[@]}"
reload

batch_start say-swap.service
ok "MemoryMax= passes" passed_gate say-swap.service
is "and says nothing of swap where there is none" "$(count swap swap)" "$(count swap '^(Starting|Finished) ')"
dd if=/dev/zero of=/var/say-swap bs=1M count=2 status=none && chmod 600 /var/say-swap && mkswap -q /var/say-swap && swapon /var/say-swap

ok "check sees a directory that the start will open" grep -E '^\[INFO\] state_directory .*0700.*0755' <(systemd-sandbox-check check say-opened 2>&1)

units=("${!privileges[@]}" bus no-bus opened kept swap swap-max swap-slice plus typo start-only every-capability hosts-root no-session)
units=("${units[@]/#/say-}")
batch_start "${units[@]/%/.service}"
swapoff /var/say-swap

# agrees NAME: the unit's journal is on standard input.
agrees() {
    is "NoNewPrivileges=no, $1: the report agrees with the kernel" \
        "NoNewPrivs: $(sed -n 's/^\[.*(NoNewPrivileges): it is on.*/1/p; s/^\[.*(NoNewPrivileges): it is off.*/0/p')" "$(xargs <"/run/say-flags/say-$1")"
}
for name in "${!privileges[@]}"; do agrees "$name" <<<"$(journal_of "say-$name.service")"; done
ok "it names the directive that implies it" is_up_saying say-filter.service '^\[INFO\] no_new_privileges .*it is on.*SystemCallFilter= implies it'

ok "control: the bus lists PID 1 in spite of ProtectProc=" is_up_saying say-bus.service '^a\(sus\) .*init'
ok "which is an INFO" is_up_saying say-bus.service '^\[INFO\] protect_proc .*D-Bus.*Add InaccessiblePaths=-/run/dbus'
is "whose fix ends both" "$(count no-bus '^(\[INFO\] protect_proc|a\(sus\))') $(count no-bus '^\[PASS\] protect_proc')" '0 1'

ok "a directory that the start opens is an INFO" is_up_saying say-opened.service '^\[INFO\] state_directory .*Write StateDirectoryMode=0700'
is "control: systemd opens that one alone" "$(stat -c %a /var/lib/say-{opened,kept} /etc/say-kept | xargs)" '755 700 700'
ok "with its code" gave say-opened.service INFO directory-opened
prints_no_line "and the others get no line" '^\[INFO\] .*_directory' report_of say-kept.service

ok "MemoryMax= beside swap is an INFO" is_up_saying say-swap.service '^\[INFO\] memory_max .*swap.*MemorySwapMax='
for name in swap-max swap-slice; do
    is "$name: not if the swap is limited" "$(count $name '^\[INFO\] memory_max') $(count $name '^\[PASS\] memory_max')" '0 1'
done

verdicts() { lines_of "say-$1.service" '^\[(FAIL|WARN)\].*(FAIL|\+ prefix|ProtectSytem|PAMName)' | sed 's/ .*(\([A-Za-z]*\)): .*/ \1/' | xargs; }
is "ExecStart=+ is one FAIL" "$(verdicts plus)" '[FAIL] ProtectSystem [WARN] ProtectHome [WARN] NoNewPrivileges'
is "so is a typo in what is required" "$(verdicts typo)" '[FAIL] ProtectSystem [WARN] ProtectSystem'
for name in plus typo; do ok "$name: which refuses the start" stopped_at_gate say-$name.service '^Summary: .* 1 FAIL'; done

ok "PermissionsStartOnly= starts, with a WARN" is_up_saying say-start-only.service '^\[WARN\] permissions_start_only '
not_ok "and the probe's being root is not held against the service" said say-start-only.service '^\[WARN\] way_out'
ok "a bounding set of everything meets no requirement" stopped_at_gate say-every-capability.service '^\[FAIL\] capability_bounding_set '
ok "nor does a root that is the host's" stopped_at_gate say-hosts-root.service '^\[FAIL\] root_directory .*required'
ok "limits hold under a PAM service without pam_systemd" passed_gate say-no-session.service
is "check says that it opened no session" \
    "$(systemd-sandbox-check check --json say-no-session | jq -r '.units[].findings[] | select(.directive == "PAMName") | "\(.status) \(.code)"')" \
    'WARN pam-not-opened'

sessions=(say-session{,-root,-sound}.service)
reports_have_arrived() {
    batch_read "${sessions[@]}"
    said say-session.service '^To start it anyway' && said say-session-sound.service '^Summary: ' && helpers_are_done
}
: >"$STATE/user-manager"
systemctl start systemd-logind.service
batch_start "${sessions[@]}"
ok "the report of a probe in a login session is under its unit" await 60 reports_have_arrived
for name in session session-root; do
    is "$name: it has one FAIL, once" "$(verdicts $name)" '[FAIL] IPAddressDeny [WARN] MemoryMax [WARN] TasksMax'
    ok "$name: with the fix" stopped_at_gate say-$name.service '^\[FAIL\] .*Remove PAMName=, or name a PAM service without pam_systemd'
done
ok "what does not rest on the cgroup passes there" passed_gate say-session-sound.service
is "status has these reports" \
    "$(systemd-sandbox-check status --json "${sessions[@]}" | jq -r '.units[] | "\(.unit) \(.verdict) \([.findings[] | select(.status == "FAIL").code] | join(","))"' | sort | xargs)" \
    'say-session-root.service FAIL pam-session say-session-sound.service PASS say-session.service FAIL pam-session'

start_user_manager
for name in LockPersonality PrivateUsers ProtectSystem; do
    SCOPE=user oneshot say-$name.service X-SandboxCheck=warn NoNewPrivileges=no LockPersonality=yes $name=yes "$show_flag"
done
SCOPE=user reload
SCOPE=user start_all say-{LockPersonality,PrivateUsers,ProtectSystem}
for name in LockPersonality PrivateUsers ProtectSystem; do agrees "$name" <<<"$(SCOPE=user messages say-$name)"; done

systemctl stop say-session-sound.service 'session-*.scope' user@0.service user-runtime-dir@0.service 2>/dev/null
umount /run/say-root && rmdir /run/say-root
rm -r /run/say-flags /var/say-swap /etc/pam.d/say-{plain,session} /var/lib/say-{opened,kept} /etc/say-kept
