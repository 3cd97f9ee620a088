/* SPDX-License-Identifier: MIT */

/* What a process of a watched service did, or what happened to it. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef __bpf__
#include <netinet/in.h>

#include "generator/lib/basic/macro.h"
#endif

#define ACTOR_GROUPS_MAX 32
#define ACTOR_LIMITS 16 /* RLIM_NLIMITS */

/* A process at the time of an event. IDs are the host's numbers, also for one in a user namespace. */
typedef struct Actor {
        uint32_t pid, parent; /* of the process, not the thread */
        char name[16];
        uint32_t uid, gid; /* those that count for files */
        uint32_t groups[ACTOR_GROUPS_MAX];
        uint32_t n_groups;
        uint64_t capabilities; /* effective */
        uint64_t bounding_set;
        bool no_new_privs;
        bool in_user_namespace;
        /* Of the file that it executed, which may be set-user-ID or set-group-ID to no effect. */
        uint32_t program_mode, program_uid, program_gid;
        uint64_t limits[ACTOR_LIMITS]; /* the soft ones */
} Actor;

typedef enum EventKind {
        /* Also two whose failure no call would show: a connect() that is in progress, and with EPERM a
         * netlink request that lacked a capability. */
        EVENT_FAILED_CALL,
        EVENT_KILLED_CALL, /* by a seccomp filter */
        /* A call that worked. Only its first time for the whole service is an event, until some thousands of
         * others have pushed it out. One with an error says only that no filter stopped the call. */
        EVENT_USE,
        EVENT_EXEC,           /* The path is the program, and the actor is as it was afterwards. */
        EVENT_EXIT,           /* of a whole process */
        EVENT_OOM_KILL,       /* It comes just before the victim's EVENT_EXIT. */
        EVENT_DROPPED_PACKET, /* by a filter of the cgroup. It may have no actor. */
} EventKind;

/* What a call does, whichever of its kin the program chose. */
typedef enum Act {
        ACT_OTHER,
        ACT_LOOK,   /* stat(), access(), readlink(), chdir() */
        ACT_OPEN,   /* with or without O_CREAT */
        ACT_CREATE, /* mkdir(), mknod(), symlink() */
        ACT_REMOVE,
        ACT_RENAME,
        ACT_LINK,
        ACT_CHANGE,  /* a file's mode, owner, times, size or attributes */
        ACT_EXECUTE, /* execve(), or mmap() of a file with PROT_EXEC */
        ACT_SOCKET,
        ACT_BIND,    /* A socket in the file system has a path, as it has for the next. */
        ACT_CONNECT, /* also sendto() and sendmsg() with an address */
} Act;

typedef struct Address {
        unsigned family;   /* AF_UNSPEC for none. For AF_UNIX the path is the event's, or "@name". */
        unsigned protocol; /* IPPROTO_TCP or IPPROTO_UDP, or else 0 */
        uint8_t bytes[16];
        unsigned port;
} Address;

/* The strings come from the service, and may hold any byte but NUL. They last until the handler returns. */
typedef struct Event {
        EventKind kind;
        uint64_t usec; /* CLOCK_MONOTONIC */
        Actor actor;

        /* For the same process, a failure is an event the first time and now and then afterwards. This is
         * how many it stands for. The last of them come just before the process's EVENT_EXIT, or at
         * tracer_flush(). */
        uint64_t count;

        int call;              /* its number, or -1 */
        bool is_foreign;       /* The number is another ABI's, such as x86's on x86-64. */
        uint64_t arguments[6]; /* as they were in the registers */
        /* From the structure that a call takes: capset()'s three sets together, the new hard limit,
         * clone3()'s flags, sched_setattr()'s policy, adjtimex()'s modes, or setgroups()'s first group. */
        uint64_t asked;
        int error;       /* positive, or 0 */
        bool by_filter;  /* A seccomp filter gave the error. It may be the program's own. */
        uint64_t lacked; /* The capabilities that the call asked for in vain, without CAP_OPT_NOAUDIT. */
        uint64_t used;   /* Those that it was granted. */

        Act act;
        unsigned access; /* R_OK, W_OK and X_OK, as the call asks them of the file itself */
        int open_flags;
        bool follows; /* It follows a symlink at the end of the path. */
        /* Absolute in the service's mount namespace, or NULL: the working directory, a descriptor's and a
         * chroot() are filled in. Symlinks and ".." are as the program gave them. A call on a descriptor
         * has its file's. The kernel's opening of an interpreter (#! or ELF) counts as an execve() of its
         * own, with the program as its second path, and its failure replaces the program's. */
        const char *path;
        const char
                *second_path;   /* The new name for ACT_RENAME and ACT_LINK, the real file for EVENT_EXEC. */
        const char *program;    /* the actor's executable, only for a call that lacked a capability */
        Address address;        /* For a packet it is the peer's. */
        unsigned socket_family; /* of the descriptor, for a call on a socket */
        bool is_incoming;       /* of a packet */
        char interface[16];     /* likewise */

        int exit_status;   /* as wait() gives it */
        uint64_t cpu_usec; /* of the whole process, at its exit */
        bool by_own_limit; /* An OOM kill was for the limit of the watched cgroup itself. */
} Event;

typedef void (*EventHandler)(const Event *event, void *userdata);
