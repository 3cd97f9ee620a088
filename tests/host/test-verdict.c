/* SPDX-License-Identifier: MIT */

/* From findings to a verdict, for the reports that lint cannot give. */

#include "generator/lib/policy/verdict.h"
#include "tap.h"

typedef struct Case {
        UnitText text;
        Policy policy;
        Report report;
} Case;

static void case_done(Case *c) {
        unit_text_done(&c->text);
        policy_done(&c->policy);
        report_done(&c->report);
}

static void begin(Case *c, const char *lines) {
        _cleanup_free_ char *data = xformat("[Service]\n%s", lines);

        case_done(c);
        unit_text_parse(&c->text, "a.service", data, strlen(data));
        policy_parse(&c->text, &c->policy);
}

static void add(Case *c, Status status, Code code, const char *directive, const char *path) {
        report_add(&c->report,
                   &(Finding){ .status = status,
                               .code = code,
                               .name = "check",
                               .directive = directive,
                               .path = path },
                   "seen");
}

static void add_many(Case *c, Status status, unsigned n) {
        for (unsigned i = 0; i < n; i++) {
                _cleanup_free_ char *path = xformat("/%u", i);

                add(c, status, CODE_SETTING_CANCELLED, "ReadOnlyPaths", path);
        }
}

static char *apply(Case *c, Basis basis) {
        Buffer b = { 0 };

        policy_apply(&c->policy, basis, &c->report);
        FOREACH_FINDING(f, &c->report)
                buffer_addf(&b, "%s%s %s", b.text ? ", " : "",
                            f->waived ? "waived" : status_to_string(f->status),
                            codes[f->code].name ?: f->directive);
        return buffer_finish(&b);
}

static char *apply_and_count(Case *c, Basis basis) {
        free(apply(c, basis));

        _cleanup_free_ char *summary = report_format_summary(&c->report);
        return xformat("%d %s", report_exit_status(&c->report), summary);
}

static void test_limit(void) {
        _cleanup_(case_done) Case c = { 0 };
        _cleanup_(buffer_done) Buffer waivers = { 0 };

        for (unsigned i = 0; i < 99; i++)
                buffer_addf(&waivers, "X-SandboxCheckIgnore=ReadOnlyPaths:/%u\n", i);

        begin(&c, waivers.text);
        add_many(&c, STATUS_FAIL, 100);
        is(apply_and_count(&c, BASIS_START), "1 Summary: 0 PASS, 1 FAIL, 40 WARN, 1 INFO",
           "99 waived findings do not push out the one FAIL");

        begin(&c, waivers.text);
        add_many(&c, STATUS_FAIL, 99);
        is(apply_and_count(&c, BASIS_START), "0 Summary: 0 PASS, 0 FAIL, 40 WARN, 1 INFO",
           "waivers reach the findings that are not shown");

        begin(&c, "");
        add_many(&c, STATUS_FAIL, 100);
        is(apply_and_count(&c, BASIS_START), "1 Summary: 0 PASS, 40 FAIL, 0 WARN, 1 INFO",
           "a long run is cut short");

        begin(&c, "");
        add_many(&c, STATUS_FAIL, 100);
        is(apply_and_count(&c, BASIS_TEXT), "1 Summary: 0 PASS, 100 FAIL, 0 WARN, 0 INFO",
           "but not in lint");
}

static void test_unverified(void) {
        static const struct {
                const char *description, *lines;
                Basis basis;
                const char *wanted;
        } rows[] = {
                { "what is not required may go unverified", "X-SandboxCheckRequire=PrivateTmp", BASIS_START,
                  "WARN not-verified" },
                { "what is required may not", "X-SandboxCheckRequire=ReadOnlyPaths", BASIS_START,
                  "FAIL requirement-not-verified" },
                { "a required path", "X-SandboxCheckRequire=ReadOnlyPaths=/opt /srv/a", BASIS_START,
                  "FAIL requirement-not-verified" },
                { "one below it", "X-SandboxCheckRequire=ReadOnlyPaths=-/srv/a/b", BASIS_START,
                  "FAIL requirement-not-verified" },
                { "another path", "X-SandboxCheckRequire=ReadOnlyPaths=/srv/ab", BASIS_START,
                  "WARN not-verified" },
                { "it can be waived",
                  "X-SandboxCheckRequire=ReadOnlyPaths\nX-SandboxCheckIgnore=ReadOnlyPaths", BASIS_START,
                  "waived requirement-not-verified" },
                { "what only the gate can see is no FAIL for inspect", "X-SandboxCheckRequire=ReadOnlyPaths",
                  BASIS_RUNNING, "WARN not-verified" },
        };
        _cleanup_(case_done) Case c = { 0 };

        FOREACH_ELEMENT(row, rows) {
                begin(&c, row->lines);
                add(&c, STATUS_WARN, CODE_NOT_VERIFIED, "ReadOnlyPaths", "/srv/a");
                is(apply(&c, row->basis), row->wanted, row->description);
        }
}

static void test_required_without_pass(void) {
        static const struct {
                const char *description, *required, *directive;
                Status status;
                Code code;
                Basis basis;
                const char *wanted;
        } rows[] = {
                { "a directive that no probe can test meets no requirement", "PrivatePIDs", "PrivatePIDs",
                  STATUS_INFO, CODE_NOT_VERIFIED, BASIS_START, "FAIL requirement-not-verified" },
                { "it stays an INFO without one", "PrivateTmp", "PrivatePIDs", STATUS_INFO,
                  CODE_NOT_VERIFIED, BASIS_START, "INFO not-verified" },
                { "a forecast knows that", "PrivatePIDs", "PrivatePIDs", STATUS_INFO, CODE_NOT_VERIFIED,
                  BASIS_FORECAST, "FAIL requirement-not-verified" },
                { "lint leaves it to the machine", "PrivatePIDs", "PrivatePIDs", STATUS_INFO,
                  CODE_NOT_VERIFIED, BASIS_TEXT, "INFO not-verified" },
                { "one that has nothing left to refuse meets it", "IPAddressDeny", "IPAddressDeny",
                  STATUS_INFO, CODE_NONE, BASIS_START, "INFO IPAddressDeny" },
                { "one that restricts nothing does not", "User", "User", STATUS_INFO, CODE_NO_EFFECT,
                  BASIS_START, "FAIL requirement-weaker" },
                { "unless that very value is required", "User=root", "User", STATUS_INFO, CODE_NO_EFFECT,
                  BASIS_START, "INFO no-effect" },
                { "a required root must not be the host's", "RootDirectory=/srv/link", "RootDirectory",
                  STATUS_INFO, CODE_NO_EFFECT, BASIS_START, "FAIL requirement-weaker" },
                { "a required ProtectProc= cannot rest on the program", "ProtectProc", "ProtectProc",
                  STATUS_WARN, CODE_PROC_BYPASS, BASIS_START, "FAIL proc-bypass" },
                { "which a forecast knows too", "ProtectProc=invisible", "ProtectProc", STATUS_WARN,
                  CODE_PROC_BYPASS, BASIS_FORECAST, "FAIL proc-bypass" },
        };
        _cleanup_(case_done) Case c = { 0 };

        FOREACH_ELEMENT(row, rows) {
                _cleanup_free_ char *line = xformat("X-SandboxCheckRequire=%s", row->required);

                begin(&c, line);
                add(&c, row->status, row->code, row->directive, NULL);
                is(apply(&c, row->basis), row->wanted, row->description);
        }
}

static char *apply_by_directive(Case *c) {
        Buffer b = { 0 };

        free(apply(c, BASIS_PARTIAL));
        FOREACH_FINDING(f, &c->report)
                buffer_addf(&b, "%s%s %s", b.text ? ", " : "",
                            f->follows ? "then" : status_to_string(f->status), f->directive);
        return buffer_finish(&b);
}

static void test_one_cause(void) {
        _cleanup_(case_done) Case c = { 0 };

        begin(&c, "");
        add(&c, STATUS_FAIL, CODE_HOST_SECCOMP, "SystemCallFilter", NULL);
        add(&c, STATUS_FAIL, CODE_HOST_CGROUP, "MemoryMax", NULL);
        add(&c, STATUS_FAIL, CODE_HOST_CGROUP, "TasksMax", NULL);
        add(&c, STATUS_FAIL, CODE_HOST_CGROUP, "MemoryHigh", NULL);
        add(&c, STATUS_FAIL, CODE_HOST_SECCOMP, "LockPersonality", NULL);
        add(&c, STATUS_WARN, CODE_NO_EFFECT, "LimitRSS", NULL);
        const char *wanted = "WARN LimitRSS, FAIL SystemCallFilter, then LockPersonality, FAIL MemoryMax, "
                             "then MemoryHigh, FAIL TasksMax";
        is(apply_by_directive(&c), wanted, "one FAIL for each cause, with the rest under it");
        is(apply_by_directive(&c), wanted, "which stays there when more is added to the report");
        is(xformat("%s|%s", c.report.findings[1].seen, c.report.findings[2].seen),
           "seen; the same goes for LockPersonality=|follows from the FAIL of SystemCallFilter=: seen",
           "each names the other");

        begin(&c, "");
        add(&c, STATUS_FAIL, CODE_NOT_RESTARTED, "ProtectSystem", NULL);
        add(&c, STATUS_FAIL, CODE_NOT_RESTARTED, "DynamicUser", NULL);
        c.report.findings->implied = true;
        is(apply_by_directive(&c), "FAIL DynamicUser, then ProtectSystem",
           "the FAIL is that of the line which was written, and not of what it implies");

        begin(&c, "");
        add(&c, STATUS_FAIL, CODE_STAYS_EXECUTABLE, "NoExecPaths", "/tmp");
        add(&c, STATUS_FAIL, CODE_STAYS_EXECUTABLE, "NoExecPaths", "/var/tmp");
        is(apply_by_directive(&c), "FAIL NoExecPaths, then NoExecPaths",
           "the mounts that one line passes over");
        is(xstrdup(c.report.findings[0].seen), "seen; the same goes for /var/tmp",
           "are all named in its FAIL");
        ok(c.report.findings[1].fix, "and each keeps its fix");

        begin(&c, "X-SandboxCheckIgnore=SystemCallFilter");
        add(&c, STATUS_FAIL, CODE_HOST_SECCOMP, "SystemCallFilter", NULL);
        add(&c, STATUS_FAIL, CODE_HOST_SECCOMP, "LockPersonality", NULL);
        is(apply_by_directive(&c), "WARN SystemCallFilter, FAIL LockPersonality",
           "the waiver of one directive does not waive what has the same cause");

        begin(&c, "");
        add(&c, STATUS_FAIL, CODE_REQUIREMENT_MISSING, "ProtectSystem", NULL);
        add(&c, STATUS_FAIL, CODE_REQUIREMENT_MISSING, "PrivateTmp", NULL);
        add(&c, STATUS_FAIL, CODE_UNKNOWN_KEY, "ProtectSystem", NULL);
        is(apply(&c, BASIS_START), "FAIL requirement-missing, FAIL unknown-key, WARN requirement-missing",
           "a requirement is unmet because of the typo, and another for a reason of its own");

        begin(&c, "");
        add(&c, STATUS_FAIL, CODE_REJECTED_VALUE, "ReadOnlyPaths", "/a");
        add(&c, STATUS_FAIL, CODE_REJECTED_VALUE, "ReadOnlyPaths", "/b");
        add(&c, STATUS_FAIL, CODE_LATE_MOUNT, "ProtectSystem", "/a");
        add(&c, STATUS_FAIL, CODE_LATE_MOUNT, "ProtectSystem", "/b");
        is(apply_and_count(&c, BASIS_START), "1 Summary: 0 PASS, 4 FAIL, 0 WARN, 0 INFO",
           "two mistakes of one kind stay two");
}

static void test_waivers(void) {
        _cleanup_(case_done) Case c = { 0 };

        begin(&c, "PrivateTmp=yes\nX-SandboxCheckIgnore=PrivateTmp");
        add(&c, STATUS_PASS, CODE_NONE, "PrivateTmp", NULL);
        is(apply(&c, BASIS_START), "PASS PrivateTmp, WARN unused-waiver",
           "the gate reports a waiver of what holds");

        begin(&c, "PrivateTmp=yes\nX-SandboxCheckIgnore=PrivateTmp");
        is(apply(&c, BASIS_RUNNING), "", "inspect does not, of what it could not see");

        begin(&c, "PrivateTmp=yes\nX-SandboxCheckIgnore=PrivateTmp");
        add(&c, STATUS_PASS, CODE_NONE, "PrivateTmp", NULL);
        add(&c, STATUS_FAIL, CODE_SETTING_CANCELLED, "PrivateTmp", NULL);
        is(apply(&c, BASIS_START), "waived hollow-sandbox", "a waived directive gets no PASS");

        begin(&c, "PrivateTmp=yes\nX-SandboxCheckIgnore=PrivateTmp # see ticket 7, review=2001-02-03");
        add(&c, STATUS_FAIL, CODE_SETTING_CANCELLED, "PrivateTmp", NULL);
        is(apply(&c, BASIS_START), "waived hollow-sandbox, WARN waiver-overdue",
           "an overdue waiver stops no start");
        is(xformat("%s|%s", c.policy.waivers->reason, c.policy.waivers->review), "see ticket 7|2001-02-03",
           "the reason and the date are told apart");

        begin(&c, "X-SandboxCheckIgnore=plan X-SandboxCheck");
        report_add(
                &c.report,
                &(Finding){ .status = STATUS_FAIL, .name = CHECK_NAME_PLAN, .directive = "X-SandboxCheck" },
                "seen");
        is(apply_and_count(&c, BASIS_PARTIAL), "2 Summary: 0 PASS, 1 FAIL, 0 WARN, 0 INFO",
           "a check that could not run cannot be waived");
}

static void test_format(void) {
        _cleanup_(case_done) Case c = { 0 };

        report_add(&c.report,
                   &(Finding){ .status = STATUS_FAIL, .name = "no_exec_paths", .directive = "NoExecPaths" },
                   "a\nb\033[0m");
        add(&c, STATUS_PASS, CODE_NONE, "NoExecPaths", NULL);
        add(&c, STATUS_PASS, CODE_NONE, "UMask", NULL);
        is(apply(&c, BASIS_START), "PASS UMask, FAIL NoExecPaths", "FAILs come last, and contradict a PASS");
        is(finding_format(c.report.findings + 1),
           "[FAIL] no_exec_paths                    (NoExecPaths): a\\x0ab\\x1b[0m",
           "a finding is one printable line");
}

int main(void) {
        test_format();
        test_limit();
        test_unverified();
        test_required_without_pass();
        test_one_cause();
        test_waivers();
        return 0;
}
