/* SPDX-License-Identifier: MIT */

/* Decides what a service's system call was, as it returns: a failure, a new use, or nothing to tell. */

#pragma once

#include "calls.h"
#include "threads.h"

static __always_inline int error_of(int64_t result) {
        return result < 0 && result >= -ERRNO_MAX ? (int) -result : 0;
}

/* For an error that no filter gave. */
static __always_inline bool may_be_denial(int error, unsigned flags) {
        switch (error) {
        case EAGAIN:
                return flags & CALL_HAS_QUOTA;
        case EINVAL:
                return !(flags & CALL_LOOKS);
        case ETIMEDOUT:
                return flags & CALL_CONNECTS;
        case EALREADY:
        case EBADF:
        case ECHILD:
        case ECONNRESET:
        case EEXIST:
        case EINTR:
        case EISCONN:
        case ENODATA:
        case ENOTCONN:
        case ENOTTY:
        case EPIPE:
        case ERANGE:
        case ESPIPE:
        case ETIME:
                return false;
        default:
                return error < ERESTARTSYS;
        }
}

/* Sends the call in a draft as a failure, as a use, or as both. Returns whether the program knows the call's
 * number as used. */
__noinline int send_call(Draft *d, const CallShape *shape, int failed) {
        if (!d || !shape)
                return false;

        Record *r = &d->record;
        bool has_worked = !r->by_filter &&
                (r->error == 0 || (r->error == EINPROGRESS && (shape->flags & CALL_CONNECTS)));
        bool tells_use = has_worked && (shape->flags & CALL_TELLS_USE);

        /* The C library's fstat() is such a call, and the file was a use when it was opened. */
        if (tells_use && (shape->flags & CALL_LOOKS) && is_empty_name(argument(r, shape->paths[0].name)))
                tells_use = false;
        if (failed || tells_use || (has_worked && r->lacked))
                add_subject(d, shape);

        /* The refusal is in the reply, and the call itself succeeds. */
        if (has_worked && r->lacked && r->socket_family == AF_NETLINK && (shape->flags & CALL_SENDS)) {
                r->error = EPERM;
                failed = true;
                has_worked = false;
        }

        if (r->lacked) {
                struct task_struct *task = current_task();
                uint32_t start = r->size;

                add_path_of_file(d, BPF_CORE_READ(task, mm, exe_file));
                r->program_size = r->size - start;
        }

        uint64_t act = act_key(r, shape->telling);
        if (r->kind == EVENT_KILLED_CALL)
                send(r, TEXT_MAX, ROOM_FOR_KILL, true);
        else if (failed)
                send_failure(d, act);
        if (r->by_filter)
                return false;

        if (has_worked)
                r->error = 0;
        if (!has_worked || !tells_use) {
                r->first_size = r->program_size = r->size = r->family = r->port = r->socket_protocol = 0;
                r->address[0] = r->address[1] = r->structure[0] = r->is_abstract = false;
                act = act_key(r, 0) + 1;
        }
        return send_use(d, act);
}

static __noinline int take_call(const void *registers, int64_t result) {
        int call = call_number(registers), error = error_of(result);
        Thread *t = get_thread();
        if (!t)
                __sync_fetch_and_add(&shared.lost, error != 0);
        if (!t || t->role != ROLE_SERVICE)
                return 0;

        Notes notes = t->notes;
        t->notes = (Notes){ 0 };
        /* After sigreturn() the registers are those of the code that was interrupted. */
        if (call < 0 || notes.is_reported)
                return 0;

        bool compat = is_compat(registers), is_known = !compat && call < CALLS_MAX - 1;
        uint64_t index = is_known ? (uint64_t) call : CALLS_MAX - 1;
        barrier_var(index);
        index &= CALLS_MAX - 1;
        const CallShape *shape = &shared.shapes[index];

        bool killed = bpf_get_current_task_btf()->seccomp.mode == SECCOMP_MODE_DEAD;
        bool failed = killed || (notes.by_filter && result <= 0) ||
                (error && (notes.lacked || may_be_denial(error, shape->flags)));
        if (!failed && shared.used_calls[index] && !(notes.lacked | notes.used) &&
            (error || !(shape->flags & CALL_TELLS_USE)))
                return 0;

        Draft *d = begin_record(&drafts, DRAFT_OF_CALL, killed ? EVENT_KILLED_CALL : EVENT_FAILED_CALL);
        if (!d)
                return 0;

        Record *r = &d->record;
        r->call = call;
        r->is_foreign = compat || (call & X32_SYSCALL_BIT);
        r->error = killed ? 0 : error;
        r->by_filter = killed || notes.by_filter;
        r->lacked = notes.lacked;
        r->used = notes.used;
        read_arguments(registers, compat, r->arguments);
        if (send_call(d, shape, failed) && is_known)
                shared.used_calls[index] = true;
        return 0;
}
