/* SPDX-License-Identifier: MIT */

#include "specifiers.h"
#include "generator/lib/model/directives.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/files/setting.h"

/* systemd splits a list before it expands the words, so what we put in has to survive the splitting. */
static const char *separators_of(const Line *line) {
        const Directive *d = directive_find(line->key);

        return d && d->syntax >= SYNTAX_WORDS ? LIST_SEPARATORS : "";
}

static void add_literal(Buffer *b, const char *s, const char *separators, bool for_unit_file) {
        for (; *s; s++) {
                if (strchr(separators, *s))
                        buffer_add(b, "\\");
                else if (*s == '%' && for_unit_file)
                        buffer_add(b, "%");

                /* A name can spell a line break, which would begin a new setting. */
                buffer_add_bytes(b, *s == '\n' || *s == '\r' ? " " : s, 1);
        }
}

static char *substitute(const Subject *subject, const Line *line, bool for_copy) {
        bool keep_instance = for_copy && service_name_kind(subject->run_as) == NAME_INSTANCE;
        const UnitContext unit = { .name = subject->run_as,
                                   .fragment = subject->fragment,
                                   .scope = subject->scope,
                                   .version = KNOWN_SYSTEMD_VERSION };
        Buffer b = { 0 };

        for (const char *p = line->value; *p; p++) {
                if (*p != '%' || p[1] == '\0') {
                        buffer_add_bytes(&b, p, 1);
                        continue;
                }

                char specifier = *++p;
                bool whole_name = keep_instance && strchr("nN", specifier);
                _cleanup_free_ char *value = NULL;

                if (whole_name)
                        value = service_name_prefix(subject->run_as);
                else if (!for_copy)
                        value = specifier_value(&unit, specifier);
                else if (!keep_instance || !strchr("iIf", specifier))
                        value = specifier_of_unit(&unit, specifier);

                if (value)
                        add_literal(&b, value, separators_of(line), for_copy);
                else
                        buffer_addf(&b, "%%%c", specifier);
                if (whole_name)
                        buffer_add(&b, specifier == 'n' ? "@%i" SERVICE_SUFFIX : "@%i");
        }
        return buffer_finish(&b);
}

char *specifiers_for_copy(const Subject *subject, const Line *line) {
        return substitute(subject, line, /* for_copy= */ true);
}

char *specifiers_expand(const Subject *subject, const Line *line) {
        return substitute(subject, line, /* for_copy= */ false);
}
