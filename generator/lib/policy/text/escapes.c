/* SPDX-License-Identifier: MIT */

/* Judges the prefixes "+" and "!", PermissionsStartOnly= and RootDirectoryStartOnly=. */

#include "escapes.h"
#include "generator/lib/unit/commands.h"

static const Directive permissions_start_only = { .key = "PermissionsStartOnly",
                                                  .name = "permissions_start_only" };
static const Directive root_directory_start_only = { .key = "RootDirectoryStartOnly",
                                                     .name = "root_directory_start_only" };

/* Stands for a setting that is loaded, but whose file has changed since. */
static const Line unwritten = { .path = "loaded from an earlier version of the unit" };

static Prefixed find_written(const Lint *lint, const char *key, CommandPrefix prefix) {
        _cleanup_(commands_done) Commands commands = { 0 };
        Prefixed found = { 0 };

        commands_parse(lint->text, key, &commands);
        FOREACH_COMMAND(command, &commands)
        if (command->prefix == prefix) {
                found.line = command->line;
                found.n++;
        }

        found.all = found.n > 0 && found.n == commands.n && (commands.was_reset || !lint->is_partial);
        return found;
}

static Prefixed find_start_commands(const Lint *lint, CommandPrefix prefix) {
        Prefixed written = find_written(lint, "ExecStart", prefix);
        const LoadedFacts *loaded = lint->unit.loaded;

        if (!lint->commands_are_loaded)
                return written;

        size_t n = prefix == PREFIX_PLUS ? loaded->n_with_plus : loaded->n_with_bang;
        if (n == 0)
                return (Prefixed){ 0 };
        return (Prefixed){ .line = written.line ?: &unwritten,
                           .n = n,
                           .all = n == loaded->n_start_commands };
}

static const Line *find_switch(const Lint *lint, const Directive *d) {
        const Line *line = unit_text_last_boolean(lint->text, d->key),
                   *last = unit_text_last(lint->text, d->key);

        /* It is no restriction, so its loss is no FAIL. */
        if (last != line && !(lint->unit.has_placeholders && text_has_placeholder(last->value)))
                lint_add(lint, STATUS_WARN, CODE_REJECTED_VALUE, d, last,
                         xstrdup("Write yes or no, without quotes."),
                         "systemd rejects \"%.*s\", and drops it", (int) last->own_length, last->value);

        if (!lint->commands_are_loaded)
                return line && parse_boolean(line->value) > 0 ? line : NULL;

        bool on = d == &permissions_start_only ? lint->unit.loaded->permissions_start_only :
                                                 lint->unit.loaded->root_directory_start_only;
        return on ? line ?: &unwritten : NULL;
}

void lint_find_escapes(const Lint *lint, const Sandbox *s, Escapes *ret) {
        *ret = (Escapes){
                .plus = find_start_commands(lint, PREFIX_PLUS),
                .bang = find_start_commands(lint, PREFIX_BANG),
                .permissions_start_only = find_switch(lint, &permissions_start_only),
        };

        const Line *line = find_switch(lint, &root_directory_start_only);
        if (!line || !sandbox_has_root(s))
                return;

        ret->root_directory_start_only = line;
        lint_add(lint, STATUS_WARN, CODE_ROOT_FOR_START_ONLY, &root_directory_start_only, line,
                 xstrdup(codes[CODE_ROOT_FOR_START_ONLY].fix),
                 "every command but ExecStart=, and so the probe, runs on the host's root");
}

void lint_private_pids(const Lint *lint, const Sandbox *s) {
        const Directive *d = directives + DIRECTIVE_private_pids;
        const Line *line = unit_text_last(lint->text, d->key);

        if (s->private_pids.on && !s->private_pids.escaped && s->version >= 258)
                lint_add(lint, STATUS_INFO, CODE_NOT_VERIFIED, d, line ?: &unwritten, NULL,
                         "not verified at a start: this systemd gives only ExecStart= the PID namespace");
}

bool lint_directive_is_escaped(const Lint *lint, const Escapes *e, const Directive *d) {
        /* Where no probe runs, nothing is verified anyway. */
        Status unverified = lint->written ? STATUS_WARN : STATUS_INFO;

        if (e->plus.all && directive_is_lifted_by_plus(d))
                lint_add(lint, STATUS_FAIL, CODE_PRIVILEGED_START, d, e->plus.line, NULL,
                         "ExecStart= has the + prefix, so it runs without %s=", d->key);
        else if (e->bang.all &&
                 STR_IN_SET(d->key, "User", "Group", "SupplementaryGroups", "DynamicUser", "ProtectProc",
                            "LimitNPROC"))
                lint_add(lint, STATUS_WARN, CODE_STARTS_AS_ROOT, d, e->bang.line,
                         xstrdup("Remove the ! unless the program drops root itself."),
                         "ExecStart= has the ! prefix, so it starts as root, and %s= rests on the program",
                         d->key);
        else if (e->permissions_start_only && directive_is_lifted_by_plus(d))
                lint_add(lint, unverified, CODE_NOT_VERIFIED, d, e->permissions_start_only, NULL,
                         "not verified: PermissionsStartOnly= keeps the probe out of the sandbox");
        else if (e->root_directory_start_only && d->mechanism == BY_MOUNT)
                lint_add(lint, unverified, CODE_NOT_VERIFIED, d, e->root_directory_start_only, NULL,
                         "not verified: RootDirectoryStartOnly= keeps the probe out of the root");
        else
                return false;
        return true;
}

static void report_commands(const Lint *lint, Code code, const char *key, Prefixed found, char prefix,
                            const char *how) {
        _cleanup_free_ char *more = found.n > 1 ? xformat(", and %zu before it,", found.n - 1) : xstrdup("");

        if (found.n > 0)
                lint_add(lint, STATUS_WARN, code, &(Directive){ .key = key, .name = "privileged_command" },
                         found.line, NULL, "the %c prefix runs this command%s %s", prefix, more, how);
}

void lint_privileged_commands(const Lint *lint, const Escapes *e) {
        if (e->permissions_start_only)
                lint_add(lint, STATUS_WARN, CODE_PERMISSIONS_FOR_START_ONLY, &permissions_start_only,
                         e->permissions_start_only, xstrdup(codes[CODE_PERMISSIONS_FOR_START_ONLY].fix),
                         "every command but ExecStart=, and so the probe, runs outside the sandbox");

        if (!e->plus.all)
                report_commands(lint, CODE_PRIVILEGED_COMMAND, "ExecStart", e->plus, '+',
                                "outside the sandbox");
        if (!e->bang.all)
                report_commands(lint, CODE_STARTS_AS_ROOT, "ExecStart", e->bang, '!', "as root");

        FOREACH_STRING(key, "ExecCondition", "ExecStartPre", "ExecStartPost", "ExecReload", "ExecStop",
                       "ExecStopPost")
                report_commands(lint, CODE_PRIVILEGED_COMMAND, key, find_written(lint, key, PREFIX_PLUS),
                                '+', "outside the sandbox");
}
