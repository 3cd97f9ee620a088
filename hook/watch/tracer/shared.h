/* SPDX-License-Identifier: MIT */

/* What the tracer's half in the kernel and its half in the program both read. */

#pragma once

#include <linux/limits.h>

#include "hook/watch/event.h"

#define CALLS_MAX 512
#define CGROUP_PATH_MAX 1024 /* The kernel's tracepoint cuts a longer one. */
#define REPEATS_MAX 4096

typedef enum CallFlag {
        CALL_TELLS_USE = 1 << 0, /* Its success is new for each path, address and telling argument. */
        CALL_LOOKS = 1 << 1,     /* EINVAL only says that the file is no symlink. */
        CALL_HAS_QUOTA = 1 << 2, /* EAGAIN is how a limit refuses it. */
        CALL_CONNECTS = 1 << 3,
        CALL_MAPS = 1 << 4,        /* mmap(), whose descriptor counts only for an executable file */
        CALL_HAS_HOW = 1 << 5,     /* openat2(), which can take its directory for the root */
        CALL_HAS_HEAD = 1 << 6,    /* The address is in a struct msghdr. */
        CALL_SENDS = 1 << 7,       /* It can carry a netlink request. */
        CALL_NAMES_QUEUE = 1 << 8, /* The name is that of a POSIX message queue. */
} CallFlag;

/* Where a call has what. Arguments are counted from 1, and 0 is none. */
typedef struct CallShape {
        struct {
                uint8_t descriptor, name;
        } paths[2];
        uint8_t address; /* Its length is the next argument. */
        uint8_t structure, structure_size;
        uint8_t telling; /* A bit for each argument that makes it a different act. */
        uint16_t flags;
} CallShape;

/* The kernel half's variables, which the program maps. */
typedef struct Shared {
        uint64_t cgroup_id;
        int cgroup_level;
        uint64_t generation; /* is part of each key, so that raising it makes everything new */
        uint64_t lost, lost_uses;
        bool oom_by_own_limit;
        bool used_calls[CALLS_MAX];
        CallShape shapes[CALLS_MAX];
        char cgroup[CGROUP_PATH_MAX];
        char new_cgroup[CGROUP_PATH_MAX];
} Shared;

/* How often a failure has happened. The kernel adds these, and the program removes them. */
typedef struct Tally {
        uint64_t total;
        uint64_t last_nsec, sent_nsec;
} Tally;

/* An event as it is in the ring, where its text follows it. */
typedef struct Record {
        uint64_t nsec;
        uint64_t key;   /* of its Tally, or 0 if it has none and stands for itself */
        uint64_t total; /* from the Tally */
        bool is_repeat;
        bool is_foreign, by_filter, is_incoming, is_abstract, by_own_limit;
        bool is_execution; /* The call is an execve(), whatever its number says. */
        EventKind kind;
        Actor actor;
        int call, error, exit_status;
        uint64_t arguments[6], structure[3];
        uint64_t lacked, used, cpu_nsec;
        uint16_t socket_family, socket_protocol;
        uint16_t family, port; /* The port is in the network's order. */
        uint64_t address[2];
        char interface[16];

        /* The text is the path, the second path and the program, each of which may be missing. A path is a
         * list of strings: the name as the program gave it, and then each directory from there up to the
         * root. */
        uint32_t size, first_size, program_size;
} Record;
