/* SPDX-License-Identifier: MIT */

/* The lines of one directive: which values systemd rejected, and how the rest combine. */

#include "generator/basic/map.h"
#include "generator/model/values.h"
#include "lint.h"

#define REJECTIONS_SHOWN_MAX 10

void declaration_done(Declaration *declaration) {
        free(declaration->lines);
}

/* An empty BindPaths= or BindReadOnlyPaths= resets both. */
static bool line_resets(const Line *line, const Directive *d) {
        if (d->syntax == SYNTAX_BINDS && isempty(line->value) && line_is_in(line, "Service"))
                return STR_IN_SET(line->key, "BindPaths", "BindReadOnlyPaths");

        return line_sets_directive(line, d) && value_replaces_earlier(d, line->value);
}

static void split_line(const Directive *d, const Line *line, Strv *ret) {
        _cleanup_free_ char *own = xstrndup(line->value, line->own_length);

        (void) value_split(d, strip_whitespace(own), ret);
}

bool lint_is_superseded(const Lint *lint, const Directive *d, const Line *bad, const char *item) {
        _cleanup_(strv_done) Strv wanted = { 0 };
        _cleanup_(map_done) Map present = { 0 };

        FOREACH_LINE(line, lint->text) {
                _cleanup_(strv_done) Strv items = { 0 };

                if (line == bad || !(line_sets_directive(line, d) || line_resets(line, d)) ||
                    !value_is_accepted(d, line->value, lint->version))
                        continue;

                if (line_resets(line, d)) {
                        if (line > bad)
                                return true;
                        map_done(&present);
                }

                split_line(d, line, &items);
                STRV_FOREACH(each, &items)
                        if ((line->value[0] == '~') == (bad->value[0] == '~'))
                                (void) map_add_key(&present, *each);
        }

        if (item)
                return map_contains(&present, item);

        split_line(d, bad, &wanted);
        STRV_FOREACH(each, &wanted)
                if (!map_contains(&present, *each))
                        return false;
        return wanted.n > 0;
}

static bool manager_shows(const Lint *lint, const Directive *d, const char *item) {
        /* Such a word is loaded as a name, but was not meant as one. */
        if (!lint->loaded || strchr("#;~", item[0]) || strchr(item, ','))
                return false;

        FOREACH_ROW(row, table_record(lint->loaded, directive_property(d)))
                if (d->syntax != SYNTAX_FILE_SYSTEMS && strv_contains(row, item) &&
                    !directive_word_is_off(d, item) &&
                    (d->syntax == SYNTAX_CHOICE || d->syntax >= SYNTAX_WORDS))
                        return true;
        return false;
}

static void report_rejection(const Lint *lint, const Directive *d, const Line *line, const Rejection *r) {
        if (lint_is_superseded(lint, d, line, r->meant ?: r->item))
                lint_add(lint, STATUS_INFO, d, line, NULL, "%s, but another line takes its place", r->why);
        else
                lint_add(lint, r->doubtful ? STATUS_WARN : STATUS_FAIL, d, line, xstrdup(r->fix), "%s",
                         r->why);
}

/* Returns how many items systemd took from the line. */
static size_t lint_value(const Lint *lint, const Directive *d, const Line *line) {
        _cleanup_(verdict_done) ValueVerdict verdict = { 0 };
        _cleanup_free_ char *own = xstrndup(line->value, line->own_length);
        size_t n_shown = 0, n_accepted;

        value_judge(d, line->value, lint->version, &verdict);
        n_accepted = verdict.n_accepted;

        FOREACH_ARRAY(r, verdict.rejections, verdict.n_rejections)
                if (manager_shows(lint, d, r->item))
                        n_accepted++;
                else if (line->own_length < strlen(line->value)) {
                        /* What was swallowed may be secret, and is the cause of all that follows. */
                        _cleanup_free_ char *why = xformat(
                                "a stray backslash joins the next line to the value of %s=", line->key);

                        report_rejection(
                                lint, d, line,
                                &(Rejection){ .item = own, .why = why, .fix = "Remove the backslash." });
                        break;
                } else if (n_shown++ < REJECTIONS_SHOWN_MAX || !r->doubtful) {
                        report_rejection(lint, d, line, r);
                        if (n_shown > REJECTIONS_SHOWN_MAX)
                                break;
                }
        return n_accepted;
}

static bool is_type_wide(const Line *line) {
        return strstr(line->path, "/service.d/");
}

/* Lists that take "~" merge in ways that surprise. */
static void lint_merge(const Lint *lint, const Directive *d, const Declaration *so_far, const Line *line) {
        _cleanup_(strv_done) Strv earlier = { 0 }, items = { 0 };
        bool any_deny_list = false;
        size_t n_repeated = 0;

        if (so_far->n_lines == 0 || !syntax_takes_tilde(d->syntax) || line->value[0] == '~' ||
            line_resets(line, d))
                return;

        FOREACH_ARRAY(before, so_far->lines, so_far->n_lines) {
                any_deny_list = any_deny_list || (*before)->value[0] == '~';
                split_line(d, *before, &earlier);
        }

        split_line(d, line, &items);
        STRV_FOREACH(item, &items)
                n_repeated += strv_contains(&earlier, *item);

        if (so_far->lines[0]->value[0] == '~' && (d->syntax != SYNTAX_CAPABILITIES || n_repeated == 0))
                lint_add(lint, STATUS_WARN, d, line, xstrdup("Put the allow list first."),
                         "after a deny list, this line is no allow list: it only allows again what was "
                         "denied");
        else if (line->path != so_far->last->path && !any_deny_list && n_repeated == items.n &&
                 items.n < earlier.n)
                lint_add(lint, STATUS_WARN, d, line,
                         xformat("To narrow it, put an empty %s= line first.", d->key),
                         "this line is added to the earlier list, and does not replace it");
}

static void lint_type_wide_override(const Lint *lint, const Directive *d, const Line *own,
                                    const Declaration *now) {
        _cleanup_free_ char *origin = line_origin(own);
        bool off = !now->on && !(lint->loaded && !d->has_default && directive_is_on(d, lint->loaded));

        if (!off && streq(own->value, now->last->value))
                return;

        lint_add(lint, off ? STATUS_FAIL : STATUS_WARN, d, now->last,
                 xformat("Give this unit an empty drop-in named %s.", strrchr(now->last->path, '/') + 1),
                 "the unit asks for it in %s, but a drop-in for all services %s", origin,
                 off ? "switches it off" : "replaces the value");
}

static void lint_idle_reset(const Lint *lint, const Directive *d, const Declaration *declaration,
                            size_t n_written) {
        if (n_written != 1 || !isempty(declaration->last->value) || d->syntax < SYNTAX_DEVICE ||
            is_type_wide(declaration->last) || d->syntax == SYNTAX_CAPABILITIES ||
            d->syntax == SYNTAX_WORDS || d->syntax == SYNTAX_SECURE_BITS)
                return;

        lint_add(lint, STATUS_WARN, d, declaration->last,
                 d->syntax == SYNTAX_FAMILIES ? xstrdup("Write \"none\" to deny every family.") : NULL,
                 "an empty value means no restriction here");
}

/* Each accepted word of a path list becomes one entry, unless a specifier made something else of it. */
static void lint_entry_count(const Lint *lint, const Directive *d, const Declaration *declaration,
                             size_t n_items) {
        if (!lint->loaded || lint->edited.n > 0 || d->syntax != SYNTAX_PATHS || !declaration->on)
                return;

        size_t n_loaded = table_record(lint->loaded, d->key)->n_rows;
        if (n_loaded > 0 && n_loaded < n_items)
                lint_add(
                        lint, STATUS_FAIL, d, declaration->last,
                        xstrdup("Make sure that each is an absolute path once its specifiers are expanded."),
                        "%zu entries are written, but the manager loaded only %zu", n_items, n_loaded);
}

void lint_declaration(const Lint *lint, const Directive *d, Declaration *ret) {
        const Line *overridden = NULL;
        size_t n_written = 0, n_items = 0;
        bool mixed = false;

        *ret = (Declaration){ 0 };
        if (!lint_knows_key(lint, d))
                return;

        FOREACH_LINE(line, lint->text) {
                bool own = line_sets_directive(line, d);

                if (!own && !(ret->last && line_resets(line, d)))
                        continue;

                size_t n = own ? lint_value(lint, d, line) : 0;
                if (n == 0 && !value_is_accepted(d, line->value, lint->version))
                        continue;

                lint_merge(lint, d, ret, line);
                if (line_resets(line, d)) {
                        if (!is_type_wide(line))
                                overridden = NULL;
                        else if (ret->on && !is_type_wide(ret->last))
                                overridden = ret->last;

                        free(TAKE(*ret).lines);
                        n_items = 0;
                        mixed = false;
                } else if (!is_type_wide(line))
                        overridden = NULL;

                if (!isempty(line->value) || d->syntax == SYNTAX_CAPABILITIES) {
                        mixed = mixed ||
                                (ret->n_lines > 0 &&
                                 (ret->lines[0]->value[0] == '~') != (line->value[0] == '~'));
                        ARRAY_APPEND(ret->lines, ret->n_lines, line);
                }

                ret->last = line;
                ret->on = !value_is_off(d, line->value);
                ret->surely_on = !mixed && (ret->surely_on || (ret->on && value_must_show(d, line->value)));
                n_items += n;
                n_written++;
        }

        if (!ret->last)
                return;

        if (overridden)
                lint_type_wide_override(lint, d, overridden, ret);
        lint_idle_reset(lint, d, ret, n_written);
        lint_entry_count(lint, d, ret, n_items);
}
