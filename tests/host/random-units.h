/* SPDX-License-Identifier: MIT */

/* Units with random values, resets and orders: valid words, near misses, and typos in both. */

#pragma once

#include "generator/lib/model/items.h"

#define NUMBERS \
        "0|1|7|100|4096|10000|10001|0x10|010|0o17|0b11|+5|-5|-0|1.5|1e3|5 6|18446744073709551615|infinity"
#define SHARES "0%|5%|12.5%|12.25%|12.125%|100%|101%|250%|5.%|.5%|50‰|5.5‰|75‱|0x10%|5 %"
#define SIZES "512M|1.5G|2.G|.5G|1G 512M|1M 1G|1G512|1K|4T|15E|16E|100B|5MB|5m|5Mi|5M/s|5 M"
#define TIMES "5s|.5s|5.s|1.5min|1min 30s|2h30m|1 2|1.2.3|1.2 .3|3M|3ms|7us|1y|2weeks|5sec|5secs|1s+2"
#define PATHS                                                                                    \
        "/|/a|/a/|//a/./b|/a/../b|/a/..b|a|%t/a|%S|%i|%f|%p/a|/a/%n|/a/%z|/a%%z|/../a|/a%|\"/a " \
        "b\"|'/c'|/a\\ "                                                                         \
        "b|\"/a|/a#b"
#define BOOLEANS "yes|no|true|False|on|OFF|1|0|y|n|t|f|2|enabled|\"yes\"|yes no"

static const char *const samples[] = {
        [SYNTAX_BOOLEAN] = BOOLEANS,
        [SYNTAX_CHOICE] = BOOLEANS "|yes:web|private:a.b|no:web|yes:|yes:-a",
        [SYNTAX_TEXT] = "a|b-c|%i|%p",
        [SYNTAX_PATH] = PATHS,
        [SYNTAX_MODE] = "0|77|0027|7777|10000|088|+7|0o7|0x7|u=rwx",
        [SYNTAX_OOM_SCORE] = NUMBERS "|1000|-1000|1001|-1001|-0x10|--1|-1",
        [SYNTAX_ERRNO] = "EPERM|eperm|ENOSYS|EWOULDBLOCK|ENOTSUP|kill|KILL|0|1|4095|4096|PERM|-1|0x2",
        [SYNTAX_MEMORY] = NUMBERS "|" SHARES "|" SIZES,
        [SYNTAX_TASKS] = NUMBERS "|" SHARES "|1K",
        [SYNTAX_WEIGHT] = NUMBERS "|idle",
        [SYNTAX_QUOTA] = SHARES "|50|infinity",
        [SYNTAX_RLIMIT] = NUMBERS
        "|" SIZES "|" TIMES "|1:2|2:1|1:|:1|1:2:|1:2:3|1:infinity|infinity:1|+19|+20|-20|-21|40|41|1K:1M",
        [SYNTAX_DELEGATE] = BOOLEANS "|cpu|memory|\"pids\"",
        [SYNTAX_DEVICE] = "/dev/null|/dev/null rw|/dev/zero  mr|/dev/a x|/dev/a r w|\"/dev/a b\" r|char-rtc "
                          "r|block-*|char-|/dev|/dev/|"
                          "/devx|/../dev/a|char-a/|/dev/../a|//dev//a/|dev/a|/dev/%i rwm|/etc/a",
        [SYNTAX_SOCKET_BIND] = "any|80|0|0-9|80-89|89-80|65535|65536|ipv4|ipv6:any|IPv4|tcp|TCP:80|udp:1-"
                               "65535|ipv6:udp:53|tcp:ipv4|"
                               "tcp:|:80|ipv4:tcp:80:1|80 81|sctp|0x50|80-",
        [SYNTAX_IO_LIMIT] = "/dev/vda 5M|/dev/vda 7K|/dev/vda infinity|/a 1G 5M|/a/ 1.5K|/dev/vda "
                            "5MB/s|/dev/vda 0|/dev/vda|5M|a 5|"
                            "\"/a b\" 5|/a/../b 5|/../a 5|./a/ 5|/a 5 6",
        [SYNTAX_PROGRAM] = "/sys/fs/bpf/a|/b/|a|egress:/sys/fs/bpf/a|bind4:/b|egress:a|exit:/a|egress:|%t/a",
        [SYNTAX_WORDS] = "a|b|0|%p",
        [SYNTAX_PATHS] = PATHS "|-/a|+/a|-+/a|+-/a|--/a|-|-%t|\"-/a\"",
        [SYNTAX_BINDS] = "/a|-/a|+/a|/a:/b|/a/:/b/:rbind|/a:/b:norbind|/a:/b:|/a:/b:ro|/a:/b:rbind:|/"
                         "a:|a|\"/a b\":/c|\"/a:b\"|/a\\:b|%t:/%i",
        [SYNTAX_TMPFS] = PATHS "|/a:ro|/a:|/a:ro,size=1M:b|:ro|-/a",
        [SYNTAX_IMAGES] = "/a.raw|-/a.raw|/a.raw:/b|-/a.raw:/b/:ro|/a:/b:root:ro|a.raw:/b|/a.raw:b|\"/a "
                          "b\":/c|%t/a:/b",
        [SYNTAX_CPUS] = "0|1|0-3|2,5|7-7|3-1|0x2|1-|-1|8191|8192|a|\"1\"|1,,2",
        [SYNTAX_ADDRESSES] = "any|ANY|localhost|LocalHost|a.localhost.|link-local|multicast|10.0.0.1|10.1.2."
                             "3/8|10.0.0.0/33|10.0.0|10.0.0.0/|"
                             "192.0.2.0/0x18|::1|fd00::/8|fd00::1/129|[::1]|example.org|\"any\"",
        [SYNTAX_SECURE_BITS] = "noroot|keep-caps|\"noroot-locked\"|NOROOT|no-setuid-fixup|root",
        [SYNTAX_ARCHITECTURES] = "native|x86|x86-64|x86_64|\"arm64\"|NATIVE|s390x",
        [SYNTAX_CAPABILITIES] = "CAP_CHOWN|cap_kill|CAP_SYS_ADMIN|\"CAP_MKNOD\"|CAP_SYS_TIME|CHOWN|CAP_"
                                "CHOWN,CAP_KILL|19|0x13|40|64|\"\"|~CAP_KILL",
        [SYNTAX_NAMESPACES] = "yes|no|user|net|mnt|ipc|pid|uts|cgroup|mount|USER|\"net\"",
        [SYNTAX_FAMILIES] =
                "none|AF_UNIX|af_inet|AF_INET6|AF_LOCAL|\"AF_NETLINK\"|AF_ROUTE|AF_INET4|UNIX|1|AF_UNSPEC",
        [SYNTAX_SYSCALLS] = "mount|ptrace|chroot|read|@mount|@swap|@chown|@system-service|@privileged|@"
                            "mounts|MOUNT|mount:EPERM|ptrace:38|"
                            "@swap:kill|mount:|mount:0|mount:none|\"mount\"|mmap2|~mount",
        [SYNTAX_FILE_SYSTEMS] = "ext4|tmpfs|\"proc\"|@network|@basic-api|@temporary|@networks",
        [SYNTAX_INTERFACES] = "lo|eth0|\"eth1\"|1|0|all|a:b|a/b|.|a%|a.1",
};

static unsigned random_below(uint64_t *seed, size_t n) {
        *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        return (unsigned) ((*seed >> 33) % n);
}

static void add_random_word(uint64_t *seed, const Directive *d, bool may_change, Buffer *b) {
        static const char characters[] = "019.-+:/% aM";
        _cleanup_(strv_done) Strv words = { 0 };
        _cleanup_free_ char *names = item_names(d);

        if (d->syntax == SYNTAX_CHOICE && random_below(seed, 3) > 0)
                strv_split(&words, names, " ");
        else
                strv_split(&words, samples[d->syntax], "|");

        const char *word = words.items[random_below(seed, words.n)];
        if (!may_change || random_below(seed, 6) > 0 || strstr(word, "\xe2") || strchr(word, '%')) {
                buffer_add(b, word);
                return;
        }

        unsigned at = random_below(seed, strlen(word));
        buffer_add_bytes(b, word, at);
        buffer_add_bytes(b, characters + random_below(seed, strlen(characters)), random_below(seed, 2));
        buffer_add(b, word + at + random_below(seed, 2));
}

static void add_random_line(uint64_t *seed, const Directive *d, Buffer *b) {
        /* systemd stops loading the unit at a bad value of these. */
        bool fatal = d->syntax == SYNTAX_TEXT || d->syntax == SYNTAX_WORDS;

        buffer_addf(b, "%s=", d->old_key && random_below(seed, 4) == 0 ? d->old_key : d->key);
        if (STR_IN_SET(d->key, "RootDirectory", "RootImage", "RootMStack"))
                buffer_add(b, random_below(seed, 2) ? "/srv//%p/" : "");
        else if (streq(d->key, "DynamicUser"))
                buffer_add(b, yes_no(random_below(seed, 2)));
        else if (startswith(d->key, "BPFDelegate"))
                buffer_add(b, "any");
        else if (random_below(seed, 8) > 0) {
                if (d->syntax >= SYNTAX_CAPABILITIES && random_below(seed, 3) == 0)
                        buffer_add(b, "~");

                add_random_word(seed, d, !fatal, b);
                for (unsigned n = d->syntax >= SYNTAX_WORDS ? random_below(seed, 3) : 0; n > 0; n--) {
                        buffer_add(b, " ");
                        add_random_word(seed, d, !fatal, b);
                }
        }
        buffer_add(b, "\n");
}

/* About a third of the directives get one to four lines each. */
static char *random_unit(uint64_t *seed) {
        Buffer b = { 0 };

        buffer_add(&b, "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n");
        for (unsigned round = 0, picks = random_below(seed, 3); round < 4; round++)
                FOREACH_DIRECTIVE(d)
                        if ((size_t) (d - directives) % 3 == picks ||
                            (round == 0 && random_below(seed, 8) == 0))
                                if (random_below(seed, 2) == 0)
                                        add_random_line(seed, d, &b);
        return buffer_finish(&b);
}
