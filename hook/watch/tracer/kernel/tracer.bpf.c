/* SPDX-License-Identifier: MIT */

/* The programs that the kernel runs. Each begins by leaving all that is not the service's. */

#include "packets.h"
#include "returns.h"

/* The kernel lends its tracing helpers only under a licence that it knows. */
const char licence[] SEC("license") = "Dual MIT/GPL";

/* Through these helpers a program still loads if the function's parameters have changed. */
static __always_inline uint64_t parameter(void *context, uint32_t index) {
        __u64 value = 0;

        bpf_get_func_arg(context, index, &value);
        return value;
}

static __always_inline int64_t result_of(void *context) {
        __u64 value = 0;

        bpf_get_func_ret(context, &value);
        return (int64_t) value;
}

/* This runs at the end of every system call on the machine, so it has no stack or registers to save. */
SEC("tp_btf/sys_exit")
int call_returned(const uint64_t *context) {
        if (is_in_cgroup())
                take_call((const void *) context[0], (int64_t) context[1]);
        return 0;
}

SEC("fexit/__secure_computing")
int filter_ran(void *context) {
        if ((int) result_of(context) != -1)
                return 0;

        Thread *t = service_thread();
        if (t)
                t->notes.by_filter = true;
        return 0;
}

SEC("fexit/cap_capable")
int capability_asked(void *context) {
        if (parameter(context, 3) & CAP_OPT_NOAUDIT)
                return 0;

        Thread *t = service_thread();
        struct task_struct *task = current_task();
        uint64_t bit = UINT64_C(1) << (parameter(context, 2) & 63);
        if (!t)
                return 0;

        /* overlayfs and others borrow credentials, whose capabilities are not the service's. */
        if ((int) result_of(context) != 0)
                t->notes.lacked |= bit;
        else
                t->notes.used |= bit & read_capabilities(&BPF_CORE_READ(task, real_cred)->cap_effective);
        return 0;
}

/* execve() does not say that it was the interpreter that it could not open. */
SEC("fexit/open_exec")
int interpreter_opened(void *context) {
        struct task_struct *task = bpf_get_current_task_btf();
        Thread *t = is_in_cgroup() ? get_thread() : NULL;
        int error = error_of(result_of(context));

        /* The interpreter of the service's own command is a use, though systemd opens it. */
        if (!t || t->role == ROLE_PROBE || (t->role == ROLE_SETUP && error))
                return 0;

        Draft *d = begin_record(&drafts, DRAFT_OF_INTERPRETER, EVENT_FAILED_CALL);
        if (!d)
                return 0;

        Record *r = &d->record;
        r->is_execution = true;
        r->error = error;
        add_path(d, AT_FDCWD, (const char *) parameter(context, 0), 0);
        r->first_size = r->size;
        if (!error) {
                send_use(d, ACT_EXECUTE);
                return 0;
        }

        const void *registers = (const void *) bpf_task_pt_regs(task);
        uint64_t index = (uint64_t) call_number(registers) & (CALLS_MAX - 1);
        if (!is_compat(registers)) {
                read_arguments(registers, false, r->arguments);
                add_argument_path(d, shared.shapes[index].paths[0].descriptor,
                                  shared.shapes[index].paths[0].name, 0);
        }
        r->lacked = t->notes.lacked;
        t->notes.is_reported = true;
        send_failure(d, ACT_EXECUTE);
        return 0;
}

SEC("tp_btf/sched_process_exec")
int executed(const uint64_t *context) {
        const struct linux_binprm *binary = (const void *) context[2];
        struct task_struct *task = current_task();
        Thread *t = is_in_cgroup() ? get_thread() : NULL;

        if (t && t->role != ROLE_PROBE)
                t->role = (Role) find_role();
        if (!t || t->role != ROLE_SERVICE)
                return 0;

        Draft *d = begin_record(&drafts, DRAFT_OF_EXEC, EVENT_EXEC);
        if (!d)
                return 0;

        struct file *file = BPF_CORE_READ(task, mm, exe_file);
        if (BPF_CORE_READ(binary, fdpath))
                add_path_of_file(d, file);
        else
                add_path(d, AT_FDCWD, BPF_CORE_READ(binary, filename), 0);
        d->record.first_size = d->record.size;
        add_path_of_file(d, file);
        send(&d->record, TEXT_MAX, ROOM_FOR_COMMONPLACE, true);

        d->record.is_execution = true;
        send_use(d, ACT_EXECUTE);
        return 0;
}

SEC("tp_btf/sched_process_exit")
int exited(_unused_ void *context) {
        struct task_struct *task = bpf_get_current_task_btf();
        struct signal_struct *signal = task->signal;

        /* The last two threads may both find that none is left. */
        if (signal->live.counter != 0 || !service_thread() || !is_first_time(process_key()))
                return 0;

        Record *r = begin_record(&records, RECORD_OF_EXIT, EVENT_OOM_KILL);
        if (!r)
                return 0;

        if (signal->oom_mm) {
                r->by_own_limit = shared.oom_by_own_limit;
                send(r, 0, ROOM_FOR_KILL, true);
        }

        /* A thread's time is added to the sum when it is reaped, and the leader is the last. */
        r->cpu_nsec = signal->sum_sched_runtime + task->se.sum_exec_runtime;
        if (task != task->group_leader)
                r->cpu_nsec += task->group_leader->se.sum_exec_runtime;

        r->kind = EVENT_EXIT;
        r->exit_status =
                signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code : task->group_leader->exit_code;
        send(r, 0, r->exit_status ? ROOM_FOR_EXIT : ROOM_FOR_COMMONPLACE, true);
        return 0;
}

SEC("fentry/oom_kill_process")
int oom_victim_chosen(void *context) {
        struct oom_control *oom = (struct oom_control *) parameter(context, 0);

        if (is_watched(BPF_CORE_READ(oom, chosen, cgroups, dfl_cgrp)))
                shared.oom_by_own_limit = BPF_CORE_READ(oom, memcg, css.cgroup, kn, id) == shared.cgroup_id;
        return 0;
}

/* The current task may be any: a packet comes in, and TCP sends one again, in an interrupt. */
SEC("fexit/__cgroup_bpf_run_filter_skb")
int packet_filtered(void *context) {
        if ((int) result_of(context) >= 0)
                return 0;

        struct sock *sock = (struct sock *) parameter(context, 0);
        if (!is_watched(BPF_CORE_READ(sock, sk_cgrp_data.cgroup)))
                return 0;

        Role role = is_in_cgroup() ? (Role) find_role() : ROLE_UNKNOWN;
        Record *r = begin_record(&records, RECORD_OF_PACKET, EVENT_DROPPED_PACKET);
        if (!r || role == ROLE_SETUP || role == ROLE_PROBE)
                return 0;

        r->is_incoming = (uint32_t) parameter(context, 2) ==
                bpf_core_enum_value(enum cgroup_bpf_attach_type, CGROUP_INET_INGRESS);
        r->socket_family = BPF_CORE_READ(sock, __sk_common.skc_family);
        r->socket_protocol = BPF_CORE_READ(sock, sk_protocol);
        add_peer(r, (struct sk_buff *) parameter(context, 1));

        bool has_actor = role == ROLE_SERVICE && !r->is_incoming &&
                (r->socket_protocol != IPPROTO_TCP || BPF_CORE_READ(sock, sk_lock.owned));
        uint64_t key = mix(has_actor ? process_key() : shared.generation, r->is_incoming);
        key = mix(mix(mix(mix(key, r->address[0]), r->address[1]), r->is_incoming ? 0 : r->port),
                  r->socket_protocol);
        /* Anyone on the network can send these. */
        send_counted(r, 0, r->is_incoming ? ROOM_FOR_COMMONPLACE : ROOM_FOR_FAILURE, has_actor, key);
        return 0;
}

static long compare_cgroup(uint32_t index, bool *is_same) {
        index &= CGROUP_PATH_MAX - 1;
        *is_same = shared.new_cgroup[index] == shared.cgroup[index];
        return !*is_same || !shared.cgroup[index];
}

/* This runs before any process can be in the new cgroup, and under a lock that covers our buffer too. */
SEC("tp_btf/cgroup_mkdir")
int cgroup_made(const uint64_t *context) {
        const struct cgroup *cgroup = (const void *) context[0];
        bool is_same = false;

        if (cgroup->root->hierarchy_id != 0)
                return 0;

        bpf_probe_read_kernel_str(shared.new_cgroup, sizeof shared.new_cgroup, (const void *) context[1]);
        bpf_loop(CGROUP_PATH_MAX, compare_cgroup, &is_same, 0);
        if (is_same)
                shared.cgroup_id = cgroup->kn->id;
        return 0;
}
