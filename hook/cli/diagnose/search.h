/* SPDX-License-Identifier: MIT */

/* Decides which denials each round of a trial allows, and from the rounds which ones the service needs. */

#pragma once

#include "hook/cli/exercise/symptoms.h"
#include "hook/watch/diagnosis.h"

#define ROUNDS_MAX 40

/* A bit for each round. The first is the unit as it is. */
typedef uint64_t Rounds;

typedef struct Suspect {
        Cause cause;
        Rounds allowed, denied;
        Rounds blamed;     /* It was denied, and taken for a need. */
        Rounds felled;     /* A process failed with it, or was killed. */
        Need last_need;    /* in the last round that denied it */
        unsigned n_raises; /* of a limit */
        bool in_fix;
        bool is_settled; /* Leaving it out of the fix has been tried. */
        bool is_refuted;
        bool is_reported;
} Suspect;

typedef struct NeedSearch {
        Suspect *suspects;
        size_t n_suspects;
        Symptoms rounds[ROUNDS_MAX];
        unsigned n_rounds;

        /* The fix first grows, up to the round that works or has nothing more to allow. Then it shrinks to
         * what it takes to do as well as that round. */
        bool has_goal;
        unsigned goal;
        size_t step; /* how many suspects the next round leaves out */
        bool has_news;
} NeedSearch;

#define FOREACH_SUSPECT(suspect, search) FOREACH_ARRAY(suspect, (search)->suspects, (search)->n_suspects)

void need_search_done(NeedSearch *s);

/* Takes the contents of both. */
void need_search_add_round(NeedSearch *s, Diagnosis *diagnosis, Symptoms *symptoms);

/* Picks what the next round allows. False if there is nothing more to learn. */
bool need_search_plan_round(NeedSearch *s);

static inline bool need_search_allows(const NeedSearch *s, const Suspect *suspect) {
        return suspect->allowed & (Rounds) 1 << s->n_rounds;
}

/* Gives each cause its final need, at any time, and drops those that only a needless change led to. */
void need_search_conclude(NeedSearch *s);

/* Whether the service, COMMAND and each process worked in the round that allowed the most. */
bool need_search_found_cure(const NeedSearch *s);
