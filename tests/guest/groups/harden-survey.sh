# shellcheck shell=bash
# suites: trixie-servers
# sweep: trixie
# boot: own
# seconds: 700
# Part of "make survey": more daemons with little or no sandbox, and work for each that "harden" has not seen.
# shellcheck source=tests/guest/lib-harden-daemons.sh
. "$TESTS/guest/lib-harden-daemons.sh"

for name in dnsmasq fail2ban mosquitto pgbouncer php8.4-fpm rsync snmpd squid tinyproxy unbound vsftpd; do harden_daemon $name; done
