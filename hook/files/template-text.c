/* SPDX-License-Identifier: MIT */

/* Rewrites a template into the lines that the rendered file will have, each under its own number. */

#include "template-text.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/unit/template.h"

#define BLANKS " \t\r"
#define NAME ALPHANUMERIC "_"
#define VARIABLE_LENGTH_MAX 256

/* The length of "{...}" or "(...)" within one line, or 0. */
static size_t bracket_length(const char *text) {
        int close = text[0] == '{' ? '}' : text[0] == '(' ? ')' : 0;
        size_t depth = 0;

        for (size_t n = 0; close && n < VARIABLE_LENGTH_MAX && text[n] && text[n] != '\n'; n++)
                if (text[n] == text[0])
                        depth++;
                else if (text[n] == close && --depth == 0)
                        return n + 1;
        return 0;
}

/* The length of a name between two marks, each of which may be doubled, or 0. */
static size_t marked_length(const char *text, const char *charset, size_t shortest) {
        size_t marks = text[1] == text[0] ? 2 : 1, n = strspn(text + marks, charset);
        const char *end = text + marks + n;

        return n >= shortest && end[0] == text[0] && end[marks - 1] == text[0] ? n + 2 * marks : 0;
}

static size_t variable_length(const char *text) {
        const char *close;
        size_t n;

        switch (text[0]) {
        case '@': /* @NAME@, @@NAME@@ */
                return marked_length(text, NAME ".-", 1);
        case '%': /* %{name}, %(name)s, %name%, %%NAME%%. In "%i_%n", the name is too short. */
                n = bracket_length(text + 1);
                return n > 0 ? 1 + n + (text[1] == '(' && strspn(text + 1 + n, "sd") > 0) :
                               marked_length(text, NAME, 3);
        case '$': /* ${NAME}, ${NAME:-default}, $(NAME), $NAME */
                n = bracket_length(text + 1) ?: strspn(text + 1, NAME);
                return n > 0 ? 1 + n : 0;
        case '_': /* __NAME__ */
                close = text[1] == '_' && text[2] ? strstr(text + 3, "__") : NULL;
                n = close ? (size_t) (close - text) + 2 : 0;
                return n > 0 && strspn(text, NAME) >= n ? n : 0;
        case '{': /* {name} */
        case '<': /* <NAME> */
                n = strspn(text + 1, NAME);
                return n > 0 && text[1 + n] == (text[0] == '{' ? '}' : '>') ? n + 2 : 0;
        default:
                return 0;
        }
}

/* Copies what lies between two tags. */
static void add_plain(Buffer *b, const char *start, const char *end, bool is_source) {
        _cleanup_free_ char *plain = xstrndup(start, (size_t) (end - start));

        for (const char *c = plain; *c;) {
                size_t n = is_source ? variable_length(c) : 0;

                if (n > 0)
                        buffer_addf(b, "{{%.*s }}", (int) n, c);
                else
                        buffer_add_bytes(b, c, 1);
                c += n ?: 1;
        }
}

/* A tag that is not closed is taken for a command's argument. So is one that closes on a later line, unless
 * it begins its line or the file's name says that it is a template. */
static bool is_tag(const char *line, const char *tag, const char *end, bool is_source) {
        bool closed = end - tag >= 4 && end[-1] == (tag[0] == '<' ? '>' : '}');

        return closed && !(tag[1] == '#' && tag > line && tag[-1] == '$') &&
                (is_source || tag == line + strspn(line, BLANKS) ||
                 !memchr(tag, '\n', (size_t) (end - tag)));
}

typedef struct Rewriter {
        const char *next;
        bool is_source;
        const char *tag, *tag_end; /* The first that is not behind "next", or NULL. */

        bool continues; /* The last line ended in a backslash. */
        bool *blocks;   /* For each open block, whether it began within a continued line. */
        size_t n_blocks;
} Rewriter;

typedef struct TemplateLine {
        Buffer text;
        size_t n_joined; /* further lines that its tags reach over */
        size_t last;     /* Where the last character that it prints is in the text, plus 1. Or 0. */
        bool has_tags;   /* that print nothing */
} TemplateLine;

static void add_text(Rewriter *r, TemplateLine *line, const char *end) {
        size_t start = line->text.length;

        add_plain(&line->text, r->next, end, r->is_source);
        for (size_t i = start; i < line->text.length; i++)
                if (!strchr(BLANKS, line->text.text[i]))
                        line->last = i + 1;
        r->next = end;
}

static void add_tag(Rewriter *r, TemplateLine *line) {
        TagKind kind = tag_kind(r->tag, r->tag_end);

        for (const char *c = r->tag; c < r->tag_end; c++) {
                line->n_joined += *c == '\n';
                if (kind != TAG_COMMENT)
                        buffer_add_bytes(&line->text, strchr("\r\n", *c) ? " " : c, 1);
        }
        r->next = r->tag_end;

        if (kind == TAG_VALUE)
                line->last = line->text.length;
        else
                line->has_tags = true;

        if (kind == TAG_BEGIN)
                ARRAY_APPEND(r->blocks, r->n_blocks, r->continues);
        else if (kind == TAG_END && r->n_blocks > 0)
                r->n_blocks--;
        else if (kind == TAG_ELSE && r->n_blocks > 0 && line->last == 0)
                r->continues = r->blocks[r->n_blocks - 1];
}

static void read_line(Rewriter *r, TemplateLine *line) {
        const char *start = r->next, *end = strchrnul(start, '\n');

        buffer_add(&line->text, "");
        while (r->tag && r->tag < end) {
                if (!is_tag(start, r->tag, r->tag_end, r->is_source)) {
                        r->tag = NULL; /* No template engine would take the file. */
                        break;
                }

                add_text(r, line, r->tag);
                add_tag(r, line);
                if (r->next > end)
                        end = strchrnul(r->next, '\n');
                r->tag = find_tag(r->next, &r->tag_end);
        }
        add_text(r, line, end);
        r->next += *end == '\n';
}

static bool last_is_backslash(const TemplateLine *line) {
        size_t n = 0;

        while (n < line->last && line->text.text[line->last - 1 - n] == '\\')
                n++;
        return n % 2 == 1;
}

static void rewrite_line(Rewriter *r, Buffer *out) {
        TemplateLine line = { 0 };

        read_line(r, &line);

        char *text = line.text.text, first = text[strspn(text, BLANKS)];
        if (endswith(text, "\r"))
                text[--line.text.length] = '\0';

        if (line.has_tags && line.last == 0)
                /* It prints nothing, so it ends no continued line. */
                buffer_add(&line.text, in_charset(text, BLANKS) ? "#" : r->continues ? " \\" : "");
        else if (first != '#' && first != ';') {
                r->continues = last_is_backslash(&line);

                /* What follows the backslash is a space, or tags on which it may depend. */
                if (r->continues && line.last < line.text.length) {
                        r->continues = line.has_tags && strspn(r->next, " \t-") > 0;
                        if (line.has_tags)
                                text[line.last - 1] = ' ';
                        buffer_add(&line.text, r->continues ? " \\" : "");
                }
        }

        buffer_addf(out, "%s\n", line.text.text);
        for (size_t i = 0; i < line.n_joined; i++)
                buffer_add(out, "#\n");
        buffer_done(&line.text);
}

void unit_text_parse_template(UnitText *text, const char *path, const char *data, size_t size) {
        _cleanup_free_ char *template = xstrndup(data, size);
        _cleanup_(buffer_done) Buffer out = { 0 };
        Rewriter r = { .next = template, .is_source = source_suffix(path) };

        /* With a NUL in it, it is no template. */
        if (size == 0 || strlen(template) < size) {
                unit_text_parse(text, path, data, size);
                return;
        }

        r.tag = find_tag(template, &r.tag_end);
        while (*r.next)
                rewrite_line(&r, &out);
        free(r.blocks);

        unit_text_parse(text, path, out.text, out.length);
}

static bool has_template(const UnitText *text) {
        FOREACH_LINE(line, text)
                if (source_suffix(line->path) || text_has_placeholder(line->key) ||
                    text_has_placeholder(line->value))
                        return true;
        return false;
}

void unit_text_reread_templates(UnitText *text) {
        UnitText again = { .is_socket = text->is_socket };
        const char *path = NULL;

        if (text->oversized || !has_template(text))
                return;

        FOREACH_LINE(line, text) {
                _cleanup_(buffer_done) Buffer data = { 0 };

                if (line->path == path)
                        continue;

                path = line->path;
                int r = read_file(path, &data);
                if (r < 0)
                        unit_text_add_unreadable(&again, path, r);
                else
                        unit_text_parse_template(&again, path, data.text, data.length);
        }

        unit_text_done(text);
        *text = again;
}
