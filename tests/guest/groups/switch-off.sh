# shellcheck shell=bash
# append: systemd.sandbox_check=0
# sweep: trixie
# seconds: 10
# The kernel command line turns everything off.

unit broken.service <"$EXAMPLES/chroot-refused.service"
reload
ok "the generator is installed" test -x /usr/lib/systemd/system-generators/systemd-sandbox-check-generator
ok "a broken service starts" starts broken
ok "it has no gate" has_no_drop_in broken
prints_no_line "it has no report" "$REPORT_LINE" messages broken
