/* SPDX-License-Identifier: MIT */

/* The verb "explain", which prints the entry of a code. */

#include <stdio.h>

#include "generator/lib/basic/spelling.h"
#include "generator/lib/basic/strv.h"
#include "generator/lib/finding/code.h"
#include "verbs.h"

#define LABEL_WIDTH 13
#define LINE_WIDTH 79

static void print_paragraph(const char *label, const char *text) {
        _cleanup_(strv_done) Strv words = { 0 };
        size_t column = LABEL_WIDTH;

        strv_split(&words, text, " ");
        printf("%*s:", LABEL_WIDTH - 1, label);
        STRV_FOREACH(word, &words) {
                if (column > LABEL_WIDTH && column + 1 + strlen(*word) > LINE_WIDTH) {
                        printf("\n%*s", LABEL_WIDTH, "");
                        column = LABEL_WIDTH;
                }
                printf(" %s", *word);
                column += 1 + strlen(*word);
        }
        putchar('\n');
}

static void list_codes(const Strv *names) {
        size_t width = 0;

        STRV_FOREACH(name, names)
                width = MAX(width, strlen(*name));
        STRV_FOREACH(name, names)
                printf("%-*s  %s\n", (int) width, *name, codes[code_from_string(*name)].cause);
}

static void complain(const char *name, const Strv *names) {
        _cleanup_free_ char *list = strv_join(names, " "), *meant = nearest_word(name, list);

        (void) fflush(stdout);
        if (meant)
                log_error("There is no code \"%s\". Did you mean \"%s\"?", name, meant);
        else
                log_error("There is no code \"%s\". \"explain\" alone lists the codes.", name);
}

ExitStatus verb_explain(const Options *options) {
        _cleanup_(strv_done) Strv names = { 0 };
        ExitStatus status = EXIT_NO_FAIL;
        const char *separator = "";

        for (Code code = CODE_NONE + 1; code < _CODE_MAX; code++)
                strv_add(&names, codes[code].name);
        strv_sort(&names);

        if (options->operands.n == 0)
                list_codes(&names);

        STRV_FOREACH(name, &options->operands) {
                const CodeInfo *info = codes + code_from_string(*name);

                if (!info->name) {
                        complain(*name, &names);
                        status = EXIT_CANNOT_CHECK;
                        continue;
                }

                printf("%s%s\n", separator, info->name);
                print_paragraph("Cause", info->cause);
                print_paragraph("Consequence", info->consequence);
                print_paragraph("Fix", info->fix);
                separator = "\n";
        }
        return status;
}
