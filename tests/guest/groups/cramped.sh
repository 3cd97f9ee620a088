# shellcheck shell=bash
# sweep: bookworm
# seconds: 70
# Wherever a plain program can start, the probe gives a verdict and leaves no directive without a line.
# shellcheck source=tests/guest/lib-batch.sh
. "$TESTS/guest/lib-batch.sh"

work=/srv/cramped
mkdir -p "$PLANS" "$work"/{empty,'with space',"it's",'say "so"','100%',\$HOME,cramped-paths,cramped-paths-plain} "$work"/image/{dev,proc,sys,run,tmp,var/tmp,etc,usr,root}
cp /bin/busybox "$work/image/true"
mksquashfs "$work/image" "$work/root.squashfs" -quiet -no-progress -noI -noD -noF >/dev/null

# Work for the probe that would use children, sockets, /proc and /sys if it could.
filters=(NoNewPrivileges=yes RestrictRealtime=yes RestrictNamespaces=yes RestrictSUIDSGID=yes LockPersonality=yes
    MemoryDenyWriteExecute=yes SystemCallArchitectures=native CapabilityBoundingSet= IPAddressDeny=any MemoryHigh=200M)
usual=("${filters[@]}" ProtectSystem=strict ProtectHome=yes PrivateTmp=yes PrivateDevices=yes ProtectKernelTunables=yes)
static_true=(BindReadOnlyPaths=/bin/busybox:/true ExecStart=/true)

cases=()
declare -A judged

# cramped NAME 'DIRECTIVE...' SETTING...: the directives are those that must get a line besides the filters.
cramped() {
    local name=cramped-$1
    cases+=("$name")
    judged[$name]="${filters[*]%%=*} $2"
    shift 2
    oneshot "$name.service" X-SandboxCheck=yes "$@"
    oneshot "$name-plain.service" "$@"
}

cramped one-task TasksMax "${usual[@]}" TasksMax=1
cramped one-process LimitNPROC "${usual[@]}" DynamicUser=yes LimitNPROC=1
cramped little-memory MemoryMax "${usual[@]}" MemoryMax=8M
cramped few-descriptors LimitNOFILE "${filters[@]}" LimitNOFILE=8
cramped no-file-size LimitFSIZE "${usual[@]}" LimitFSIZE=0
cramped full-umask UMask "${usual[@]}" User=tester UMask=0777
cramped no-families RestrictAddressFamilies "${usual[@]}" RestrictAddressFamilies=none
cramped no-fork-no-socket SystemCallFilter "${usual[@]}" 'SystemCallFilter=@basic-io @file-system'
cramped enosys SystemCallFilter "${usual[@]}" SystemCallFilter=@system-service SystemCallErrorNumber=ENOSYS
cramped enosys-no-fork SystemCallFilter "${usual[@]}" 'SystemCallFilter=@basic-io @file-system' SystemCallErrorNumber=ENOSYS
cramped no-prctl SystemCallFilter "${usual[@]}" 'SystemCallFilter=~prctl'
cramped no-readlink SystemCallFilter "${usual[@]}" 'SystemCallFilter=~readlink'
cramped no-readlinkat SystemCallFilter "${usual[@]}" 'SystemCallFilter=~readlink readlinkat'
cramped no-proc InaccessiblePaths "${filters[@]}" ProtectSystem=strict InaccessiblePaths=/proc
cramped no-sys InaccessiblePaths "${filters[@]}" ProtectSystem=strict InaccessiblePaths=/sys
# InaccessiblePaths=/run is no case: with it, systemd starts no system service at all.
cramped no-plans InaccessiblePaths "${usual[@]}" "InaccessiblePaths=$PLANS"
cramped no-libexec InaccessiblePaths "${usual[@]}" "InaccessiblePaths=$LIBEXEC"
cramped tmpfs-root TemporaryFileSystem "${filters[@]}" TemporaryFileSystem=/ "${static_true[@]}"
cramped tmpfs-run TemporaryFileSystem "${usual[@]}" TemporaryFileSystem=/run
cramped no-exec NoExecPaths "${filters[@]}" User=tester NoExecPaths=/ ExecPaths=/bin/busybox 'ExecStart=/bin/busybox true'
cramped empty-root RootDirectory "${filters[@]}" RuntimeDirectory=%N RootDirectory=/run/%N "${static_true[@]}"
cramped empty-root-no-api RootDirectory "${filters[@]}" "RootDirectory=$work/empty" MountAPIVFS=no "${static_true[@]}"
cramped image RootImage "${filters[@]}" "RootImage=$work/root.squashfs" ExecStart=/true
cramped private-dynamic-user 'DynamicUser PrivateUsers' "${usual[@]}" DynamicUser=yes PrivateUsers=yes
cramped delegated TasksMax "${usual[@]}" User=tester Delegate=yes TasksMax=20
cramped paths 'ReadWritePaths ReadOnlyPaths InaccessiblePaths BindReadOnlyPaths' "${usual[@]}" \
    "ReadWritePaths=\"$work/with space\" $work/%N" "ReadOnlyPaths=\"$work/it's\" $work/100%%" \
    "InaccessiblePaths='$work/say \"so\"'" "BindReadOnlyPaths=\"$work/with space\":$work/\$HOME"
if ((SYSTEMD_VERSION >= 257)); then
    cramped private-pids PrivatePIDs "${usual[@]}" PrivatePIDs=yes
    cramped delegated-subgroup TasksMax "${usual[@]}" User=tester Delegate=yes DelegateSubgroup=main TasksMax=20
fi
reload

without_line() {
    local directive
    for directive in ${judged[$1]}; do
        said "$1.service" "^\[[A-Z]{4}\] [a-z_]+ +\($directive\): ." || echo "$directive"
    done
}

for ((first = 0; first < ${#cases[@]}; first += 10)); do
    some=("${cases[@]:first:10}")
    batch_start "${some[@]/%/.service}" "${some[@]/%/-plain.service}"
    for name in "${some[@]}"; do
        ok "$name: a plain program starts" is_up "$name-plain.service"
        ok "$name: the probe finds no FAIL" passed_gate "$name.service"
        prints_nothing "$name: no directive is left without a line" without_line "$name"
        case $name in
        cramped-no-fork-no-socket | cramped-one-task)
            ok "$name: what needs a child is a WARN with a reason" said "$name.service" '^\[WARN\] system_call_architectures .*: .*(child|no probe)'
            ;;
        esac
    done
    batch_stop "${some[@]/%/.service}" "${some[@]/%/-plain.service}"
done

rm -rf "$work"
