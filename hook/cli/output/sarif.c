/* SPDX-License-Identifier: MIT */

/* Writes results as one SARIF run, with the codes as its rules. */

#include <assert.h>
#include <stdio.h>
#include <unistd.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "json.h"
#include "sarif.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE_ID "%SRCROOT%"

static const char *const levels[] = {
        [STATUS_INFO] = "note", [STATUS_WARN] = "warning", [STATUS_FAIL] = "error"
};

/* A result is something to act on. */
static bool is_result(const Finding *f) {
        return f->status >= STATUS_WARN || (f->status == STATUS_INFO && f->code != CODE_NONE);
}

/* In a message, "{0}" is a placeholder and "[a](b)" is a link. */
static void print_message(const char *before, const char *name, const char *text) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        buffer_add(&b, "");
        for (const char *c = text; *c; c++) {
                buffer_add_bytes(&b, c, 1);
                if (*c == '{' || *c == '}')
                        buffer_add_bytes(&b, c, 1);
                else if (*c == ']' && c[1] == '(')
                        buffer_add(&b, " ");
        }

        printf("%s\"%s\":", before, name);
        json_print_member("{", "text", b.text);
        putchar('}');
}

static void print_uri(const char *path) {
        printf("\"uri\":\"%s", path[0] == '/' ? "file://" : "");
        for (const char *c = path; *c; c++)
                printf(strchr(ALPHANUMERIC "/-._~@", *c) ? "%c" : "%%%02X", (uint8_t) *c);
        putchar('"');
}

static void print_locations(const char *base, const char *unit, const char *file, unsigned line) {
        fputs(",\"locations\":[{", stdout);
        if (file) {
                const char *relative = file[0] == '/' ? path_below(file, base) : file;

                fputs("\"physicalLocation\":{\"artifactLocation\":{", stdout);
                print_uri(relative ?: file);
                if (relative)
                        json_print_member(",", "uriBaseId", BASE_ID);
                printf("},\"region\":{\"startLine\":%u}},", MAX(line, 1U));
        }
        json_print_member("\"logicalLocations\":[{", "name", unit);
        fputs("}]}]", stdout);
}

static void print_finding(const char *base, const Result *result, const Finding *f) {
        assert(levels[f->status]);

        _cleanup_free_ char *text = xformat("%s (%s): %s.%s%s", result->unit, f->directive, f->seen,
                                            f->fix ? " " : "", f->fix ?: "");

        json_print_member("{", "ruleId", codes[f->code].name ?: f->name);
        json_print_member(",", "level", levels[f->status]);
        print_message(",", "message", text);
        print_locations(base, result->unit, f->line > 0 ? f->file : result->path, f->line);
        printf(",\"suppressions\":[%s]", f->waived ? "{\"kind\":\"inSource\"}" : "");

        json_print_member(",\"properties\":{", "check", f->name);
        json_print_member(",", "directive", f->directive);
        if (f->path)
                json_print_member(",", "path", f->path);
        fputs("}}", stdout);
}

static void print_findings(const char *base, const Results *results, bool waived) {
        const char *comma = "";

        FOREACH_RESULT(result, results)
                FOREACH_FINDING(f, &result->report)
                        if (is_result(f) && f->waived == waived) {
                                fputs(comma, stdout);
                                print_finding(base, result, f);
                                comma = ",";
                        }
}

static void print_rules(const Results *results) {
        bool printed[_CODE_MAX] = { [CODE_NONE] = true };
        const char *before = "{";

        FOREACH_RESULT(result, results)
                FOREACH_FINDING(f, &result->report) {
                        const CodeInfo *code = codes + f->code;

                        if (!is_result(f) || printed[f->code])
                                continue;

                        _cleanup_free_ char *full = xformat("%s %s", code->cause, code->consequence);
                        json_print_member(before, "id", code->name);
                        print_message(",", "shortDescription", code->cause);
                        print_message(",", "fullDescription", full);
                        print_message(",", "help", code->fix);
                        putchar('}');

                        printed[f->code] = true;
                        before = ",{";
                }
}

/* A unit that could not be checked has no results, which must not read as a clean one. */
static void print_invocation(const char *base, const Results *results) {
        bool successful = true;

        fputs("{\"toolExecutionNotifications\":[", stdout);
        FOREACH_RESULT(result, results) {
                if (!result->error)
                        continue;

                json_print_member(successful ? "{" : ",{", "level", "error");
                print_message(",", "message", result->error);
                print_locations(base, result->unit, result->path, 0);
                putchar('}');
                successful = false;
        }
        printf("],\"executionSuccessful\":%s}", successful ? "true" : "false");
}

void sarif_print_results(const Results *results) {
        _cleanup_free_ char *base = getcwd(NULL, 0) ?: xstrdup("/"),
                            *with_slash = xformat("%s%s", base, endswith(base, "/") ? "" : "/");

        fputs("{\"$schema\":\"" SCHEMA "\",\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{"
              "\"name\":\"" PROGRAM_NAME "\",\"version\":\"" VERSION "\",\"rules\":[",
              stdout);
        print_rules(results);
        fputs("]}},\"originalUriBaseIds\":{\"" BASE_ID "\":{", stdout);
        print_uri(with_slash);
        fputs("}},\"invocations\":[", stdout);
        print_invocation(base, results);
        fputs("],\"columnKind\":\"unicodeCodePoints\",\"results\":[", stdout);
        print_findings(base, results, /* waived= */ false);

        /* GitHub ignores suppressions, and opens an alert for each of the results. */
        fputs("],\"properties\":{\"waivedResults\":[", stdout);
        print_findings(base, results, /* waived= */ true);
        puts("]}}]}");
}
