/* SPDX-License-Identifier: MIT */
#pragma once

#include "directives.h"

/* One scalar value, or one word of a list. */
typedef struct Item {
        const Directive *directive;
        const char *word;
        const char *value; /* the whole of it */
        unsigned version;
} Item;

typedef enum Acceptance {
        REJECTED,
        ACCEPTED,
        TOO_NEW,    /* for this systemd */
        UNHEARD_OF, /* A well-formed name that we do not know. It is a typo only if it is near one that we
                       do. */
} Acceptance;

typedef struct ItemSyntax {
        Acceptance (*accept)(const Item *item);
        const char *expected;                       /* completes "Write …" */
        char *(*names)(const Directive *directive); /* the valid words, for "did you mean" */
        enum {
                SPLIT_NONE,
                SPLIT_PLAIN, /* Quotes are ordinary characters. */
                SPLIT_QUOTED,
        } split;
        bool takes_tilde;
        bool rejects_empty;
        bool all_or_nothing; /* One bad word drops the whole line. */
} ItemSyntax;

const ItemSyntax *item_syntax(Syntax syntax);
