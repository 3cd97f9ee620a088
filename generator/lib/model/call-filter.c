/* SPDX-License-Identifier: MIT */

/* Turns the names in SystemCallFilter= into an answer for each call's number. */

#include <sys/syscall.h>

#include "call-filter.h"

static int answer_from_string(const char *s) {
        int r = errno_from_string(s);

        return r < 0 ? ANSWER_KILL : r;
}

static int default_denial(const Sandbox *s) {
        uint64_t error = s->system_call_error_number.number;

        return error > 0 && error <= ERRNO_MAX ? (int) error : ANSWER_KILL;
}

/* The suffix is what follows its name in the list: "" or ":ERRNO". */
static int answer_to_listed(const Sandbox *s, const char *suffix) {
        if (s->system_call_filter.allow_list)
                return ANSWER_ALLOW;
        return isempty(suffix) ? default_denial(s) : answer_from_string(suffix + 1);
}

void call_filter_load(const Sandbox *s, CallFilter *ret) {
        const Setting *filter = &s->system_call_filter;

        ret->allow_list = filter->allow_list;
        ret->denial = default_denial(s);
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
                ret->answers[call->number] = answer_to_listed(s, colon);
        }
}

int call_filter_answer(const CallFilter *f, int number) {
        return number < CALL_NUMBER_MAX ? f->answers[number] : ANSWER_ALLOW;
}

bool call_filter_allows(const CallFilter *f, const char *name) {
        const SystemCall *call = system_call_find(name);

        return call && call_filter_answer(f, call->number) == ANSWER_ALLOW;
}

/* systemd 252 cannot load an allow list in which a call's own answer is that of all the others. */
const char *sandbox_eperm_suffix(const Sandbox *s) {
        return s->system_call_filter.on && s->system_call_filter.allow_list && default_denial(s) == EPERM ?
                "" :
                ":EPERM";
}

int sandbox_call_answer(const Sandbox *s, const char *name) {
        STRV_FOREACH(word, &s->system_call_filter.words) {
                const char *suffix = startswith(*word, name);

                if (suffix && (isempty(suffix) || *suffix == ':'))
                        return answer_to_listed(s, suffix);
        }
        return s->system_call_filter.allow_list ? default_denial(s) : ANSWER_ALLOW;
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
