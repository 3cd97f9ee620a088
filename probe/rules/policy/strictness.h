/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/sandbox.h"

/* "At least as strict", for every directive. */

typedef struct Comparison {
        const Sandbox *loaded;
        /* The same service from its text, which knows what a setting implies, and which has the same groups
         * of calls and the same meaning of a percentage as the wanted value. It may be the loaded one. */
        const Sandbox *written;
        const Directive *directive;
        const Sandbox *wanted; /* has just that directive */
} Comparison;

/* What the service may do and the wanted value forbids, or NULL if there is nothing. */
char *comparison_shortfall(const Comparison *c);

/* The service's setting, or NULL if it is neither on nor implied. */
const Setting *comparison_setting(const Comparison *c);

/* Whether the directive allows something rather than forbidding it, so that less of it, or none, is
 * stricter. */
bool directive_grants(const Directive *d);
