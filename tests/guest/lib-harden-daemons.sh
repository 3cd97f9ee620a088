# shellcheck shell=bash
# Debian's daemons for "harden". For each NAME, set_up_NAME configures it, ask_NAME is the one request that "harden" sees,
# and work_NAME is what it must do afterwards. They use curl and other clients, which only the servers' guest has.
# shellcheck disable=SC2016,SC2034,SC2154

soon() {
    local i
    for ((i = 0; i < 60; i++)); do
        "$@" 2>/dev/null && return
        sleep 0.5
    done
    "$@"
}

get() { curl --silent --show-error --fail --max-time 60 "$@"; }
export -f soon get
head -c 3000000 /dev/urandom >/var/www/html/large
is_large() { cmp - /var/www/html/large; }
rotate() { logrotate --force "/etc/logrotate.d/$1"; }

# own_test PACKAGE TEST: one of the package's debian/tests, which "make survey" fetches. They act on the running service.
own_test() {
    local folder=/opt/package-tests/$1
    if [[ -d $folder ]]; then
        ok "$1 passes its own test $2" env --chdir="$folder" AUTOPKGTEST_TMP="$(mktemp -d)" sh "debian/tests/$2"
    else
        skip "$1 passes its own test $2" "it was not fetched"
    fi
}

cd / || exit

# A web server on port 8000, for the proxies.
start_origin() { systemctl is-active --quiet origin || systemd-run --quiet --unit=origin busybox httpd -f -p 127.0.0.1:8000 -h /var/www/html; }

# ---- The four that have a sandbox by hand to compare with ----

set_up_nginx() {
    start_origin
    cat >/etc/nginx/conf.d/more.conf <<'END'
server { listen 127.0.0.1:8081; client_max_body_size 9m; location / { proxy_pass http://localhost:8000; } location /upload { proxy_pass http://127.0.0.1:8082; } }
server { listen 127.0.0.1:8082; client_max_body_size 9m; return 200; }
END
}
ask_nginx() { get --output /dev/null localhost; }
work_nginx() {
    ok "nginx takes a large upload" get --data-binary @/var/www/html/large 127.0.0.1:8081/upload
    ok "nginx buffers a large answer for a slow client" is_large < <(get --limit-rate 1m 127.0.0.1:8081/large)
    rm /var/log/nginx/access.log
    systemctl kill --kill-whom=main --signal=USR1 nginx
    ok "nginx opens its logs anew" soon bash -c 'ask_nginx && test -s /var/log/nginx/access.log'
    echo 'proxy_cache_path /var/lib/nginx/cache keys_zone=z:1m; server { listen 81; location / { proxy_cache z; proxy_cache_valid 1m; proxy_pass http://127.0.0.1:8000; } }' >/etc/nginx/conf.d/later.conf
    ok "nginx takes a new low port and a cache at a reload" systemctl reload nginx
    ok "nginx fills that cache" soon bash -c 'get --output /dev/null localhost:81/large && find /var/lib/nginx/cache -type f | grep .'
    rm /etc/nginx/conf.d/later.conf
    own_test nginx light-simple
}
forget_nginx() { rm -rf /var/lib/nginx/*; }

set_up_haproxy() { start_origin && lines 'frontend test' 'bind 127.0.0.1:8083' 'http-request return status 200' >>/etc/haproxy/haproxy.cfg; }
ask_haproxy() { get 127.0.0.1:8083; }
has_one_worker() { (($(pgrep --count --exact haproxy) == 2)); }
work_haproxy() {
    lines 'listen later' 'bind :82' 'server origin localhost:8000 check' >>/etc/haproxy/haproxy.cfg
    ok "haproxy takes a new low port and a server by its name at a reload" systemctl reload haproxy
    ok "haproxy passes a large answer on" is_large < <(get localhost:82/large)
    ok "haproxy's old worker ends" soon has_one_worker
    ok "haproxy answers on its socket" grep Uptime < <(echo 'show info' | socat - /run/haproxy/admin.sock)
    own_test haproxy cli
    cp /etc/haproxy/haproxy.cfg "$STATE/"
    systemctl start apache2
    own_test haproxy proxy-localhost
    systemctl stop apache2
    cp "$STATE/haproxy.cfg" /etc/haproxy/
}

sql() { setpriv --reuid=postgres --regid=postgres --clear-groups psql --quiet --no-psqlrc --no-align --tuples-only --set=ON_ERROR_STOP=1 "$@"; }
as_postgres() { setpriv --reuid=postgres --regid=postgres --clear-groups "$@"; }
export -f sql
set_up_postgresql() { install -d -o postgres -g postgres /srv/tablespace; }
ask_postgresql() { sql --command='SELECT 1'; }
work_postgresql() {
    ok "PostgreSQL compiles a query" sql --command='SET jit_above_cost = 0; SELECT sum(i) FROM generate_series(1, 9) i'
    ok "PostgreSQL makes a tablespace" sql --command="CREATE TABLESPACE t LOCATION '/srv/tablespace'" --command='CREATE DATABASE d TABLESPACE t'
    ok "PostgreSQL runs its own pgbench" as_postgres bash -c 'pgbench --initialize --quiet d && pgbench --client=3 --transactions=20 d'
    ok "PostgreSQL sorts on disk, in parallel" sql d --command="SET work_mem = '64kB'; SET debug_parallel_query = on; SELECT count(*) FROM (SELECT * FROM pgbench_accounts ORDER BY filler, bid) a"
    ok "PostgreSQL loads an extension, and runs a program" sql --command='CREATE EXTENSION pgcrypto' --command="COPY (SELECT gen_salt('bf')) TO PROGRAM 'gzip >copy.gz'"
    ok "PostgreSQL changes its settings" sql --command="ALTER SYSTEM SET work_mem = '8MB'" --command='SELECT pg_reload_conf()' --command=CHECKPOINT
    ok "PostgreSQL gives a base backup" as_postgres pg_basebackup --format=tar --checkpoint=fast --pgdata=/tmp/backup
    rm -rf /tmp/backup
}

# What does not change from one scrape to the next.
lasting_metrics() { get localhost:9100/metrics | sed -nE '/^node_(scrape_collector_success|filesystem_(readonly|size|device_error)|uname|network_info|disk_info)/p; s/^(node_[a-z_]*)[{ ].*/\1/p' | grep -v /run/credentials | sort -u; }
ask_prometheus-node-exporter() { soon get --output /dev/null localhost:9100/metrics; }
before_prometheus-node-exporter() { lasting_metrics >"$STATE/metrics"; }
work_prometheus-node-exporter() {
    prints_nothing "node-exporter reports what it did before" diff "$STATE/metrics" <(lasting_metrics)
    echo 'later_metric 1' >/var/lib/prometheus/node-exporter/later.prom
    ok "node-exporter reads a new text file" grep '^later_metric' <(get localhost:9100/metrics)
}

# ---- Others that have no sandbox ----

set_up_apache2() {
    a2enmod --quiet cgid dav_fs deflate
    install -d -o www-data -g www-data /var/www/html/dav
    echo '<Location /dav>'$'\n''Dav On'$'\n''</Location>' >/etc/apache2/conf-enabled/dav.conf
    printf '#!/bin/sh\necho\nf=$(mktemp) && wc -c >$f && cat $f\n' | install /dev/stdin /usr/lib/cgi-bin/count
}
ask_apache2() { get --output /dev/null localhost; }
work_apache2() {
    is "Apache runs a CGI script" "$(get --data-binary @/var/www/html/large localhost/cgi-bin/count)" 3000000
    ok "Apache stores a file by WebDAV" get --upload-file /var/www/html/large localhost/dav/copy
    ok "Apache bears its own ab" grep -E 'Failed requests: +0' <(ab -n 200 -c 40 http://127.0.0.1/index.html)
    ok "Apache's logs are rotated" rotate apache2
    own_test apache2 check-http2
}
forget_apache2() { rm -rf /run/apache2 /run/lock/apache2; }

set_up_beanstalkd() { echo 'BEANSTALKD_EXTRA="-b /var/lib/beanstalkd"' >>/etc/default/beanstalkd; }
beanstalk() { printf '%s\r\n' "$@" quit | socat -t 5 - TCP:127.0.0.1:11300,shut-none; }
export -f beanstalk
ask_beanstalkd() { beanstalk stats | grep -q ^OK; }
work_beanstalkd() {
    ok "beanstalkd takes a job" grep INSERTED <(beanstalk 'put 0 0 60 3' job)
    systemctl restart beanstalkd
    ok "beanstalkd has it after a restart" soon bash -c 'beanstalk peek-ready | grep FOUND'
}

set_up_named() {
    echo 'zone "test" { type primary; file "/var/lib/bind/test"; allow-update { localhost; }; allow-transfer { localhost; }; };' >/etc/bind/named.conf.local
    lines '@ 1 SOA ns root 1 1 1 1 1' '@ 1 NS ns' 'ns 1 A 127.0.0.1' | install -o bind /dev/stdin /var/lib/bind/test
    echo 'options { directory "/var/cache/bind"; recursion no; dnssec-validation no; };' >/etc/bind/named.conf.options
}
ask_named() { dig +short @127.0.0.1 ns.test | grep -q 127; }
work_named() {
    ok "named takes an update" nsupdate <<<$'server 127.0.0.1\nupdate add new.test 1 A 127.0.0.2\nsend'
    ok "named writes its zone, statistics and cache" bash -c 'rndc sync -clean && rndc stats && rndc dumpdb && grep new /var/lib/bind/test && test -s /var/cache/bind/named.stats'
    ok "named gives the zone away over TCP" grep 127.0.0.2 <(dig @127.0.0.1 test AXFR)
    ip address add 127.0.1.53/8 dev lo
    ok "named listens on a new address" soon bash -c 'dig +short +timeout=1 @127.0.1.53 ns.test | grep -x 127.0.0.1'
    ip address del 127.0.1.53/8 dev lo
    own_test bind9 simpletest
    systemctl start named
}

set_up_dnsmasq() {
    ip link add lan type veth peer name client && ip address add 192.0.2.1/24 dev lan && ip link set lan up && ip link set client up
    mkdir -p /srv/tftp && cp /var/www/html/large /srv/tftp/
    lines no-resolv dhcp-range=192.0.2.10,192.0.2.20 no-ping enable-tftp tftp-root=/srv/tftp >/etc/dnsmasq.d/test.conf
    echo IGNORE_RESOLVCONF=yes$'\n'DNSMASQ_EXCEPT=lo >>/etc/default/dnsmasq
}
ask_dnsmasq() { dig +short @192.0.2.1 guest | grep -q 127; }
work_dnsmasq() {
    ok "dnsmasq gives a lease" busybox udhcpc -i client -n -q -s /bin/true
    ok "dnsmasq stores it" soon grep 192.0.2 /var/lib/misc/dnsmasq.leases
    ok "dnsmasq answers over TCP" grep 127 <(dig +short +tcp @192.0.2.1 guest)
    ok "dnsmasq serves a file by TFTP" is_large < <(get --tftp-blksize 8192 tftp://192.0.2.1/large)
}
forget_dnsmasq() { rm -rf /run/dnsmasq && systemd-tmpfiles --create dnsmasq.conf; }

ask_mosquitto() { mosquitto_pub --topic t --message m; }
work_mosquitto() {
    ok "mosquitto takes a large message to keep" mosquitto_pub --retain --qos 1 --topic kept --file /var/www/html/large
    ok "mosquitto's log is rotated" rotate mosquitto
    systemctl restart mosquitto
    ok "mosquitto has the message after a restart" is_large < <(mosquitto_sub -N -C 1 -W 20 --topic kept)
}
forget_mosquitto() { rm -rf /run/mosquitto; }

set_up_pgbouncer() {
    systemctl start postgresql@17-main
    sed -i 's/^\[databases\]/&\n* = host=\/run\/postgresql/; s/^auth_type.*/auth_type = trust\nadmin_users = postgres/' /etc/pgbouncer/pgbouncer.ini
    echo '"postgres" ""' >/etc/pgbouncer/userlist.txt
}
ask_pgbouncer() { sql --port=6432 pgbouncer --command='SHOW VERSION'; }
work_pgbouncer() {
    ok "pgbouncer pools the clients of pgbench" as_postgres bash -c 'pgbench --initialize --quiet --port=6432 && pgbench --port=6432 --host=localhost --connect --client=3 --transactions=5'
    ok "pgbouncer pauses, reloads and resumes" sql --port=6432 pgbouncer --command=PAUSE --command=RELOAD --command=RESUME
    own_test pgbouncer connect
    systemctl start pgbouncer
}
after_pgbouncer() { systemctl stop postgresql@17-main; }

set_up_php8.4-fpm() {
    echo 'server { listen 127.0.0.1:8084; client_max_body_size 9m; root /var/www/php; location / { include snippets/fastcgi-php.conf; fastcgi_pass unix:/run/php/php8.4-fpm.sock; } }' >/etc/nginx/conf.d/php.conf
    install -d /var/www/php && install -d -o www-data /var/www/php/uploads
    echo '<?php echo 1;' >/var/www/php/one.php
    echo '<?php session_start(); $_SESSION["a"] = 1; echo move_uploaded_file($_FILES["f"]["tmp_name"], "uploads/f") && session_write_close(), preg_match("/a+b/", "aab"), strlen(file_get_contents("http://localhost:8000/large")), shell_exec("id -un");' >/var/www/php/work.php
    start_origin && systemctl start nginx
}
ask_php8.4-fpm() { get --output /dev/null 127.0.0.1:8084/one.php; }
work_php8.4-fpm() {
    is "PHP keeps a session and an upload, fetches a page, and runs a program" "$(get --form f=@/etc/services 127.0.0.1:8084/work.php)" 113000000www-data
    ok "PHP's log is rotated" rotate php8.4-fpm
}
after_php8.4-fpm() { systemctl stop nginx && rm /etc/nginx/conf.d/php.conf; }

set_up_squid() {
    start_origin
    lines 'cache_dir ufs /var/spool/squid 50 2 2' 'shutdown_lifetime 1 second' 'refresh_pattern large 9 99% 9' >/etc/squid/conf.d/test.conf
    sed -i '/^http_access deny to_localhost/d' /etc/squid/squid.conf
}
ask_squid() { curl --silent --output /dev/null localhost:3128; }
work_squid() {
    ok "squid passes a large answer on" is_large < <(get --proxy localhost:3128 localhost:8000/large)
    ok "squid keeps it on disk" soon bash -c 'find /var/spool/squid -size +2M | grep .'
    ok "squid's logs are rotated" rotate squid
}

set_up_tinyproxy() { start_origin; }
ask_tinyproxy() { soon curl --silent --output /dev/null localhost:8888; }
work_tinyproxy() {
    ok "tinyproxy passes a large answer on" is_large < <(get --proxy localhost:8888 localhost:8000/large)
    ok "tinyproxy makes a tunnel" is_large < <(get --proxytunnel --proxy localhost:8888 localhost:8000/large)
    ok "tinyproxy's log is rotated" rotate tinyproxy
}

set_up_unbound() { lines server: 'local-zone: "." static' >/etc/unbound/unbound.conf.d/offline.conf && rm /etc/unbound/unbound.conf.d/root-auto-trust-anchor-file.conf; }
ask_unbound() { dig +short @127.0.0.1 localhost | grep -q 127; }
work_unbound() {
    ok "unbound takes a name from unbound-control" unbound-control local_data 'new.test A 127.0.0.2'
    ok "unbound gives it over TCP" grep 127.0.0.2 <(dig +short +tcp @127.0.0.1 new.test)
    ok "unbound dumps its cache, and reloads" bash -c 'unbound-control dump_cache && unbound-control reload'
}

set_up_vsftpd() { echo write_enable=YES >>/etc/vsftpd.conf && echo tester:secret | chpasswd; }
ask_vsftpd() { soon bash -c 'echo QUIT | socat -t 5 - TCP:127.0.0.1:21,crlf,shut-none | grep -q ^220'; }
work_vsftpd() {
    ok "vsftpd lets a user log in and upload" get --user tester:secret --upload-file /var/www/html/large ftp://127.0.0.1/copy
    ok "vsftpd gives the file back, by an active connection" is_large < <(get --user tester:secret --ftp-port - ftp://127.0.0.1/copy)
    ok "vsftpd logs that" grep copy /var/log/vsftpd.log
    own_test vsftpd smoke
}
forget_vsftpd() { rm -rf /run/vsftpd; }

set_up_snmpd() { echo 'rocommunity all 127.0.0.1' >>/etc/snmp/snmpd.conf; }
walk() { snmpwalk -v 2c -c all -t 9 -Oqv 127.0.0.1 "$1"; }
ask_snmpd() { snmpget -v 2c -c all -t 9 127.0.0.1 1.3.6.1.2.1.1.1.0 >/dev/null; }
work_snmpd() {
    ok "snmpd lists the host's processes" grep -x '"systemd"' <(walk 1.3.6.1.2.1.25.4.2.1.2)
    ok "snmpd lists the file systems" grep -x '"/"' <(walk 1.3.6.1.2.1.25.2.3.1.3)
    is "snmpd finds the root writable" "$(walk 1.3.6.1.2.1.25.3.8.1.5 | head -n 1)" 1
    ok "snmpd lists the interfaces" grep -x '"lo"' <(walk 1.3.6.1.2.1.2.2.1.2)
}

set_up_cups() { echo 'FileDevice Yes' >>/etc/cups/cups-files.conf; }
ask_cups() { lpstat -r | grep -q "is running"; }
work_cups() {
    ok "CUPS adds a printer" lpadmin -p test -E -v file:///dev/null
    ok "CUPS prints" soon bash -c 'lp -d test /etc/services && lpstat -W completed | grep test'
    ok "CUPS changes its own configuration" cupsctl --debug-logging
    soon ask_cups
}

set_up_rsync() {
    install -d -o nobody /srv/incoming
    lines '[incoming]' 'path = /srv/incoming' 'read only = no' >/etc/rsyncd.conf
}
ask_rsync() { rsync --archive /etc/hostname localhost::incoming/; }
work_rsync() {
    ok "rsync takes a tree" rsync --recursive --links --times --compress /var/www/html localhost::incoming/
    ok "rsync gives it back" bash -c 'rsync localhost::incoming/html/large /tmp/large && cmp /tmp/large /var/www/html/large'
}

set_up_dovecot() { echo tester:secret | chpasswd; }
ask_dovecot() { echo 'a LOGOUT' | socat -t 5 - TCP:127.0.0.1:143,crlf,shut-none | grep -q OK; }
work_dovecot() {
    lines 'Subject: later' '' text >/tmp/mail
    ok "Dovecot lets a user log in and store a mail" get --user tester:secret --upload-file /tmp/mail imap://127.0.0.1/INBOX
    ok "Dovecot makes a folder in the user's home" get --user tester:secret --request 'CREATE kept' imap://127.0.0.1/
    ok "Dovecot gives the mail back" grep later <(get --user tester:secret 'imap://127.0.0.1/INBOX;MAILINDEX=1')
}

ask_fail2ban() { fail2ban-client status sshd >/dev/null; }
work_fail2ban() {
    ok "fail2ban bans an address" fail2ban-client set sshd banip 192.0.2.99
    ok "fail2ban has told the firewall" soon bash -c 'nft list ruleset | grep 192.0.2.99'
}

# ---- The run ----

# As root they could leave the sandbox by it, which lint rightly says.
declare -A needed_socket=([cups]=/run/dbus/system_bus_socket [vsftpd]=/run/dbus/system_bus_socket)

optional() { ! declare -F "$1" >/dev/null || "$1"; }
findings_of() { jq --raw-output '.units[].findings[] | select(.status == "FAIL" or .status == "WARN") | "\(.status) \(.code) \(.message)"' "$out"; }
exposure_now() { systemd-analyze security "$1" | sed -n 's/.*level for .*: \([0-9.]*\) .*/\1/p'; }
result_of() { systemctl show --property=Result --value "$1"; }

# harden_daemon NAME [UNIT]: sets $exposure, in tenths, and $n_warnings.
harden_daemon() {
    local name=$1 service=${2:-$1}.service since=$SECONDS status before
    exposure=100 n_warnings=unknown
    export -f "ask_${name?}"
    optional "set_up_$name"
    systemctl start "$service"
    ok "$name answers before" soon "ask_$name" || return
    optional "before_$name"
    before=$(exposure_now "$service")

    systemd-sandbox-check harden --json "$service" -- bash -c "ask_$name" 2>/dev/null | jq --raw-output '.units[].suggested' |
        unit "$service.d/proposed.conf"
    reload
    ok "$name starts with the proposal, though that has not seen a start" systemctl restart "$service"
    ok "$name answers with it" soon "ask_$name"
    ok "$name has it" test "$(systemctl show --property=ProtectKernelLogs --value "$service")" = yes
    rm "/run/systemd/system/$service.d/proposed.conf"
    reload
    systemctl restart "$service"
    soon "ask_$name" >/dev/null

    systemd-sandbox-check harden --apply --json "$service" -- bash -c "ask_$name" >"$out" 2>"$STATE/errors"
    status=$?
    { grep -E '^(Making|Trial [2-9])' "$STATE/errors"; findings_of; jq --raw-output '.units[] | .error // .suggested // empty' "$out"; } | sed 's/^/#   /'
    is "$name is hardened" "$status $(jq '.units[].proved' "$out")" '0 true'
    is "$name's exposure is as systemd-analyze has it" "$(jq --raw-output '.units[] | "\(.exposure_before * 10) \(.exposure_after * 10)"' "$out")" \
        "$((10#${before/./})) $(exposure=$(exposure_now "$service") && echo $((10#${exposure/./})))"
    exposure=$(jq '.units[].exposure_after * 10 // 100' "$out")
    n_warnings=$(jq '.units[].counts.warn' "$out")
    echo "# $name: $(jq --raw-output '.units[] | "exposure \(.exposure_before) to \(.exposure_after), \(.restarts) restarts"' "$out"), $((SECONDS - since)) s"

    soon "ask_$name" >/dev/null
    systemd-sandbox-check harden --apply --json "$service" -- bash -c "ask_$name" >"$out" 2>"$STATE/errors"
    is "a second run on $name changes nothing" "$? $(jq --compact-output '.units[] | [.changed, .restarts]' "$out")" '0 [false,0]'

    "work_$name"
    ok "$name stops" systemctl stop "$service"
    is "$name stops cleanly" "$(result_of "$service")" success
    optional "forget_$name"
    ok "$name starts as on a new machine" systemctl start "$service"
    ok "$name answers then" soon "ask_$name"

    systemctl restart "systemd-sandbox-check-watch@$service"
    systemd-sandbox-check status --json "$service" >"$out"
    jq --raw-output '.units[].denials.findings[]? | "#   denied: \(.message)"' "$out"
    is "$name is gated and pinned, passes, and was denied only what it can do without" \
        "$(jq --compact-output '.units[] | [.gated, .pinned, .verdict, .denials.fail, [.denials.findings[] | select(.directive != "ProtectProc" and (.message | test("io_uring") | not))]]' "$out")" '[true,true,"PASS",0,[]]'
    systemd-sandbox-check lint --json "/etc/systemd/system/$service.d/hardening.conf" >"$out"
    prints_nothing "lint finds nothing in $name's drop-in" \
        jq '.units[].findings[] | select((.file // "" | endswith("/hardening.conf")) and .path != $ARGS.positional[0])' "$out" --args "${needed_socket[$name]-none}"

    systemctl stop "$service" "systemd-sandbox-check-watch@$service"
    optional "after_$name"
}
