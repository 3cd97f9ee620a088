/* SPDX-License-Identifier: MIT */

/* Tells tags by their brackets and their first word. */

#include "template.h"

const char *find_tag(const char *text, const char **ret_end) {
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

static TagKind ruby_tag_kind(const char *word, const char *code) {
        bool opens = endswith(code, "{") || endswith(code, " do") || endswith(code, "|");

        if (code[0] == '}')
                return opens ? TAG_ELSE : TAG_END;
        return opens || word_in(word, "while until") ? TAG_BEGIN : TAG_SILENT;
}

TagKind tag_kind(const char *tag, const char *end) {
        const char *start = tag + 2 + strspn(tag + 2, "-+ \t");

        for (end -= 2; end > start && strchr("-+ \t", end[-1]);)
                end--;

        _cleanup_free_ char *code = xstrndup(start, end > start ? (size_t) (end - start) : 0),
                            *word = xstrndup(code, strspn(code, ALPHANUMERIC "_"));
        bool is_mustache = startswith(tag, "{{");

        if (tag[1] == '#' || startswith(tag, "<%#") || startswith(code, "/*") || startswith(tag, "{{!"))
                return TAG_COMMENT;
        if (word_in(word, "if for range with unless") || (is_mustache && strspn(code, "#^") > 0) ||
            (startswith(tag, "{%") && word_in(word, "block filter macro raw")))
                return TAG_BEGIN;
        if (word_in(word, "else elif elsif"))
                return TAG_ELSE;
        if (word_in(word, "end endif endfor endwith endblock endfilter endmacro endraw") ||
            (is_mustache && code[0] == '/'))
                return TAG_END;
        if (tag[0] == '<' && code[0] != '=')
                return ruby_tag_kind(word, code);
        return word_in(word, "set endset") || (startswith(tag, "{%") && word_in(word, "import from do")) ?
                TAG_SILENT :
                TAG_VALUE;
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
                        if (tag_kind(tag, rest) == TAG_BEGIN)
                                depth++;
                        else if (tag_kind(tag, rest) == TAG_END && depth > 0)
                                depth--;
        }
        return false;
}

bool template_inserts_lines(const UnitText *text) {
        FOREACH_LINE(line, text) {
                if (!streq(line->section, unit_text_section(text)))
                        continue;

                for (const char *rest = line->key, *tag; (tag = find_tag(rest, &rest));)
                        if (tag_kind(tag, rest) == TAG_VALUE)
                                return true;
        }
        return false;
}
