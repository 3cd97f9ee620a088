/* SPDX-License-Identifier: MIT */

#include "trial.h"

void trial_add_lines(Trial *s, const char *keys) {
        FOREACH_LINE(line, &s->copy->subject->text)
                if (line_is_in(line, "Service") && word_in(line->key, keys))
                        buffer_add_copied_line(&s->text, s->copy->subject, line);
}

void trial_add_tuple(Trial *s, const char *key, const char *const *fields) {
        buffer_addf(&s->text, "%s=", key);
        for (const char *const *field = fields; *field; field++) {
                buffer_add(&s->text, field == fields ? "\"" : ":\"");
                for (const char *c = *field; *c; c++)
                        buffer_addf(&s->text, "%s%c", *c == '%' ? "%" : strchr("\\\":", *c) ? "\\" : "", *c);
                buffer_add(&s->text, "\"");
        }
        buffer_add(&s->text, "\n");
}
