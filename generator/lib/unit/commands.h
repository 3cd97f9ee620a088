/* SPDX-License-Identifier: MIT */

/* The commands of ExecStart= and its like. */

#pragma once

#include "unit-file.h"

typedef enum CommandPrefix {
        PREFIX_PLUS = 1 << 0,
        PREFIX_BANG = 1 << 1,
        PREFIX_TWO_BANGS = 1 << 2, /* does nothing on a kernel with ambient capabilities */
} CommandPrefix;

typedef struct Command {
        const Line *line;
        CommandPrefix prefix;
        const char *dash; /* Its prefix "-" in the line's value, or NULL. */
        Strv words;       /* The program, without prefixes, and its arguments. */
} Command;

typedef struct Commands {
        Command *items;
        size_t n;
        bool was_reset;
} Commands;

#define FOREACH_COMMAND(command, commands) FOREACH_ARRAY(command, (commands)->items, (commands)->n)

/* The commands of an Exec*= key since its last reset. A line may have several. */
void commands_parse(const UnitText *text, const char *key, Commands *commands);
void commands_done(Commands *commands);

/* The last line of an Exec*= key that has a command with one of these prefixes, or NULL. */
const Line *find_prefixed_command(const UnitText *text, const char *key, CommandPrefix wanted);
