/* SPDX-License-Identifier: MIT */

/* From what was seen of a service to a candidate, and what to say about that. */

#pragma once

#include "job.h"

/* Reads the record, and watches the service as it runs. These say why they failed. */
int watch_unchanged(Job *j);

/* Makes the job's candidate anew from all that was seen so far, or declines. */
int propose(Job *j);

/* Notes what a round has shown besides its events. */
void note_round(Job *j, bool saw_stop);

/* Adds an exception for each denial of the last round. */
void except_denials(Job *j);

/* Adds the gate's findings, the exposure and what was not seen, and gives the result the text. */
void report_candidate(Job *j, const char *text);
