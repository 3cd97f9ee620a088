/* SPDX-License-Identifier: MIT */

/* Asks for a forecast, unless the gate has just judged the same lines. */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/kernel-command-line.h"
#include "hook/files/changes.h"
#include "hook/planning/forecast.h"
#include "next-start.h"

typedef enum Sameness {
        SAME,
        MAYBE_SAME, /* No file is newer, but a reload may have brought in an older edit or a removal. */
        CHANGED,
} Sameness;

static bool gate_has_stamp(const char *gate, const char *stamp) {
        _cleanup_free_ char *argument = xformat(STAMP_OPTION "%s", stamp);
        _cleanup_(buffer_done) Buffer text = { 0 };

        return read_file(gate, &text) >= 0 && strstr(text.text, argument);
}

static Sameness compare_with_verdict(const Subject *subject, uint64_t load_usec, const char *stamp,
                                     uint64_t verdict_usec) {
        Changes changes;

        changes_read(subject, &changes);
        if (changes.set_property_usec > verdict_usec || (load_usec > 0 && changes.edit_usec > load_usec))
                return CHANGED;

        /* Unlike a file's time, the stamp stays when the same lines are written again. */
        if (!isempty(stamp) && subject->gate && load_usec > 0)
                return gate_has_stamp(subject->gate, stamp) ? SAME : CHANGED;

        if (changes.edit_usec > verdict_usec)
                return CHANGED;
        return load_usec > 0 && load_usec < verdict_usec ? SAME : MAYBE_SAME;
}

/* The same lines may fail now, if a slice has changed or a path has appeared. */
static bool is_news(const Finding *next, const Report *last) {
        if (next->code == CODE_ALLOW_WINS || next->code == CODE_REQUIREMENT_NOT_VERIFIED)
                return true;

        FOREACH_FINDING(f, last)
                if (f->code == CODE_PATH_MISSING && f->path && next->path && streq(f->path, next->path))
                        return true;
        return false;
}

static void note_refusal(const UnitTree *tree, const Subject *subject, unsigned version, bool only_news,
                         Result *result) {
        _cleanup_(report_done) Report report = { 0 };

        forecast_next_start(tree, subject, version, &report);
        FOREACH_FINDING(f, &report)
                if (f->status == STATUS_FAIL && (!only_news || is_news(f, &result->report))) {
                        _cleanup_free_ char *message = finding_message(f);

                        result_note(result, NOTE_WOULD_BE_REFUSED,
                                    "would be refused at its next start: (%s): %s", f->directive, message);
                        return;
                }
}

void note_next_start(const UnitTree *tree, const Subject *subject, const ManagerView *view,
                     const char *stamp, Result *result) {
        Sameness sameness = result->reported ?
                compare_with_verdict(subject, view->load_usec, stamp, result->time_usec) :
                MAYBE_SAME;

        if (sameness == CHANGED)
                result_note(result, NOTE_CHANGED, "has changed since its verdict.");

        if (!subject->fragment || !streq(result->mode, "yes") || kernel_command_line_mode("") != MODE_YES)
                return;

        if (access(PROBE_PATH, X_OK) < 0)
                result_note(result, NOTE_WOULD_BE_REFUSED,
                            "would be refused at its next start: " PROBE_PATH
                            " cannot be run (%s). Install " PROGRAM_NAME " again.",
                            strerror(errno));
        /* A refusal of these very lines has its own note. */
        else if (sameness != SAME || !result->notes[NOTE_REFUSED])
                note_refusal(tree, subject, view->version,
                             /* only_news= */ sameness == SAME && result_count(result, STATUS_FAIL) == 0,
                             result);
}
