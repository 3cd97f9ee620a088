/* SPDX-License-Identifier: MIT */

#include "template.h"

static const char *find_tag(const char *text, const char **ret_end) {
        static const struct {
                const char *open, *close;
        } marks[] = { { "{{", "}}" }, { "{%", "%}" }, { "{#", "#}" }, { "<%", "%>" } };

        for (const char *open = text; (open = strpbrk(open, "{<")); open++)
                FOREACH_ELEMENT(mark, marks)
                        if (startswith(open, mark->open)) {
                                const char *close = strstr(open + 2, mark->close);

                                *ret_end = close ? close + 2 : strchr(open, '\0');
                                return open;
                        }
        return NULL;
}

bool text_has_placeholder(const char *text) {
        const char *end;

        return find_tag(text, &end);
}

char *text_shorten_tags(const char *text) {
        Buffer b = { 0 };

        for (const char *tag, *end; (tag = find_tag(text, &end)); text = end) {
                buffer_add_bytes(&b, text, (size_t) (tag - text));
                buffer_add(&b, PLACEHOLDER);
        }
        buffer_add(&b, text);
        return buffer_finish(&b);
}

const char *source_suffix(const char *name) {
        const char *dot = strrchr(name, '.');

        return dot && word_in(dot + 1, "in j2 jinja jinja2 tmpl tpl template erb epp") ? dot : NULL;
}

static size_t variable_length(const char *text) {
        const char *name = startswith(text, "${") ?: startswith(text, "@");
        size_t n = name ? strspn(name, ALPHANUMERIC "_") : 0;

        return n > 0 && name[n] == (text[0] == '@' ? '@' : '}') ? (size_t) (name - text) + n + 1 : 0;
}

static void mark_variables(char **text) {
        Buffer b = { 0 };

        for (const char *c = *text; *c;) {
                size_t n = variable_length(c);

                if (n > 0)
                        buffer_addf(&b, "{{%.*s}}", (int) n - (*c == '$'), c);
                else
                        buffer_add_bytes(&b, c, 1);
                c += n ?: 1;
        }
        replace_string(text, buffer_finish(&b));
}

void unit_text_mark_variables(UnitText *text) {
        FOREACH_LINE(line, text)
                if (source_suffix(line->path) && line->own_length == strlen(line->value)) {
                        mark_variables(&line->key);
                        mark_variables(&line->value);
                        line->own_length = strlen(line->value);
                }
}

typedef enum TagKind {
        TAG_VALUE,
        TAG_BEGIN,
        TAG_END,
        TAG_SILENT, /* It prints nothing. */
} TagKind;

static TagKind tag_kind(const char *tag) {
        const char *start = tag + 2 + strspn(tag + 2, "-+ \t");
        _cleanup_free_ char *word = xstrndup(start, strspn(start, ALPHANUMERIC "_"));

        if (word_in(word, "if for range with unless"))
                return TAG_BEGIN;
        if (word_in(word, "end endif endfor endwith"))
                return TAG_END;
        if (tag[1] == '#' || startswith(start, "/*") || word_in(word, "else elif elsif set"))
                return TAG_SILENT;
        return TAG_VALUE;
}

bool template_makes_conditional(const UnitText *text, const char *key) {
        _cleanup_free_ char *assignment = xformat("%s=", key);
        size_t depth = 0;

        FOREACH_LINE(line, text) {
                _cleanup_free_ char *whole = xformat("%s=%s", line->key, line->value);

                if ((depth > 0 && streq(line->key, key)) ||
                    (text_has_placeholder(line->key) && strstr(whole, assignment)))
                        return true;

                for (const char *rest = whole, *tag; (tag = find_tag(rest, &rest));)
                        if (tag_kind(tag) == TAG_BEGIN)
                                depth++;
                        else if (tag_kind(tag) == TAG_END && depth > 0)
                                depth--;
        }
        return false;
}

bool template_inserts_lines(const UnitText *text) {
        FOREACH_LINE(line, text) {
                if (!streq(line->section, unit_text_section(text)))
                        continue;

                for (const char *rest = line->key, *tag; (tag = find_tag(rest, &rest));)
                        if (tag_kind(tag) == TAG_VALUE)
                                return true;
        }
        return false;
}
