/* SPDX-License-Identifier: MIT */
#pragma once

#include "directives.h"

/* A value, or an item of a list, that systemd drops. */
typedef struct Rejection {
        const char *item;
        const char *why;
        const char *fix;
        const char *meant; /* or NULL */
        bool doubtful;     /* It may be right after all, or cost nothing: a WARN. */
} Rejection;

typedef struct ValueVerdict {
        Rejection *rejections;
        size_t n_rejections;
        size_t n_accepted;
        Strv strings;
} ValueVerdict;

void value_judge(const Directive *d, const char *value, unsigned version, ValueVerdict *ret);
void verdict_done(ValueVerdict *verdict);
bool value_is_accepted(const Directive *d, const char *value, unsigned version);

/* Appends the items, without a leading "~". -EINVAL for an unclosed quote. */
int value_split(const Directive *d, const char *value, Strv *items);

bool syntax_takes_tilde(Syntax syntax);

/* These three take an accepted value. */
bool value_replaces_earlier(const Directive *d, const char *value);
bool value_is_off(const Directive *d, const char *value);

/* Whether a manager that loaded this value cannot show the directive as off. */
bool value_must_show(const Directive *d, const char *value);
