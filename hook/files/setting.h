/* SPDX-License-Identifier: MIT */

/* What a unit's text alone tells of the value that systemd would load. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "subject.h"

/* As the newest systemd reads it, with the specifiers of its name left open. */
void subject_read_sandbox(const Subject *subject, Sandbox *ret);

/* Whether a key of [Service] is a sandbox directive, or changes what one does. */
bool key_shapes_sandbox(const char *key);

/* The user that DynamicUser= names after the unit, or NULL if the unit has another or a hashed one. */
char *setting_implied_user(const Sandbox *s, const char *id);
