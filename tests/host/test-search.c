/* SPDX-License-Identifier: MIT */

/* The search for the needed denials, against a model of a service, and what is concluded without a fix. */

#include "hook/cli/diagnose/conclusion.h"
#include "tap.h"

/* A service is a word for each thing that it does, in order: a letter for the kind, and a name.
 *
 *     o  optional: it goes on without
 *     p  the same, but once this has worked, it is a path below that is denied
 *     n  needed: its process fails at once
 *     l  needed later: it goes on without, and fails in the end
 *     m  the same, but once this has worked it is not tried again, like making a directory
 *     k  it is killed for it
 *     w  a worker is killed for it, and the service goes on
 *     c  a child fails with it, and the service goes on
 *     f  a child is denied it, and fails with or without
 *     u  needed, and no drop-in allows it
 *     t  needs a limit of this number. Each round that is denied suggests twice what it had, from 2 on.
 *     x  it fails with this status, whatever the sandbox
 *     y  the same, but only at its first start
 *     h  it is still at work when the round ends
 *     >  the next word is skipped unless the one before was allowed */
typedef struct Model {
        NeedSearch search;
        Strv made;
        Diagnosis diagnosis;
        Symptoms symptoms;
        uint64_t usec;
} Model;

static const char *item_of(const Suspect *suspect) {
        return suspect->cause.denial.seen;
}

static const Suspect *allowed(const Model *m, const char *word) {
        FOREACH_SUSPECT(suspect, &m->search)
                if (streq(item_of(suspect), word) && need_search_allows(&m->search, suspect))
                        return suspect;
        return NULL;
}

static void deny(Model *m, const char *word, Need need, const char *limit) {
        _cleanup_(denials_done) Denials denials = { 0 };
        Denial *d = denials_add(&denials, CODE_NONE, (DirectiveId) 0, NULL, "%s", word);

        d->path = xformat("/%s", word);
        d->harm = need == NEED_FATAL ? HARM_FATAL : HARM_FAILED_CALL;
        if (word[0] != 'u')
                (void) denial_add_change(d, limit ? CHANGE_SET : CHANGE_ALLOW, "Key", limit ?: word);
        diagnosis_add_denial(&m->diagnosis, d, word, ++m->usec)->need = need;
}

static void fail_process(Model *m, const char *word) {
        FailedProcess p = { .usec = ++m->usec };

        (void) snprintf(p.name, sizeof(p.name), "%s", word);
        ARRAY_APPEND(m->symptoms.processes, m->symptoms.n_processes, p);
}

static bool fail(Model *m, const char *how) {
        replace_string(&m->symptoms.failure, xstrdup(how));
        return false;
}

static bool meet_limit(Model *m, const char *word) {
        const Suspect *raised = allowed(m, word);
        unsigned long limit = raised ? strtoul(raised->cause.denial.changes->item, NULL, 10) : 1;
        _cleanup_free_ char *twice = xformat("%lu", limit * 2);

        if (limit >= strtoul(word + 1, NULL, 10))
                return true;
        deny(m, word, NEED_PROCESS_FAILED, twice);
        return fail(m, "1");
}

/* False if the service ends here. */
static bool act(Model *m, const char *word) {
        const char kind = word[0];

        if (kind == 'x' || kind == 'y')
                return (kind == 'y' && m->search.n_rounds > 0) || fail(m, word + 1);
        if (kind == 'h') {
                m->symptoms.unfinished = "the service";
                return false;
        }
        if (kind == 't')
                return meet_limit(m, word);
        if (strchr("mp", kind) && allowed(m, word))
                strv_add_unique(&m->made, word);
        if (kind == 'p' && !allowed(m, word) && strv_contains(&m->made, word)) {
                _cleanup_free_ char *below = xformat("%s/file", word);

                deny(m, below, NEED_NONE, NULL);
        }

        bool works = allowed(m, word) || strv_contains(&m->made, word);
        if (!works)
                deny(m, word,
                     strchr("kw", kind)           ? NEED_FATAL :
                             strchr("ncfu", kind) ? NEED_PROCESS_FAILED :
                                                    NEED_NONE,
                     NULL);
        if (kind == 'f' || (!works && strchr("ncu", kind)))
                fail_process(m, word);
        if (!works && strchr("nlmku", kind))
                (void) fail(m, kind == 'k' ? "SYS" : "1");
        return works || !strchr("nku", kind);
}

static void run_round(Model *m, const Strv *words) {
        for (size_t i = 0; i < words->n; i++)
                if (streq(words->items[i], ">"))
                        i += !allowed(m, words->items[i - 1]);
                else if (!act(m, words->items[i]))
                        break;

        if (m->symptoms.failure)
                diagnosis_add_failure(&m->diagnosis, NEED_SERVICE_FAILED, 0);
        need_search_add_round(&m->search, &m->diagnosis, &m->symptoms);
}

/* The causes that are FAILs, with "!" if a round proved the need, then the WARNs, and the number of rounds.
 */
static char *search(const char *service, unsigned rounds_max) {
        _cleanup_(strv_done) Strv words = { 0 };
        Model m = { 0 };
        Buffer b = { 0 };

        strv_split(&words, service, " ");
        do
                run_round(&m, &words);
        while (m.search.n_rounds < rounds_max && need_search_plan_round(&m.search));
        need_search_conclude(&m.search);

        FOREACH_ELEMENT(is_needed, ((bool[]){ true, false })) {
                FOREACH_SUSPECT(s, &m.search)
                        if (cause_is_needed(&s->cause) == *is_needed)
                                buffer_addf(&b, "%s%s%s%s ", item_of(s), *item_of(s) == 't' ? "=" : "",
                                            *item_of(s) == 't' ? s->cause.denial.changes->item : "",
                                            s->cause.need == NEED_PROVED ? "!" : "");
                buffer_add(&b, "| ");
        }
        buffer_addf(&b, "%s in %u", need_search_found_cure(&m.search) ? "works" : "fails",
                    m.search.n_rounds);

        need_search_done(&m.search);
        strv_done(&m.made);
        return buffer_finish(&b);
}

static void test_search(void) {
        static const char *const cases[][3] = {
                { "", "| | works in 1", "a sound service is restarted once" },
                { "o1 o2", "| o1 o2 | works in 1", "also if it handles denials" },
                { "n1", "n1! | | works in 2", "one cause takes one more round" },
                { "k1", "k1 | | works in 2", "as does a kill" },
                { "w1", "w1 | | works in 2", "a killed worker counts though the service goes on" },
                { "c1", "c1! | | works in 2", "and so does a child that fails" },
                { "f1", "| f1 | works in 2", "but not one that fails either way" },
                { "n1 k2 n3", "n1! k2 n3! | | works in 4", "a chain takes a round for each link" },
                { "o1 n2", "n2! | o1 | works in 2",
                  "a handled denial is never allowed beside a clear cause" },
                { "o1 l2", "l2! | o1 | works in 3", "nor before a suspect, which is tested once more" },
                { "l1 o2", "l1! | o2 | works in 4", "the last suspect may be the wrong one" },
                { "l1 l2 l3", "l1! l2! l3! | | works in 6", "all suspects may be needed" },
                { "l1 c2", "l1! c2! | | works in 4", "a denial that looked handled can be needed" },
                { "l1 f2", "l1! | f2 | works in 4", "also behind a child that fails anyway" },
                { "m1 m2", "m1! m2 | | works in 4", "what a trial left behind refutes nothing" },
                { "l1 p2", "l1! | p2 | works in 4", "unless the denial only takes another form" },
                { "o1 x3", "| o1 | fails in 2", "a failure that stays the same is not the sandbox's" },
                { "o1 o2 o3 x3", "| o1 o2 o3 | fails in 3", "however many suspects there are" },
                { "x3", "| | fails in 1", "without a denial there is nothing to try" },
                { "o1 y3", "| o1 | works in 3", "a failure by chance blames nothing" },
                { "w1 o2 x3", "w1 | o2 | fails in 3",
                  "a kill stays a cause though the service still fails" },
                { "o1 n2 x3", "n2! | o1 | fails in 3", "as does a denial without which it gets further" },
                { "n1 u2", "n1! u2 | | fails in 2",
                  "a denial that cannot be allowed refutes none before it" },
                { "o1 u2", "u2 | o1 | fails in 2", "but does not make a need of them either" },
                { "o1 > o2 x3", "| o1 | fails in 3", "what only a needless change led to is left out" },
                { "n1 h", "n1! | | fails in 2", "a trial that does not get to the end proves no fix" },
                { "t7", "t7=8! | | works in 4", "a limit that rises is one cause" },
                { "t999", "t999=32 | | fails in 6", "and does not rise for ever" },
                { "l0 o1 o2 o3 o4 o5 o6 o7 o8 o9 oa ob oc od oe of",
                  "l0! | o1 o2 o3 o4 o5 o6 o7 o8 o9 oa ob oc od oe of | works in 11",
                  "many suspects are left out together" },
        };
        Buffer chain = { 0 };

        FOREACH_ELEMENT(c, cases)
                is(search((*c)[0], ROUNDS_MAX), (*c)[1], (*c)[2]);

        is(search("o1 l2", 1), "o1 l2 | | fails in 1", "without a trial, each suspect is a cause");
        is(search("l1 o2", 3), "l1! o2 | | works in 3",
           "a search that is cut short keeps the fix that worked");

        for (unsigned i = 0; i < ROUNDS_MAX; i++)
                buffer_addf(&chain, "k%u ", i);

        _cleanup_free_ char *service = buffer_finish(&chain), *result = search(service, UINT32_MAX);
        ok(endswith(result, "k23 | | fails in 24"), "the search is bounded");
}

static char *remarks(const char *failure, Circumstances c) {
        _cleanup_(need_search_done) NeedSearch s = { 0 };
        Result result = { 0 };
        Buffer b = { 0 };

        need_search_add_round(&s, &(Diagnosis){ 0 },
                              &(Symptoms){ .failure = failure ? xstrdup(failure) : NULL });
        conclude(&s, &c, NULL, NULL, &result);
        FOREACH_FINDING(f, &result.report)
                buffer_addf(&b, "%s %s;", status_to_string(f->status), codes[f->code].name ?: "-");

        report_done(&result.report);
        return buffer_finish(&b);
}

static void test_remarks(void) {
        const Circumstances gaps[] = {
                { .ran = false },
                { .ran = false, .with_restart = true },
                { .ran = true, .why_untraced = "There is no BTF." },
                { .ran = true, .blind_to = "dropped packets" },
                { .ran = true, .lost = 1 },
                { .ran = true, .left_out = 1 },
                { .ran = true, .interrupted = true },

        };

        is(remarks(NULL, (Circumstances){ .ran = true }), "PASS -;",
           "a whole watch without a failure passes");
        is(remarks("it failed", (Circumstances){ .ran = true }), "INFO not-the-sandbox;",
           "a failure without a denial is not the sandbox's");
        is(remarks("it failed", (Circumstances){ .ran = true, .refused = true }), "",
           "unless the gate refused the start");

        FOREACH_ELEMENT(c, gaps) {
                is(remarks(NULL, *c), "WARN not-all-seen;", "a watch with a gap does not pass");
                is(remarks("it failed", *c), "INFO -;WARN not-all-seen;", "nor clear the sandbox");
        }
}

int main(void) {
        test_search();
        test_remarks();
        return 0;
}
