/* SPDX-License-Identifier: MIT */

/* Takes each directive through those rules, and compares what was written with what was loaded. */

#include <sys/syscall.h>

#include "elsewhere.h"
#include "escapes.h"
#include "generator/lib/model/no-new-privileges.h"
#include "generator/lib/policy/own-settings.h"
#include "generator/lib/unit/system-calls.h"
#include "lint.h"
#include "misplaced.h"
#include "no-effect.h"
#include "order.h"
#include "values.h"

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

static void lint_loaded(const Lint *lint, const Declaration *declaration, Sandbox *sandbox) {
        const Directive *d = declaration->directive;
        Setting *loaded = sandbox->settings + (d - directives);
        const Setting *written = sandbox_get(lint->written, d);

        if (d->syntax == SYNTAX_FILE_SYSTEMS && written->on && lint->unit.loaded->lacks_bpf_framework) {
                loaded->on = false;
                lint_add(lint, STATUS_FAIL, CODE_NOT_LOADED, d, declaration->last->line,
                         xstrdup("Upgrade it, or use another directive."),
                         "this systemd is built without its BPF framework, and ignores the line");
        } else if (loaded->on)
                return;
        else if (must_show(d, written) && !unit_text_has_set_property(lint->text, d->key))
                lint_add(lint, lint->is_outdated ? STATUS_WARN : STATUS_FAIL, CODE_NOT_LOADED, d,
                         declaration->last->line, xstrdup(codes[CODE_NOT_LOADED].fix),
                         "it is written, but the manager has not loaded it");
        else if (d != directives + DIRECTIVE_no_new_privileges || !no_new_privileges_implied_by(sandbox))
                lint_add(lint, STATUS_INFO, CODE_NONE, d, declaration->last->line, NULL, "it is off");
}

static void lint_directive(const Lint *lint, const Written *w, Sandbox *sandbox) {
        const Declaration *declaration = &w->declaration;
        Setting *setting = sandbox->settings + (declaration->directive - directives);

        lint_values(lint, w, setting);
        if (!declaration->last)
                return;

        lint_order(lint, declaration,
                   setting->on || (lint->written && sandbox_get(lint->written, declaration->directive)->on));
        lint_user_specifiers(lint, sandbox, declaration);
        if (lint->written)
                lint_loaded(lint, declaration, sandbox);
}

static void note_implied_no_new_privileges(const Lint *lint, const Sandbox *s) {
        const Directive *d = directives + DIRECTIVE_no_new_privileges, *by = no_new_privileges_implied_by(s);
        bool is_written = unit_text_last(lint->text, d->key);

        /* It depends on the version of systemd, which lint may only assume. */
        if (!by || (!is_written && !lint->written))
                return;

        const Source *source = setting_source(sandbox_get(s, by), NULL);
        report_add(lint->report,
                   &(Finding){ .status = STATUS_INFO,
                               .name = d->name,
                               .directive = d->key,
                               .file = source ? source->file : NULL,
                               .line = source ? source->line : 0 },
                   "it is on%s, so sudo and file capabilities give no privileges: %s= implies it for a user "
                   "other than root",
                   is_written ? " in spite of its own line" : "", by->key);
}

void lint_unit(const Lint *lint, Sandbox *sandbox) {
        _cleanup_free_ Written *written = xcalloc(_DIRECTIVE_MAX, sizeof(Written));
        bool any_lifted = false;
        Escapes escapes;

        FOREACH_DIRECTIVE(d)
                written_load(lint, d, written + (d - directives));

        lint_misplaced_lines(lint, written);
        lint_find_escapes(lint, sandbox, &escapes);

        FOREACH_DIRECTIVE(d) {
                Setting *setting = sandbox->settings + (d - directives);

                lint_directive(lint, written + (d - directives), sandbox);
                written_done(written + (d - directives));

                any_lifted = any_lifted || (setting->on && directive_is_lifted_by_plus(d));
                setting->escaped = setting->on && lint_directive_is_escaped(lint, &escapes, d);
        }

        note_implied_no_new_privileges(lint, sandbox);
        lint_private_pids(lint, sandbox);
        lint_settings_without_effect(lint, sandbox);
        lint_workload(lint, sandbox);
        if (any_lifted)
                lint_privileged_commands(lint, &escapes);
        policy_check_lines(lint->text, lint->is_partial, lint->report);
}
