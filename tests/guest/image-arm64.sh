# shellcheck shell=bash disable=SC2154 # the variables are those of ./image
# How ./image builds for arm64 on another architecture. The packages are only unpacked, and the few programs that have to run
# are given to QEMU by name, so that nothing is registered with this machine's kernel.

# chroot ROOT PROGRAM ARGUMENT...
chroot() { command chroot "$1" /qemu-aarch64-static "$(PATH=$1/usr/sbin:$1/usr/bin type -P "$2" | sed "s,^$1,,")" "${@:3}"; }
./busybox() { qemu-aarch64-static ./busybox "$@"; }

bootstrap() {
    local check_expiry=true
    eval "$(apt-config shell check_expiry Acquire::Check-Valid-Until/b)"
    mmdebstrap --variant=extract --architectures=arm64 --include='?essential' --include="${packages[*]}" \
        --aptopt="Acquire::Check-Valid-Until $check_expiry" "$release" "$root" "$1" >&2

    # What the packages' own scripts would have done, as far as the tests need it.
    cp /usr/bin/qemu-aarch64-static "$root/"
    cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
    cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
    cp "$root/usr/share/libc-bin/nsswitch.conf" "$root/etc/"
    ln -sf mawk "$root/usr/bin/awk"
    ln -sfn /run "$root/var/run"
    chroot "$root" systemd-sysusers >&2
    chroot "$root" depmod "$(basename "$root"/lib/modules/*)"
}
