/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <stdio.h>

#include "generator/basic/escape.h"
#include "generator/basic/map.h"
#include "generator/unit/numbers.h"
#include "prometheus.h"

#define METRIC_PREFIX "systemd_sandbox_check_"

typedef struct Metric {
        const char *name;
        const char *help;
        void (*add_samples)(const Result *result, Strv *samples);
} Metric;

static void add_label(Buffer *b, const char *name, const char *value) {
        _cleanup_free_ char *printable = escape_unprintable(value);

        buffer_addf(b, "%s%s=\"", b->length > 0 ? "," : "{", name);
        for (const char *c = printable; *c; c++)
                buffer_addf(b, "%s%c", strchr("\\\"", *c) ? "\\" : "", *c);
        buffer_add(b, "\"");
}

/* A sample is what follows the metric's name. The label is optional. */
static void add_sample(Strv *samples, const Result *result, const char *label, const char *word,
                       uint64_t value) {
        Buffer b = { 0 };

        add_label(&b, "unit", result->unit);
        if (label)
                add_label(&b, label, word);
        buffer_addf(&b, "} %" PRIu64, value);
        strv_consume(samples, buffer_finish(&b));
}

/* Without a report there are no samples, because zero FAILs would read as a pass. */
static void add_findings(const Result *result, Strv *samples) {
        for (Status s = STATUS_PASS; s <= STATUS_FAIL; s++)
                if (result_knows_count(result, s))
                        add_sample(samples, result, "status", status_to_string(s), result_count(result, s));
}

static void add_verdict(const Result *result, Strv *samples) {
        add_sample(samples, result, "verdict", result_verdict(result) ?: "none", 1);
}

static void add_exit_status(const Result *result, Strv *samples) {
        add_sample(samples, result, NULL, NULL, result_exit_status(result));
}

static void add_gated(const Result *result, Strv *samples) {
        if (result->mode)
                add_sample(samples, result, "mode", result->mode, result->gated);
}

static void add_notes(const Result *result, Strv *samples) {
        FOREACH_NOTE(note, result)
                add_sample(samples, result, "note", notes[note].name, 1);
}

static void add_time(const Result *result, Strv *samples) {
        if (result->time_usec > 0)
                add_sample(samples, result, NULL, NULL, result->time_usec / USEC_PER_SEC);
}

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
};

static void print_metric(const char *name, const char *help, const Strv *samples) {
        if (samples->n > 0)
                printf("# HELP " METRIC_PREFIX "%s %s\n# TYPE " METRIC_PREFIX "%s gauge\n", name, help,
                       name);
        STRV_FOREACH(sample, samples)
                printf(METRIC_PREFIX "%s%s\n", name, *sample);
}

static void print_waivers(const WaiverList *list) {
        _cleanup_(strv_done) Strv samples = { 0 };

        FOREACH_LISTED_WAIVER(w, list) {
                _cleanup_free_ char *line = xformat("%u", w->line);
                Buffer b = { 0 };

                add_label(&b, "waiver", w->word);
                add_label(&b, "file", w->file);
                add_label(&b, "line", line);
                buffer_addf(&b, "} %d", w->overdue);
                strv_consume(&samples, buffer_finish(&b));
        }
        print_metric("waiver_overdue", "Whether the waiver's review date is past.", &samples);
}

void prometheus_print_results(const Results *results) {
        FOREACH_ELEMENT(metric, metrics) {
                _cleanup_(strv_done) Strv samples = { 0 };
                _cleanup_(map_done) Map units = { 0 };

                /* A unit may be named twice, and one repeated sample spoils the whole file. */
                FOREACH_RESULT(result, results)
                        if (map_add_key(&units, result->unit))
                                metric->add_samples(result, &samples);

                print_metric(metric->name, metric->help, &samples);
        }
        print_waivers(&results->waivers);
}
