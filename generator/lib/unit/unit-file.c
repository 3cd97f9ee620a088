/* SPDX-License-Identifier: MIT */

/* Cuts a unit file into lines as systemd does, and has inih parse the ordinary assignments among them.
 *
 * The rest is ours because inih reads another format, and only Debian's build has options to change that. It
 * cuts a line at 200 bytes, continues one by indentation and not by a backslash, takes ":" for "=" and " ;"
 * for a comment, trims form feeds, and ends a line at LF alone. It takes any text after a section header,
 * and reports neither a header nor any bad line but the first, whereas we have to name each line that is
 * lost. */

#include <assert.h>
#include <ctype.h>
#include <ini.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/fileio.h"
#include "scope.h"
#include "unit-file.h"

#define LINE_LENGTH_MAX (1U << 20)
#define EXTENSION_LENGTH_MAX 200
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct Parser {
        UnitText *text;
        const char *path;
        const char *next, *end;
        unsigned number; /* of the last physical line */
        const char *section;
        bool seen_bom;
        bool abandoned;

        Buffer logical;
        unsigned first_number;
        size_t first_indent;
        size_t first_swallowed; /* An offset into the logical line, or 0. */
} Parser;

static const char *keep_string(UnitText *text, const char *s) {
        return strv_keep(&text->strings, xstrdup(s));
}

static Line *append_line(Parser *p, LineKind kind, const char *key, const char *value) {
        ARRAY_APPEND(p->text->lines, p->text->n_lines,
                     (Line){
                             .kind = kind,
                             .path = p->path,
                             .number = p->first_number,
                             .section = p->section,
                             .key = xstrdup(key),
                             .value = xstrdup(value),
                             .own_length = strlen(value),
                             .abandoned = p->abandoned,
                     });
        return p->text->lines + p->text->n_lines - 1;
}

static void enforce_limit(Parser *p, size_t amount, unsigned limit, const char *what) {
        if (amount <= limit || p->text->oversized)
                return;

        _cleanup_free_ char *why = xformat("it has more than %u %s", limit, what);
        append_line(p, LINE_OVERSIZED, "", why);
        p->text->oversized = true;
}

/* NULL past a limit, but for some short "X-" lines: a unit must not lose its opt-in by growing. */
static Line *add_line(Parser *p, LineKind kind, const char *key, const char *value) {
        UnitText *text = p->text;

        for (const char *c = value; !text->oversized && *(c += strspn(c, WHITESPACE ","));
             c += strcspn(c, WHITESPACE ","))
                text->n_words++;
        enforce_limit(p, text->n_words, UNIT_WORDS_MAX, "words in its values");
        enforce_limit(p, ++text->n_read, UNIT_LINES_MAX, "lines");

        if (text->oversized &&
            (!startswith(key, "X-") || strlen(key) + strlen(value) > EXTENSION_LENGTH_MAX ||
             text->n_lines >= 2 * (size_t) UNIT_LINES_MAX))
                return NULL;
        return append_line(p, kind, key, value);
}

static void abandon(Parser *p, LineKind kind, const char *why) {
        if (!p->abandoned)
                add_line(p, kind, "", why);
        p->abandoned = true;
}

/* A line ends in LF, CR or NUL, or in several of them if none repeats and NUL comes last. */
static char *read_physical_line(Parser *p) {
        const char *start = p->next;
        unsigned seen = 0;

        while (p->next < p->end && *p->next != '\n' && *p->next != '\r' && *p->next != '\0')
                p->next++;
        char *line = xstrndup(start, (size_t) (p->next - start));

        while (p->next < p->end && !(seen & 4)) {
                unsigned marker = *p->next == '\n' ? 1 : *p->next == '\r' ? 2 : *p->next == '\0' ? 4 : 0;
                if (marker == 0 || (seen & marker))
                        break;
                seen |= marker;
                p->next++;
        }

        p->number++;
        return line;
}

static bool ends_in_open_backslash(const char *s) {
        size_t n = 0;

        for (const char *end = s + strlen(s); end > s && end[-1] == '\\'; end--)
                n++;
        return n % 2 == 1;
}

/* Whether the text so far ends in "-p", "--property" or the like. */
static bool ends_in_option(const Buffer *b) {
        size_t i = b->length;

        while (i > 0 && strchr(WHITESPACE, b->text[i - 1]))
                i--;
        while (i > 0 && (strchr(LOWERCASE, b->text[i - 1]) || b->text[i - 1] == '-'))
                i--;
        return i > 0 && strchr(WHITESPACE, b->text[i - 1]) && b->text[i] == '-';
}

static void note_if_swallowed(Parser *p, const char *physical) {
        size_t indent = strspn(physical, WHITESPACE), n = strspn(physical + indent, ALPHANUMERIC "-");
        const char *key = physical + indent, *equals = key + n + strspn(key + n, WHITESPACE);

        if (n == 0 || !strchr(UPPERCASE, *key) || *equals != '=')
                return;

        _cleanup_free_ char *name = xstrndup(key, n), *value = xstrdup(equals + 1);
        Line *line = add_line(p, LINE_SWALLOWED, name, strip_whitespace(value));
        if (!line)
                return;

        line->number = p->number;
        line->deliberate = indent > p->first_indent || ends_in_option(&p->logical);

        if (p->first_swallowed == 0)
                p->first_swallowed = p->logical.length;
}

static bool read_logical_line(Parser *p) {
        p->logical.length = p->first_swallowed = 0;

        while (p->next < p->end) {
                _cleanup_free_ char *physical = read_physical_line(p);
                const char *s = physical;
                size_t length = strlen(s);
                char first = s[strspn(s, WHITESPACE)];
                bool comment = first == '#' || first == ';';

                if (p->logical.length == 0)
                        p->first_number = p->number;

                if (length >= LINE_LENGTH_MAX ||
                    (!comment && p->logical.length + length > LINE_LENGTH_MAX)) {
                        abandon(p, LINE_OVERSIZED, "the line is longer than systemd's limit of 1 MiB");
                        p->logical.length = p->first_swallowed = 0;
                        continue;
                }
                if (comment)
                        continue;

                if (!p->seen_bom && startswith(s, BYTE_ORDER_MARK)) {
                        s += strlen(BYTE_ORDER_MARK);
                        p->seen_bom = true;
                }

                if (p->logical.length > 0)
                        note_if_swallowed(p, s);
                else
                        p->first_indent = strspn(s, WHITESPACE);

                buffer_add(&p->logical, s);
                if (!ends_in_open_backslash(s))
                        return true;
                p->logical.text[p->logical.length - 1] = ' ';
        }

        return p->logical.length > 0;
}

static void parse_header(Parser *p, char *line) {
        bool closed = endswith(line, "]");

        for (const char *c = line; *c; c++)
                if ((uint8_t) *c < ' ' || strchr("\\\"'\x7f", *c))
                        closed = false;
        if (!closed) {
                abandon(p, LINE_FATAL, "the section header is malformed (nothing may follow the \"]\")");
                return;
        }

        line[strlen(line) - 1] = '\0';
        enforce_limit(p, ++p->text->n_read, UNIT_LINES_MAX, "lines");
        p->section = !p->text->oversized                    ? keep_string(p->text, line + 1) :
                streq(line + 1, unit_text_section(p->text)) ? unit_text_section(p->text) :
                                                              "-";
}

static void parse_unusual_line(Parser *p, char *text) {
        char *equals = strchr(text, '=');

        if (!equals) {
                add_line(p, LINE_NO_EQUALS, text, "");
                return;
        }

        *equals = '\0';
        const char *value = strip_whitespace(equals + 1), *cut = p->logical.text + p->first_swallowed;
        Line *line = add_line(p, LINE_ASSIGNMENT, strip_whitespace(text), value);

        if (line && p->first_swallowed > 0)
                line->own_length = cut > value ? MIN(line->own_length, (size_t) (cut - value)) : 0;
}

/* inih's buffer has to hold a CR and an LF besides. */
static bool inih_reads_rightly(const char *line, size_t size) {
        return strlen(line) + sizeof("\r\n") <= size && strspn(line, ALPHANUMERIC) > 0 &&
                line[strcspn(line, "=:")] == '=' && !strpbrk(line, ";\f\v");
}

static char *next_line_for_inih(char *buffer, int size, void *userdata) {
        Parser *p = userdata;

        while (read_logical_line(p)) {
                char *line = strip_whitespace(p->logical.text);

                if (!utf8_is_valid(line))
                        abandon(p, LINE_FATAL, "the line is not valid UTF-8");
                else if (line[0] == '[')
                        parse_header(p, line);
                else if (p->first_swallowed == 0 && inih_reads_rightly(line, (size_t) size))
                        return memcpy(buffer, line, strlen(line) + 1);
                else if (line[0] != '\0')
                        parse_unusual_line(p, line);
        }
        return NULL;
}

static int take_from_inih(void *parser, _unused_ const char *section, const char *key, const char *value) {
        add_line(parser, LINE_ASSIGNMENT, key, value);
        return 1;
}

bool data_is_utf16(const char *data, size_t size) {
        return size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
}

void unit_text_parse(UnitText *text, const char *path, const char *data, size_t size) {
        _cleanup_(buffer_done) Buffer narrowed = { 0 };
        Parser p = { .text = text, .path = keep_string(text, path), .section = "", .first_number = 1 };

        enforce_limit(&p, ++text->n_files, UNIT_FILES_MAX, "files");
        enforce_limit(&p, text->n_bytes += size, UNIT_BYTES_MAX, "bytes");

        /* systemd reads none of it. We read its ASCII, to tell which settings are lost. */
        if (data_is_utf16(data, size)) {
                abandon(&p, LINE_FATAL, "the file is saved as UTF-16, not UTF-8");
                buffer_add(&narrowed, "");
                FOREACH_ARRAY(c, data, size)
                        if (*c != '\0' && isascii(*c))
                                buffer_add_bytes(&narrowed, c, 1);
                data = narrowed.text;
                size = narrowed.length;
        }

        p.next = data;
        p.end = data + size;

        if (ini_parse_stream(next_line_for_inih, &p, take_from_inih, &p) != 0)
                abandon(&p, LINE_FATAL, "the parser failed");
        buffer_done(&p.logical);
}

void unit_text_add_unreadable(UnitText *text, const char *path, int error) {
        Parser p = { .text = text, .path = keep_string(text, path), .section = "", .first_number = 1 };
        _cleanup_free_ char *why = error == -EFBIG ?
                xformat("the file has more than %u bytes (%u MiB)", UNIT_BYTES_MAX, UNIT_BYTES_MAX >> 20) :
                xformat("the file cannot be read (%s)", strerror(-error));

        abandon(&p, error == -EFBIG ? LINE_OVERSIZED : LINE_FATAL, why);
}

int unit_text_read(UnitText *text, const char *path) {
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = read_file(path, &data);
        if (r < 0)
                unit_text_add_unreadable(text, path, r);
        else
                unit_text_parse(text, path, data.text, data.length);
        return r;
}

void unit_text_replace_lines(UnitText *text, UnitText *from, bool (*wanted)(const Line *line)) {
        UnitText dropped = { 0 }, kept = { 0 };

        assert(text != from);

        FOREACH_ELEMENT(source, ((UnitText *[]){ text, from })) {
                FOREACH_LINE(line, *source) {
                        UnitText *to = wanted(line) == (*source == from) ? &kept : &dropped;

                        ARRAY_APPEND(to->lines, to->n_lines, *line);
                }
                free((*source)->lines);
        }

        text->lines = kept.lines;
        text->n_lines = kept.n_lines;
        STRV_FOREACH(string, &from->strings)
                strv_consume(&text->strings, *string);
        free(TAKE(*from).strings.items);
        unit_text_done(&dropped);
}

void unit_text_done(UnitText *text) {
        FOREACH_LINE(line, text) {
                free(line->key);
                free(line->value);
        }
        strv_done(&text->strings);
        free(TAKE(*text).lines);
}

bool line_is_in(const Line *line, const char *section) {
        return line->kind == LINE_ASSIGNMENT && !line->abandoned && streq(line->section, section);
}

char *line_origin(const Line *line) {
        return xformat("%s:%u", line->path, line->number);
}

const char *unit_text_section(const UnitText *text) {
        return text->is_socket ? "Socket" : text->is_slice ? "Slice" : "Service";
}

const Line *unit_text_last_valid(const UnitText *text, const char *const *keys, IsValid *is_valid) {
        const Line *last = NULL;

        FOREACH_LINE(line, text)
                if (string_in(line->key, keys) && line_is_in(line, unit_text_section(text)) &&
                    (!is_valid || is_valid(line->value)))
                        last = line;
        return last;
}

const Line *unit_text_last(const UnitText *text, const char *key) {
        return unit_text_last_valid(text, STRINGS(key), /* is_valid= */ NULL);
}

static bool is_boolean(const char *value) {
        return parse_boolean(value) >= 0;
}

const Line *unit_text_last_boolean(const UnitText *text, const char *key) {
        return unit_text_last_valid(text, STRINGS(key), is_boolean);
}

bool unit_text_is_true(const UnitText *text, const char *key) {
        const Line *line = unit_text_last_boolean(text, key);

        return line && parse_boolean(line->value) > 0;
}

bool unit_text_has_set_property(const UnitText *text, const char *key) {
        FOREACH_LINE(line, text)
                if (streq(line->key, key) && path_is_set_property(line->path))
                        return true;
        return false;
}

const char *unit_text_value(const UnitText *text, const char *key) {
        const Line *line = unit_text_last(text, key);

        return line ? line->value : "";
}

void unit_text_words(const UnitText *text, const char *const *keys, Strv *words) {
        FOREACH_LINE(line, text) {
                if (!string_in(line->key, keys) || !line_is_in(line, unit_text_section(text)))
                        continue;

                if (isempty(line->value))
                        strv_done(words);
                (void) strv_split_words(words, line->value);
        }
}
