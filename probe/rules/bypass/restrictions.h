/* SPDX-License-Identifier: MIT */

/* Whether a unit restricts files, privileges or the network at all. */

#pragma once

#include "generator/lib/model/call-filter.h"

/* A bypass is worth a finding only where it undoes one of these restrictions. A function that returns a
 * directive gives the first that imposes the restriction, or NULL. */

/* Whether a setting restricts the service's own command, in a way that this check knows. */
static inline bool is_restricting(const Setting *setting) {
        return setting->on && !setting->unknown && !setting->escaped;
}

/* Some of the host's files are hidden, read-only or not executable. */
const Directive *restriction_of_files(const Sandbox *s);

/* It has fewer privileges than root. */
const Directive *restriction_of_privileges(const Sandbox *s);

/* It cannot reach other machines. */
const Directive *restriction_of_network(const Sandbox *s);

/* The same, by a means that holds however the service came by its socket. */
const Directive *restriction_of_packets(const Sandbox *s);

bool family_is_allowed(const Sandbox *s, int family);

/* Whether socket() can give one, by RestrictAddressFamilies= and SystemCallFilter= together. */
bool may_open_family(const Sandbox *s, const CallFilter *filter, int family);
