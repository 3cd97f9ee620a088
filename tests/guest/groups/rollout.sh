# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $out
# suites: trixie
# sweep: trixie
# seconds: 240
# boot: own
# The commands of systemd-sandbox-check.rollout(7), on nginx and PostgreSQL, which serve after each of them.

page=/usr/share/man/man7/systemd-sandbox-check.rollout.7
cluster=$(echo /etc/postgresql/*/main | cut -d / -f 4)-main
database=postgresql@$cluster.service

serving() {
    busybox wget -q -O /dev/null http://127.0.0.1/ && echo -n 'web '
    setpriv --reuid=postgres --regid=postgres --clear-groups "/usr/lib/postgresql/${cluster%-main}/bin/psql" -Atc "select 'database'" postgres
}
invocations() { systemctl show --property=InvocationID --value nginx "$database" | xargs; }

# follow NAME STATUS...: runs an example of the page. The statuses are those of its systemd-sandbox-check and systemctl commands.
follow() {
    local before example
    before=$(invocations)
    example=$("$TESTS/manual-example" $page "$1")
    : >"$STATE/statuses"
    (
        # shellcheck disable=SC2317 # the example calls these
        {
            systemd-sandbox-check() { journalctl --sync && command systemd-sandbox-check "$@"; echo $? >>"$STATE/statuses"; }
            systemctl() { command systemctl "$@"; echo $? >>"$STATE/statuses"; }
        }
        eval "$example"
    ) >"$out" 2>&1
    is "$1: the commands end as the page says" "$(xargs <"$STATE/statuses")" "${*:2}" || sed 's/^/#   /' "$out"
    is "$1: both serve" "$(serving)" "web database"
    [[ $example == *@(systemctl restart|--apply|--revert)* ]] || is "$1: neither was restarted" "$(invocations)" "$before"
}

systemctl start nginx "$database"
is "both serve at the outset" "$(serving)" "web database"

follow survey 0 1
ok "the baseline would stop nginx" printed '^nginx.service +FAIL '

ln -s /usr/bin/busybox /usr/local/bin/wget
follow propose 0
ok "the proposal has a sandbox" printed '^ProtectSystem=strict$'

follow harden 0 0 0
ok "nginx is hardened and enforced" printed '^nginx.service +yes +yes +PASS '
ok "so is the database" printed "^$database +yes +yes +PASS "

follow diagnose 0
follow revert 0 0

follow warn 0 0 0
ok "nginx passes the gate" printed '^nginx.service +warn +yes +PASS '
ok "so does the database" printed "^$database +warn +yes +PASS "

follow waive 1 0 0
ok "inspect finds that nginx stays root" printed '^\[FAIL\] protect_proc '
ok "and that the database has left it" printed '^\[PASS\] protect_proc '

follow enforce 0 0 0 0
ok "nginx is enforced" printed '^nginx.service +yes +yes +PASS '
ok "so is the database" printed "^$database +yes +yes +PASS "
ok "the waiver is listed" printed '^ProtectProc +nginx.service +20[0-9-]+ .*waivers.conf:2 +stays root$'

follow monitor 0 0 0
metrics=/var/lib/prometheus/node-exporter/sandbox.prom
ok "the collector's file has nginx" grep -xF 'systemd_sandbox_check_findings{unit="nginx.service",status="FAIL",command="status"} 0' $metrics

unit nginx.service.d/edit.conf <<<$'[Service]\nPrivateDevices=ys'
reload
systemctl start sandbox-metrics.service
ok "a bad edit reaches the metrics" grep -xF 'systemd_sandbox_check_exit_status{unit="nginx.service",command="status"} 1' $metrics

follow recover 1 0 0
ok "status predicted the refusal" printed '^It would be refused at its next start.*edit.conf:2'

rm /run/systemd/system/nginx.service.d/edit.conf
follow enforce-again 0
