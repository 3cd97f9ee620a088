# shellcheck shell=bash
# What ./demo runs in the guest.

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

cp "$EXAMPLES"/chroot-{refused,mended}.service /etc/systemd/system/
cd /etc/systemd/system || exit
reload

show cat chroot-refused.service
show systemctl start chroot-refused
is "the example is refused" $? 1
journalctl --sync
show journalctl --output=cat --unit=chroot-refused

show grep ^NoExecPaths chroot-refused.service chroot-mended.service
show systemctl start chroot-mended
is "the mended example starts" $? 0
journalctl --sync
show journalctl --output=cat --unit=chroot-mended
show systemctl is-active chroot-mended
