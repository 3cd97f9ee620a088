/* SPDX-License-Identifier: MIT */

/* Makes any text safe to print, or to store as one word. */

#pragma once

#include "text.h"

/* By systemd's rule, which also rejects Unicode's noncharacters. */
bool utf8_is_valid(const char *s);

/* For one line of a journal or a terminal. Control characters and invalid UTF-8 become \xNN. */
char *escape_unprintable(const char *s);

/* Adds s as one word in printable ASCII, quoted and C-escaped only where it must be. */
void buffer_add_quoted(Buffer *b, const char *s);

/* Undoes buffer_add_quoted() for the next word. Returns 1, 0 at the end, or -EBADMSG. */
int unquote_word(const char **p, char **ret);
