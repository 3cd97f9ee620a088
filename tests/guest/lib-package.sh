# shellcheck shell=bash
# For the scripts that install a package from /opt/package. They need a boot of their own.

# Takes away the staged files, so that only a package's are there. Fails if the script cannot go on.
prepare_for_packages() {
    local needed
    if [[ ! -e /opt/package/release.deb ]]; then
        fail 'the packages are in the guest' 'run this through make, as in "make test GROUP=package"'
        return 1
    fi

    needed=$(dpkg-deb --field /opt/package/release.deb Depends | grep -oP 'libc6 \(>= \K[^)]+')
    if dpkg --compare-versions "$(dpkg-query --show --showformat='${Version}' libc6)" lt "$needed"; then
        skip 'the packages' "they were built on a newer Debian than $SUITE"
        return 1
    fi

    find /usr -xdev -name '*sandbox-check*' -prune -exec rm -r {} +
}

# leftovers FOLDER...: our files there, and in /run.
leftovers() (
    shopt -s nullglob
    find "$@" /run/systemd/*generator* /run/*sandbox* -name '*sandbox-check*'
)

# A user manager reloads on a signal, which nothing waits for.
eventually() {
    for _ in {1..60}; do "$@" && return; sleep 0.5; done
    return 1
}
