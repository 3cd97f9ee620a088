# shellcheck shell=bash
# sweep: trixie
# seconds: 60
# Units that look hardened and are not, each beside its fixed twin. The cases are in cases/traps*.cases.

# shellcheck source=/dev/null
. "$TESTS/guest/lib-cases.sh"

one_by_one() {
    local service
    for service; do start_all "$service"; done
}

mkdir -p /srv/data/keys /srv/tree/{usr,opt,tmp,var/tmp} /srv/late /run/disk/home
touch /srv/data/keys/key /srv/data/gift /run/disk/home/file /tmp/host-file
ln -s usr/{bin,lib,lib64} /srv/tree/
touch /run/ipc-namespace
unshare --ipc=/run/ipc-namespace true
run_cases traps
umount /run/ipc-namespace

# Bound from a tmpfs, so that the mount depends on no device unit: the guests skip udev coldplug.
unit srv-late.mount <<'END'
[Mount]
What=/run/disk
Where=/srv/late
Options=bind
END
mv /home /home.saved
ln -s /srv/late/home /home
run_cases traps-late-mount one_by_one
rm /home
mv /home.saved /home

start_user_manager
SCOPE=user run_cases traps-user

unit service.d/zz-container.conf <<<$'[Service]\nNoNewPrivileges=no'
run_cases traps-type-wide

rm -r /srv/{data,tree,late} /run/{disk,ipc-namespace} /tmp/host-file
