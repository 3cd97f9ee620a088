# shellcheck shell=bash
# What ./demo runs in the guest.

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

cp "$EXAMPLES"/chroot-{refused,fixed}.service /etc/systemd/system/
cd /etc/systemd/system || exit
reload

show cat chroot-refused.service
show systemctl start chroot-refused
is "the example is refused" $? 1
journalctl --sync
show journalctl --output=cat --unit=chroot-refused

show grep ^NoExecPaths chroot-refused.service chroot-fixed.service
show systemctl start chroot-fixed
is "the fixed example starts" $? 0
journalctl --sync
show journalctl --output=cat --unit=chroot-fixed
show systemctl is-active chroot-fixed
