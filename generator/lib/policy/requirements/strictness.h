/* SPDX-License-Identifier: MIT */

/* Whether a setting is at least as strict as a required value, for every directive. */

#pragma once

#include "generator/lib/model/mount-rules.h"

typedef struct Comparison {
        const Sandbox *loaded;
        /* The same service from its text, which knows what a setting implies, and which has the same groups
         * of calls and the same meaning of a percentage as the wanted value. It may be the loaded one. */
        const Sandbox *written;
        const MountRules *rules; /* of the loaded one */
        const Directive *directive;
        const Sandbox *wanted; /* has just that directive */
        bool is_pin; /* Then ReadWritePaths=/srv does not allow /srv/keys/a if /srv/keys is read-only. */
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
