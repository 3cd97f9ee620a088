/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <stdio.h>

#include "generator/basic/escape.h"
#include "json.h"

void json_print_string(const char *s) {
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
                json_print_string(value);
        else
                fputs("null", stdout);
}

static void print_result(const Result *result) {
        const Report *report = &result->report;

        json_print_member("{", "unit", result->unit);
        json_print_member(",", "path", result->path);
        json_print_member(",", "verdict", result_verdict(result));
        json_print_member(",", "error", result->error);

        if (result->command)
                json_print_member(",", "command", result->command);

        if (result->mode) {
                json_print_member(",", "mode", result->mode);
                printf(",\"gated\":%s", result->gated ? "true" : "false");
                json_print_member(",", "problem", result->problem);
                if (result->reported)
                        printf(",\"time_usec\":%" PRIu64, result->time_usec);
                else
                        json_print_member(",", "time_usec", NULL);
        }

        printf(",\"counts\":{\"pass\":%zu,\"fail\":%zu,\"warn\":%zu,\"info\":%zu},\"findings\":[",
               result_count(result, STATUS_PASS), result_count(result, STATUS_FAIL),
               result_count(result, STATUS_WARN), result_count(result, STATUS_INFO));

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
        fputs("]}", stdout);
}

void json_print_results(const Results *results) {
        fputs("{\"version\":1,\"units\":[", stdout);
        FOREACH_RESULT(result, results) {
                if (result != results->items)
                        putchar(',');
                print_result(result);
        }
        puts("]}");
}
