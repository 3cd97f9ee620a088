/* SPDX-License-Identifier: MIT */

/* Hands each question to the function that answers it. */

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "answers.h"
#include "generator/lib/basic/path.h"
#include "probe/evidence/attached-program.h"
#include "self.h"

static Answer result(int r) {
        return (Answer){ .result = r };
}

static Answer value_or_error(int r) {
        return r < 0 ? result(r) : (Answer){ .value = (uint64_t) r };
}

static Answer look_up_id(const char *name, bool is_group) {
        _cleanup_(answer_done) Answer database = answer_text(is_group ? "/etc/group" : "/etc/passwd");

        return database.result < 0 ? result(database.result) : answer_from_database(database.text, name);
}

static Answer ask_proc(const Question *q) {
        _cleanup_free_ char *path =
                path_join(q->topic == ASK_NAMESPACE ? "/proc/self/ns" : "/proc/self", q->subject);

        return q->topic == ASK_NAMESPACE ? answer_file(path, 0) : answer_text(path);
}

static Answer resolve(const char *path, size_t root_length) {
        _cleanup_free_ char *root = xstrndup(path, root_length);

        return may_call(SYS_readlinkat) ? (Answer){ .text = path_resolve(root, path + strlen(root)) } :
                                          result(-EFILTERED);
}

static Answer owner_of(const char *path) {
        struct stat st;

        int r = TRY_CALL(SYS_newfstatat, AT_FDCWD, path, &st, 0);
        return r < 0 ? result(r) : (Answer){ .value = st.st_uid };
}

static int has_program(const char *pinned, uint64_t hooks) {
        _cleanup_(answer_done) Answer membership = answer_text("/proc/self/cgroup");
        const char *own = startswith(membership.text ?: "", "0::");

        if (!own)
                return -EOPNOTSUPP;

        _cleanup_free_ char *cgroup = path_join("/sys/fs/cgroup", own);
        return program_is_attached(pinned, cgroup, hooks);
}

static Answer self_ask(Evidence *e, const Question *q) {
        const Self *self = (const Self *) e;
        const int argument = (int) q->arguments[0];
        char mark;

        if (e->expired)
                return result(-ETIMEDOUT);

        switch (q->topic) {
        case ASK_UID:
                return (Answer){ .value = getauxval(AT_EUID) };
        case ASK_GID:
                return (Answer){ .value = getauxval(AT_EGID) };
        case ASK_GROUPS:
                return own_groups();
        case ASK_USER_NAME:
                return (Answer){ .text = xstrdup(getenv("USER") ?: "") };
        case ASK_LOCAL_ID:
                return look_up_id(q->subject, argument);
        case ASK_PID:
                return value_or_error(TRY_CALL(SYS_getpid, 0));
        case ASK_NO_NEW_PRIVS ... ASK_EFFECTIVE_SET:
                return self->at_start[q->topic];
        case ASK_SECURE_BITS:
                return value_or_error(TRY_CALL(SYS_prctl, PR_GET_SECUREBITS, 0L, 0L, 0L, 0L));
        case ASK_LIMIT:
                return own_limit(argument);
        case ASK_KEYRING:
                return own_keyring();
        case ASK_NAMESPACE:
        case ASK_PROCESS_FILE:
                return ask_proc(q);
        case ASK_MOUNTS:
                return answer_text("/proc/self/mountinfo");
        case ASK_CGROUP_FILE:
                return answer_text(q->subject);
        case ASK_CGROUP_OWNER:
                return owner_of(q->subject);
        case ASK_DELEGATION_MARK:
                return value_or_error(
                        TRY_CALL(SYS_getxattr, q->subject, "user.delegate", &mark, sizeof(mark)));
        case ASK_RESOLVED:
                return resolve(q->subject, q->arguments[0]);
        case ASK_FILE:
                return answer_file(q->subject, 0);
        case ASK_LINK:
                return answer_file(q->subject, AT_SYMLINK_NOFOLLOW);
        case ASK_MOUNT_FLAGS:
                return answer_mount_flags(q->subject);
        case ASK_WRITABLE:
                return result(may_write_in(q->subject));
        case ASK_ACCESS:
                return result(try_access(q->subject, argument));
        case ASK_OPEN:
                return result(try_open(q->subject));
        case ASK_DEVICES:
                return list_devices();
        case ASK_DEVICE_ACCESS:
                /* access() asks the cgroup's device filter too, so no device is opened. */
                return result(TRY_CALL(SYS_faccessat, AT_FDCWD, q->subject, argument));
        case ASK_CALL:
                return result(try_call(q->subject, q->arguments));
        case ASK_PRIVILEGED_CALL:
                return result(try_privileged_call(q->subject));
        case ASK_DENIED_CALLS:
                return try_denied_calls(self->sandbox, self->thorough);
        case ASK_FOREIGN_CALL:
                return result(try_foreign_call(self->sandbox, q->subject));
        case ASK_WRITE_EXECUTE:
                return result(try_write_execute());
        case ASK_PROGRAM:
                return result(has_program(q->subject, q->arguments[0]));
        case ASK_SEND:
                return result(try_send(q->subject));
        case ASK_BIND:
                return result(try_bind(argument, (int) q->arguments[1], (uint16_t) q->arguments[2]));
        case ASK_IO_URING:
                return result(try_io_uring());
        case ASK_PEERS:
                return list_peers(self->original);
        case ASK_PEER_MOUNTS:
                return peer_mounts(q->subject);
        default:
                return result(-EUNSEEN);
        }
}

void self_init(Self *self, const Sandbox *s, bool thorough) {
        *self = (Self){ .evidence.ask = self_ask, .sandbox = s, .thorough = thorough };

        read_own_state(self->at_start);
        if (self->at_start[ASK_SECCOMP_MODE].result >= 0 && self->at_start[ASK_SECCOMP_MODE].value == 0)
                calls_allow_all();
}
