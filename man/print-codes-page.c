/* SPDX-License-Identifier: MIT */

/* Prints systemd-sandbox-check.codes(7) at build time, from the table that "explain" reads. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/lib/finding/code.h"

static const char head[] =
        ".\\\" SPDX-License-Identifier: MIT\n"
        ".\\\" Generated from generator/lib/finding/codes/.\n"
        ".TH SYSTEMD-SANDBOX-CHECK.CODES 7 2026-12-27 systemd-sandbox-check\n"
        ".SH NAME\n"
        "systemd-sandbox-check.codes \\- the cause, consequence and fix of each WARN and FAIL\n"
        ".SH DESCRIPTION\n"
        "Every WARN and FAIL has a code, which names its cause and never changes its meaning.\n"
        "It is the member\n.B code\nin JSON, and the field\n.B SANDBOX_CHECK_CODE\nin the journal.\n"
        ".B X-SandboxCheckIgnore=\ntakes it, and\n.B systemd-sandbox-check explain\nprints its entry "
        "below.\n"
        "A finding usually has a more precise fix than the one given here.\n"
        ".SH CODES\n";

static const char foot[] = ".SH SEE ALSO\n"
                           ".BR systemd-sandbox-check (1),\n"
                           ".BR systemd-sandbox-check.service (5),\n"
                           ".BR systemd-sandbox-check.checks (7)\n";

/* The label keeps a leading dot from being read as a request. The escapes keep commands fit for pasting. */
static void print_line(const char *label, const char *text) {
        fputs(label, stdout);
        for (; *text; text++)
                switch (*text) {
                case '\\':
                        fputs("\\e", stdout);
                        break;
                case '-':
                        fputs("\\-", stdout);
                        break;
                case '\'':
                        fputs("\\(aq", stdout);
                        break;
                case '~':
                        fputs("\\(ti", stdout);
                        break;
                default:
                        putchar(*text);
                }
        putchar('\n');
}

static int compare_names(const void *a, const void *b) {
        return strcmp(((const CodeInfo *) a)->name, ((const CodeInfo *) b)->name);
}

int main(void) {
        CodeInfo sorted[_CODE_MAX - 1];

        memcpy(sorted, codes + 1, sizeof(sorted));
        qsort(sorted, _CODE_MAX - 1, sizeof(*sorted), compare_names);

        fputs(head, stdout);
        for (size_t i = 0; i < _CODE_MAX - 1; i++) {
                print_line(".TP\n.B ", sorted[i].name);
                print_line("\\fICause:\\fR ", sorted[i].cause);
                print_line(".br\n\\fIConsequence:\\fR ", sorted[i].consequence);
                print_line(".br\n\\fIFix:\\fR ", sorted[i].fix);
        }
        fputs(foot, stdout);
        return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
