/* SPDX-License-Identifier: MIT */

/* The syntax of unit files, the opt-in, and paths. */

#include "generator/lib/basic/path.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/other-settings.h"
#include "tap.h"

/* "2:Service.A=b|…", with a mark before what is no plain assignment. */
static char *describe(const char *data, size_t size) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        Buffer b = { 0 };

        unit_text_parse(&text, "a.service", data, size);
        FOREACH_LINE(line, &text) {
                buffer_addf(&b, "%s%s%u:", b.length > 0 ? "|" : "", line->abandoned ? "x" : "",
                            line->number);
                if (line->kind == LINE_ASSIGNMENT)
                        buffer_addf(&b, "%s.%s=%.40s", line->section, line->key, line->value);
                else
                        buffer_addf(&b, "%s%s",
                                    (const char *[]){ "", "no-equals ", "swallowed ", "fatal",
                                                      "oversized" }[line->kind],
                                    line->key);
        }
        return buffer_finish(&b);
}

#define READS(description, input, wanted) is(describe(input, sizeof(input) - 1), wanted, description)

static void test_syntax(void) {
        READS("a plain file", "[S]\nA=b\n", "2:S.A=b");
        READS("no final newline", "[S]\nA=b", "2:S.A=b");
        READS("CRLF", "[S]\r\nA=b\r\n\r\nC=d\r\n", "2:S.A=b|4:S.C=d");
        READS("a lone CR ends a line", "[S]\rA=b\rC=d", "2:S.A=b|3:S.C=d");
        READS("a NUL ends a line", "[S]\nA=b\0C=d\n", "2:S.A=b|3:S.C=d");
        READS("a byte order mark", "\xef\xbb\xbf[S]\nA=b\n", "2:S.A=b");
        READS("a byte order mark on a later line",
              "[S]\n\xef\xbb\xbf"
              "A=b\n",
              "2:S.A=b");
        READS("indentation continues nothing", "  [S]\n\tA=b\n    C = d \t\n", "2:S.A=b|3:S.C=d");
        READS("a semicolon stays in the value", "[S]\nA=yes ; c\n", "2:S.A=yes ; c");
        READS("a colon in the value stays", "[S]\nA = b:c=d #e\n", "2:S.A=b:c=d #e");
        READS("a colon does not assign", "[S]\nA: yes\nB:c=d\n", "2:no-equals A: yes|3:S.B:c=d");
        READS("a continuation", "[S]\nA=b \\\n  c\n", "2:S.A=b    c");
        READS("a continuation with CRLF", "[S]\r\nA=b\\\r\nc\r\n", "2:S.A=b c");
        READS("comments within a continuation", "[S]\nA=b\\\n# x\n ; y\nc\n", "2:S.A=b c");
        READS("a comment's backslash is inert", "[S]\n# x \\\nA=b\n", "3:S.A=b");
        READS("two backslashes continue nothing", "[S]\nA=b\\\\\nC=d\n", "2:S.A=b\\\\|3:S.C=d");
        READS("nor does one before a space", "[S]\nA=b\\ \nC=d\n", "2:S.A=b\\|3:S.C=d");
        READS("an empty line ends a continuation", "[S]\nA=b\\\n\nC=d\n", "2:S.A=b|4:S.C=d");
        READS("so does the end of the file", "[S]\nA=b\\", "2:S.A=b");
        READS("a swallowed assignment is noted", "[S]\nA=b \\\nC=d\n", "3:swallowed C|2:S.A=b  C=d");
        READS("a form feed is not trimmed", "[S]\nA=b\f\n", "2:S.A=b\f");
        READS("text after a header is fatal", "[S] x\nA=b\n", "1:fatal|x2:.A=b");
        READS("invalid UTF-8 is fatal", "[S]\nA=\xe9\nC=d\n", "2:fatal|x3:S.C=d");
        READS("except in a comment", "[S]\n# \xe9\nC=d\n", "3:S.C=d");
        READS("a long section name is kept whole",
              "[ServiceServiceServiceServiceServiceServiceServiceService]\nA=b\n",
              "2:ServiceServiceServiceServiceServiceServiceServiceService.A=b");
}

static void reads_padded(const char *description, const char *before, int width, const char *after,
                         const char *wanted) {
        _cleanup_free_ char *data = xformat("%s%*s%s", before, width, "", after);

        is(describe(data, strlen(data)), wanted, description);
}

static void test_long_lines(void) {
        for (int width = 195; width <= 201; width++)
                reads_padded("the end of a long comment is no setting", "[S]\n#", width, "A=no\nB=c\n",
                             "3:S.B=c");

        reads_padded("the longest line that systemd takes", "[S]\nA=", (1 << 20) - 4, "b\n", "2:S.A=b");
        reads_padded("one byte more", "[S]\nA=", (1 << 20) - 3, "b\nC=d\n", "2:oversized|x3:S.C=d");
}

static void opts_in(const char *description, const char *data, const char *wanted) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        OptIn opt_in = { 0 };

        unit_text_parse(&text, "a.service", data, strlen(data));
        opt_in_parse(&text, &opt_in);

        is(xformat("%s%s", mode_to_string(opt_in.mode), opt_in.invalid ? "!" : " "), wanted, description);
}

static void test_opt_in(void) {
        opts_in("off by default", "[Service]\n", "no ");
        opts_in("any boolean spelling", "[Service]\nX-SandboxCheck=ON\n", "yes ");
        opts_in("any letter case, and in [Unit]", "[Unit]\nX-sandboxcheck=warn\n", "warn ");
        opts_in("not in [Install]", "[Install]\nX-SandboxCheck=yes\n", "no ");
        opts_in("the last wins", "[Service]\nX-SandboxCheck=yse\nX-SandboxCheck=0\n", "no ");
        opts_in("a bad value enforces", "[Service]\nX-SandboxCheck=no # later\n", "yes!");
        opts_in("a broken file cannot opt out", "[Service]\nX-SandboxCheck=1\n[x\nX-SandboxCheck=0\n",
                "yes ");
}

static void test_last_valid_value(void) {
        static const char data[] =
                "[Service]\nType=oneshot\nType=bogus\nType=\nRemainAfterExit=yes\nRemainAfterExit=2\n"
                "[Unit]\nType=forking\n";
        _cleanup_(unit_text_done) UnitText text = { 0 };

        unit_text_parse(&text, "a.service", data, strlen(data));
        is(xstrdup(unit_text_type(&text)), "oneshot",
           "a bad, empty or misplaced Type= leaves the one before it");
        is(xstrdup(yes_no(unit_text_is_true(&text, "RemainAfterExit"))), "yes", "so does a bad boolean");
}

static void test_paths(void) {
        is(path_simplify("//a/./.b//../c./"), "/a/.b/../c.", "a path loses its empty and \".\" components");
        is(path_simplify("a"), "/a", "a relative one becomes absolute");
        is(path_simplify(""), "/", "an empty one is the root");
        is(path_simplify("/./"), "/", "as is one with nothing left");
}

int main(void) {
        test_syntax();
        test_long_lines();
        test_opt_in();
        test_last_valid_value();
        test_paths();
        return 0;
}
