/* SPDX-License-Identifier: MIT */

/* Reports each cause as a recording does its findings. */

#include "recorded-event.h"
#include "recording.h"

char *recorded_diagnosis(const Diagnosis *d, const Sandbox *s) {
        _cleanup_(report_done) Report report = { 0 };
        Buffer b = { 0 };

        FOREACH_CAUSE(cause, d)
                cause_report(*cause, s, &report);

        FOREACH_FINDING(f, &report) {
                _cleanup_free_ char *line = recorded_finding(f);

                buffer_addf(&b, "%s\n  fix %s\n", line, f->fix ?: "none");
        }
        return buffer_finish(&b);
}
