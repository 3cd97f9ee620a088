/* SPDX-License-Identifier: MIT */

#include "policy-rules.h"
#include "generator/lib/policy/requirements/require.h"
#include "unread.h"

void rules_policy(const PolicyCheck *check, Report *report) {
        _cleanup_(sandbox_done) Sandbox from_text = { 0 };
        const Sandbox *written = check->sandbox;

        if (check->is_loaded && check->policy->n_requirements > 0) {
                sandbox_from_text(check->text, check->unit, &from_text);
                written = &from_text;
        }

        rules_require(&(Baseline){ .policy = check->policy,
                                   .loaded = check->sandbox,
                                   .written = written,
                                   .partial = check->partial,
                                   .text = check->text,
                                   .unit = check->unit },
                      report);
        if (check->index)
                rules_unread(check->index, check->unit->name ?: UNNAMED_SERVICE, check->text, check->sandbox,
                             report);
}
