# shellcheck shell=bash
# What ./demo runs in the guest.

show() {
    printf '\n$ %s\n' "$*"
    "$@" 2>&1
}

request=(busybox wget -q -O /dev/null http://127.0.0.1/)
systemctl start nginx

show systemd-sandbox-check harden --apply nginx -- "${request[@]}"
is "nginx is hardened" $? 0
show systemd-sandbox-check status

lines '[Service]' InaccessiblePaths=/var/www >/etc/systemd/system/nginx.service.d/override.conf
show cat /etc/systemd/system/nginx.service.d/override.conf
show systemctl daemon-reload
show systemctl restart nginx
show "${request[@]}"
is "the wrong line breaks it" $? 1

show systemd-sandbox-check diagnose nginx -- "${request[@]}" | tee "$STATE/diagnosis"
ok "diagnose names the line" grep -E '^\[FAIL\].*override.conf:2' "$STATE/diagnosis"
