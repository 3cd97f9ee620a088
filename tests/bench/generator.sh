# shellcheck shell=bash
# shellcheck disable=SC2154 # from measure.sh
# The generator on 1,000 and on 10,000 units, a tenth of them opted in.

trees=/run/bench-trees

# write_units DIRECTORY COUNT
write_units() {
    mkdir -p "$1"
    perl -e '
        my ($dir, $count, $settings) = @ARGV;
        for my $i (1 .. $count) {
            open my $f, ">", "$dir/bench-$i.service" or die $!;
            print $f "[Service]\nExecStart=/bin/true\n$settings\n", $i % 10 ? "" : "X-SandboxCheck=yes\n";
        }' "$1" "$2" "$hardened"
}

# generate SERIES ROOT timed|resident
generate() {
    rm -rf "$trees/out"
    mkdir "$trees/out"
    SYSTEMD_SANDBOX_CHECK_ROOT=$2 "$3" "$1" "$LIBEXEC/generator" "$trees/out"
}

sample_generator() { generate generator '' timed; }
sample_reload() { timed reload systemctl daemon-reload && await_forecast; }
sample_small() { generate small "$trees/small" timed; }
sample_large() { generate large "$trees/large" timed; }
sample_small_memory() { generate small_memory "$trees/small" resident; }
sample_large_memory() { generate large_memory "$trees/large" resident; }

write_units "$trees/small/etc/systemd/system" 1000
write_units "$trees/large/etc/systemd/system" 10000

# The manager reloads only the units that something refers to. This is the harder case for the generator's share.
write_units /run/systemd/system 1000
if in_turns 5 generator reload && must test -d /run/systemd/generator/bench-1000.service.d; then
    compare "generator / daemon-reload, 1,000 units on disk" generator reload ms
fi

printf '%s\n' '[Unit]' After=bench-{1..1000}.service | unit bench-units.target
must systemctl start bench-units.target
if in_turns 2 generator reload; then
    compare "generator / daemon-reload, 1,000 units loaded" generator reload ms "at most 0.015"
fi
systemctl stop bench-units.target
rm /run/systemd/system/bench-{1..1000}.service

if in_turns 3 large small && in_turns 1 large_memory small_memory; then
    compare "generator: 10,000 / 1,000 units, time" large small ms "at most 12"
    compare "generator: 10,000 / 1,000 units, memory" large_memory small_memory KiB "at most 12"
fi
rm -r "$trees"
