/* SPDX-License-Identifier: MIT */

/* Copies what a system call was given, from the registers and from the caller's memory. */

#pragma once

#include "paths.h"

#define IS_X86 bpf_core_field_exists(((struct pt_regs___x86 *) NULL)->orig_ax)

static __always_inline int call_number(const void *registers) {
        if (IS_X86)
                return (int) ((const struct pt_regs___x86 *) registers)->orig_ax;
        return ((const struct pt_regs___arm64 *) registers)->syscallno;
}

static __always_inline bool is_compat(const void *registers) {
        if (IS_X86)
                return bpf_get_current_task_btf()->thread_info.status & TS_COMPAT;
        return ((const struct pt_regs___arm64 *) registers)->pstate & PSR_MODE32_BIT;
}

static __always_inline void read_arguments(const void *registers, bool compat, uint64_t a[6]) {
        const struct pt_regs___x86 *x = registers;
        const struct pt_regs___arm64 *arm = registers;

#define SET(first, second, third, fourth, fifth, sixth) \
        (a[0] = (first), a[1] = (second), a[2] = (third), a[3] = (fourth), a[4] = (fifth), a[5] = (sixth))
        if (!IS_X86)
                SET(arm->orig_x0, arm->regs[1], arm->regs[2], arm->regs[3], arm->regs[4], arm->regs[5]);
        else if (compat)
                SET(x->bx, x->cx, x->dx, x->si, x->di, x->bp);
        else
                SET(x->di, x->si, x->dx, x->r10, x->r8, x->r9);
#undef SET

        /* Or the compiler would merge the branches' reads, which libbpf could then not relocate. */
        barrier();
}

/* Place 0 gives another member's value, and saves the verifier a branch. */
static __always_inline uint64_t argument(const Record *r, uint64_t place) {
        return *(const uint64_t *) ((const char *) r + offsetof(Record, arguments) - 8 + (place & 7) * 8);
}

static __always_inline bool is_empty_name(uint64_t name) {
        char first = '\0';

        bpf_probe_read_user(&first, 1, (const void *) name);
        return first == '\0';
}

/* Returns whether it is one. */
static __always_inline bool add_socket(Record *r, struct file *file) {
        if ((BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT) != S_IFSOCK)
                return false;

        struct socket *socket = BPF_CORE_READ(file, private_data);
        struct sock *sock = BPF_CORE_READ(socket, sk);
        r->socket_family = BPF_CORE_READ(sock, __sk_common.skc_family);
        r->socket_protocol = BPF_CORE_READ(sock, sk_protocol);
        return true;
}

__noinline int add_address(Draft *d, uint64_t pointer, uint64_t size) {
        union {
                struct {
                        uint16_t family, port;
                        uint32_t ipv4;
                        uint64_t ipv6[2];
                };
                char bytes[112];
        } a = { .bytes = { 0 } };
        char *name = a.bytes + sizeof a.family;

        if (size > sizeof a - 2)
                size = sizeof a - 2;
        barrier_var(size);
        if (!d || bpf_probe_read_user(&a, (uint32_t) size, (const void *) pointer) < 0)
                return 0;

        Record *r = &d->record;
        r->family = a.family;
        if (a.family == AF_INET) {
                r->port = a.port;
                __builtin_memcpy(r->address, &a.ipv4, sizeof a.ipv4);
        } else if (a.family == AF_INET6) {
                r->port = a.port;
                __builtin_memcpy(r->address, a.ipv6, sizeof a.ipv6);
        } else if (a.family == AF_UNIX && name[0])
                add_path(d, AT_FDCWD, name, 0);
        else if (a.family == AF_UNIX && size > sizeof a.family) {
                name[0] = '@';
                r->is_abstract = add_string(d, name, false);
        }
        return 0;
}

__noinline int add_argument_path(Draft *d, uint32_t descriptor, uint32_t name, unsigned flags) {
        if (!d)
                return 0;

        int fd = descriptor ? (int) argument(&d->record, descriptor) : AT_FDCWD;
        if (name && argument(&d->record, name))
                add_path(d, fd, (const char *) argument(&d->record, name), flags | NAME_OF_USER);
        else if (descriptor) {
                struct file *file = file_of(fd);

                if (!add_socket(&d->record, file))
                        add_path_of_file(d, file);
        }
        return 0;
}

/* Adds the structure, the paths and the address. */
__noinline int add_subject(Draft *d, const CallShape *shape) {
        if (!d || !shape)
                return 0;

        Record *r = &d->record;
        uint64_t size = shape->structure_size;
        if (shape->structure && size <= sizeof r->structure)
                bpf_probe_read_user(r->structure, (uint32_t) size,
                                    (const void *) argument(r, shape->structure));

        if ((shape->flags & CALL_MAPS) &&
            (!(r->arguments[2] & PROT_EXEC) || (r->arguments[3] & MAP_ANONYMOUS)))
                return 0;

        if (shape->flags & CALL_NAMES_QUEUE) {
                add_string(d, (const char *) r->arguments[0], true);
                r->first_size = r->size;
                return 0;
        }

        bool in_root = (shape->flags & CALL_HAS_HOW) && (r->structure[2] & RESOLVE_IN_ROOT);
        add_argument_path(d, shape->paths[0].descriptor, shape->paths[0].name,
                          in_root ? NAME_IN_DIRECTORY : 0);

        if (shape->address) {
                struct {
                        uint64_t pointer, size;
                } a = { argument(r, shape->address), argument(r, shape->address + 1U) };

                if (shape->flags & CALL_HAS_HEAD)
                        bpf_probe_read_user(&a, sizeof a, (const void *) a.pointer);
                if (a.pointer)
                        add_address(d, a.pointer, (uint32_t) a.size);
        }

        r->first_size = r->size;
        if (shape->paths[1].name)
                add_argument_path(d, shape->paths[1].descriptor, shape->paths[1].name, 0);
        return 0;
}

/* A key for what the call did, apart from its paths and address. */
static __always_inline uint64_t act_key(const Record *r, uint64_t telling) {
        uint64_t key = mix(mix(mix((uint64_t) r->call << 1 | r->is_foreign, 0), r->lacked), r->used);

        for (unsigned i = 0; i < 6; i++)
                key = mix(key, (uint32_t) r->arguments[i] * (telling >> i & 1));
        return mix(key, r->structure[0]);
}
