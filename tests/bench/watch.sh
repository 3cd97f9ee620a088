# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# What the watcher costs the service that it watches, and a process that only makes system calls.

watcher=systemd-sandbox-check-watch@nginx.service

# The first requests are the watcher's news, and the emulator has yet to translate the programs.
serve_and_call() {
    must /opt/tests/load 10 5 || return
    for _ in 1 2 3; do
        timed "$1" /opt/tests/load 40 5 && timed "$1.calls" dd if=/dev/zero of=/dev/null bs=1 count=50000 || return
    done
}

sample_unwatched() { serve_and_call unwatched; }
sample_watched() { must systemctl start $watcher && serve_and_call watched && must systemctl stop $watcher; }

systemctl start nginx
# The host's speed drifts from one second to the next, so many short turns tell more than a few long ones.
if in_turns 100 watched unwatched; then
    compare "nginx under load, watched / unwatched" watched unwatched ms "at most 1.10"
    compare "a bystander's system calls, watched / unwatched" watched.calls unwatched.calls ms "towards 1.05"
fi
systemctl stop nginx
