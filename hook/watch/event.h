/* SPDX-License-Identifier: MIT */

/* What a process of a watched service did, or what happened to it. */

#pragma once

#include <netinet/in.h>

#include "generator/lib/basic/macro.h"

#define ACTOR_GROUPS_MAX 32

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
} Actor;

typedef enum EventKind {
        EVENT_FAILED_CALL, /* Also a connect() that is in progress, whose failure no call would show. */
        EVENT_KILLED_CALL, /* by a seccomp filter */
        EVENT_USE,         /* A call that worked. Only its first time for the whole service is an event. */
        EVENT_EXEC,        /* The path is the program, and the actor is as it was afterwards. */
        EVENT_EXIT,        /* of a whole process */
        EVENT_OOM_KILL,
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
        int error;             /* positive, or 0 */
        bool by_filter;        /* A seccomp filter gave the error. It may be the program's own. */
        uint64_t lacked; /* The capabilities that the call asked for in vain, without CAP_OPT_NOAUDIT. */
        uint64_t used;   /* Those that it was granted. */

        Act act;
        unsigned access; /* R_OK, W_OK and X_OK, as the call asks them of the file itself */
        int open_flags;
        bool follows; /* It follows a symlink at the end of the path. */
        /* Absolute in the service's mount namespace, or NULL: the working directory, a descriptor's and a
         * chroot() are filled in. Symlinks and ".." are as the program gave them. A call on a descriptor
         * has its file's. */
        const char *path;
        const char *second_path; /* the new name, for ACT_RENAME and ACT_LINK */
        Address address;
        bool is_incoming; /* of a packet */

        int exit_status; /* as wait() gives it */
} Event;

typedef void (*EventHandler)(const Event *event, void *userdata);
