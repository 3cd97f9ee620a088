/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"
#include "generator/unit/unit-file.h"

/* A setting under which systemd cannot run both an ExecStartPre= and ExecStart= as the unit asks. Such a
 * service gets no probe. Its hook gives the verdict, on what can be known from outside the sandbox. */
typedef struct Obstacle {
        const Line *line; /* NULL if there is none */
        const char *why;
} Obstacle;

Obstacle obstacle_find(const UnitText *text, Scope scope);
