/* SPDX-License-Identifier: MIT */

/* The lines of a unit's files, with those that systemd cannot read. */

#pragma once

#include "generator/lib/basic/strv.h"

/* Limits for all of a unit's files together. They bound the time and memory that any reader needs. */
#define UNIT_FILES_MAX 1000U
#define UNIT_BYTES_MAX (16U << 20)
#define UNIT_LINES_MAX 50000U  /* not counting comments and empty lines */
#define UNIT_WORDS_MAX 200000U /* paths and other items of values */

typedef enum LineKind {
        LINE_ASSIGNMENT,
        LINE_NO_EQUALS, /* Has no "=". The key is the whole line. */
        LINE_SWALLOWED, /* Looks like an assignment, but a backslash joined it to the line before. */
        LINE_FATAL,     /* systemd stops reading the file here. The value says why. */
        LINE_OVERSIZED, /* Past one of systemd's limits or ours. The value says which. */
} LineKind;

typedef struct Line {
        LineKind kind;
        const char *path;
        unsigned number;
        const char *section; /* "" before the first header */
        char *key;
        char *value;
        size_t own_length; /* How much of the value comes before a swallowed line. The rest may be secret. */
        bool abandoned;    /* Comes after a fatal line, so systemd never reads it. */
        bool deliberate;   /* A swallowed line that is indented, or is the argument of an option. */
} Line;

/* The lines of a unit's files, in the order in which systemd applies them. */
typedef struct UnitText {
        Line *lines;
        size_t n_lines;
        Strv strings;   /* Owns the lines' paths and sections. */
        bool is_socket; /* Its settings are in [Socket], not in [Service]. */
        bool is_slice;  /* Likewise for [Slice]. */

        size_t n_files, n_bytes, n_words, n_read; /* so far, for the limits */
        bool oversized;
} UnitText;

#define FOREACH_LINE(line, text) FOREACH_ARRAY(line, (text)->lines, (text)->n_lines)

/* Append one file's lines. A file that cannot be read yields a fatal line, besides the error. */
void unit_text_parse(UnitText *text, const char *path, const char *data, size_t size);
int unit_text_read(UnitText *text, const char *path);
void unit_text_add_unreadable(UnitText *text, const char *path, int error);
void unit_text_done(UnitText *text);

/* Drops the lines of one kind, and appends those of another text, which is empty afterwards. */
void unit_text_replace_lines(UnitText *text, UnitText *from, bool (*wanted)(const Line *line));

bool data_is_utf16(const char *data, size_t size);

/* Whether systemd reads this line as an assignment in that section. */
bool line_is_in(const Line *line, const char *section);
char *line_origin(const Line *line);

const char *unit_text_section(const UnitText *text);

/* The value of a sandbox directive comes from the Sandbox. What follows is for the other keys of that
 * section, and for pointing at a line. */

/* The line in force for a setting that goes by these keys, or NULL. systemd ignores a value that is not
 * valid, often the empty one too, and keeps the one before it. */
typedef bool IsValid(const char *value);
const Line *unit_text_last_valid(const UnitText *text, const char *const *keys, IsValid *is_valid);

const Line *unit_text_last_boolean(const UnitText *text, const char *key);
bool unit_text_is_true(const UnitText *text, const char *key);

/* For a key that takes any value: its last line or NULL, and the value of that or "". */
const Line *unit_text_last(const UnitText *text, const char *key);
const char *unit_text_value(const UnitText *text, const char *key);

/* Whether "systemctl set-property" has set the key. Its value holds at once, wherever its file sorts. */
bool unit_text_has_set_property(const UnitText *text, const char *key);

/* Appends the words of a list that goes by these keys. An empty assignment resets it. */
void unit_text_words(const UnitText *text, const char *const *keys, Strv *words);
