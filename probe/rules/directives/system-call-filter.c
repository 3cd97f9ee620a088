/* SPDX-License-Identifier: MIT */

/* SystemCallFilter=, SystemCallErrorNumber= and SystemCallArchitectures=. */

#include "index.h"

#define CALLS_NAMED_MAX 5

typedef struct Outcomes {
        Strv passed;
        Strv stopped;
        bool has_kill;
} Outcomes;

static void outcomes_done(Outcomes *o) {
        strv_done(&o->passed);
        strv_done(&o->stopped);
}

/* A line has an answer, and the calls that got it. */
static void count_answers(Run *run, const char *line, Outcomes *o) {
        _cleanup_(strv_done) Strv words = { 0 };

        strv_split(&words, line, " ");
        const char *word = strv_get(&words, 0);
        int answer = streq(word, "allow") ? ANSWER_ALLOW :
                streq(word, "kill")       ? ANSWER_KILL :
                                            (int) strtol(word, NULL, 10);

        o->has_kill = o->has_kill || answer == ANSWER_KILL;
        for (size_t i = 1; i < words.n; i++) {
                const SystemCall *call = system_call_find(words.items[i]);

                strv_add(answer == ANSWER_ALLOW ? &o->passed : &o->stopped, words.items[i]);
                if (answer != ANSWER_ALLOW && call &&
                    call_filter_answer(&run->filter, call->number) == run->filter.denial &&
                    run->filter_errno_seen != run->filter.denial)
                        run->filter_errno_seen = answer;
        }
}

/* The filters of a running process are only read. */
static const char *note_of_own_kill(const Check *c) {
        return c->evidence->running ?
                "" :
                "; the audit record of that kill, with comm=\"sandbox-check\", is the check's own";
}

void check_system_call_filter(Check *c) {
        _cleanup_(outcomes_done) Outcomes o = { 0 };
        _cleanup_(strv_done) Strv lines = { 0 };
        _cleanup_free_ char *text = NULL;

        if (process_has_no_filter(c)) {
                check_not_enforced(c, "the process has no seccomp filter");
                return;
        }

        int r = ask_text(c->evidence, ASK_DENIED_CALLS, NULL, &text);
        if (r < 0) {
                check_unverified(c, r, "a denied call can be tried safely only in a child process");
                return;
        }

        strv_split(&lines, text, "\n");
        STRV_FOREACH(line, &lines)
                count_answers(c->run, *line, &o);

        /* A newer systemd may count more calls as removed than we do. And the manager leaves a call with an
         * answer of its own out of an allow list. */
        bool passed_may_be_enosys = r > 0 && c->setting->allow_list &&
                (strv_contains(&c->sandbox->call_answers, "ENOSYS") ||
                 c->sandbox->version > KNOWN_SYSTEMD_VERSION);

        if (o.passed.n > 0 && (o.stopped.n == 0 || !passed_may_be_enosys)) {
                _cleanup_free_ char *names = strv_join(
                        &(Strv){ .items = o.passed.items, .n = MIN(o.passed.n, CALLS_NAMED_MAX) }, ", ");

                check_not_enforced(c, "%zu denied calls get through, such as %s", o.passed.n, names);
        } else if (o.stopped.n > 0) {
                c->run->filter_seen = true;
                check_pass(c, "the filter stopped every denied call that was tried (%zu), such as %s()%s",
                           o.stopped.n, o.stopped.items[o.stopped.n - 1],
                           o.has_kill ? note_of_own_kill(c) : "");
        } else
                check_unverified(c, 0,
                                 "none of the denied calls can be told from one that this kernel lacks");
}

void check_system_call_error_number(Check *c) {
        int wanted = c->run->filter.denial, seen = c->run->filter_errno_seen;

        if (wanted == ANSWER_KILL) {
                check_info(c, "a denied call kills the process, as by default");
                return;
        }

        _cleanup_free_ char *number = xformat("%d", wanted);
        const char *name = strerrorname_np(wanted) ?: number;

        if (!c->sandbox->system_call_filter.on)
                check_warn(
                        c, CODE_NO_EFFECT,
                        "Remove the line, or add a SystemCallFilter= that allows all the service's calls.",
                        "it does nothing without a system call filter");
        else if (seen == wanted)
                check_pass(c, "denied calls fail with %s", name);
        else if (c->evidence->running && seen != 0 && !process_predates_line(c))
                check_info(c,
                           "denied calls get another answer than %s, as from a filter of the service's own",
                           name);
        else if (process_has_no_filter(c) || (seen != 0 && c->sandbox->call_answers.n == 0))
                check_not_enforced(c, "denied calls do not fail with %s", name);
        else
                check_unverified(c, strv_contains(&c->run->unseen, "SystemCallFilter") ? -EUNSEEN : 0,
                                 "no call was seen to be denied with the filter's default answer");
}

static const char *abi_to_try(_unused_ const Setting *allowed) {
#ifdef __aarch64__
        return "arm";
#else
        return strv_contains(&allowed->words, "x86") ? "x32" : "x86";
#endif
}

void check_system_call_architectures(Check *c) {
        const char *abi = abi_to_try(c->setting);

        if (strv_contains(&c->setting->words, abi)) {
                check_restricts_nothing(c, "every ABI of this machine is allowed");
                return;
        }
        if (process_has_no_filter(c)) {
                check_not_enforced(c, "the process has no seccomp filter");
                return;
        }

        int r = ask(c->evidence, ASK_FOREIGN_CALL, abi).result;
        if (r == FOREIGN_CALL_IS_KILLED)
                check_pass(c, "a call through the %s ABI is killed%s", abi, note_of_own_kill(c));
        else if (r == FOREIGN_CALL_RUNS)
                check_not_enforced(c, "calls through the %s ABI are not filtered", abi);
        else if (r == FOREIGN_CALL_HAS_NO_ABI)
                check_info(c, "this kernel has no %s ABI", abi);
        else if (r == -ENOEXEC && c->run->filter_seen)
                /* systemd gives up a start for which it can load one filter and not the other. */
                check_info(c, "no %s call can be tried here, but systemd's filters are in force", abi);
        else if (r == -ENOEXEC)
                check_has_no_test(c, "on this architecture only a 32-bit program can make 32-bit calls");
        else
                check_unverified(c, r, "a foreign call can be tried safely only in a child process");
}
