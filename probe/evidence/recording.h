/* SPDX-License-Identifier: MIT */
#pragma once

#include "evidence.h"
#include "generator/lib/basic/map.h"

/* Questions and their answers, kept so that the rules can run again without the process. */

typedef struct Exchange {
        const char *question; /* such as "file:/usr" or "call,2,1:socket" */
        Answer answer;        /* without its text */
        bool has_text;
        const char *text;
} Exchange;

typedef struct Recording {
        Exchange *exchanges;
        size_t n_exchanges;
        Strv strings;
} Recording;

void recording_done(Recording *recording);

/* Answers from a recording. What that lacks, it asks of another source and adds; without one it is -EUNSEEN.
 */
typedef struct Recorder {
        Evidence evidence;
        Recording *recording;
        Evidence *source;
        Map places; /* question → its index, plus one */
        unsigned n_unanswered;
} Recorder;

void recorder_init(Recorder *r, Recording *recording, Evidence *source);
void recorder_done(Recorder *r);
