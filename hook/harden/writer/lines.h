/* SPDX-License-Identifier: MIT */

/* A drop-in that is being written. */

#pragma once

#include "hook/harden/exceptions.h"
#include "hook/harden/profile.h"

typedef struct Writer {
        const Profile *profile;
        const Sandbox *own; /* the unit's */
        const Exceptions *exceptions;
        Buffer text;
} Writer;

/* The unit's settings with the lines so far. */
void writer_sandbox(const Writer *w, Sandbox *ret);

/* Whether there is an exception for the whole key. If so, this writes its comment. */
bool writer_leaves_out(Writer *w, const char *key);

/* Whether no family but AF_UNIX is needed. */
bool writer_has_no_network(const Writer *w);

/* Words of one key. Those with the same reason share a line, and its comment. */
typedef struct Lines {
        Strv words, reasons;
} Lines;

void lines_add(Lines *lines, const char *word, const char *reason);
void lines_write(const Lines *lines, const char *key, Writer *w);
void lines_done(Lines *lines);
