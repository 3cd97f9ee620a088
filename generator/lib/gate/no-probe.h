/* SPDX-License-Identifier: MIT */

/* Finds a setting under which systemd cannot run an ExecStartPre= without the service noticing. */

#pragma once

#include "slices.h"

/* Such a service gets no probe. Its hook gives the verdict, on what it can tell from outside. */
typedef struct NoProbe {
        const char *key; /* NULL if a probe can run */
        const char *file;
        unsigned line;
        const char *why;
} NoProbe;

/* The sandbox is that of the text. The result points into these and the limits. */
NoProbe no_probe_find(const UnitText *text, const UnitContext *unit, const Sandbox *s, const Limits *limits);
