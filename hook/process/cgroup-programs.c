/* SPDX-License-Identifier: MIT */

/* Fetches a cgroup's BPF programs, and runs them on a made-up packet or device access. */

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/magic.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cgroup-programs.h"
#include "generator/lib/basic/fileio.h"

#define PROGRAMS_MAX 64
#define MAPS_MAX 8

/* The kernel wants every byte of the union that a command does not use to be zero. */
#define CALL_BPF(command, attr) RET_NERRNO(syscall(SYS_bpf, command, attr, sizeof(union bpf_attr)))
static const union bpf_attr no_attributes;

/* 0, -EPERM or -EUNSEEN, for one program. */
typedef int (*ProgramTest)(int fd, const void *input);

static int open_cgroup(const char *cgroup) {
        FOREACH_STRING(top, "/sys/fs/cgroup", "/sys/fs/cgroup/unified") {
                _cleanup_free_ char *path = xformat("%s%s", top, cgroup);
                struct statfs fs;

                if (statfs(top, &fs) >= 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
                        return RET_NERRNO(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        }
        return -ENOENT;
}

static int open_by_id(enum bpf_cmd command, uint32_t id) {
        union bpf_attr attr = no_attributes;

        attr.start_id = id;
        return CALL_BPF(command, &attr);
}

static int get_info(int fd, void *info, uint32_t size) {
        union bpf_attr attr = no_attributes;

        attr.info.bpf_fd = (uint32_t) fd;
        attr.info.info = (uintptr_t) info;
        attr.info.info_len = size;
        return CALL_BPF(BPF_OBJ_GET_INFO_BY_FD, &attr);
}

/* One refusal is enough, as in the kernel. */
static int test_programs(const char *cgroup, enum bpf_attach_type type, ProgramTest test,
                         const void *input) {
        _cleanup_close_ int cgroup_fd = open_cgroup(cgroup);
        union bpf_attr attr = no_attributes;
        uint32_t ids[PROGRAMS_MAX] = { 0 };
        int result = 0;

        attr.query.target_fd = (uint32_t) cgroup_fd;
        attr.query.attach_type = type;
        attr.query.query_flags = BPF_F_QUERY_EFFECTIVE;
        attr.query.prog_ids = (uintptr_t) ids;
        attr.query.prog_cnt = PROGRAMS_MAX;
        if (cgroup_fd < 0 || CALL_BPF(BPF_PROG_QUERY, &attr) < 0)
                return -EUNSEEN;

        FOREACH_ARRAY(id, ids, attr.query.prog_cnt) {
                _cleanup_close_ int fd = open_by_id(BPF_PROG_GET_FD_BY_ID, *id);
                int r = fd < 0 || !test ? -EUNSEEN : test(fd, input);

                if (r == -EPERM)
                        return r;
                result = MIN(result, r);
        }
        return result;
}

/* The kernel has no test run for a device filter, so this interprets the instructions that systemd uses. */
static int run_device_filter(const struct bpf_insn *code, size_t n,
                             const struct bpf_cgroup_dev_ctx *context) {
        uint32_t registers[16] = { 0 };
        bool has_context = true; /* in register 1 */

        for (size_t next = 0; next < n; next++) {
                const struct bpf_insn *i = code + next;
                uint32_t *target = registers + i->dst_reg;
                uint32_t operand = BPF_SRC(i->code) == BPF_X ? registers[i->src_reg] : (uint32_t) i->imm;

                if (i->off < 0)
                        return -EUNSEEN;

                switch (i->code) {
                case BPF_LDX | BPF_MEM | BPF_W:
                        if (!has_context || i->src_reg != BPF_REG_1 ||
                            (size_t) i->off + sizeof(*target) > sizeof(*context))
                                return -EUNSEEN;
                        memcpy(target, (const char *) context + i->off, sizeof(*target));
                        break;
                case BPF_ALU | BPF_AND | BPF_K:
                        *target &= operand;
                        break;
                case BPF_ALU | BPF_RSH | BPF_K:
                        *target >>= operand % 32;
                        break;
                case BPF_ALU | BPF_MOV | BPF_K:
                case BPF_ALU | BPF_MOV | BPF_X:
                case BPF_ALU64 | BPF_MOV | BPF_K:
                        *target = operand;
                        break;
                case BPF_JMP | BPF_JNE | BPF_K:
                case BPF_JMP | BPF_JNE | BPF_X:
                        next += *target != operand ? (size_t) i->off : 0;
                        continue;
                case BPF_JMP | BPF_JA:
                        next += (size_t) i->off;
                        continue;
                case BPF_JMP | BPF_EXIT:
                        return registers[BPF_REG_0] ? 0 : -EPERM;
                default:
                        return -EUNSEEN;
                }
                has_context = has_context && i->dst_reg != BPF_REG_1;
        }
        return -EUNSEEN;
}

static int test_device(int fd, const void *context) {
        struct bpf_prog_info info = { 0 };

        if (get_info(fd, &info, sizeof(info)) < 0)
                return -EUNSEEN;

        size_t n = info.xlated_prog_len / sizeof(struct bpf_insn);
        _cleanup_free_ struct bpf_insn *code = xcalloc(n + 1, sizeof(struct bpf_insn));

        info = (struct bpf_prog_info){ .xlated_prog_len = info.xlated_prog_len,
                                       .xlated_prog_insns = (uintptr_t) code };
        return get_info(fd, &info, sizeof(info)) < 0 ? -EUNSEEN : run_device_filter(code, n, context);
}

int cgroup_programs_device(const char *cgroup, const FileInfo *device, int mode) {
        unsigned access = (mode & R_OK ? BPF_DEVCG_ACC_READ : 0) | (mode & W_OK ? BPF_DEVCG_ACC_WRITE : 0);
        const struct bpf_cgroup_dev_ctx context = {
                .access_type =
                        access << 16 | (S_ISBLK(device->mode) ? BPF_DEVCG_DEV_BLOCK : BPF_DEVCG_DEV_CHAR),
                .major = major(device->device_number),
                .minor = minor(device->device_number),
        };

        /* With cgroup v1, a controller does this. */
        if (faccessat(AT_FDCWD, "/sys/fs/cgroup/devices/devices.list", F_OK, 0) >= 0)
                return -EUNSEEN;
        return test_programs(cgroup, BPF_CGROUP_DEVICE, test_device, &context);
}

typedef struct __attribute__((packed)) Packet {
        struct ether_header ethernet;
        union {
                struct ip v4;
                struct ip6_hdr v6;
        };
} Packet;

/* Only systemd's programs are known to change nothing, and not those that count for IPAccounting=. */
static bool is_harmless(int fd) {
        uint32_t map_ids[MAPS_MAX] = { 0 };
        struct bpf_prog_info info = { .nr_map_ids = MAPS_MAX, .map_ids = (uintptr_t) map_ids };

        if (get_info(fd, &info, sizeof(info)) < 0 || !startswith(info.name, "sd_") ||
            info.nr_map_ids > MAPS_MAX)
                return false;

        FOREACH_ARRAY(id, map_ids, startswith(info.name, "sd_fw_") ? info.nr_map_ids : 0) {
                _cleanup_close_ int map_fd = open_by_id(BPF_MAP_GET_FD_BY_ID, *id);
                struct bpf_map_info map = { 0 };

                if (map_fd < 0 || get_info(map_fd, &map, sizeof(map)) < 0 ||
                    map.type != BPF_MAP_TYPE_LPM_TRIE)
                        return false;
        }
        return true;
}

/* The kernel shows the program a packet that seems to be on the loopback device, and then drops it. */
static int test_packet(int fd, const void *packet) {
        union bpf_attr attr = no_attributes;

        attr.test.prog_fd = (uint32_t) fd;
        attr.test.data_in = (uintptr_t) packet;
        attr.test.data_size_in = sizeof(Packet);
        if (!is_harmless(fd) || CALL_BPF(BPF_PROG_TEST_RUN, &attr) < 0)
                return -EUNSEEN;
        return attr.test.retval & 1 ? 0 : -EPERM;
}

int cgroup_programs_send(const char *cgroup, const char *address) {
        Packet packet = { .v6 = { .ip6_plen = 0 } };
        struct in_addr v4;
        struct in6_addr v6;

        if (inet_pton(AF_INET, address, &v4) > 0) {
                packet.ethernet.ether_type = htons(ETHERTYPE_IP);
                packet.v4 = (struct ip){ .ip_v = 4, .ip_hl = 5, .ip_dst = v4 };
        } else if (inet_pton(AF_INET6, address, &v6) > 0) {
                packet.ethernet.ether_type = htons(ETHERTYPE_IPV6);
                packet.v6 = (struct ip6_hdr){ .ip6_vfc = 6 << 4, .ip6_dst = v6 };
        } else
                return -EUNSEEN;

        return test_programs(cgroup, BPF_CGROUP_INET_EGRESS, test_packet, &packet);
}

int cgroup_programs_bind(const char *cgroup, unsigned family) {
        return test_programs(cgroup, family == AF_INET ? BPF_CGROUP_INET4_BIND : BPF_CGROUP_INET6_BIND, NULL,
                             NULL);
}
