/* SPDX-License-Identifier: MIT */

/* The search itself. It looks at nothing but the rounds that it is given. */

#include <assert.h>
#include <ctype.h>

#include "generator/lib/basic/path.h"
#include "search.h"

#define GROWING_ROUNDS_MAX 24
#define RAISES_MAX 4 /* A service that leaks would take all that the host has. */
#define ROUND(n) ((Rounds) 1 << (n))

void need_search_done(NeedSearch *s) {
        FOREACH_SUSPECT(suspect, s)
                cause_done(&suspect->cause);
        free(s->suspects);
        FOREACH_ARRAY(round, s->rounds, s->n_rounds)
                symptoms_done(round);
}

static bool is_fatal(const Suspect *suspect) {
        return suspect->cause.need == NEED_FATAL;
}

static bool is_limit(const Denial *d) {
        return d->n_changes == 1 && d->changes->kind == CHANGE_SET && isdigit((uint8_t) *d->changes->item);
}

/* What a round has created changes the next denial there: a file is now written to, and not made. */
static bool is_aftermath(const NeedSearch *s, const Suspect *suspect, const Denial *d) {
        const Denial *known = &suspect->cause.denial;

        return suspect->allowed && !need_search_allows(s, suspect) && known->directive == d->directive &&
                known->path && d->path && path_below(d->path, known->path);
}

static Suspect *find_suspect(const NeedSearch *s, const Denial *d) {
        FOREACH_SUSPECT(suspect, s) {
                const Denial *known = &suspect->cause.denial;

                if (denial_has_same_cause(known, d) ||
                    (is_limit(known) && is_limit(d) && streq(known->changes->key, d->changes->key)))
                        return suspect;
        }
        FOREACH_SUSPECT(suspect, s)
                if (is_aftermath(s, suspect, d))
                        return suspect;
        return NULL;
}

static void add_cause(NeedSearch *s, Cause *cause) {
        const Rounds now = ROUND(s->n_rounds);
        Suspect *suspect = find_suspect(s, &cause->denial);

        if (!suspect) {
                ARRAY_APPEND(s->suspects, s->n_suspects, (Suspect){ .cause = *cause });
                suspect = s->suspects + s->n_suspects - 1;
                cause->denial = (Denial){ 0 };
                cause->process = NULL;
                cause->other_paths = (Strv){ 0 };
                s->has_news = true;
        } else if (!s->has_goal && (suspect->allowed & now) && cause_is_needed(cause) &&
                   suspect->n_raises < RAISES_MAX &&
                   !denial_has_same_cause(&suspect->cause.denial, &cause->denial)) {
                /* The limit that was raised is still too low. */
                replace_string(&suspect->cause.denial.changes->item, xstrdup(cause->denial.changes->item));
                suspect->n_raises++;
                suspect->in_fix = false;
        }

        suspect->cause.need = MAX(suspect->cause.need, cause->need);
        suspect->cause.last_usec = cause->last_usec;
        suspect->last_need = cause->need;
        suspect->denied |= now;
        suspect->blamed |= cause_is_needed(cause) ? now : 0;
        suspect->felled |= cause->need >= NEED_PROCESS_FAILED ? now : 0;
}

static size_t count_failures(const Symptoms *round, const char *process) {
        size_t n = 0;

        FOREACH_ARRAY(p, round->processes, round->n_processes)
                n += p->usec >= round->since_usec && strncmp(p->name, process, sizeof(p->name)) == 0;

        /* How often Restart= gets to run a service that fails is a matter of luck. */
        return round->failure ? n > 0 : n;
}

static bool works(const NeedSearch *s, unsigned round) {
        FOREACH_SUSPECT(suspect, s)
                if (suspect->blamed & ROUND(round))
                        return false;
        return !s->rounds[round].failure;
}

/* Whether a round did as well as the goal. If that failed too: whether it got as far, and failed alike. */
static bool reaches_goal(const NeedSearch *s, unsigned round) {
        const Symptoms *it = s->rounds + round, *goal = s->rounds + s->goal;

        FOREACH_SUSPECT(suspect, s) {
                const char *process = suspect->cause.process;

                if (suspect->blamed & ROUND(s->goal)) {
                        if (!(suspect->denied & ROUND(round)))
                                return false;
                } else if ((suspect->felled & ROUND(round)) &&
                           (is_fatal(suspect) ||
                            count_failures(it, process) > count_failures(goal, process)))
                        return false;
        }
        return streq(it->failure ?: "", goal->failure ?: "") && (!it->unfinished || goal->unfinished);
}

/* The first round that reached the goal has all that is needed, and no trial before it has left anything
 * behind that it lacks. */
static void set_goal(NeedSearch *s) {
        unsigned first = 0;

        s->has_goal = true;
        s->goal = s->n_rounds - 1;
        while (!reaches_goal(s, first))
                first++;

        s->step = s->n_suspects;
        FOREACH_SUSPECT(suspect, s) {
                suspect->in_fix = suspect->allowed & ROUND(first);
                suspect->is_refuted =
                        !suspect->in_fix && (suspect->denied & (ROUND(first) | ROUND(s->goal)));
        }
}

/* An earlier round may have left behind what a suspect was needed for, such as a directory. So it is refuted
 * only if it was denied again. */
static void learn_from_leaving_out(NeedSearch *s, unsigned round) {
        const bool is_good = reaches_goal(s, round);

        FOREACH_SUSPECT(suspect, s) {
                if (is_good && (suspect->denied & ~suspect->allowed & ROUND(round))) {
                        suspect->in_fix = false;
                        suspect->is_refuted = true;
                }
                if (!(suspect->allowed & ROUND(round)) && (is_good || s->step == 1))
                        suspect->is_settled = true;
        }
        s->step = is_good ? s->step * 2 : MAX(s->step / 2, 1);
}

void need_search_add_round(NeedSearch *s, Diagnosis *diagnosis, Symptoms *symptoms) {
        const unsigned round = s->n_rounds;

        assert(round < ROUNDS_MAX);

        s->has_news = false;
        FOREACH_CAUSE(cause, diagnosis)
                if ((*cause)->last_usec >= symptoms->since_usec)
                        add_cause(s, *cause);
        diagnosis_done(diagnosis);
        s->rounds[s->n_rounds++] = TAKE(*symptoms);

        if (s->has_goal)
                learn_from_leaving_out(s, round);
        else if (works(s, round))
                set_goal(s);
}

static bool can_be_added(const Suspect *suspect) {
        return !suspect->in_fix && suspect->cause.denial.n_changes > 0;
}

/* What is allowed without need loosens a real service, and takes rounds to refute. So as long as each round
 * brings something new, only its likeliest suspect is added. After that come the other suspects, and last
 * the denials that looked handled. */
static bool grow(NeedSearch *s) {
        const Suspect *likeliest = NULL;
        bool has_grown = false, has_suspects = false;

        FOREACH_SUSPECT(suspect, s) {
                if (!can_be_added(suspect) || suspect->cause.need == NEED_NONE)
                        continue;

                has_suspects = true;
                if (s->has_news && (suspect->blamed & ROUND(s->n_rounds - 1)) &&
                    (!likeliest ||
                     (CMP(suspect->last_need, likeliest->last_need) ?:
                              CMP(suspect->cause.last_usec, likeliest->cause.last_usec)) > 0))
                        likeliest = suspect;
        }

        FOREACH_SUSPECT(suspect, s) {
                bool is_next = likeliest ?
                        is_fatal(suspect) || suspect->cause.last_usec == likeliest->cause.last_usec :
                        !has_suspects || suspect->cause.need != NEED_NONE;

                if (is_next && can_be_added(suspect))
                        suspect->in_fix = has_grown = true;
        }
        return has_grown;
}

/* Whether it was denied in a round that allowed nothing needless, which could have led to it. */
static bool is_relevant(const NeedSearch *s, const Suspect *suspect) {
        Rounds rounds = suspect->denied;

        FOREACH_SUSPECT(other, s)
                if (!other->in_fix)
                        rounds &= ~other->allowed;
        return rounds != 0;
}

/* A round fell short in which no other part of the fix was denied. A service may fail once by chance, so in
 * the first round it takes a process that failed with the denial. */
static bool is_proved(const NeedSearch *s, const Suspect *suspect) {
        Rounds alone = suspect->felled | (suspect->denied & ~ROUND(0));

        FOREACH_SUSPECT(other, s)
                if (other != suspect && other->in_fix)
                        alone &= ~other->denied;

        for (unsigned round = 0; round < s->n_rounds; round++)
                if ((alone & ROUND(round)) && !reaches_goal(s, round))
                        return is_relevant(s, suspect);
        return false;
}

static bool is_in_doubt(const NeedSearch *s, const Suspect *suspect) {
        return suspect->in_fix && !suspect->is_settled && !is_fatal(suspect) &&
                !(suspect->blamed & ROUND(s->goal)) && !is_proved(s, suspect);
}

static bool shrink(NeedSearch *s) {
        size_t n_in_fix = 0, n_in_doubt = 0, n_left_out = 0;

        FOREACH_SUSPECT(suspect, s) {
                n_in_fix += suspect->in_fix;
                n_in_doubt += is_in_doubt(s, suspect);
        }
        if (n_in_doubt == 0)
                return false;

        /* To leave out all would repeat the first round. */
        s->step = MIN(s->step, n_in_doubt < n_in_fix ? n_in_doubt : MAX(n_in_doubt / 2, 1));

        FOREACH_SUSPECT(suspect, s)
                if (n_left_out < s->step && is_in_doubt(s, suspect))
                        n_left_out++;
                else if (suspect->in_fix)
                        suspect->allowed |= ROUND(s->n_rounds);
        return true;
}

bool need_search_plan_round(NeedSearch *s) {
        assert(s->n_rounds > 0);

        if (s->n_rounds >= (s->has_goal ? ROUNDS_MAX : GROWING_ROUNDS_MAX))
                return false;

        if (!s->has_goal && grow(s)) {
                FOREACH_SUSPECT(suspect, s)
                        suspect->allowed |= suspect->in_fix ? ROUND(s->n_rounds) : 0;
                return true;
        }

        if (!s->has_goal)
                set_goal(s);
        return shrink(s);
}

static Need final_need(const NeedSearch *s, const Suspect *suspect) {
        const Need need = suspect->cause.need;

        if (is_fatal(suspect) || (suspect->blamed & ROUND(s->goal)))
                return need;
        if (suspect->in_fix)
                return is_proved(s, suspect) ? NEED_PROVED : MAX(need, NEED_SERVICE_FAILED);
        if (need == NEED_POSSIBLE && !suspect->allowed && !works(s, s->goal))
                return need;
        return need != NEED_NONE && suspect->is_refuted ? NEED_REFUTED : NEED_NONE;
}

void need_search_conclude(NeedSearch *s) {
        size_t n = 0;

        if (!s->has_goal)
                return;

        /* What becomes of one depends on the others, so none is changed before all are judged. */
        FOREACH_SUSPECT(suspect, s) {
                suspect->last_need = final_need(s, suspect);
                suspect->is_reported =
                        suspect->in_fix || (suspect->blamed & ROUND(s->goal)) || is_relevant(s, suspect);
        }

        FOREACH_SUSPECT(suspect, s) {
                suspect->cause.need = suspect->last_need;
                if (suspect->is_reported)
                        s->suspects[n++] = *suspect;
                else
                        cause_done(&suspect->cause);
        }
        s->n_suspects = n;
}

bool need_search_found_cure(const NeedSearch *s) {
        /* What failed at first may not have been reached again. */
        return s->has_goal && works(s, s->goal) && (!s->rounds[s->goal].unfinished || s->rounds->unfinished);
}
