# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# Whole boots, from the manager's start until its last job. Even boots have warn on every service; the first, which
# does one-time work, does not count.

pairs=3
everywhere=/etc/systemd/system/service.d/warn.conf

if ((BOOT > 1)); then
    if ((BOOT % 2 == 0)); then
        series=warn_boot
        must reported systemd-logind.service PASS ProtectSystem
    else
        series=plain_boot
    fi
    echo $(($(systemctl show -P FinishTimestampMonotonic) - $(systemctl show -P UserspaceTimestampMonotonic))) >>"$samples/$series"
fi

if ((BOOT > 2 * pairs)); then
    compare "boot: warn on every service / plain" warn_boot plain_boot ms
else
    if ((BOOT % 2 == 1)); then
        mkdir -p "${everywhere%/*}"
        printf '%s\n' '[Service]' X-SandboxCheck=warn >"$everywhere"
    else
        rm "$everywhere"
    fi
    reboot_guest
fi
