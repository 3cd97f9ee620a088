/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/opt-in.h"
#include "generator/model/directives.h"
#include "probe/finding/report.h"

/* The findings that need no sandbox: what systemd dropped, what undoes what, and what runs outside. */
typedef struct Lint {
        const UnitText *text;
        const Table *loaded;      /* NULL without a manager */
        bool commands_are_loaded; /* ExecStart= and the *StartOnly= settings in it are the unit's own */
        unsigned version;         /* of systemd */
        Strv edited;              /* files that say something else than the manager loaded */
        Report *report;
        Table *promises; /* Gets the directives that are on, and that the probe can speak for. */
} Lint;

void lint_unit(const Lint *lint);

/* Adds "SEEN (file:line). FIX" under a directive. In an edited file a FAIL is only a WARN, because the
 * manager has not loaded that line. Takes the fix over, which may be NULL. */
void lint_add(const Lint *lint, Status status, const Directive *d, const Line *line, char *fix,
              const char *format, ...) _printf_(6, 7);

/* Whether the manager, or for want of one the version, knows the key. */
bool lint_knows_key(const Lint *lint, const Directive *d);

/* Whether systemd reads this line as an assignment to the directive. */
bool line_sets_directive(const Line *line, const Directive *d);

/* Whether what a dropped line (or one item of it) was meant to do is done, or undone, by a good line. */
bool lint_is_superseded(const Lint *lint, const Directive *d, const Line *line, const char *item);

/* misplaced.c: lines that never reach a directive's parser. */
void lint_misplaced_lines(const Lint *lint);

/* The lines that make up a directive's value: those since the last reset that systemd took, at least in
 * part. */
typedef struct Declaration {
        const Line **lines;
        size_t n_lines;
        const Line *last; /* even if it is a reset. NULL if the directive is not written. */
        bool on;          /* as far as the text tells */
        bool surely_on;   /* The manager has to show it as on. */
} Declaration;

/* declaration.c */
void lint_declaration(const Lint *lint, const Directive *d, Declaration *ret);
void declaration_done(Declaration *declaration);

/* commands.c */
typedef enum CommandPrefix {
        PREFIX_PLUS = 1 << 0,
        PREFIX_BANG = 1 << 1,
        PREFIX_TWO_BANGS = 1 << 2, /* does nothing on a kernel with ambient capabilities */
} CommandPrefix;

/* The last line of an Exec*= key that has a command with one of these prefixes, or NULL. */
const Line *find_prefixed_command(const UnitText *text, const char *key, CommandPrefix wanted);

typedef struct Escapes {
        const Line *plus, *bang, *permissions_start_only, *root_directory_start_only;
} Escapes;

void lint_find_escapes(const Lint *lint, Escapes *ret);

/* If the probe and ExecStart= differ in this directive, says so and returns true. */
bool lint_directive_is_escaped(const Lint *lint, const Escapes *escapes, const Directive *d);
void lint_other_commands(const Lint *lint, const Escapes *escapes, bool any_lifted);
