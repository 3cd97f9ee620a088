/* SPDX-License-Identifier: MIT */

/* Parses the value of one line, and explains what systemd would drop of it. */

#pragma once

#include "generator/lib/unit/template.h"
#include "items.h"

/* Why systemd drops a value, or an item of a list. */
typedef enum Flaw {
        FLAW_INVALID,
        FLAW_UNHEARD_OF,
        FLAW_TOO_NEW,
        FLAW_COMMENT,
        FLAW_TILDE,
        FLAW_QUOTE,
        FLAW_EMPTY,
} Flaw;

typedef struct Rejection {
        Flaw flaw;
        const char *item;
} Rejection;

/* The value of one line, as systemd's parser takes it: item by item, dropping the bad ones. */
typedef struct Value {
        Item *items;
        size_t n_items;
        Rejection *rejections;
        size_t n_rejections;
        bool inverted;   /* It starts with "~". */
        bool is_keyword; /* One word stands for the whole list: a boolean, or "none". It is the only item. */
        bool has_placeholder;
        bool taken;    /* systemd takes at least a part of it, */
        bool replaces; /* and forgets the earlier lines. */
        Strv strings;
} Value;

void value_parse(const Directive *d, const char *text, const UnitContext *unit, Value *ret);
void value_done(Value *value);

bool syntax_takes_tilde(Syntax syntax);
bool directive_takes_empty(const Directive *d, unsigned version);

typedef struct Explanation {
        char *why;
        char *fix;
        char *meant;   /* or NULL */
        bool doubtful; /* It may be right after all, or cost nothing. */
} Explanation;

void rejection_explain(const Directive *d, const Rejection *r, unsigned version, Explanation *ret);
void explanation_done(Explanation *e);
