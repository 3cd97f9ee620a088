/* SPDX-License-Identifier: MIT */

/* A unit file's way through the reader, the model, the lint and the gate. */

#include "fuzz.h"
#include "generator/gate/gate.h"
#include "generator/model/from-text.h"
#include "probe/rules/foresee.h"
#include "probe/rules/text/lint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        _cleanup_(report_done) Report report = { 0 };
        const Lint lint = { .text = &text,
                            .unit = { .name = size & 1 ? "a-b@c\\x2dd.service" : "a@.service",
                                      .version = size & 2 ? 252 : 300,
                                      .has_placeholders = size & 4 },
                            .is_partial = size & 8,
                            .report = &report };

        unit_text_parse(&text, "a.service", (const char *) data, size);
        sandbox_from_text(&text, &lint.unit, &sandbox);
        lint_unit(&lint, &sandbox);
        rules_foresee(&sandbox, &report);

        FOREACH_FINDING(f, &report)
                if (strpbrk(f->seen, "\n\r\033") || strpbrk(f->directive, "\n\r\033") ||
                    (f->status >= STATUS_WARN && f->code == CODE_NONE))
                        abort();

        /* With a root of its own, the gate need not fork to learn whether there will be a namespace. */
        static const char rooted[] = "[Service]\nRootImage=/a\n";
        unit_text_parse(&text, "b.conf", rooted, strlen(rooted));
        free(gate_format("a.service", &text, SCOPE_SYSTEM, MODE_YES, gate_stamp(HASH_INIT, &text)));
        return 0;
}
