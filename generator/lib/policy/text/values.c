/* SPDX-License-Identifier: MIT */

/* For a loaded unit, the manager's properties tell whether it took a value that we would reject. */

#include "values.h"
#include "generator/lib/model/setting.h"
#include "reset.h"

#define REJECTIONS_SHOWN_MAX 10

static const Code flaw_codes[] = {
        [FLAW_INVALID] = CODE_REJECTED_VALUE,      [FLAW_UNHEARD_OF] = CODE_REJECTED_VALUE,
        [FLAW_TOO_NEW] = CODE_NEEDS_NEWER_SYSTEMD, [FLAW_COMMENT] = CODE_TRAILING_COMMENT,
        [FLAW_TILDE] = CODE_MISPLACED_TILDE,       [FLAW_QUOTE] = CODE_UNCLOSED_QUOTE,
        [FLAW_EMPTY] = CODE_EMPTY_VALUE,
};

/* What the manager did with the items that we would reject. The manager decides. */
typedef enum Taken {
        TAKEN_UNKNOWN,
        TAKEN_NONE,
        TAKEN_SOME,
        TAKEN_ALL,
} Taken;

typedef struct Loaded {
        Taken taken;
        size_t first_line; /* Of the assignments, the first that "taken" speaks of. */
        Map words;
} Loaded;

static bool may_be_valid(const Rejection *r) {
        return r->flaw == FLAW_INVALID || r->flaw == FLAW_UNHEARD_OF || r->flaw == FLAW_TOO_NEW;
}

static Taken compare_scalars(const Directive *d, const Setting *written, const Setting *loaded) {
        /* A default, a share of this machine and an implied value hide what a line did. */
        if ((d->has_default && written->n_sources == 0) || !isempty(written->implied_by) ||
            (written->n_sources > 0 && !in_charset(written->sources->value, ALPHANUMERIC " .:/_+-")))
                return TAKEN_UNKNOWN;
        if (loaded->on != written->on)
                return TAKEN_ALL;
        if (!loaded->on || d->syntax == SYNTAX_ERRNO)
                return TAKEN_NONE;
        return streq(loaded->word, written->word) && loaded->number == written->number &&
                        loaded->soft == written->soft ?
                TAKEN_NONE :
                TAKEN_ALL;
}

static Taken compare_lists(const Declaration *declaration, const Setting *written, const Setting *loaded) {
        const Directive *d = declaration->directive;
        size_t n_rejected = 0, n_more;

        for (size_t i = declaration->start; i < declaration->n_assignments; i++)
                n_rejected += declaration->assignments[i].value.n_rejections;

        switch (d->syntax) {
        case SYNTAX_SECURE_BITS:
        case SYNTAX_CAPABILITIES:
        case SYNTAX_NAMESPACES:
                if (!loaded->on || !written->on)
                        return !loaded->on && !written->on    ? TAKEN_NONE :
                                loaded->on && !d->has_default ? TAKEN_ALL :
                                                                TAKEN_UNKNOWN;
                /* Versions differ in the bits above those that have a name. */
                n_more = (size_t) __builtin_popcountll((loaded->number ^ written->number) << 16);
                break;
        case SYNTAX_SOCKET_BIND:
        case SYNTAX_IO_LIMIT:
        case SYNTAX_PROGRAM:
        case SYNTAX_PATHS:
        case SYNTAX_TMPFS:
        case SYNTAX_IMAGES:
                n_more = setting_length(loaded) - MIN(setting_length(loaded), setting_length(written));
                break;
        default:
                return loaded->on || d->has_default ? TAKEN_UNKNOWN : TAKEN_NONE;
        }
        return n_more == 0 ? TAKEN_NONE : n_more >= n_rejected ? TAKEN_ALL : TAKEN_SOME;
}

static void ask_manager(const Lint *lint, const Declaration *declaration, const Setting *loaded,
                        Loaded *ret) {
        const Directive *d = declaration->directive;

        if (!lint_may_compare(lint, d))
                return;

        /* A word with a comma is loaded as the name of an interface, but was not meant as one. */
        if (d->syntax != SYNTAX_FILE_SYSTEMS)
                STRV_FOREACH(word, &loaded->words)
                        if (!strchr(*word, ','))
                                (void) map_add_key(&ret->words, *word);

        if (loaded->unknown)
                ret->taken = TAKEN_ALL; /* Its rule warns that the value is newer than this check. */
        else if (d->syntax < SYNTAX_DELEGATE) {
                ret->taken = compare_scalars(d, sandbox_get(lint->written, d), loaded);
                ret->first_line = declaration->n_assignments - 1;
        } else {
                ret->taken = compare_lists(declaration, sandbox_get(lint->written, d), loaded);
                ret->first_line = declaration->start;
        }
}

static Status judge_rejection(const Lint *lint, const Written *w, const Line *line, const Rejection *r,
                              const Explanation *e) {
        const Assignment *last = w->declaration.last;

        if (written_supersedes(lint, w, line, e->meant ?: r->item))
                return STATUS_INFO;
        if (isempty(line->value) && !lint->is_partial && (!last || last->line > line))
                return STATUS_INFO; /* There is nothing to reset. */
        return e->doubtful || (r->flaw == FLAW_TOO_NEW && lint->version_is_assumed) ? STATUS_WARN :
                                                                                      STATUS_FAIL;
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

static void lint_value(const Lint *lint, const Written *w, const Assignment *a, const Loaded *loaded) {
        Taken taken = a >= w->declaration.assignments + loaded->first_line ? loaded->taken : TAKEN_UNKNOWN;
        const Directive *d = w->declaration.directive;
        Status worst = STATUS_PASS;
        size_t n_shown = 0;

        FOREACH_ARRAY(r, a->value.rejections, a->value.n_rejections) {
                _cleanup_(explanation_done) Explanation e = { 0 };

                if (may_be_valid(r) && (taken == TAKEN_ALL || map_contains(&loaded->words, r->item)))
                        continue;
                if (a->line->value[a->line->own_length] != '\0') {
                        report_stray_backslash(lint, w, a->line);
                        return;
                }
                if (n_shown >= REJECTIONS_SHOWN_MAX && worst == STATUS_FAIL)
                        return;

                rejection_explain(d, r, lint->unit.version, &e);
                if (may_be_valid(r) && r->flaw != FLAW_UNHEARD_OF && taken != TAKEN_UNKNOWN)
                        e.doubtful = taken == TAKEN_SOME;

                Status status = judge_rejection(lint, w, a->line, r, &e);
                if (n_shown++ >= REJECTIONS_SHOWN_MAX && status <= worst)
                        continue;

                /* Said once, because it is the doing of the line as a whole. */
                _cleanup_free_ char *reset = status > STATUS_INFO && worst <= STATUS_INFO ?
                        describe_reset(lint, &w->declaration, a) :
                        NULL;
                worst = MAX(worst, status);
                lint_add(lint, status,
                         e.doubtful && r->flaw != FLAW_EMPTY ? CODE_UNKNOWN_VALUE : flaw_codes[r->flaw], d,
                         a->line, status == STATUS_INFO ? NULL : TAKE(e.fix), "%s%s%s", e.why, reset ?: "",
                         status == STATUS_INFO && r->flaw != FLAW_EMPTY ?
                                 ", but another line takes its place" :
                                 "");
        }
}

/* Each accepted word of a path list becomes one entry, unless a specifier made something else of it. */
static void lint_entry_count(const Lint *lint, const Declaration *declaration, const Setting *loaded) {
        const Directive *d = declaration->directive;

        if (!lint_may_compare(lint, d) || d->syntax != SYNTAX_PATHS || loaded->unknown)
                return;

        size_t n_written = sandbox_get(lint->written, d)->n_entries;
        if (loaded->n_entries > 0 && loaded->n_entries < n_written)
                lint_add(
                        lint, STATUS_FAIL, CODE_NOT_LOADED, d, declaration->last->line,
                        xstrdup("Make sure that each is an absolute path once its specifiers are expanded."),
                        "%zu entries are written, but the manager loaded only %zu", n_written,
                        loaded->n_entries);
}

void lint_values(const Lint *lint, const Written *w, const Setting *setting) {
        Loaded loaded = { 0 };
        bool asked = false;

        FOREACH_ASSIGNMENT(a, &w->declaration) {
                if (a->value.n_rejections == 0)
                        continue;

                if (!asked)
                        ask_manager(lint, &w->declaration, setting, &loaded);
                asked = true;
                lint_value(lint, w, a, &loaded);
        }
        map_done(&loaded.words);
        lint_entry_count(lint, &w->declaration, setting);
}
