/* SPDX-License-Identifier: MIT */

/* Loads the embedded eBPF object with libbpf, attaches its programs and reads their ring. */

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "call-table.h"
#include "generator/lib/basic/text.h"
#include "repeats.h"
#include "tracer.h"
#include "why-not.h"

/* A service can fill the ring as fast as we empty it, and our caller has other things to wait for. */
#define RECORDS_PER_READ 1024
#define RECORDS_PER_FLUSH 16384 /* more than the ring holds */

__asm__(".pushsection .rodata\n"
        ".globl tracer_object, tracer_object_end\n"
        ".balign 8\n"
        "tracer_object: .incbin \"" BPF_OBJECT "\"\n"
        "tracer_object_end:\n"
        ".popsection");
extern const char tracer_object[] __attribute__((visibility("hidden")));
extern const char tracer_object_end[] __attribute__((visibility("hidden")));

/* The programs on tracepoints are needed. These are on functions, which a kernel may lack. */
static const struct {
        const char *program, *gives;
} optional[] = {
        { "filter_ran", "errors from a system call filter" },
        { "capability_asked", "missing capabilities" },
        { "packet_filtered", "dropped packets" },
        { "interpreter_opened", "interpreters" },
        { "oom_victim_chosen", "which memory limit killed" },
};

struct Tracer {
        struct bpf_object *object;
        struct bpf_link **links;
        size_t n_links;
        struct ring_buffer *ring;
        int ring_fd, tallies_fd;
        Shared *shared;
        Repeats repeats;
        Buffer blind_to;

        /* Of the read that is under way. */
        EventHandler handler;
        void *userdata;
        unsigned records_left;
};

static const char *what_optional_gives(const struct bpf_program *program) {
        FOREACH_ELEMENT(o, optional)
                if (streq(o->program, bpf_program__name(program)))
                        return o->gives;
        return NULL;
}

/* One function that is missing would fail the load of all. */
static int skip_missing_functions(struct bpf_object *object) {
        struct btf *kernel = btf__load_vmlinux_btf();
        struct bpf_program *program;

        if (!kernel)
                return negative_errno();

        bpf_object__for_each_program(program, object)
                if (what_optional_gives(program) &&
                    btf__find_by_name_kind(kernel, strchr(bpf_program__section_name(program), '/') + 1,
                                           BTF_KIND_FUNC) < 0)
                        (void) bpf_program__set_autoload(program, false);
        btf__free(kernel);
        return 0;
}

static int attach(Tracer *t) {
        struct bpf_program *program;

        bpf_object__for_each_program(program, t->object) {
                struct bpf_link *link = bpf_program__autoload(program) ? bpf_program__attach(program) : NULL;

                if (link)
                        ARRAY_APPEND(t->links, t->n_links, link);
                else if (what_optional_gives(program))
                        buffer_addf(&t->blind_to, "%s%s", t->blind_to.text ? ", " : "",
                                    what_optional_gives(program));
                else
                        return negative_errno();
        }
        return 0;
}

static int read_tally(uint64_t key, bool remove, Tally *ret, void *userdata) {
        const Tracer *t = userdata;

        return (remove ? bpf_map_lookup_and_delete_elem : bpf_map_lookup_elem)(t->tallies_fd, &key, ret);
}

static int on_record(void *userdata, void *data, _unused_ size_t size) {
        Tracer *t = userdata;

        repeats_take(&t->repeats, data, t->handler, t->userdata);
        return --t->records_left > 0 ? 0 : -EAGAIN;
}

static int load(Tracer *t) {
        int r = bpf_object__load(t->object);
        if (r < 0)
                return r;

        /* libbpf has freed some megabytes of the kernel's types. */
        (void) malloc_trim(0);

        void *shared = mmap(NULL, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED,
                            bpf_object__find_map_fd_by_name(t->object, ".bss"), 0);
        if (shared == MAP_FAILED)
                return negative_errno();
        t->shared = shared;
        for (int i = 0; i < CALLS_MAX; i++)
                t->shared->shapes[i] = call_info(i)->shape;

        t->tallies_fd = bpf_object__find_map_fd_by_name(t->object, "tallies");
        t->ring_fd = bpf_object__find_map_fd_by_name(t->object, "ring");
        t->ring = ring_buffer__new(t->ring_fd, on_record, t, NULL);
        return t->ring ? attach(t) : negative_errno();
}

int tracer_open(Tracer **ret, char **ret_why) {
        _cleanup_(tracer_close) Tracer *t = xcalloc(1, sizeof(Tracer));
        int r;

        *ret_why = why_not_traceable();
        if (*ret_why)
                return -EOPNOTSUPP;

        if (!streq(getenv("SYSTEMD_LOG_LEVEL") ?: "", "debug"))
                (void) libbpf_set_print(NULL);

        t->repeats = (Repeats){ .read_tally = read_tally, .userdata = t };
        t->object = bpf_object__open_mem(tracer_object, (size_t) (tracer_object_end - tracer_object), NULL);
        if (t->object && skip_missing_functions(t->object) < 0) {
                *ret_why = xstrdup(
                        "This kernel does not describe its types: /sys/kernel/btf/vmlinux cannot be read.");
                return -EOPNOTSUPP;
        }

        r = t->object ? load(t) : negative_errno();
        if (r < 0) {
                *ret_why = why_not_loaded(r);
                return r;
        }

        *ret = TAKE(t);
        return 0;
}

void tracer_close(Tracer **tracer) {
        Tracer *t = TAKE(*tracer);

        if (!t)
                return;

        FOREACH_ARRAY(link, t->links, t->n_links)
                (void) bpf_link__destroy(*link);
        free(t->links);
        ring_buffer__free(t->ring);
        if (t->shared)
                (void) munmap(t->shared, sizeof(Shared));
        bpf_object__close(t->object);
        repeats_done(&t->repeats);
        buffer_done(&t->blind_to);
        free(t);
}

int tracer_watch(Tracer *t, const char *cgroup) {
        _cleanup_free_ char *directory = xformat("%s%s", unified_cgroup_root(), cgroup);
        Shared *s = t->shared;
        struct stat st;

        if (cgroup[0] != '/' || endswith(cgroup, "/"))
                return -EINVAL;
        if (strlen(cgroup) >= sizeof s->cgroup - 1)
                return -ENAMETOOLONG;

        s->generation++;
        s->lost = s->lost_uses = 0;
        memset(s->used_calls, 0, sizeof s->used_calls);
        if (streq(s->cgroup, cgroup))
                return 0;

        /* From when it has the path the kernel notes each new cgroup there, and its word is the later one.
         */
        s->cgroup[0] = '\0';
        __atomic_store_n(&s->cgroup_id, 0, __ATOMIC_SEQ_CST);
        s->cgroup_level = 0;
        for (const char *c = cgroup; *c; c++)
                s->cgroup_level += *c == '/';
        memcpy(s->cgroup + 1, cgroup + 1, strlen(cgroup));
        __atomic_store_n(&s->cgroup[0], '/', __ATOMIC_SEQ_CST);

        if (stat(directory, &st) >= 0)
                (void) __sync_bool_compare_and_swap(&s->cgroup_id, 0, st.st_ino);
        else if (errno != ENOENT) {
                s->cgroup[0] = '\0';
                return negative_errno();
        }
        return 0;
}

int tracer_fd(const Tracer *t) {
        return ring_buffer__epoll_fd(t->ring);
}

static int read_records(Tracer *t, unsigned n, EventHandler handler, void *userdata) {
        t->handler = handler;
        t->userdata = userdata;
        t->records_left = n;

        int r = ring_buffer__consume(t->ring);
        return r == -EAGAIN ? 0 : MIN(r, 0);
}

int tracer_read(Tracer *t, EventHandler handler, void *userdata) {
        return read_records(t, RECORDS_PER_READ, handler, userdata);
}

int tracer_flush(Tracer *t, EventHandler handler, void *userdata) {
        int r = read_records(t, RECORDS_PER_FLUSH, handler, userdata);

        repeats_flush(&t->repeats, handler, userdata);
        return r;
}

uint64_t tracer_lost(const Tracer *t) {
        return t->shared->lost;
}

uint64_t tracer_lost_uses(const Tracer *t) {
        return t->shared->lost_uses;
}

const char *tracer_blind_to(const Tracer *t) {
        return t->blind_to.text;
}
