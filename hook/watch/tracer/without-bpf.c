/* SPDX-License-Identifier: MIT */

/* Takes the place of tracer.c in a build without libbpf. There is never a Tracer to call the others with. */

#include "generator/lib/basic/alloc.h"
#include "tracer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int tracer_open(Tracer **ret, char **ret_why) {
        *ret_why = xstrdup("This program was built without libbpf, and cannot watch the kernel.");
        return -EOPNOTSUPP;
}

void tracer_close(Tracer **tracer) {
}

int tracer_watch(Tracer *tracer, const char *cgroup) {
        abort();
}

int tracer_fd(const Tracer *tracer) {
        abort();
}

int tracer_read(Tracer *tracer, EventHandler handler, void *userdata) {
        abort();
}

int tracer_flush(Tracer *tracer, EventHandler handler, void *userdata) {
        abort();
}

uint64_t tracer_lost(const Tracer *tracer) {
        abort();
}

uint64_t tracer_lost_uses(const Tracer *tracer) {
        abort();
}

const char *tracer_blind_to(const Tracer *tracer) {
        abort();
}

/* NOLINTEND(misc-unused-parameters) */
