/* SPDX-License-Identifier: MIT */

/* Writes results as gauges, each with one series for a unit or a waiver. */

#include <inttypes.h>
#include <stdio.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/unit/numbers.h"
#include "prometheus.h"

#define METRIC_PREFIX "systemd_sandbox_check_"

static void add_label(Buffer *b, const char *name, const char *value) {
        _cleanup_free_ char *printable = escape_unprintable(value);

        buffer_addf(b, "%s%s=\"", b->length > 0 ? "," : "{", name);
        for (const char *c = printable; *c; c++)
                buffer_addf(b, "%s%c", strchr("\\\"", *c) ? "\\" : "", *c);
        buffer_add(b, "\"");
}

/* A sample is what follows the metric's name. */
typedef struct Samples {
        const char *command;
        Strv lines;
} Samples;

static void samples_done(Samples *samples) {
        strv_done(&samples->lines);
}

/* The node exporter rejects a series that two of its files have, so each says which command wrote it. */
static void finish_sample(Samples *samples, Buffer *labels, uint64_t value) {
        add_label(labels, "command", samples->command);
        buffer_addf(labels, "} %" PRIu64, value);
        strv_consume(&samples->lines, buffer_finish(labels));
}

/* The label is optional. */
static void add_sample(Samples *samples, const Result *result, const char *label, const char *word,
                       uint64_t value) {
        Buffer b = { 0 };

        add_label(&b, "unit", result->unit);
        if (label)
                add_label(&b, label, word);
        finish_sample(samples, &b, value);
}

/* Without a report there are no samples, because zero FAILs would read as a pass. */
static void add_findings(const Result *result, Samples *samples) {
        for (Status s = STATUS_PASS; s <= STATUS_FAIL; s++)
                if (result_knows_count(result, s))
                        add_sample(samples, result, "status", status_to_string(s), result_count(result, s));
}

static void add_verdict(const Result *result, Samples *samples) {
        add_sample(samples, result, "verdict", result_verdict(result) ?: "none", 1);
}

static void add_exit_status(const Result *result, Samples *samples) {
        add_sample(samples, result, NULL, NULL, result_exit_status(result));
}

static void add_gated(const Result *result, Samples *samples) {
        if (result->mode)
                add_sample(samples, result, "mode", result->mode, result->gated);
}

static void add_notes(const Result *result, Samples *samples) {
        FOREACH_NOTE(note, result)
                add_sample(samples, result, "note", notes[note].name, 1);
}

static void add_time(const Result *result, Samples *samples) {
        if (result->time_usec > 0)
                add_sample(samples, result, NULL, NULL, result->time_usec / USEC_PER_SEC);
}

static void add_watched(const Result *result, Samples *samples) {
        if (result->denied.watcher)
                add_sample(samples, result, NULL, NULL, result->denied.is_watched);
}

static bool knows_denials(const Result *result) {
        return result->denied.watcher && !result->notes[NOTE_DENIALS_UNKNOWN];
}

static void add_denials(const Result *result, Samples *samples) {
        if (!knows_denials(result))
                return;

        add_sample(samples, result, "status", status_to_string(STATUS_WARN), result->denied.n_warn);
        add_sample(samples, result, "status", status_to_string(STATUS_FAIL), result->denied.n_fail);
}

static void add_lost_events(const Result *result, Samples *samples) {
        if (knows_denials(result))
                add_sample(samples, result, NULL, NULL, result->denied.n_lost);
}

typedef struct Metric {
        const char *name;
        const char *help;
        void (*add_samples)(const Result *result, Samples *samples);
} Metric;

static const Metric metrics[] = {
        { .name = "findings", .help = "Findings in the unit's report.", .add_samples = add_findings },
        { .name = "verdict", .help = "Always 1, labelled with the verdict.", .add_samples = add_verdict },
        { .name = "exit_status",
          .help = "0 if all is well with the unit, 1 if it needs attention, 2 if it could not be checked.",
          .add_samples = add_exit_status },
        { .name = "gated",
          .help = "Whether the unit has a gate, labelled with the mode that it asks for.",
          .add_samples = add_gated },
        { .name = "note", .help = "Always 1, labelled with a note on the unit.", .add_samples = add_notes },
        { .name = "verdict_timestamp_seconds",
          .help = "When the unit's last start was checked.",
          .add_samples = add_time },
        { .name = "watched", .help = "Whether the unit's watcher runs.", .add_samples = add_watched },
        { .name = "denials",
          .help = "Causes of denials that the watcher has seen, and that are not mended.",
          .add_samples = add_denials },
        { .name = "lost_events",
          .help = "Events that the watcher has missed.",
          .add_samples = add_lost_events },
};

static void print_metric(const char *name, const char *help, const Samples *samples) {
        if (samples->lines.n > 0)
                printf("# HELP " METRIC_PREFIX "%s %s\n# TYPE " METRIC_PREFIX "%s gauge\n", name, help,
                       name);
        STRV_FOREACH(sample, &samples->lines)
                printf(METRIC_PREFIX "%s%s\n", name, *sample);
}

static void print_waivers(const WaiverList *list, const char *command) {
        _cleanup_(samples_done) Samples samples = { .command = command };

        FOREACH_LISTED_WAIVER(w, list) {
                _cleanup_free_ char *line = xformat("%u", w->line);
                Buffer b = { 0 };

                add_label(&b, "waiver", w->word);
                add_label(&b, "file", w->file);
                add_label(&b, "line", line);
                finish_sample(&samples, &b, w->overdue);
        }
        print_metric("waiver_overdue", "Whether the waiver's review date is past.", &samples);
}

void prometheus_print_results(const Results *results) {
        const char *command = results->are_of_status ? "status" : "inspect";

        FOREACH_ELEMENT(metric, metrics) {
                _cleanup_(samples_done) Samples samples = { .command = command };
                _cleanup_(map_done) Map units = { 0 };

                /* A unit may be named twice, and one repeated sample spoils the whole file. */
                FOREACH_RESULT(result, results)
                        if (map_add_key(&units, result->unit))
                                metric->add_samples(result, &samples);

                print_metric(metric->name, metric->help, &samples);
        }
        print_waivers(&results->waivers, command);
}
