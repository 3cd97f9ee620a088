/* SPDX-License-Identifier: MIT */

/* What each system call does, and where it has its paths. */

#pragma once

#include "shared.h"

typedef struct CallInfo {
        const char *name;
        Act act;
        CallShape shape;
        uint8_t open_flags, at_flags, access_mode; /* the places of these arguments */
        bool keeps_link;                           /* It does not follow a symlink unless a flag says so. */
        bool writes;                               /* It needs the right to write to the file. */
} CallInfo;

/* For a number of this architecture. A call that is not in the table has ACT_OTHER and nothing else. */
const CallInfo *call_info(int number);
