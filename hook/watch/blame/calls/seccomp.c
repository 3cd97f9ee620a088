/* SPDX-License-Identifier: MIT */

/* Finds the filters of the unit that deny a call, of which there may be several. */

#include "capabilities.h"
#include "generator/lib/model/call-filter.h"
#include "hook/process/abis.h"
#include "rules.h"
#include "settings.h"

/* Libraries try these unasked, and have another way if they fail. */
static const char optional_calls[] =
        "clone3 close_range copy_file_range epoll_pwait2 faccessat2 fchmodat2 get_mempolicy io_uring_setup "
        "map_shadow_stack membarrier mseal openat2 pidfd_open pkey_alloc rseq statx";

static bool blame_architecture(const Attempt *a) {
        const Setting *allowed = &a->sandbox->system_call_architectures;
        const Abi *abi = a->event->is_foreign ? abi_of_foreign_call(a->event->call) : NULL;

        if (a->event->kind != EVENT_KILLED_CALL || !abi || !allowed->on ||
            strv_contains(&allowed->words, abi->name))
                return false;

        _cleanup_free_ char *seen = attempt_describe(a, NULL);
        Denial *denial = denials_add(a->denials, CODE_CALL_FILTERED, DIRECTIVE_system_call_architectures,
                                     NULL, "%s through the %s ABI", seen, abi->name);

        denial->harm = HARM_FATAL;
        denial_add_change(denial, CHANGE_ALLOW, "SystemCallArchitectures", abi->name);
        return true;
}

static bool filter_denies(const Sandbox *s, const void *call) {
        return sandbox_call_answer(s, call) != ANSWER_ALLOW;
}

static bool switch_denies(const Attempt *a, const SideEffect *effect) {
        return side_effect_applies(effect, a->sandbox) &&
                side_effect_has_call(effect, a->call, a->sandbox->version);
}

/* If none of the unit's filters gives this answer, the program has one of its own. */
static bool is_answer_of_unit(const Attempt *a, Restriction restriction) {
        const Sandbox *s = a->sandbox;
        int answer = a->event->kind == EVENT_KILLED_CALL ? ANSWER_KILL : a->event->error;

        if (answer == sandbox_call_answer(s, a->call) || (answer != 0 && answer == restriction.error))
                return true;

        FOREACH_ELEMENT(effect, side_effects)
                if (answer == EPERM && switch_denies(a, effect))
                        return true;

        /* The manager does not show which calls in an allow list have an answer of their own. */
        return filter_denies(s, a->call) &&
                strv_contains(&s->call_answers,
                              answer == ANSWER_KILL    ? "kill" :
                                      answer == ENOSYS ? "ENOSYS" :
                                                         "errno");
}

static void blame_call_filter(const Attempt *a, bool fails_anyway) {
        const DirectiveId id = DIRECTIVE_system_call_filter;
        Denial *denial = attempt_deny(a, CODE_CALL_FILTERED, id,
                                      line_that_denies(a->sandbox, id, filter_denies, a->call), NULL);
        _cleanup_free_ char *refused = xformat("%s%s", a->call, sandbox_eperm_suffix(a->sandbox));

        /* A call that is newer than this check cannot be named. A program does without it on an older
         * kernel. */
        if (isempty(a->call))
                denial_add_change(denial, CHANGE_SET, "SystemCallErrorNumber", "ENOSYS");
        else
                denial_add_change(denial, fails_anyway ? CHANGE_DENY : CHANGE_ALLOW, "SystemCallFilter",
                                  fails_anyway ? refused : a->call);
}

/* What would refuse the call next, once the filters let it through. */
static void blame_next_capability(const Attempt *a, uint64_t needed) {
        _cleanup_free_ char *seen = attempt_describe(a, NULL);

        blame_bounding_set(a->blame, needed & ~a->event->actor.bounding_set, a->call, seen, a->denials);
}

static void blame_filters(const Attempt *a, Restriction restriction) {
        const uint64_t needed = capability_needed(a);

        /* Then an error is what the program would get in any case, and only a kill is the sandbox's. */
        if (needed != 0 && !(needed & capabilities_without_sandbox(a->blame, a->event))) {
                if (a->event->kind == EVENT_KILLED_CALL)
                        blame_call_filter(a, /* fails_anyway= */ true);
                return;
        }

        const size_t first = a->denials->n;
        if (filter_denies(a->sandbox, a->call))
                blame_call_filter(a, /* fails_anyway= */ false);
        if (restriction.error != 0)
                blame_restriction(a, restriction);
        FOREACH_ELEMENT(effect, side_effects)
                if (switch_denies(a, effect))
                        denial_switch_off(attempt_deny(a, CODE_CALL_FILTERED, effect->of, NULL, NULL),
                                          a->sandbox, effect, a->call, needed);

        if (a->denials->n > first)
                blame_next_capability(a, needed);
}

void blame_seccomp(const Attempt *a) {
        const size_t first = a->denials->n;
        const Restriction restriction = restriction_of_call(a);

        if (blame_architecture(a) || !is_answer_of_unit(a, restriction))
                return;

        /* It looks like an older kernel, and every libc then calls clone(). */
        if (failed_with(a, ENOSYS) && (call_is(a, "clone3") || isempty(a->call)))
                return;

        blame_filters(a, restriction);

        if (a->event->kind == EVENT_KILLED_CALL)
                attempt_set_harm(a, first, HARM_FATAL);
        else if (call_is(a, optional_calls))
                attempt_set_harm(a, first, HARM_POSSIBLE);
}
