/* SPDX-License-Identifier: MIT */

/* The rules' codes that no recording has, each from the answers that lead to it and beside answers that do
 * not. */

#include "generator/lib/model/from-text.h"
#include "probe/rules/rules.h"
#include "tap.h"
#include "tests/recording/recording.h"

typedef struct Case {
        const char *lines;
        const char *facts; /* for recording_parse(). A "Sandbox" there takes the place of the lines'. */
        const char *found; /* every finding of the first line's directive, with ", " between */
        unsigned version;  /* 257 unless given */
} Case;

/* clang-format off */
#define CASE(text, findings, answers, ...) { .lines = (text), .found = (findings), .facts = (answers), __VA_ARGS__ }
#define ANSWER(question, fields) "Evidence.exchanges=question=" question " " fields "\n"
#define TEXT(question, text) ANSWER(question, "has_text \"text=" text "\"")
#define NO_GROUPS "Sandbox=version=257 empty_groups_line=2\n"
#define RUNNING "Evidence=running\n"

#define CGROUP TEXT("process-file:cgroup", "0::/a") CGROUP_FILE("cgroup.controllers", "cpuset memory pids")
#define CGROUP_FILE(name, text) TEXT("cgroup-file:/sys/fs/cgroup/a/" name, text)
#define NO_WRITEBACK_FILE(zswap_module, above) \
        CGROUP ANSWER("cgroup-file:/sys/fs/cgroup/a/memory.zswap.writeback", "result=-2") \
        TEXT("cgroup-file:/sys/fs/cgroup/memory.zswap.writeback", above) \
        ANSWER("file:/sys/module", "mode=16877") ANSWER("file:/sys/module/zswap", zswap_module)

/* The process has a mount namespace of its own, with these mounts on its root. */
#define MOUNTS(lines) \
        "Host.sources=path=/proc/self/ns/mnt device=4 inode=1\n" ANSWER("namespace:mnt", "device=4 inode=2") \
        TEXT("mounts", "1 0 8:1 / / rw - ext4 a rw\\x0a" lines)
#define MOUNT(id, device, root, path, rest) #id " 1 " device " " root " " path " " rest "\\x0a"
#define DIRECTORY(path, inode) TEXT("resolved:" path, path) ANSWER("file:" path, "device=8 inode=" #inode " mode=16877")
#define ON_HOST(path, inode) "Host.paths=path=" path " resolved=" path " device=8 inode=" #inode "\n"
#define TMP ON_HOST("/tmp", 5) ON_HOST("/var/tmp", 6) DIRECTORY("/tmp", 7)
#define PRIVATE(id, path) MOUNT(id, "8:1", path "/systemd-private-a/tmp", path, "rw - ext4 a rw")
#define NETWORK(own, named) \
        "Host.sources=path=/proc/self/ns/net device=4 inode=1\nHost.sources=path=/run/net device=4 inode=2\n" \
        ANSWER("namespace:net", "device=4 inode=" #own) ANSWER("file:/run/net", "device=4 inode=" #named)

static const Case cases[] = {
        CASE("UMask=0027", "WARN self-changed", RUNNING ANSWER("umask", "value=2")),
        CASE("UMask=0027", "PASS", RUNNING ANSWER("umask", "value=63")),

        CASE("KeyringMode=private", "FAIL no-keyring", ANSWER("keyring", "value=0")),
        CASE("KeyringMode=private", "FAIL no-keyring", "Host=session_keyring=7\n" ANSWER("keyring", "value=7")),
        CASE("KeyringMode=private", "PASS", "Host=session_keyring=7\n" ANSWER("keyring", "value=8")),

        CASE("SupplementaryGroups=", "WARN groups-kept", NO_GROUPS ANSWER("gid", "value=5") TEXT("groups", "5 6")),
        CASE("SupplementaryGroups=", "no finding", NO_GROUPS ANSWER("gid", "value=5") TEXT("groups", "5")),

        CASE("LimitCORE=200", "WARN limit-lowered", "Host.limits_out_of_reach=LimitCORE\n" ANSWER("limit,4", "value=100 soft=100")),
        CASE("LimitCORE=200", "PASS", "Host.limits_out_of_reach=LimitCORE\n" ANSWER("limit,4", "value=200 soft=200")),

        CASE("AllowedCPUs=9", "FAIL cpuset-ignored", CGROUP CGROUP_FILE("cpuset.cpus", "") CGROUP_FILE("cpuset.cpus.effective", "0-1")),
        CASE("AllowedCPUs=0-9", "WARN cpuset-ignored", CGROUP CGROUP_FILE("cpuset.cpus", "") CGROUP_FILE("cpuset.cpus.effective", "0-1")),
        CASE("AllowedCPUs=1", "PASS", CGROUP CGROUP_FILE("cpuset.cpus", "1") CGROUP_FILE("cpuset.cpus.effective", "1")),

        CASE("MemoryMax=1M", "PASS, INFO swap-unlimited", "Host=has_swap\n" CGROUP CGROUP_FILE("memory.max", "1048576") CGROUP_FILE("memory.swap.max", "max")),
        CASE("MemoryMax=1M", "PASS", "Host=has_swap\n" CGROUP CGROUP_FILE("memory.max", "1048576") CGROUP_FILE("memory.swap.max", "0")),

        CASE("MemoryZSwapWriteback=no", "FAIL host-cgroup", NO_WRITEBACK_FILE("mode=16877", "1")),
        CASE("MemoryZSwapWriteback=no", "INFO", NO_WRITEBACK_FILE("mode=16877", "0")),
        CASE("MemoryZSwapWriteback=no", "INFO", NO_WRITEBACK_FILE("result=-2", "1")),
        CASE("MemoryZSwapWriteback=no", "WARN not-verified", CGROUP ANSWER("cgroup-file:/sys/fs/cgroup/a/memory.zswap.writeback", "result=-13")),
        CASE("MemoryZSwapWriteback=yes", "no finding", CGROUP),

        CASE("NetworkNamespacePath=/run/net", "WARN host-changed", NETWORK(3, 4)),
        CASE("NetworkNamespacePath=/run/net", "PASS", NETWORK(3, 3)),

        CASE("ProtectProc=invisible\nUser=a", "FAIL proc-options", MOUNTS(MOUNT(2, "0:2", "/", "/proc", "rw - proc proc rw"))),
        CASE("ProtectProc=invisible\nUser=a", "FAIL host-container", "Host=container=lxc\n" MOUNTS(MOUNT(2, "0:2", "/", "/proc", "rw - proc proc rw"))),

        CASE("ReadOnlyPaths=-/srv", "WARN path-appeared", "Host.paths=path=/srv resolved=/srv\n" DIRECTORY("/srv", 5) MOUNTS("")),
        CASE("ReadOnlyPaths=-/srv", "FAIL overridden", ON_HOST("/srv", 5) DIRECTORY("/srv", 5) MOUNTS("")),

        CASE("PrivateTmp=yes", "WARN private-tmp-unusable, PASS",
             TMP DIRECTORY("/var/tmp", 8) MOUNTS(PRIVATE(2, "/tmp") MOUNT(3, "0:3", "/systemd/empty", "/var/tmp", "ro - tmpfs a rw"))),
        CASE("PrivateTmp=yes", "PASS", TMP DIRECTORY("/var/tmp", 8) MOUNTS(PRIVATE(2, "/tmp") PRIVATE(3, "/var/tmp"))),

        CASE("PrivateTmp=disconnected", "WARN tmp-shared, PASS", TMP DIRECTORY("/var/tmp", 6) MOUNTS(PRIVATE(2, "/tmp")), .version = KNOWN_SYSTEMD_VERSION + 1),
        CASE("PrivateTmp=disconnected", "FAIL overridden, PASS", TMP DIRECTORY("/var/tmp", 6) MOUNTS(PRIVATE(2, "/tmp"))),

        CASE("ProtectHome=yes", "WARN newer-value", "Sandbox=version=257\nProtectHome=on unknown word=future\n"),
};
/* clang-format on */

static char *judge(const Case *c) {
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines),
                            *key = xstrndup(c->lines, strcspn(c->lines, "="));
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(sandbox_done) Sandbox written = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder = { 0 };
        Buffer b = { 0 };

        if (recording_parse(c->facts, &recording, &plan) < 0)
                return xstrdup("damaged facts");

        unit_text_parse(&text, "a.service", data, strlen(data));
        sandbox_from_text(
                &text,
                &(UnitContext){ .name = "a.service", .scope = SCOPE_SYSTEM, .version = c->version ?: 257 },
                &written);

        recorder_init(&recorder, &recording, /* source= */ NULL);
        rules_run(plan.sandbox.version > 0 ? &plan.sandbox : &written, &plan.host, &recorder.evidence,
                  &plan.report);

        FOREACH_FINDING(f, &plan.report)
                if (streq(f->directive, key))
                        buffer_addf(&b, "%s%s%s%s", b.text ? ", " : "", status_to_string(f->status),
                                    f->code == CODE_NONE ? "" : " ", codes[f->code].name ?: "");
        return b.text ? buffer_finish(&b) : xstrdup("no finding");
}

int main(void) {
        FOREACH_ELEMENT(c, cases) {
                _cleanup_free_ char *lines = escape_unprintable(c->lines),
                                    *name = xformat("%s: %s", lines, c->found);

                is(judge(c), c->found, name);
        }
        return 0;
}
