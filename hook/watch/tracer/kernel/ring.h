/* SPDX-License-Identifier: MIT */

/* Sends a record to the program, unless it is a repeat or the ring is too full for its kind. */

#pragma once

#include <linux/errno.h>

#include "hook/watch/tracer/shared.h"
#include "types.h"

/* The functions here that are not static are verified once, however many call them. Each must test its
 * pointers, and can take a kernel address only as a number. */

#define RING_SIZE (4 << 20)
#define TEXT_MAX (2UL * PATH_MAX)
#define USES_MAX 16384
#define RESEND_NSEC 1000000000

/* How full the ring may be, so that a flood of the lesser leaves room for the greater. */
typedef enum Room {
        ROOM_FOR_USED_PATH = RING_SIZE / 4,
        ROOM_FOR_COMMONPLACE = RING_SIZE / 2,
        ROOM_FOR_FAILURE = RING_SIZE / 4 * 3,
        ROOM_FOR_EXIT = RING_SIZE / 8 * 7,
        ROOM_FOR_KILL = RING_SIZE,
} Room;

/* A thread's root directory. The kernel reuses addresses, but hardly within one thread's life. */
typedef struct Root {
        uint64_t start_time;
        const void *mount_namespace, *mount, *dentry;
} Root;

/* The record and its text are sent as one piece. */
typedef struct Draft {
        Record record;
        char text[TEXT_MAX + PATH_MAX +
                  8];    /* The verifier wants room for the longest name at the very end. */
        Root plain_root; /* The last one that was also its namespace's root. */
} Draft;

/* One program can interrupt another, so each has its own. */
typedef enum DraftOf {
        DRAFT_OF_CALL,
        DRAFT_OF_EXEC,
        DRAFT_OF_INTERPRETER,
        N_DRAFTS
} DraftOf;
typedef enum RecordOf {
        RECORD_OF_EXIT,
        RECORD_OF_PACKET,
        N_RECORDS
} RecordOf;

#define DEFINE_MAP(name, kind, n, key_type, value_type) \
        struct {                                        \
                __uint(type, BPF_MAP_TYPE_##kind);      \
                __uint(max_entries, n);                 \
                __type(key, key_type);                  \
                __type(value, value_type);              \
        } name SEC(".maps")

DEFINE_MAP(drafts, PERCPU_ARRAY, N_DRAFTS, uint32_t, Draft);
DEFINE_MAP(records, PERCPU_ARRAY, N_RECORDS, uint32_t, Record);
DEFINE_MAP(tallies, HASH, REPEATS_MAX, uint64_t, Tally);
DEFINE_MAP(seen, LRU_HASH, USES_MAX, uint64_t, bool);

struct {
        __uint(type, BPF_MAP_TYPE_RINGBUF);
        __uint(max_entries, RING_SIZE);
} ring SEC(".maps");

Shared shared;

static __always_inline void *begin_record(void *map, uint32_t index, EventKind kind) {
        Record *r = bpf_map_lookup_elem(map, &index);

        if (r)
                *r = (Record){ .kind = kind, .call = -1 };
        return r;
}

static __always_inline uint64_t mix(uint64_t hash, uint64_t word) {
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        return hash ^ hash >> 29;
}

typedef struct Hashing {
        Draft *draft;
        uint64_t hash;
} Hashing;

/* Each turn of bpf_loop() is a call, so one takes a whole path of the usual length. */
#define BLOCK_SIZE 64

static long mix_block(uint32_t index, Hashing *h) {
        const uint64_t *words = (const uint64_t *) &h->draft->text[(index * BLOCK_SIZE) & (TEXT_MAX - 1)];

#pragma unroll
        for (size_t i = 0; i < BLOCK_SIZE / 8; i++)
                h->hash = mix(h->hash, words[i]);
        return 0;
}

/* Adds the paths and the address to a key. */
static __always_inline uint64_t mix_subject(uint64_t hash, Draft *d) {
        const Record *r = &d->record;
        Hashing h = { d, mix(mix(mix(hash, r->address[0]), r->address[1]), r->port) };
        uint64_t size = r->size & (TEXT_MAX - 1);

#pragma unroll
        for (size_t i = 0; i < BLOCK_SIZE / 8; i++)
                ((uint64_t *) &d->text[size])[i] = 0;
        bpf_loop(((uint32_t) size + BLOCK_SIZE - 1) / BLOCK_SIZE, mix_block, &h, 0);
        return mix(mix(mix(h.hash, r->first_size), r->family), r->socket_protocol);
}

static __always_inline uint64_t read_capabilities(const kernel_cap_t *set) {
        uint64_t bits = 0;

        bpf_probe_read_kernel(&bits, sizeof bits, set);
        return bits;
}

/* Some kernels mark the credentials' pointer for RCU, and then refuse a direct read through it. */
__noinline int describe_actor(Actor *a) {
        struct task_struct *task = bpf_get_current_task_btf(), *plain = current_task();
        const struct cred *cred = BPF_CORE_READ(plain, cred);
        struct group_info *groups = BPF_CORE_READ(cred, group_info);
        struct inode *program = BPF_CORE_READ(plain, mm, exe_file, f_inode);
        uint64_t n_groups = (uint32_t) BPF_CORE_READ(groups, ngroups);

        if (!a)
                return 0;

        a->pid = (uint32_t) task->tgid;
        a->parent = (uint32_t) task->real_parent->tgid;
        bpf_probe_read_kernel_str(a->name, sizeof a->name, task->group_leader->comm);
        a->uid = BPF_CORE_READ(cred, fsuid.val);
        a->gid = BPF_CORE_READ(cred, fsgid.val);
        if (n_groups > ACTOR_GROUPS_MAX)
                n_groups = ACTOR_GROUPS_MAX;
        a->n_groups = (uint32_t) n_groups;
        bpf_probe_read_kernel(a->groups, (uint32_t) (n_groups * sizeof(uint32_t)), groups->gid);
        a->capabilities = read_capabilities(&cred->cap_effective);
        a->bounding_set = read_capabilities(&cred->cap_bset);
        a->no_new_privs = task->atomic_flags & 1;
        a->in_user_namespace = BPF_CORE_READ(cred, user_ns, level) > 0;
        a->program_mode = BPF_CORE_READ(program, i_mode);
        a->program_uid = BPF_CORE_READ(program, i_uid.val);
        a->program_gid = BPF_CORE_READ(program, i_gid.val);

        /* As plain pairs of numbers, since an index that libbpf relocates must be a literal. */
        const uint64_t *limits = (const uint64_t *) task->signal->rlim;
        barrier_var(limits);
#pragma unroll
        for (size_t i = 0; i < ACTOR_LIMITS; i++)
                a->limits[i] = limits[2 * i];
        return 0;
}

/* text_max is TEXT_MAX for a record in a Draft, and otherwise 0. */
static __always_inline bool send(Record *r, uint64_t text_max, Room room, bool with_actor) {
        if (bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) < room) {
                r->nsec = bpf_ktime_get_ns();
                if (with_actor)
                        describe_actor(&r->actor);
                if (bpf_ringbuf_output(&ring, r, sizeof *r + (text_max ? r->size & (text_max - 1) : 0), 0) >=
                    0)
                        return true;
        }

        /* A repeat is still in its tally. */
        if (!r->is_repeat)
                __sync_fetch_and_add(r->kind == EVENT_USE ? &shared.lost_uses : &shared.lost, 1);
        return false;
}

/* Counts it, and sends it the first time and then at most once a second. */
static __always_inline void send_counted(Record *r, uint64_t text_max, Room room, bool with_actor,
                                         uint64_t key) {
        uint64_t now = bpf_ktime_get_ns();
        Tally *tally;

        key |= 1;
        tally = bpf_map_lookup_elem(&tallies, &key);
        if (tally) {
                __sync_fetch_and_add(&tally->total, 1);
                tally->last_nsec = now;
                if ((int64_t) (now - tally->sent_nsec) < RESEND_NSEC)
                        return;
                tally->sent_nsec = now;
                r->is_repeat = true;
                r->key = key;
                r->total = tally->total;
        } else if (bpf_map_update_elem(&tallies, &key, &(Tally){ 1, now, now }, BPF_NOEXIST) >= 0)
                r->key = key;

        if (!send(r, text_max, room, with_actor) && r->key && !r->is_repeat)
                bpf_map_delete_elem(&tallies, &key);
}

static __always_inline bool is_first_time(uint64_t key) {
        return !bpf_map_lookup_elem(&seen, &key) &&
                bpf_map_update_elem(&seen, &key, &(bool){ true }, BPF_NOEXIST) != -EEXIST;
}

static __always_inline uint64_t process_key(void) {
        struct task_struct *leader = bpf_get_current_task_btf()->group_leader;

        return mix(mix(shared.generation, (uint64_t) leader->tgid), leader->start_time);
}

/* The act is a key for what the call did, apart from its paths and address. */
__noinline int send_failure(Draft *d, uint64_t act) {
        struct task_struct *task = current_task();

        if (!d)
                return 0;

        Record *r = &d->record;
        uint64_t key = mix(mix(mix(process_key(), bpf_get_current_task_btf()->self_exec_id),
                               BPF_CORE_READ(task, cred, fsuid.val)),
                           act);
        Room room = r->error == ENOENT || r->error == EINPROGRESS ? ROOM_FOR_COMMONPLACE : ROOM_FOR_FAILURE;

        send_counted(r, TEXT_MAX, room, true,
                     mix_subject(mix(mix(key, (uint64_t) r->error), r->by_filter), d));
        return 0;
}

/* Returns whether the program has it, now or from before. */
__noinline int send_use(Draft *d, uint64_t act) {
        if (!d)
                return false;

        Record *r = &d->record;
        act = mix(shared.generation, act);
        uint64_t key = mix_subject(act, d);
        if (!is_first_time(key))
                return true;

        /* No flood of paths may hide that a call or a capability is used at all. */
        bool is_new_act = is_first_time(act);
        r->kind = EVENT_USE;
        r->key = 0;
        r->is_repeat = false;
        if (send(r, TEXT_MAX, is_new_act ? ROOM_FOR_COMMONPLACE : ROOM_FOR_USED_PATH, true))
                return true;

        bpf_map_delete_elem(&seen, &key);
        if (is_new_act)
                bpf_map_delete_elem(&seen, &act);
        return false;
}
