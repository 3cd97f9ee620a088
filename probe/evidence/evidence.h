/* SPDX-License-Identifier: MIT */

/* The questions that a rule can ask about one process, and their answers. */

#pragma once

#include <signal.h>

#include "generator/lib/basic/text.h"

/* A rule learns facts only by asking here, so it can judge the process that it runs in, another one, or a
 * recording. Paths are as that process sees them. */

/* After each: what the question holds → what the answer does. */
typedef enum Topic {
        ASK_UID,       /* → value: effective, as the manager's user namespace numbers it */
        ASK_GID,       /* the same */
        ASK_GROUPS,    /* → text: numbers with spaces between them */
        ASK_USER_NAME, /* → text: the name that systemd looked up */
        ASK_LOCAL_ID, /* subject: a name; 1 for a group → value: its number in /etc/passwd or /etc/group */
        ASK_PID,      /* → value: in the process's own namespace */
        ASK_NO_NEW_PRIVS, /* → value, as are the next six */
        ASK_SECCOMP_MODE,
        ASK_UMASK,
        ASK_BOUNDING_SET,
        ASK_AMBIENT_SET,
        ASK_EFFECTIVE_SET,
        ASK_SECURE_BITS,
        ASK_LIMIT,   /* resource → value: hard, soft */
        ASK_KEYRING, /* → value: the session keyring, or 0 if it is no new one; result: 1 if it links to the
                        user's */
        ASK_PREDATES,  /* subject: a unit's file → result: 1 if it was written after the process started */
        ASK_NAMESPACE, /* subject: "net" → file */
        ASK_PROCESS_FILE, /* subject: a name in /proc/PID → text, without white space around it */
        ASK_MOUNTS,       /* → text: as in mountinfo */

        ASK_CGROUP_FILE, /* subject: a path in /sys/fs/cgroup, going by the process file "cgroup" → text */
        ASK_CGROUP_OWNER,    /* subject: such a directory → value */
        ASK_DELEGATION_MARK, /* subject: such a directory → result: 0, or -ENODATA */

        ASK_RESOLVED, /* subject: a path; the length of a directory at its start that is to be taken for "/"
                         → text: the rest, with symlinks followed */
        ASK_FILE,     /* subject: a path → file */
        ASK_LINK,     /* the same, of a symlink itself */
        ASK_MOUNT_FLAGS, /* subject: a path → value: ST_* flags; result: 1 on a tmpfs. Used where ASK_MOUNTS
                            fails. */
        ASK_WRITABLE, /* subject: a path → result: 1 if the process may write to it, or to something directly
                         in it */
        ASK_ACCESS,   /* subject: a path; mode → result: as access() with the effective IDs */
        ASK_OPEN,     /* subject: a path → result: 0, or why it cannot be opened for reading */
        ASK_ACCESS_AS, /* subject: a path; mode, user, group, capabilities → result: the same with those */
        /* subject: a path, of which a symlink at the end is not followed → file; value: its owner; soft: its
         * group; text: a symlink's target; result: 1 if it is immutable or append-only */
        ASK_NODE,
        ASK_MOUNT, /* subject: a path, which need not exist → value: ST_* flags; soft: the mount's ID; text:
                      its type */
        ASK_FILE_CAPABILITIES, /* subject: a path → value: those that the program is to get */
        ASK_INTERPRETER,       /* subject: a program → text: what its "#!" line or its ELF header names */
        ASK_ENTRIES,       /* subject: a directory; a limit → value: how many files it has, up to that */
        ASK_DEVICES,       /* → text: the names of the device nodes in /dev, with spaces between them */
        ASK_DEVICE_ACCESS, /* subject: a path; mode → result: -EPERM if the device filter refuses it */

        /* subject: a call's name; arguments, of which the kernel rejects one → result: the filter's errno or
         * else any other, or -EFILTERED if SystemCallFilter= denies the call. Of a running process: 0 unless
         * a filter refuses it. */
        ASK_CALL,
        ASK_PRIVILEGED_CALL, /* the same without arguments: result is -ENOSYS if no filter stops it */
        /* → text: a line for each answer ("allow", "kill" or an errno's number) and the names of the denied
         * calls that got it; result: 1 if "allow" cannot be told from ENOSYS */
        ASK_DENIED_CALLS,
        ASK_FOREIGN_CALL,  /* subject: "x86" or "x32" → result: a ForeignCall */
        ASK_WRITE_EXECUTE, /* → result: a WriteExecute */
        ASK_PROGRAM, /* subject: a pinned BPF program; a mask of hooks → result: 1 if attached there */
        ASK_SEND,    /* subject: an IP address → result: 0, or -EPERM if a packet to it is dropped */
        ASK_BIND,    /* family, protocol, port → result: 0, or -EPERM if the binding is refused */

        ASK_IO_URING, /* → result: 0, or why the kernel would give it no ring */
        /* → text: with spaces between them, the PIDs of some processes in other mount namespaces, whose
         * /proc/PID/root it may enter. After each may come ":" and its unit. */
        ASK_PEERS,
        ASK_PEER_MOUNTS, /* subject: one of those → text: as in mountinfo */

        /* These are about the host, whichever namespaces the process is in. */
        ASK_ROUTE, /* subject: an IP address → result: a Route */
        /* subject: an IP address or "@name"; protocol, port, a Side → result: 1 if a socket is bound there
         */
        ASK_LISTENER,
        ASK_FAMILY, /* subject: "AF_INET6" → result: 1 if the kernel has it, or a module for it */
        /* subject: "shm", "sem" or "msg"; 0 and a key, or 1 and an ID → value: its owner; file: its mode */
        ASK_IPC_OBJECT,
        ASK_PROCESS_OWNER, /* a PID → value */
        ASK_MOST_TASKS,    /* subject: the process's unit → value: the most that it has had at one time */
        ASK_SYSCTL,        /* subject: a path in /proc/sys → value */
        _TOPIC_MAX,
} Topic;

typedef enum Route {
        ROUTE_NONE,
        ROUTE_GATEWAY,
        ROUTE_LINK,
        ROUTE_LOCAL,
} Route;

/* Whose network namespace is meant. */
typedef enum Side {
        SIDE_HOST,
        SIDE_ACTOR,
} Side;

#define PEERS_MAX 16

typedef enum ForeignCall {
        FOREIGN_CALL_RUNS,
        FOREIGN_CALL_IS_KILLED,
        FOREIGN_CALL_HAS_NO_ABI,
} ForeignCall;

typedef enum WriteExecute {
        WRITE_EXECUTE_WORKS,
        WRITE_EXECUTE_IS_FILTERED,
        WRITE_EXECUTE_IS_SWITCHED_OFF, /* by PR_SET_MDWE */
} WriteExecute;

/* Two reasons for not knowing that no call gives by itself. */
#define EFILTERED ERFKILL /* The unit's filter denies a call that the answer needs. */
#define EUNSEEN ENOMEDIUM /* This source has no way to tell. */

typedef struct Question {
        Topic topic;
        const char *subject;
        uint64_t arguments[4];
} Question;

/* Names one file or namespace across mount namespaces. The inode is 0 for none. */
typedef struct FileId {
        uint64_t device, inode;
} FileId;

static inline bool same_file(FileId a, FileId b) {
        return a.inode != 0 && a.inode == b.inode && a.device == b.device;
}

typedef struct FileInfo {
        FileId id;
        unsigned mode;
        uint64_t device_number;
} FileInfo;

struct stat;
FileInfo file_info_from_stat(const struct stat *st);

typedef struct Answer {
        int result; /* A negative errno says why the rest is unknown. */
        uint64_t value, soft;
        FileInfo file;
        char *text; /* The caller frees it. */
} Answer;

void answer_done(Answer *answer);

/* A source has this as its first member. */
typedef struct Evidence Evidence;
struct Evidence {
        Answer (*ask)(Evidence *e, const Question *q);
        /* The process has been running: it may have tightened itself, and the host may have changed under
         * it. */
        bool running;
        /* Time ran out, perhaps in the middle of a question. No answer counts from then on. */
        volatile sig_atomic_t expired;
};

/* Answers each question with -EUNSEEN. */
extern Evidence evidence_none;

#define ASK(e, ...) ((e)->ask(e, &(Question){ .topic = __VA_ARGS__ }))

static inline Answer ask(Evidence *e, Topic topic, const char *subject) {
        return ASK(e, topic, .subject = subject);
}

/* Returns the answer's result, and its text unless that is negative. */
int ask_text(Evidence *e, Topic topic, const char *subject, char **ret);

/* For the sources: looks a name up in the text of /etc/passwd or /etc/group, or gives -ESRCH. */
Answer answer_from_database(const char *database, const char *name);

/* For the sources: answers from the text of /proc/PID/status, or -EUNSEEN if that does not tell. */
Answer answer_from_status(const char *status, Topic topic);
