/* SPDX-License-Identifier: MIT */

/* Puts a drop-in's lines after those of a unit, and reads them together. */

#include "draft.h"
#include "generator/lib/model/from-text.h"

void draft_read_text(const UnitText *text, UnitContext context, const char *lines, Draft *ret) {
        _cleanup_free_ char *file = xformat("[Service]\n%s", lines ?: "");

        *ret = (Draft){ .context = context };
        unit_text_parse(&ret->drop_in, "the suggested drop-in", file, strlen(file));

        FOREACH_ELEMENT(part, ((const UnitText *[]){ text, &ret->drop_in }))
                FOREACH_LINE(line, *part)
                        ARRAY_APPEND(ret->text.lines, ret->text.n_lines, *line);
        sandbox_from_text(&ret->text, &ret->context, &ret->sandbox);
}

void draft_read(const LoadedUnit *unit, const char *lines, Draft *ret) {
        draft_read_text(&unit->text, loaded_unit_context(unit), lines, ret);
}

void draft_done(Draft *draft) {
        sandbox_done(&draft->sandbox);
        free(draft->text.lines);
        unit_text_done(&draft->drop_in);
}

const DirectoryKind *directory_kind_find(const char *key) {
        FOREACH_ELEMENT(kind, directory_kinds)
                if (streq(kind->key, key))
                        return kind;
        return NULL;
}

Setting *draft_setting(Draft *draft, const char *key) {
        const DirectoryKind *kind = directory_kind_find(key);
        const Directive *d = directive_find(key);

        if (kind)
                return draft->sandbox.directory_settings + (kind - directory_kinds);
        return d ? draft->sandbox.settings + (d - directives) : NULL;
}
