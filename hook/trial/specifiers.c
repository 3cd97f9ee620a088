/* SPDX-License-Identifier: MIT */

/* Replaces the specifiers that come from a unit's name or file with their values. */

#include "specifiers.h"
#include "generator/lib/model/directives.h"
#include "generator/lib/unit/quote.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-name.h"

static void add_literal(Buffer *b, const Line *line, char *value, bool for_unit_file) {
        const Directive *d = directive_find(line->key);

        /* A name can spell a line break, which would begin a new setting. */
        for (char *c = value; (c = strpbrk(c, "\n\r"));)
                *c = ' ';

        /* systemd splits a list before it expands the words, so the value has to survive the splitting. It
         * may stand within quotes already. */
        buffer_add_unit_word(b, value,
                             (d && d->syntax >= SYNTAX_WORDS ? QUOTE_BACKSLASH : 0) |
                                     (for_unit_file ? QUOTE_PERCENT : 0));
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
                        add_literal(&b, line, value, for_copy);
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
