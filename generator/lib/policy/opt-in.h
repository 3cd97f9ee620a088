/* SPDX-License-Identifier: MIT */

/* X-SandboxCheck= and the names of our other settings. */

#pragma once

#include "generator/lib/unit/unit-file.h"

#define KEY_OPT_IN "X-SandboxCheck"
#define KEY_IGNORE "X-SandboxCheckIgnore"
#define KEY_REQUIRE "X-SandboxCheckRequire"
#define KEY_LOG "X-SandboxCheckLog"

typedef enum Mode {
        MODE_NO,
        MODE_WARN,
        MODE_YES,
} Mode;

const char *mode_to_string(Mode mode);
int mode_from_string(const char *s);

/* Whether the line assigns to one of the keys above. */
bool line_sets_own_key(const Line *line, const char *key);

typedef struct OptIn {
        Mode mode;
        const Line *line;       /* The one that decided, or NULL. */
        const Line *overridden; /* A line of an earlier file that asks for more, or NULL. */
        bool invalid; /* Its value means nothing. The mode is MODE_YES then, so that the start is refused. */
} OptIn;

void opt_in_parse(const UnitText *text, OptIn *ret);

/* What the deciding line does to the overridden one, of which there must be one. */
char *opt_in_describe_override(const OptIn *opt_in);

/* Whether a start without a FAIL should log its summary alone. */
bool opt_in_logs_summary(const UnitText *text);

/* If the line seems meant as one of our settings but is not read as one, says why. Otherwise NULL. */
const char *opt_in_line_mistake(const Line *line);

/* Whether the line is one of our settings, or seems meant as one. */
bool line_is_ours(const Line *line);

/* Whether a file could hold one of our settings, however misspelt. Much cheaper than parsing it. */
bool opt_in_is_mentioned(const char *data, size_t size);
