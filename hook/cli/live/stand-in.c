/* SPDX-License-Identifier: MIT */

#include "stand-in.h"

void stand_in_add_lines(StandIn *s, const char *keys) {
        FOREACH_LINE(line, &s->model->subject->text)
                if (line_is_in(line, "Service") && word_in(line->key, keys))
                        buffer_add_copied_line(&s->text, s->model->subject, line);
}

void stand_in_add_tuple(StandIn *s, const char *key, const char *const *fields) {
        buffer_addf(&s->text, "%s=", key);
        for (const char *const *field = fields; *field; field++) {
                buffer_add(&s->text, field == fields ? "\"" : ":\"");
                for (const char *c = *field; *c; c++)
                        buffer_addf(&s->text, "%s%c", *c == '%' ? "%" : strchr("\\\":", *c) ? "\\" : "", *c);
                buffer_add(&s->text, "\"");
        }
        buffer_add(&s->text, "\n");
}
