# shellcheck shell=bash
# append: systemd.sandbox_check=0
# sweep: trixie
# seconds: 10
# The kernel command line turns everything off.

unit broken.service <"$EXAMPLES/chroot-refused.service"
reload
ok "the generator is installed" test -x /usr/lib/systemd/system-generators/systemd-sandbox-check-generator
ok "a broken service starts" starts broken
is "it has no gate" "$(systemctl show --property=DropInPaths --value broken)" ""
is "it has no report" "$(report broken)" ""
