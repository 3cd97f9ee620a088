/* SPDX-License-Identifier: MIT */

#include <sys/syscall.h>

#include "escapes.h"
#include "generator/model/from-text.h"
#include "generator/unit/system-calls.h"
#include "lint.h"
#include "misplaced.h"
#include "order.h"
#include "probe/rules/policy/own-settings.h"
#include "values.h"

static void add_promise(const Lint *lint, const Directive *d, const Setting *setting,
                        const Declaration *declaration) {
        FOREACH_ARRAY(source, setting->sources, setting->n_sources) {
                _cleanup_free_ char *origin = isempty(setting->implied_by) ?
                        xformat("%s:%u", source->file, source->line) :
                        xformat("implied by %s= in %s:%u", setting->implied_by, source->file, source->line);

                table_add(lint->promises, d->key, origin, setting->n_sources > 1 ? source->value : "");
        }
        if (setting->n_sources > 0)
                return;

        _cleanup_free_ char *origin = declaration->n_assignments > 0 ?
                line_origin(declaration->assignments[declaration->n_assignments - 1].line) :
                xstrdup("loaded, but no longer in any file");
        table_add(lint->promises, d->key, origin);
}

/* Whether a manager that loaded these lines cannot show the directive as off. */
static bool must_show(const Directive *d, const Setting *setting) {
        if (!setting->on || d->syntax == SYNTAX_CAPABILITIES || strchr(setting->word, '%') ||
            (d->syntax == SYNTAX_TEXT && strchr(setting->sources->value, '%')))
                return false;
        if (d->syntax != SYNTAX_SYSCALLS || setting->allow_list)
                return true;

        /* The host's libseccomp may lack the newer names. */
        STRV_FOREACH(word, &setting->words) {
                const SystemCall *call = system_call_find(*word);

                if (call && call->number <= SYS_faccessat2)
                        return true;
        }
        return false;
}

static bool is_loaded(const Lint *lint, const Declaration *declaration, const Setting *written) {
        const Directive *d = declaration->directive;

        return directive_is_on(d, lint->loaded) &&
                (!d->has_default || (written->n_sources > 0 && isempty(written->implied_by)));
}

static void report_off(const Lint *lint, const Declaration *declaration, const Setting *written) {
        const Directive *d = declaration->directive;

        if (!declaration->last)
                return;

        if (d->syntax == SYNTAX_FILE_SYSTEMS && written->on &&
            word_in("-BPF_FRAMEWORK", table_get(lint->loaded, "Features")))
                lint_add(lint, STATUS_FAIL, CODE_NOT_LOADED, d, declaration->last->line,
                         xstrdup("Upgrade it, or use another directive."),
                         "this systemd is built without its BPF framework, and ignores the line");
        else if (must_show(d, written))
                lint_add(lint, lint->edited.n > 0 ? STATUS_WARN : STATUS_FAIL, CODE_NOT_LOADED, d,
                         declaration->last->line, xstrdup(codes[CODE_NOT_LOADED].fix),
                         "it is written, but the manager has not loaded it");
        else
                lint_add(lint, STATUS_INFO, CODE_NONE, d, declaration->last->line, NULL, "it is off");
}

/* Returns whether the directive is on. */
static bool lint_directive(const Lint *lint, const Written *w, const Setting *written) {
        const Declaration *declaration = &w->declaration;
        bool on = lint->loaded ? is_loaded(lint, declaration, written) : written->on;

        if (lint->loaded && declaration->directive->syntax == SYNTAX_FILE_SYSTEMS &&
            word_in("-BPF_FRAMEWORK", table_get(lint->loaded, "Features")))
                on = false;

        lint_values(lint, w);
        lint_order(lint, declaration, on || written->on);
        if (lint->loaded && !on)
                report_off(lint, declaration, written);
        return on;
}

void lint_unit(const Lint *lint) {
        _cleanup_free_ Written *written = xcalloc(_DIRECTIVE_MAX, sizeof(Written));
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        bool any_lifted = false;
        Escapes escapes;

        STRV_FOREACH(path, &lint->edited)
                report_add(
                        lint->report,
                        &(Finding){ .status = STATUS_WARN,
                                    .code = CODE_NEEDS_RELOAD,
                                    .name = "unit_files",
                                    .directive = KEY_OPT_IN,
                                    .fix = codes[CODE_NEEDS_RELOAD].fix },
                        "%s changed since the manager loaded the unit, so only what is loaded is enforced",
                        *path);

        FOREACH_DIRECTIVE(d)
                written_load(lint, d, written + (d - directives));
        sandbox_from_text(lint->text, &lint->unit, &sandbox);

        lint_misplaced_lines(lint, written);
        lint_find_escapes(lint, &sandbox, &escapes);

        FOREACH_ARRAY(w, written, _DIRECTIVE_MAX) {
                const Directive *d = w->declaration.directive;
                const Setting *setting = sandbox_get(&sandbox, d);

                if (lint_directive(lint, w, setting)) {
                        any_lifted = any_lifted || directive_is_lifted_by_plus(d);
                        if (!lint_directive_is_escaped(lint, &escapes, d))
                                add_promise(lint, d, setting, &w->declaration);
                }
                written_done(w);
        }

        if (any_lifted)
                lint_privileged_commands(lint, &escapes);
        policy_check_lines(lint->text, &lint->edited, lint->is_partial, lint->report);
}
