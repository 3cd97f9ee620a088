/* SPDX-License-Identifier: MIT */

/* A unit file's way through the reader, the lint and the gate. */

#include "fuzz.h"
#include "generator/gate/gate.h"
#include "probe/rules/text/lint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(table_done) Table promises = { 0 };

        unit_text_parse(&text, "a.service", (const char *) data, size);
        lint_unit(&(Lint){ .text = &text, .unit.version = 252, .report = &report, .promises = &promises });

        FOREACH_FINDING(f, &report)
                if (strpbrk(f->seen, "\n\r\033") || strpbrk(f->directive, "\n\r\033"))
                        abort();

        /* With a root of its own, the gate need not fork to learn whether there will be a namespace. */
        static const char rooted[] = "[Service]\nRootImage=/a\n";
        unit_text_parse(&text, "b.conf", rooted, strlen(rooted));
        free(gate_format("a.service", &text, SCOPE_SYSTEM, MODE_YES, gate_stamp(HASH_INIT, &text)));
        return 0;
}
