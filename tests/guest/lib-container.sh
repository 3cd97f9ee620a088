# shellcheck shell=bash
# A systemd-nspawn container inside the guest, which shares the guest's /usr and so has the product installed.

container_root=/var/lib/machines/box

# boot_container NSPAWN-OPTION... [-- ARGUMENT...]: the arguments are PID 1's, which are a container's kernel command line.
boot_container() {
    local etc=$container_root/etc name
    mkdir -p "$container_root"/{usr,root,home/tester,srv,mnt,media,opt,var/tmp} "$etc/systemd/system"
    cp -a /{bin,sbin,lib,lib64} "$container_root/"
    cp -a /etc/{passwd,group,nsswitch.conf,ld.so.cache,alternatives} "$etc/"
    cp /etc/os-release "$etc/"
    cp -a /etc/systemd/{system-generators,journald.conf.d} "$etc/systemd/"
    systemd-id128 new >"$etc/machine-id"
    for name in ldconfig.service systemd-{firstboot,sysusers,journal-catalog-update}.service; do ln -s /dev/null "$etc/systemd/system/$name"; done
    ln -s /usr/lib/systemd/system/sysinit.target "$etc/systemd/system/default.target"

    systemd-run --quiet --unit=container --service-type=notify --property={Delegate=yes,KillMode=mixed,TimeoutStartSec=infinity} \
        systemd-nspawn --quiet --keep-unit --register=no --notify-ready=yes --directory=$container_root --boot \
        --bind-ro=/usr --bind-ro=/opt/guest "$@"
}

container_init() {
    systemctl is-active --quiet container && pgrep --parent "$(systemctl show --property=MainPID --value container)" --exact systemd
}

# in_container FUNCTION ARGUMENT...: runs it there, with lib.sh loaded.
in_container() {
    local pid
    pid=$(container_init) || { fail "$1" 'the container is not running' "$(messages container)"; return; }
    # shellcheck disable=SC2016 # the inner shell expands these
    nsenter --all --target "$pid" bash -c 'mkdir -p "$STATE"; . "$TESTS/guest/lib.sh"; '"$(declare -f "$1")"'; "$@"; exit 0' - "$@" ||
        fail "$1 ran to its end"
}

# Quicker than a shutdown, and systemd-nspawn still cleans up.
remove_container() {
    kill -KILL "$(container_init)"
    systemctl stop container
    systemctl reset-failed
    rm -r $container_root
}
