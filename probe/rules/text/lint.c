/* SPDX-License-Identifier: MIT */

#include "lint.h"
#include "probe/rules/policy/own-settings.h"

void lint_add(const Lint *lint, Status status, const Directive *d, const Line *line, char *fix,
              const char *format, ...) {
        _cleanup_free_ char *owned_fix = fix;
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *seen = xvformat(format, ap);
        va_end(ap);

        if (status == STATUS_FAIL && strv_contains(&lint->edited, line->path))
                status = STATUS_WARN;

        report_add(lint->report,
                   &(Finding){ .status = status,
                               .name = d->name,
                               .directive = d->key,
                               .file = line->path,
                               .line = line->number,
                               .fix = owned_fix },
                   "%s", seen);
}

bool lint_knows_key(const Lint *lint, const Directive *d) {
        return lint->version >= d->since || (lint->loaded && table_has(lint->loaded, directive_property(d)));
}

bool line_sets_directive(const Line *line, const Directive *d) {
        return (streq(line->key, d->key) || (d->old_key && streq(line->key, d->old_key))) &&
                line_is_in(line, "Service");
}

static void add_promise(const Lint *lint, const Directive *d, const Declaration *declaration) {
        FOREACH_ARRAY(line, declaration->lines, declaration->n_lines) {
                _cleanup_free_ char *origin = line_origin(*line);

                /* The value tells which line an entry is from. It must fit one line of the plan, escaped. */
                _cleanup_free_ char *value = xstrndup(
                        (*line)->value, declaration->n_lines > 1 ? MIN((*line)->own_length, 1U << 16) : 0);
                table_add(lint->promises, d->key, origin, value);
        }
        if (declaration->n_lines > 0)
                return;

        const Line *implied_by = unit_text_last(lint->text, "DynamicUser"),
                   *line = implied_by ?: unit_text_last(lint->text, d->key);
        _cleanup_free_ char *origin =
                line ? line_origin(line) : xstrdup("loaded, but no longer in any file");
        table_addf(lint->promises, d->key, "%s%s", implied_by ? "implied by DynamicUser= in " : "", origin);
}

static bool is_on(const Lint *lint, const Directive *d, const Declaration *declaration) {
        if (!lint->loaded)
                return declaration->on;

        if (d->mechanism == BY_LIBBPF && d->syntax == SYNTAX_FILE_SYSTEMS && declaration->on &&
            word_in("-BPF_FRAMEWORK", table_get(lint->loaded, "Features"))) {
                lint_add(lint, STATUS_FAIL, d, declaration->last,
                         xstrdup("Upgrade it, or use another directive."),
                         "this systemd is built without its BPF framework, and ignores the line");
                return false;
        }

        if (directive_is_on(d, lint->loaded) && (!d->has_default || declaration->n_lines > 0))
                return true;

        if (declaration->surely_on)
                lint_add(lint, lint->edited.n > 0 ? STATUS_WARN : STATUS_FAIL, d, declaration->last,
                         xstrdup("See what \"systemd-analyze verify\" says, and whether \"systemctl "
                                 "--version\" has the feature."),
                         "it is written, but the manager has not loaded it");
        else if (declaration->last)
                lint_add(lint, STATUS_INFO, d, declaration->last, NULL, "it is off");
        return false;
}

void lint_unit(const Lint *lint) {
        bool any_lifted = false;
        Escapes escapes;

        STRV_FOREACH(path, &lint->edited)
                report_add(
                        lint->report,
                        &(Finding){ .status = STATUS_WARN, .name = "unit_files", .directive = KEY_OPT_IN },
                        "%s changed since the manager loaded the unit, so only what is loaded is "
                        "enforced. Run \"systemctl daemon-reload\".",
                        *path);

        lint_misplaced_lines(lint);
        lint_find_escapes(lint, &escapes);

        FOREACH_DIRECTIVE(d) {
                _cleanup_(declaration_done) Declaration declaration = { 0 };

                lint_declaration(lint, d, &declaration);
                if (!is_on(lint, d, &declaration))
                        continue;

                any_lifted = any_lifted || directive_is_lifted_by_plus(d);
                if (!lint_directive_is_escaped(lint, &escapes, d))
                        add_promise(lint, d, &declaration);
        }

        lint_other_commands(lint, &escapes, any_lifted);
        policy_check_lines(lint->text, &lint->edited, lint->report);
}
