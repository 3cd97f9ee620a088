# shellcheck shell=bash
# For the tests of the watcher: a service that does as it is told, and questions about what was logged of it.

STORE=/var/lib/systemd-sandbox-check
: "${PATIENCE:=60}"

watcher() { echo "systemd-sandbox-check-watch@$1.service"; }

eventually() {
    local deadline=$((SECONDS + PATIENCE))
    until "$@" >/dev/null; do
        ((SECONDS < deadline)) || { "$@"; return; }
        sleep 0.3
    done
}

# servant_unit NAME SETTING...: the text of a service that runs each line that comes through a FIFO.
servant_unit() {
    mkdir -p /var/lib/servants "/var/lib/$1"
    chown nobody "/var/lib/$1"
    [[ -p /var/lib/servants/$1 ]] || mkfifo --mode=666 "/var/lib/servants/$1"
    lines '[Service]' "${@:2}" User=nobody \
        "ExecStart=/bin/bash -c 'while read -r line <&3; do eval \"\$\$line\"; done 3<>/var/lib/servants/$1'" \
        'ExecReload=/bin/true' '[Install]' WantedBy=multi-user.target
}

# tell NAME COMMAND: returns when the service has run it.
tell() {
    local fifo=/var/lib/servants/$1
    [[ -p $fifo.done ]] || mkfifo --mode=666 "$fifo.done"
    {
        printf '%s; echo >%s\n' "$2" "$fifo.done" >&4
        read -r -t $((PATIENCE * 3)) -u 5
    } 4<>"$fifo" 5<>"$fifo.done"
}

# denials UNIT: "STATUS DIRECTIVE" for each that `journalctl -u` shows, of all boots.
denials() {
    journalctl --quiet --output=cat --unit="$1" --identifier=systemd-sandbox-check-watch | sed -n 's/^\[\(....\)\] [a-z_]* *(\([A-Za-z]*\)).*/\1 \2/p'
}

denials_are() { diff <(denials "$1") <(lines "${@:2}"); }

# shellcheck disable=SC2154 # tap.sh sets it
status_is() { [[ $(run status "$1") == "$2" ]] || { cat "$out" && false; }; }

# counts_are UNIT "FAILS WARNS": as the watcher has them, which is quicker to ask than "status".
counts_are() {
    local fails warns
    read -r fails warns _ <"/run/systemd-sandbox-check-watch/$1.service.counts"
    echo "$fails $warns"
    [[ "$fails $warns" == "$2" ]]
}

recorded() { grep -qxF -- "$2" "$STORE/$1.service.record"; }

as_journal_reader() { setpriv --reuid=1000 --regid=1000 --groups=systemd-journal "$@"; }
