/* SPDX-License-Identifier: MIT */

/* Turns the names in SystemCallFilter= into an answer for each call's number. */

#include <sys/syscall.h>

#include "call-filter.h"

static int answer_from_string(const char *s) {
        int r = errno_from_string(s);

        return r < 0 ? ANSWER_KILL : r;
}

void call_filter_load(const Sandbox *s, CallFilter *ret) {
        const Setting *filter = &s->system_call_filter;
        uint64_t error = s->system_call_error_number.number;

        ret->allow_list = filter->allow_list;
        ret->denial = error > 0 && error <= ERRNO_MAX ? (int) error : ANSWER_KILL;
        FOREACH_ELEMENT(answer, ret->answers)
                *answer = filter->allow_list ? ret->denial : ANSWER_ALLOW;

        const SystemCall *previous = NULL;
        STRV_FOREACH(word, &filter->words) {
                const char *colon = strchr(*word, ':');
                _cleanup_free_ char *name = colon ? xstrndup(*word, (size_t) (colon - *word)) : NULL;
                const SystemCall *call = system_call_find_next(previous, name ?: *word);

                if (!call || call->number >= CALL_NUMBER_MAX)
                        continue;

                previous = call;
                if (filter->allow_list)
                        ret->answers[call->number] = ANSWER_ALLOW;
                else
                        ret->answers[call->number] = colon ? answer_from_string(colon + 1) : ret->denial;
        }
}

int call_filter_answer(const CallFilter *f, int number) {
        return number < CALL_NUMBER_MAX ? f->answers[number] : ANSWER_ALLOW;
}

bool call_filter_allows(const CallFilter *f, const char *name) {
        const SystemCall *call = system_call_find(name);

        return call && call_filter_answer(f, call->number) == ANSWER_ALLOW;
}

bool call_filter_surely_denies(const CallFilter *f, const SystemCall *call) {
        int answer = call_filter_answer(f, call->number);

        /* systemd always lets write() through, for its own use. The kernel exempts the other two from
         * seccomp. */
        if (answer == ANSWER_ALLOW || answer == ENOSYS ||
            STR_IN_SET(call->name, "write", "uretprobe", "uprobe"))
                return false;

        /* From 255, an allow list answers ENOSYS to calls that are newer than the host's systemd or
         * libseccomp, and to those that Linux has removed. */
        return !f->allow_list ||
                (call->number <= SYS_faccessat2 &&
                 !word_in(call->name,
                          "_sysctl afs_syscall create_module get_kernel_syms getpmsg lookup_dcookie "
                          "nfsservctl putpmsg query_module security tuxcall uselib vserver"));
}
