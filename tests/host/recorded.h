/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"

/* What a recording keeps of a finding: all but its words, so that those can change without a guest. */
static inline char *recorded_finding(const Finding *f) {
        Buffer b = { 0 };

        buffer_addf(&b, "gives %s %s", status_to_string(f->status), f->directive);
        if (f->code != CODE_NONE)
                buffer_addf(&b, " %s", codes[f->code].name);
        if (f->path)
                buffer_addf(&b, " %s", f->path);
        if (f->line > 0)
                buffer_addf(&b, " line %u", f->line);
        return buffer_finish(&b);
}
