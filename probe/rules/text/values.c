/* SPDX-License-Identifier: MIT */

#include "values.h"

#define REJECTIONS_SHOWN_MAX 10

static const Code flaw_codes[] = {
        [FLAW_INVALID] = CODE_REJECTED_VALUE,      [FLAW_UNHEARD_OF] = CODE_REJECTED_VALUE,
        [FLAW_TOO_NEW] = CODE_NEEDS_NEWER_SYSTEMD, [FLAW_COMMENT] = CODE_TRAILING_COMMENT,
        [FLAW_TILDE] = CODE_MISPLACED_TILDE,       [FLAW_QUOTE] = CODE_UNCLOSED_QUOTE,
        [FLAW_EMPTY] = CODE_EMPTY_VALUE,
};

static void find_loaded_words(const Lint *lint, const Directive *d, Map *ret) {
        if (!lint->loaded || d->syntax == SYNTAX_FILE_SYSTEMS ||
            (d->syntax != SYNTAX_CHOICE && d->syntax < SYNTAX_WORDS))
                return;

        FOREACH_ROW(row, table_record(lint->loaded, directive_property(d))) {
                STRV_FOREACH(word, row)
                        /* A word with these is loaded as a name, but was not meant as one. */
                        if (!strpbrk(*word, "#;~,") && !directive_word_is_off(d, *word))
                                (void) map_add_key(ret, *word);
        }
}

static Status judge_rejection(const Lint *lint, const Written *w, const Line *line, const Rejection *r,
                              const Explanation *e) {
        const Assignment *last = w->declaration.last;

        if (written_supersedes(lint, w, line, e->meant ?: r->item))
                return STATUS_INFO;
        if (isempty(line->value) && !lint->is_partial && (!last || last->line > line))
                return STATUS_INFO; /* There is nothing to reset. */
        return e->doubtful ? STATUS_WARN : STATUS_FAIL;
}

/* What was swallowed may be secret, and is the cause of all that follows. */
static void report_stray_backslash(const Lint *lint, const Written *w, const Line *line) {
        _cleanup_free_ char *own = xstrndup(line->value, line->own_length);
        bool superseded = written_supersedes(lint, w, line, own);

        lint_add(lint, superseded ? STATUS_INFO : STATUS_FAIL, CODE_STRAY_BACKSLASH,
                 w->declaration.directive, line, xstrdup("Remove the backslash."),
                 "a stray backslash joins the next line to the value of %s=%s", line->key,
                 superseded ? ", but another line takes its place" : "");
}

static void lint_value(const Lint *lint, const Written *w, const Assignment *a, const Map *loaded) {
        const Directive *d = w->declaration.directive;
        Status worst = STATUS_PASS;
        size_t n_shown = 0;

        FOREACH_ARRAY(r, a->value.rejections, a->value.n_rejections) {
                _cleanup_(explanation_done) Explanation e = { 0 };

                if (map_contains(loaded, r->item))
                        continue;
                if (a->line->value[a->line->own_length] != '\0') {
                        report_stray_backslash(lint, w, a->line);
                        return;
                }
                if (n_shown >= REJECTIONS_SHOWN_MAX && worst == STATUS_FAIL)
                        return;

                rejection_explain(d, r, lint->unit.version, &e);
                Status status = judge_rejection(lint, w, a->line, r, &e);
                if (n_shown++ >= REJECTIONS_SHOWN_MAX && status <= worst)
                        continue;

                worst = MAX(worst, status);
                lint_add(lint, status,
                         e.doubtful && r->flaw != FLAW_EMPTY ? CODE_UNKNOWN_VALUE : flaw_codes[r->flaw], d,
                         a->line, status == STATUS_INFO ? NULL : TAKE(e.fix), "%s%s", e.why,
                         status == STATUS_INFO && r->flaw != FLAW_EMPTY ?
                                 ", but another line takes its place" :
                                 "");
        }
}

/* Each accepted word of a path list becomes one entry, unless a specifier made something else of it. */
static void lint_entry_count(const Lint *lint, const Declaration *declaration) {
        const Directive *d = declaration->directive;
        size_t n_items = 0;

        if (!lint->loaded || lint->edited.n > 0 || d->syntax != SYNTAX_PATHS)
                return;

        FOREACH_IN_FORCE(a, declaration)
        n_items += a->value.n_items;

        size_t n_loaded = table_record(lint->loaded, d->key)->n_rows;
        if (n_loaded > 0 && n_loaded < n_items)
                lint_add(
                        lint, STATUS_FAIL, CODE_NOT_LOADED, d, declaration->last->line,
                        xstrdup("Make sure that each is an absolute path once its specifiers are expanded."),
                        "%zu entries are written, but the manager loaded only %zu", n_items, n_loaded);
}

void lint_values(const Lint *lint, const Written *w) {
        _cleanup_(map_done) Map loaded = { 0 };

        FOREACH_ASSIGNMENT(a, &w->declaration) {
                if (a->value.n_rejections > 0 && loaded.n == 0)
                        find_loaded_words(lint, w->declaration.directive, &loaded);
                lint_value(lint, w, a, &loaded);
        }
        lint_entry_count(lint, &w->declaration);
}
