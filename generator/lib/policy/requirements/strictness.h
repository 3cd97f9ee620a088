/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/model/mount-rules.h"

/* "At least as strict", for every directive. */

typedef struct Comparison {
        const Sandbox *loaded;
        /* The same service from its text, which knows what a setting implies, and which has the same groups
         * of calls and the same meaning of a percentage as the wanted value. It may be the loaded one. */
        const Sandbox *written;
        const MountRules *rules; /* of the loaded one */
        const Directive *directive;
        const Sandbox *wanted; /* has just that directive */
        bool is_pin; /* A wanted directory then allows nothing in what is restricted further down in it. */
} Comparison;

/* What the service may do and the wanted value forbids, or NULL if there is nothing. */
char *comparison_shortfall(const Comparison *c);

/* The same for the directive's name alone, which asks for it in any form that restricts something. */
char *comparison_bare_shortfall(const Comparison *c);

/* A wanted item that the directive has, and another setting gives back as a whole. NULL if there is none. */
char *comparison_given_back(const Comparison *c);

/* The service's setting, or NULL if it is neither on nor implied. */
const Setting *comparison_setting(const Comparison *c);

/* Whether the directive allows something rather than forbidding it, so that less of it, or none, is
 * stricter. */
bool directive_grants(const Directive *d);
