# shellcheck shell=bash
# What the rows of cases/directives.table need on the host.

prepare_host() {
    mkdir -p /srv/{a,b,root-only} /srv/root/{bin,dev,proc,sys,run,tmp,var/tmp,usr,etc,root} /run/test-namespaces
    chmod 777 /srv/{a,b}
    echo text >/srv/a/file
    cp /bin/busybox /srv/root/bin/true
    ln /srv/root/bin/{true,sleep}
    mksquashfs /srv/root /srv/root.squashfs -quiet -no-progress -noI -noD -noF -noX
    mkdir -p /srv/root.mstack/{layer@1,layer@2}
    cp -a /srv/root/. /srv/root.mstack/layer@1
    install -D /etc/os-release /srv/extension/usr/lib/extension-release.d/extension-release.extension
    mksquashfs /srv/extension /srv/extension.raw -quiet -no-progress -noI -noD -noF -noX
    "$TESTS/guest/pin-program" /sys/fs/bpf/test
    touch /run/test-namespaces/{net,ipc,user}
    local holder
    read -r holder < <(unshare --map-root-user sh -c 'echo $$; exec sleep infinity')
    mount --bind "/proc/$holder/ns/user" /run/test-namespaces/user
    kill "$holder"
    unshare --net=/run/test-namespaces/net --ipc=/run/test-namespaces/ipc true
    apparmor_parser --replace <<<'profile test-profile flags=(attach_disconnected) { file, capability, network, unix, signal, ptrace, }'
    # With one CPU, AllowedCPUs= would exclude nothing.
    echo 1 >/sys/devices/system/cpu/cpu1/online
    "$TESTS/guest/switch-tasks-rarely"
}

restore_host() {
    echo 0 >/sys/devices/system/cpu/cpu1/online
    apparmor_parser --remove <<<'profile test-profile { }'
    umount /run/test-namespaces/{net,ipc,user}
    rm -r /srv/{a,b,root-only,root,root.squashfs,root.mstack,extension,extension.raw} /run/test-namespaces /sys/fs/bpf/test
}
