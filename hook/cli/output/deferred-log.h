/* SPDX-License-Identifier: MIT */

/* Log messages that are printed later. */

#pragma once

#include <stddef.h>

typedef struct DeferredMessage {
        int priority;
        char *text;
} DeferredMessage;

typedef struct DeferredLog {
        DeferredMessage *items;
        size_t n;
} DeferredLog;

/* From now on, the program's messages are kept there instead of being printed. */
void log_defer(DeferredLog *log);

/* Prints and frees them. Later ones are printed at once again. */
void log_release(DeferredLog *log);
