/* SPDX-License-Identifier: MIT */

/* Gives each exception its comment, and reads back what is written so far. */

#include "lines.h"
#include "hook/watch/fix/draft.h"

void lines_add(Lines *lines, const char *word, const char *reason) {
        if (strv_contains(&lines->words, word))
                return;

        strv_add(&lines->words, word);
        strv_add(&lines->reasons, reason);
}

void lines_done(Lines *lines) {
        strv_done(&lines->words);
        strv_done(&lines->reasons);
}

void lines_write(const Lines *lines, const char *key, Writer *w) {
        _cleanup_(map_done) Map written = { 0 };

        STRV_FOREACH(reason, &lines->reasons) {
                const char *before = "=";

                if (!map_add_key(&written, *reason))
                        continue;

                /* The full stop keeps a backslash from the end of the line. */
                buffer_addf(&w->text, "# It %s.\n%s", *reason, key);
                for (size_t i = 0; i < lines->words.n; i++)
                        if (streq(lines->reasons.items[i], *reason)) {
                                buffer_addf(&w->text, "%s%s", before, lines->words.items[i]);
                                before = " ";
                        }
                buffer_add(&w->text, "\n");
        }
}

void writer_sandbox(const Writer *w, Sandbox *ret) {
        _cleanup_(draft_done) Draft draft;

        draft_read_text(w->profile->text, w->profile->unit, w->text.text, &draft);
        *ret = TAKE(draft.sandbox);
}

bool writer_leaves_out(Writer *w, const char *key) {
        const Exception *x = exceptions_find(w->exceptions, EXCEPT_SETTING, key);

        if (x)
                buffer_addf(&w->text, "# No %s=: it %s.\n", key, x->reason);
        return x;
}

bool writer_has_no_network(const Writer *w) {
        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_FAMILY)
                if (!streq(x->item, "AF_UNIX"))
                        return false;
        return true;
}
