# shellcheck shell=bash
# append: systemd.sandbox_check=warn
# sweep: bookworm
# seconds: 10
# The way back into a machine that locked itself out, with the reports kept.

unit broken.service <"$EXAMPLES/chroot-refused.service"
reload
ok "a broken service starts" starts broken
ok "its FAIL is still reported" reported broken FAIL NoExecPaths
