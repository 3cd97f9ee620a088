/* SPDX-License-Identifier: MIT */

#include "probe/finding/settle.h"
#include "probe/rules/live/check.h"
#include "tap.h"

#define ROUNDS 300

static unsigned short seed[3] = { 1 };

static size_t pick(size_t n) {
        return (size_t) nrand48(seed) % n;
}

static char *random_text(void) {
        static const char *const awkward[] = { "\\", "\"", " ",     "\n",    "\r", "#",
                                               ";",  "=",  "[End]", "\\x41", "%n", "\xef\xbb\xbf" };
        Buffer b = { 0 };

        for (size_t n = pick(20) == 0 ? pick(600) : pick(8); n > 0; n--)
                if (pick(2))
                        buffer_add(&b, awkward[pick(ELEMENTSOF(awkward))]);
                else
                        buffer_add_bytes(&b, &(char){ (char) (1 + pick(255)) }, 1);
        return buffer_finish(&b);
}

static void fill_table(Table *t) {
        for (size_t n_rows = pick(6); n_rows > 0; n_rows--) {
                Strv row = { 0 };

                for (size_t n = pick(4); n > 0; n--)
                        strv_consume(&row, random_text());
                table_add_row(t, (const char *[]){ "A", "Path", "Namespace-net" }[pick(3)], &row);
        }
}

static bool tables_equal(const Table *a, const Table *b) {
        FOREACH_ARRAY(record, a->records, a->n_records) {
                const Record *other = table_record(b, (*record)->key);

                if (other->n_rows != (*record)->n_rows)
                        return false;

                for (size_t i = 0; i < other->n_rows; i++)
                        for (size_t j = 0; j <= other->rows[i].n; j++)
                                if (other->rows[i].n != (*record)->rows[i].n ||
                                    !streq(strv_get(other->rows + i, j), strv_get((*record)->rows + i, j)))
                                        return false;
        }
        return a->n_records == b->n_records;
}

static bool random_plan_round_trips(void) {
        _cleanup_(plan_done) Plan plan = { 0 }, copy = { 0 };
        _cleanup_free_ char *finding = random_text();

        FOREACH_ELEMENT(table, ((Table *[]){ &plan.header, &plan.host, &plan.loaded, &plan.promises }))
                fill_table(*table);
        report_add(&plan.report,
                   &(Finding){ .status = (Status) pick(4), .name = "name", .directive = "Directive" }, "%s",
                   finding);

        _cleanup_free_ char *text = plan_format(&plan);
        for (const char *c = text; *c; c++)
                if (*c != '\n' && (*c < ' ' || *c > '~'))
                        return false;

        return plan_parse(text, strlen(text), &copy) == 0 && tables_equal(&plan.header, &copy.header) &&
                tables_equal(&plan.host, &copy.host) && tables_equal(&plan.loaded, &copy.loaded) &&
                tables_equal(&plan.promises, &copy.promises) && copy.report.n_findings == 1 &&
                copy.report.findings->status == plan.report.findings->status &&
                streq(copy.report.findings->seen, plan.report.findings->seen);
}

static void test_round_trip(void) {
        unsigned round = 0;

        while (round < ROUNDS && random_plan_round_trips())
                round++;
        if (!ok(round == ROUNDS, "random plans are printable ASCII, and read back the same"))
                printf("#   round %u\n", round);
}

static void test_damage(void) {
        _cleanup_(plan_done) Plan plan = { 0 }, copy = { 0 };
        size_t n_accepted = 0;

        table_add(&plan.loaded, "ProtectSystem", "strict");
        _cleanup_free_ char *text = plan_format(&plan);
        size_t length = strlen(text);

        for (size_t cut = 0; cut < length; cut++)
                n_accepted += plan_parse(text, cut, &copy) != -EBADMSG;
        ok(n_accepted == 0, "a plan cut short anywhere is damaged");

        for (size_t i = 0; i < length; i++) {
                text[i] ^= 1;
                n_accepted += plan_parse(text, length, &copy) >= 0;
                text[i] ^= 1;
        }
        ok(n_accepted == 0, "no changed byte goes unnoticed");

        strstr(text, "Version=1")[strlen("Version=")] = '2';
        ok(plan_parse(text, length, &copy) == -EPROTONOSUPPORT, "another version is told from damage");
}

static void test_report(void) {
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(strv_done) Strv ignore = { 0 };

        report_add(&report,
                   &(Finding){ .status = STATUS_FAIL, .name = "no_exec_paths", .directive = "NoExecPaths" },
                   "a\nb\033[0m");
        report_add(&report,
                   &(Finding){ .status = STATUS_PASS, .name = "no_exec_paths", .directive = "NoExecPaths" },
                   "contradicted");
        report_add(&report,
                   &(Finding){ .status = STATUS_FAIL, .name = "protect_proc", .directive = "ProtectProc" },
                   "visible");
        report_add(&report,
                   &(Finding){
                           .status = STATUS_FAIL, .name = CHECK_NAME_OPT_IN, .directive = "X-SandboxCheck" },
                   "bad");
        report_add(&report, &(Finding){ .status = STATUS_PASS, .name = "umask", .directive = "UMask" },
                   "fine");
        strv_split(&ignore, "protectproc opt_in X-SandboxCheck", " ");
        report_settle(&report, &ignore);

        is(report_format_summary(&report), "Summary: 1 PASS, 2 FAIL, 1 WARN, 0 INFO",
           "a waiver makes a WARN, but not of a bad opt-in");
        is(finding_format(report.findings + 2),
           "[FAIL] no_exec_paths                    (NoExecPaths): a\\x0ab\\x1b[0m",
           "FAILs come last, on one printable line");
        ok(report_exit_status(&report) == EXIT_FAIL, "a FAIL is exit status 1");
}

static void test_novelties(void) {
        _cleanup_(plan_done) Plan plan = { 0 };

        FOREACH_STRING(key, "ProtectSystem", "ProtectHome", "PrivateTmp", "ProtectControlGroups",
                       "ProtectProc", "ProcSubset", "PrivateUsers", "PrivatePIDs", "ProtectHostname",
                       "KeyringMode", "DevicePolicy", "ProtectTheFuture") {
                table_add(&plan.loaded, key, "someday");
                table_add(&plan.promises, key, "a.service:1");
        }
        checks_run(&plan, /* thorough= */ false);

        is(report_format_summary(&plan.report), "Summary: 0 PASS, 0 FAIL, 12 WARN, 0 INFO",
           "a value or directive from a newer systemd is a WARN");
}

int main(void) {
        test_round_trip();
        test_damage();
        test_report();
        test_novelties();
        return 0;
}
