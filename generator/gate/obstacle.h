/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/specifiers.h"
#include "generator/unit/unit-file.h"
#include "slices.h"

/* A setting under which systemd cannot run an ExecStartPre= without the service noticing. Such a service
 * gets no probe. Its hook gives the verdict, on what can be known from outside the sandbox. */
typedef struct Obstacle {
        const Line *line; /* NULL if there is none */
        const char *why;
} Obstacle;

Obstacle obstacle_find(const UnitText *text, const UnitContext *unit, const Limits *limits);
