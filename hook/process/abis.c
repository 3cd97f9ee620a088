/* SPDX-License-Identifier: MIT */

/* Tables that the build makes from the kernel's headers. */

#include <linux/audit.h>
#include <sys/syscall.h>

#include "abis.h"
#include "generator/lib/basic/macro.h"

#if defined(__x86_64__) && !defined(__ILP32__)
#define SYSTEM_CALL(call, value) { .name = #call, .number = (value) },
static const SystemCall x86_calls[] = {
#include "system-calls-32.inc"
};
static const SystemCall x32_calls[] = {
#include "system-calls-x32.inc"
};
#undef SYSTEM_CALL

const Abi foreign_abis[] = {
        { .name = "x86",
          .architecture = AUDIT_ARCH_I386,
          .calls = x86_calls,
          .n_calls = ELEMENTSOF(x86_calls) },
        { .name = "x32",
          .architecture = AUDIT_ARCH_X86_64,
          .calls = x32_calls,
          .n_calls = ELEMENTSOF(x32_calls) },
};
#elif defined(__aarch64__)
/* The headers have no table for it. This call shows whether the ABI as a whole is refused. */
static const SystemCall arm_calls[] = { { .name = "getpid", .number = 20 } };
const Abi foreign_abis[] = {
        { .name = "arm",
          .architecture = AUDIT_ARCH_ARM,
          .calls = arm_calls,
          .n_calls = ELEMENTSOF(arm_calls) },
};
#else
const Abi foreign_abis[] = {};
#endif
const size_t n_foreign_abis = ELEMENTSOF(foreign_abis);

const Abi *abi_of_foreign_call(_unused_ int number) {
#if defined(__x86_64__) && !defined(__ILP32__)
        if (number & __X32_SYSCALL_BIT)
                return foreign_abis + 1;
#endif
        return n_foreign_abis > 0 ? foreign_abis : NULL;
}
