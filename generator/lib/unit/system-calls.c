/* SPDX-License-Identifier: MIT */

/* A table that the build makes from the kernel's headers. */

#include <sys/syscall.h>

#include "generator/lib/basic/text.h"
#include "system-calls.h"

#define ERRNO_MAX 4095

const SystemCall system_calls[] = {
#define SYSTEM_CALL(name) { #name, __NR_##name },
#include "system-calls.inc"
#undef SYSTEM_CALL
};
const size_t n_system_calls = ELEMENTSOF(system_calls);

static int compare_name(const void *name, const void *call) {
        return strcmp(name, ((const SystemCall *) call)->name);
}

const SystemCall *system_call_find(const char *name) {
        return bsearch(name, system_calls, n_system_calls, sizeof(SystemCall), compare_name);
}

const SystemCall *system_call_find_next(const SystemCall *previous, const char *name) {
        if (!previous || strcmp(previous->name, name) >= 0)
                return system_call_find(name);

        for (const SystemCall *call = previous + 1; call < system_calls + n_system_calls; call++) {
                int order = strcmp(call->name, name);

                if (order >= 0)
                        return order == 0 ? call : NULL;
        }
        return NULL;
}

const char *system_call_name(const SystemCall *calls, size_t n, int number) {
        FOREACH_ARRAY(call, calls, n)
                if (call->number == number)
                        return call->name;
        return NULL;
}

int errno_from_string(const char *s) {
        uint64_t number;

        if (parse_u64(s, 0, &number) >= 0)
                return number <= ERRNO_MAX ? (int) number : -EINVAL;

        for (int e = 1; e <= EHWPOISON; e++)
                if (strerrorname_np(e) && strcaseeq(s, strerrorname_np(e)))
                        return e;

        return strcaseeq(s, "EWOULDBLOCK") ? EAGAIN :
                strcaseeq(s, "EDEADLOCK")  ? EDEADLK :
                strcaseeq(s, "ENOTSUP")    ? EOPNOTSUPP :
                                             -EINVAL;
}
