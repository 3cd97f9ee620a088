/* SPDX-License-Identifier: MIT */

/* Keeps a trial from changing the real service's StateDirectory= and its like. */

#pragma once

#include "leftovers.h"
#include "loaded-copy.h"

typedef struct Replacement {
        const LoadedCopy *copy;
        bool runs_application;
        bool dynamic_user;

        /* These are added to. */
        Buffer *text; /* the lines that reset the directories, and their environment variables */
        Sandbox *changes;
        Leftovers *leftovers;
        Strv *owned; /* each directory that a real start would give to the service's user */
} Replacement;

void directories_replace(const Replacement *r);
