/* SPDX-License-Identifier: MIT */

/* Runs system calls of each ABI through a process's seccomp filters, in user space. */

#include <assert.h>
#include <link.h>
#include <linux/audit.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "abis.h"
#include "filter-answers.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/model/call-filter.h"

#define PR_GET_MDWE_NUMBER 66
#define MDWE_SINCE 254

extern const ElfW(Ehdr) own_elf_header __asm__("__ehdr_start");

/* The kernel names an ABI after its ELF machine. */
static Abi native_abi(void) {
        return (Abi){
                .name = "",
                .architecture = own_elf_header.e_machine | (sizeof(long) == 8 ? __AUDIT_ARCH_64BIT : 0) |
                        (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __AUDIT_ARCH_LE : 0),
                .calls = system_calls,
                .n_calls = n_system_calls,
        };
}

/* ANSWER_ALLOW, ANSWER_KILL or an errno. */
static int run_call(const Filters *filters, const Abi *abi, const SystemCall *call,
                    const uint64_t *arguments) {
        struct seccomp_data data = { .nr = call->number, .arch = abi->architecture };

        for (size_t i = 0; arguments && i < ELEMENTSOF((Question){ 0 }.arguments); i++)
                data.args[i] =
                        abi->architecture & __AUDIT_ARCH_64BIT ? arguments[i] : (uint32_t) arguments[i];

        uint32_t action = filters_run(filters, &data);
        switch (action & SECCOMP_RET_ACTION_FULL) {
        case SECCOMP_RET_ERRNO:
                return (int) (action & SECCOMP_RET_DATA) ?: ENOSYS;
        case SECCOMP_RET_KILL_PROCESS:
        case SECCOMP_RET_KILL_THREAD:
        case SECCOMP_RET_TRAP:
                return ANSWER_KILL;
        default:
                return ANSWER_ALLOW;
        }
}

/* A call that the ABI lacks cannot be made. */
static int run_named(const Filters *filters, const Abi *abi, const char *name, const uint64_t *arguments) {
        FOREACH_ARRAY(call, abi->calls, abi->n_calls)
                if (streq(call->name, name))
                        return run_call(filters, abi, call, arguments);
        return ENOSYS;
}

/* A call is refused only if it is through every ABI. But systemd cannot filter the arguments of socket() on
 * 32-bit x86, which is reported as the bypass foreign-abi, and not as drift. */
static int try_call(const Filters *filters, const Question *q) {
        const Abi native = native_abi();
        int answer = run_named(filters, &native, q->subject, q->arguments);

        FOREACH_ARRAY(abi, foreign_abis, n_foreign_abis)
                if (!(streq(q->subject, "socket") && streq(abi->name, "x86")) &&
                    run_named(filters, abi, q->subject, q->arguments) == ANSWER_ALLOW)
                        return 0;
        return answer == ANSWER_ALLOW ? 0 : answer == ANSWER_KILL ? -EFILTERED : -answer;
}

static void add_denied_calls(const Filters *filters, const Abi *abi, const Map *listed, bool allow_list,
                             Buffer *b) {
        FOREACH_ARRAY(call, abi->calls, abi->n_calls) {
                /* systemd always lets write() through, for its own use. */
                if (map_contains(listed, call->name) == allow_list ||
                    STR_IN_SET(call->name, "write", "uretprobe", "uprobe"))
                        continue;

                int answer = run_call(filters, abi, call, NULL);
                if (answer < 0)
                        buffer_add(b, answer == ANSWER_ALLOW ? "allow" : "kill");
                else
                        buffer_addf(b, "%d", answer);
                buffer_addf(b, " %s%s%s\n", abi->name, isempty(abi->name) ? "" : ":", call->name);
        }
}

static char *try_denied_calls(const Filters *filters, const Setting *setting) {
        _cleanup_(map_done) Map listed = { 0 };
        const Abi native = native_abi();
        Buffer b = { 0 };

        STRV_FOREACH(word, &setting->words) {
                _cleanup_free_ char *name = xstrndup(*word, strcspn(*word, ":"));

                (void) map_add_key(&listed, name);
        }

        FOREACH_ARRAY(abi, foreign_abis, n_foreign_abis)
                add_denied_calls(filters, abi, &listed, setting->allow_list, &b);
        add_denied_calls(filters, &native, &listed, setting->allow_list, &b);
        return buffer_finish(&b);
}

static int try_foreign_calls(const Filters *filters, const Setting *allowed) {
        int result = n_foreign_abis > 0 ? FOREIGN_CALL_HAS_NO_ABI : -EUNSEEN;

        FOREACH_ARRAY(abi, foreign_abis, n_foreign_abis)
                FOREACH_ARRAY(call, abi->calls,
                              strv_contains(&allowed->words, abi->name) ? 0 : abi->n_calls) {
                        if (run_call(filters, abi, call, NULL) == ANSWER_ALLOW)
                                return FOREIGN_CALL_RUNS;
                        result = FOREIGN_CALL_IS_KILLED;
                }
        return result;
}

static int try_write_execute(const Filters *filters, const Sandbox *s) {
        const uint64_t arguments[4] = { [2] = PROT_READ | PROT_WRITE | PROT_EXEC };
        const Abi native = native_abi();
        bool filtered = true;

        FOREACH_STRING(name, sizeof(long) == 8 ? "mmap" : "mmap2", "mprotect", "pkey_mprotect")
                filtered = filtered && run_named(filters, &native, name, arguments) != ANSWER_ALLOW;
        if (filtered)
                return WRITE_EXECUTE_IS_FILTERED;

        /* Where it can, systemd uses the kernel's switch, which no other process can read. */
        return s->version >= MDWE_SINCE && prctl(PR_GET_MDWE_NUMBER, 0L, 0L, 0L, 0L) >= 0 ?
                -EUNSEEN :
                WRITE_EXECUTE_WORKS;
}

Answer answer_from_filters(const Filters *filters, const Sandbox *s, const Question *q) {
        switch (q->topic) {
        case ASK_DENIED_CALLS:
                return (Answer){ .text = try_denied_calls(filters, &s->system_call_filter) };
        case ASK_FOREIGN_CALL:
                return (Answer){ .result = try_foreign_calls(filters, &s->system_call_architectures) };
        case ASK_WRITE_EXECUTE:
                return (Answer){ .result = try_write_execute(filters, s) };
        default:
                assert(q->topic == ASK_CALL || q->topic == ASK_PRIVILEGED_CALL);
                return (Answer){ .result = try_call(filters, q) };
        }
}
