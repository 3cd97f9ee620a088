/* SPDX-License-Identifier: MIT */

/* What a verb has found for each unit, before it is formatted. */

#pragma once

#include "generator/lib/finding/report.h"
#include "waiver-list.h"

/* What status has to say about a unit, besides the verdict of its last start. */
typedef enum Note {
        NOTE_REFUSED,
        NOTE_MAYBE_REFUSED,
        NOTE_SETUP_FAILED,
        NOTE_WOULD_BE_REFUSED,
        NOTE_OPT_IN_LOST,
        NOTE_OPT_IN_UNREAD,
        NOTE_DRIFT,
        NOTE_DENIED,
        NOTE_DENIALS_UNKNOWN,
        NOTE_FAILED,
        NOTE_RESTARTING,
        NOTE_NO_VERDICT,
        NOTE_CHANGED,
        NOTE_WEAKENED,
        NOTE_WAIVER_OVERDUE,
        NOTE_DENIAL_HANDLED,
        NOTE_NOT_WATCHED,
        _NOTE_MAX,
} Note;

typedef struct NoteInfo {
        const char *name;
        bool is_failure; /* It makes the exit status 1. */
        bool is_outage;  /* It does so even for a unit that could not be checked. */
        bool is_unknown; /* It makes the exit status 2. */
} NoteInfo;

extern const NoteInfo notes[_NOTE_MAX];

#define FOREACH_NOTE(note, result)                    \
        for (Note note = 0; note < _NOTE_MAX; note++) \
                if ((result)->notes[note])

/* What "enable" or "disable" did to a unit, or would do. All but the first two are followed by a reload. */
typedef enum Action {
        ACTION_OF_OTHER_VERB,
        ACTION_NONE,
        ACTION_RELOAD,
        ACTION_WRITE,
        ACTION_REMOVE,
} Action;

/* What a service's watcher has seen, and is not mended. */
typedef struct Denied {
        char *watcher;   /* The unit, or NULL if none runs or is enabled. */
        bool is_watched; /* It runs. */
        bool has_report; /* Only root gets one. */
        Report report;
        uint64_t n_fail, n_warn;
        uint64_t n_lost; /* events */
} Denied;

/* What a verb has to say about one unit. */
typedef struct Result {
        char *unit;
        char *path; /* of its main file, or NULL */
        Report report;
        bool reported;
        char *error;   /* Why it could not be checked, or NULL. */
        char *command; /* from --dry-run */

        /* From status alone: */
        const char *mode;
        bool gated;
        bool pinned;
        char *problem; /* Why the gate is not what the unit asks for, or NULL. */
        uint64_t time_usec;
        size_t logged_counts[STATUS_FAIL + 1];
        bool report_is_lost;    /* The verdict is known, and is the report's one finding. */
        char *notes[_NOTE_MAX]; /* Each is NULL, or a sentence that follows the unit's name. */
        Report drift;           /* What the timer last found in this invocation, … */
        uint64_t drift_usec;    /* … and when. 0 if it has logged nothing. */
        Denied denied;

        /* From diagnose and harden: */
        char *suggested; /* a whole drop-in, or NULL */
        uint64_t lost_events;
        bool is_diagnosis;
        bool proved;

        /* From harden alone: */
        bool is_hardening;
        int exposure_before, exposure_after; /* in tenths, or negative if not known */
        unsigned n_restarts;

        /* From enable, disable and harden: */
        Action action;
        char *drop_in;
} Result;

typedef struct Results {
        Result *items;
        size_t n;
        bool are_of_status;
        WaiverList waivers;
} Results;

#define FOREACH_RESULT(result, results) FOREACH_ARRAY(result, (results)->items, (results)->n)

/* Valid until the next addition. */
Result *results_add(Results *results, const char *unit);
void results_done(Results *results);

/* Makes the error that was last logged the result's. */
void result_take_error(Result *result);

/* A log target that remembers errors for result_take_error(). */
void result_log_target(int priority, const char *text);

size_t result_count(const Result *result, Status status);
bool result_knows_count(const Result *result, Status status);

void result_note(Result *result, Note note, const char *format, ...) _printf_(3, 4);

/* "PASS", "FAIL", "ERROR", or NULL if there is no report. */
const char *result_verdict(const Result *result);

bool result_has_outage(const Result *result);
ExitStatus result_exit_status(const Result *result);
ExitStatus results_exit_status(const Results *results);
void results_sort_worst_first(Results *results);
