/* SPDX-License-Identifier: MIT */

/* A unit that is not deployed yet may have the tags of a template language in it. */

#pragma once

#include "unit-file.h"

#define PLACEHOLDER "{{}}"

/* Whether the text has a tag of Jinja, Mustache, Go's templates or ERB. */
bool text_has_placeholder(const char *text);

/* Replaces each tag by PLACEHOLDER, which makes it part of one word. */
char *text_shorten_tags(const char *text);

/* The end of a name such as a.service.j2, from which a build makes the real file. Otherwise NULL. */
const char *source_suffix(const char *name);

typedef enum TagKind {
        TAG_VALUE,
        TAG_BEGIN,
        TAG_ELSE,
        TAG_END,
        TAG_COMMENT,
        TAG_SILENT, /* any other that prints nothing */
} TagKind;

/* The first tag, or NULL. One that is not closed ends with the text. */
const char *find_tag(const char *text, const char **ret_end);
TagKind tag_kind(const char *tag, const char *end);

/* Whether a line that sets this key is there only for some values of the template's variables. */
bool template_makes_conditional(const UnitText *text, const char *key);

/* Whether a tag stands for whole lines, which may set anything. */
bool template_inserts_lines(const UnitText *text);
