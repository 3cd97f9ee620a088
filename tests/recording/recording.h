/* SPDX-License-Identifier: MIT */

/* Keeps the rules' questions and their answers, so that the rules can run again without the process. */

#pragma once

#include "generator/lib/basic/map.h"
#include "probe/evidence/evidence.h"
#include "probe/plan/plan.h"

typedef struct Exchange {
        const char *question; /* such as "file:/usr" or "call,2,1:socket" */
        Answer answer;        /* without its text */
        bool has_text;
        const char *text;
} Exchange;

typedef struct Recording {
        bool running; /* as in Evidence */
        Exchange *exchanges;
        size_t n_exchanges;
        Strv strings;
} Recording;

void recording_done(Recording *recording);

/* Adds lines in a plan's format, which all begin with "Evidence". */
void recording_format(const Recording *recording, Buffer *b);

/* Reads such lines, in any order with those that plan_parse_lines() takes. */
int recording_parse(const char *text, Recording *recording, Plan *ret);

/* What a recording keeps of a finding: all but its words, so that those can change without a guest. */
char *recorded_finding(const Finding *f);

/* Answers from a recording. What that lacks, it asks of the source and adds, or else gives -EUNSEEN. */
typedef struct Recorder {
        Evidence evidence;
        Recording *recording;
        Evidence *source;
        Map places; /* question → its index, plus one */
        unsigned n_unanswered;
} Recorder;

void recorder_init(Recorder *r, Recording *recording, Evidence *source);
void recorder_done(Recorder *r);
