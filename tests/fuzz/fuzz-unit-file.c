/* SPDX-License-Identifier: MIT */

/* A unit file's way through the reader, the model, the rules of lint and the gate. */

#include "fuzz.h"
#include "generator/lib/gate/gate.h"
#include "hook/files/template-text.h"
#include "hook/planning/planner.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(subject_done)
                Subject subject = { .id = xstrdup(size & 1 ? "a-b@c\\x2dd.service" : "a@.service"),
                                    .partial = size & 8 };
        _cleanup_(report_done) Report report = { 0 };
        UnitText *text = &subject.text;

        if (size & 32)
                unit_text_parse(text, "a.service", (const char *) data, size);
        else
                unit_text_parse_template(text, size & 16 ? "a.service" : "a.service.in", (const char *) data,
                                         size);
        judge_settings(&(PlanInput){ .purpose = size & 4 ? PLAN_FOR_FORECAST : PLAN_FOR_LINT,
                                     .subject = &subject,
                                     .version = size & 2 ? 252 : 300 },
                       &report);

        FOREACH_FINDING(f, &report)
                if (strpbrk(f->seen, "\n\r\033") || strpbrk(f->directive, "\n\r\033") ||
                    (f->status >= STATUS_WARN && f->code == CODE_NONE))
                        abort();

        /* With a root of its own, the gate need not fork to learn whether there will be a namespace. */
        static const char rooted[] = "[Service]\nRootImage=/a\n";
        unit_text_parse(text, "b.conf", rooted, strlen(rooted));

        _cleanup_(sandbox_done) Sandbox sandbox;
        gate_read_sandbox(text, SCOPE_SYSTEM, &sandbox);

        _cleanup_free_ char *stamp = gate_stamp("a.service", text);
        free(gate_format(&(Gate){ .id = "a.service",
                                  .text = text,
                                  .sandbox = &sandbox,
                                  .mode = MODE_YES,
                                  .stamp = stamp,
                                  .no_probe = no_probe_find(text, &(UnitContext){ .name = "a.service" },
                                                            &sandbox, &(Limits){ 0 }) }));
        return 0;
}
