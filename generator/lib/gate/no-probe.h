/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-file.h"
#include "slices.h"

/* A setting under which systemd cannot run an ExecStartPre= without the service noticing. Such a service
 * gets no probe. Its hook gives the verdict, on what can be known from outside the sandbox. */
typedef struct NoProbe {
        const Line *line; /* NULL if there is none */
        const char *why;
} NoProbe;

NoProbe no_probe_find(const UnitText *text, const UnitContext *unit, const Limits *limits);
