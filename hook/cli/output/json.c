/* SPDX-License-Identifier: MIT */

/* Writes results as one line of JSON. */

#include <inttypes.h>
#include <stdio.h>

#include "generator/lib/basic/escape.h"
#include "json.h"

static void print_string(const char *s) {
        _cleanup_free_ char *valid = utf8_is_valid(s) ? xstrdup(s) : escape_unprintable(s);

        putchar('"');
        for (const char *c = valid; *c; c++)
                if (*c == '"' || *c == '\\')
                        printf("\\%c", *c);
                else if ((uint8_t) *c < ' ' || *c == '\x7f')
                        printf("\\u%04x", (uint8_t) *c);
                else
                        putchar(*c);
        putchar('"');
}

void json_print_member(const char *before, const char *name, const char *value) {
        printf("%s\"%s\":", before, name);
        if (value)
                print_string(value);
        else
                fputs("null", stdout);
}

static void print_findings(const Report *report) {
        fputs(",\"findings\":[", stdout);
        FOREACH_FINDING(f, report) {
                _cleanup_free_ char *message = finding_message(f);

                json_print_member(f == report->findings ? "{" : ",{", "status", status_to_string(f->status));
                json_print_member(",", "name", f->name);
                json_print_member(",", "directive", f->directive);
                json_print_member(",", "message", message);
                json_print_member(",", "code", codes[f->code].name);
                json_print_member(",", "path", f->path);
                json_print_member(",", "file", f->file);
                if (f->line > 0)
                        printf(",\"line\":%u", f->line);
                else
                        json_print_member(",", "line", NULL);
                json_print_member(",", "fix", f->fix);
                printf(",\"waived\":%s", f->waived ? "true" : "false");
                putchar('}');
        }
        putchar(']');
}

static void print_notes_and_drift(const Result *result) {
        const char *before = "";

        fputs(",\"notes\":{", stdout);
        FOREACH_NOTE(note, result) {
                json_print_member(before, notes[note].name, result->notes[note]);
                before = ",";
        }
        printf("},\"report_lost\":%s,\"drift\":", result->report_is_lost ? "true" : "false");

        if (result->drift_usec == 0) {
                fputs("null", stdout);
                return;
        }
        json_print_member("{", "verdict", result->notes[NOTE_DRIFT] ? "FAIL" : "PASS");
        printf(",\"time_usec\":%" PRIu64, result->drift_usec);
        print_findings(&result->drift);
        putchar('}');
}

static void print_denials(const Denied *denied) {
        fputs(",\"denials\":", stdout);
        if (!denied->watcher) {
                fputs("null", stdout);
                return;
        }

        json_print_member("{", "watcher", denied->watcher);
        printf(",\"watched\":%s,\"fail\":%" PRIu64 ",\"warn\":%" PRIu64 ",\"lost_events\":%" PRIu64,
               denied->is_watched ? "true" : "false", denied->n_fail, denied->n_warn, denied->n_lost);
        if (denied->has_report)
                print_findings(&denied->report);
        else
                json_print_member(",", "findings", NULL);
        putchar('}');
}

static void print_action(const Result *result) {
        static const char *const names[] = {
                [ACTION_NONE] = "none",
                [ACTION_RELOAD] = "reload",
                [ACTION_WRITE] = "write",
                [ACTION_REMOVE] = "remove",
        };

        printf(",\"changed\":%s", result->action != ACTION_NONE ? "true" : "false");
        json_print_member(",", "action", names[result->action]);
        json_print_member(",", "drop_in", result->drop_in);
}

static void print_exposure(const char *name, int tenths) {
        if (tenths >= 0)
                printf(",\"%s\":%d.%d", name, tenths / 10, tenths % 10);
        else
                json_print_member(",", name, NULL);
}

static void print_waivers(const WaiverList *list) {
        fputs(",\"waivers\":[", stdout);
        FOREACH_LISTED_WAIVER(w, list) {
                json_print_member(w == list->items ? "{" : ",{", "waiver", w->word);
                json_print_member(",", "reason", w->reason);
                json_print_member(",", "review", w->review);
                json_print_member(",", "file", w->file);
                printf(",\"line\":%u,\"overdue\":%s,\"units\":[", w->line, w->overdue ? "true" : "false");
                STRV_FOREACH(unit, &w->units) {
                        if (unit != w->units.items)
                                putchar(',');
                        print_string(*unit);
                }
                fputs("]}", stdout);
        }
        putchar(']');
}

static void print_result(const Results *results, const Result *result) {
        json_print_member("{", "unit", result->unit);
        json_print_member(",", "path", result->path);
        json_print_member(",", "verdict", result_verdict(result));
        json_print_member(",", "error", result->error);

        if (result->command)
                json_print_member(",", "command", result->command);

        if (result->mode) {
                json_print_member(",", "mode", result->mode);
                printf(",\"gated\":%s", result->gated ? "true" : "false");
                printf(",\"pinned\":%s", result->pinned ? "true" : "false");
                json_print_member(",", "problem", result->problem);
                if (result->time_usec > 0)
                        printf(",\"time_usec\":%" PRIu64, result->time_usec);
                else
                        json_print_member(",", "time_usec", NULL);
        }

        if (result->is_diagnosis) {
                json_print_member(",", "suggested", result->suggested);
                printf(",\"proved\":%s,\"lost_events\":%" PRIu64, result->proved ? "true" : "false",
                       result->lost_events);
        }

        if (result->is_hardening) {
                print_exposure("exposure_before", result->exposure_before);
                print_exposure("exposure_after", result->exposure_after);
                printf(",\"restarts\":%u", result->n_restarts);
        }

        if (results->are_of_status) {
                print_notes_and_drift(result);
                print_denials(&result->denied);
        }
        if (result->action != ACTION_OF_OTHER_VERB)
                print_action(result);

        printf(",\"counts\":{\"pass\":%zu,\"fail\":%zu,\"warn\":%zu,\"info\":%zu}",
               result_count(result, STATUS_PASS), result_count(result, STATUS_FAIL),
               result_count(result, STATUS_WARN), result_count(result, STATUS_INFO));

        print_findings(&result->report);
        putchar('}');
}

void json_print_results(const Results *results) {
        fputs("{\"version\":1,\"units\":[", stdout);
        FOREACH_RESULT(result, results) {
                if (result != results->items)
                        putchar(',');
                print_result(results, result);
        }
        putchar(']');
        if (results->are_of_status)
                print_waivers(&results->waivers);
        puts("}");
}
