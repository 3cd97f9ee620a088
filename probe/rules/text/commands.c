/* SPDX-License-Identifier: MIT */

/* Commands that do not run in the sandbox which the probe sees. */

#include "lint.h"

static const Directive permissions_start_only = { .key = "PermissionsStartOnly",
                                                  .name = "permissions_start_only" };
static const Directive root_directory_start_only = { .key = "RootDirectoryStartOnly",
                                                     .name = "root_directory_start_only" };

/* Stands for a setting that is loaded, but whose file has changed since. */
static const Line unwritten = { .path = "loaded from an earlier version of the unit" };

static bool command_has_prefix(const char *value, CommandPrefix wanted) {
        _cleanup_(strv_done) Strv words = { 0 };

        (void) strv_split_words(&words, value);
        for (size_t i = 0; i < words.n; i++) {
                _cleanup_free_ char *prefixes = xstrndup(words.items[i], strspn(words.items[i], "@-:+!|"));

                if (i > 0 && !streq(words.items[i - 1], ";"))
                        continue;
                if ((strchr(prefixes, '+') && (wanted & PREFIX_PLUS)) ||
                    (strchr(prefixes, '!') &&
                     (wanted & (strstr(prefixes, "!!") ? PREFIX_TWO_BANGS : PREFIX_BANG))))
                        return true;
        }
        return false;
}

const Line *find_prefixed_command(const UnitText *text, const char *key, CommandPrefix wanted) {
        const Line *found = NULL;

        FOREACH_LINE(line, text) {
                if (!streq(line->key, key) || !line_is_in(line, "Service"))
                        continue;

                if (isempty(line->value))
                        found = NULL;
                else if (command_has_prefix(line->value, wanted))
                        found = line;
        }
        return found;
}

static const Line *find_start_command(const Lint *lint, CommandPrefix prefix, const char *flag) {
        const Line *line = find_prefixed_command(lint->text, "ExecStart", prefix);

        if (!lint->commands_are_loaded)
                return line;

        FOREACH_ROW(command, table_record(lint->loaded, "ExecStart"))
                if (word_in(flag, strv_get(command, 0)))
                        return line && !strv_contains(&lint->edited, line->path) ? line : &unwritten;
        return NULL;
}

static const Line *find_switch(const Lint *lint, const char *key) {
        const Line *line = unit_text_last(lint->text, key);

        if (!lint->commands_are_loaded)
                return line && parse_boolean(line->value) > 0 ? line : NULL;
        if (!table_is(lint->loaded, key, "yes"))
                return NULL;
        return line && !strv_contains(&lint->edited, line->path) ? line : &unwritten;
}

void lint_find_escapes(const Lint *lint, Escapes *ret) {
        *ret = (Escapes){
                .plus = find_start_command(lint, PREFIX_PLUS, "privileged"),
                .bang = find_start_command(lint, PREFIX_BANG, "no-setuid"),
                .permissions_start_only = find_switch(lint, permissions_start_only.key),
                .root_directory_start_only = find_switch(lint, root_directory_start_only.key),
        };
}

static bool has_root(const Lint *lint) {
        return !isempty(unit_text_value(lint->text, "RootDirectory")) ||
                !isempty(unit_text_value(lint->text, "RootImage"));
}

bool lint_directive_is_escaped(const Lint *lint, const Escapes *e, const Directive *d) {
        if (e->plus && directive_is_lifted_by_plus(d))
                lint_add(lint, STATUS_FAIL, d, e->plus,
                         xstrdup("Remove the +, or move the privileged step to ExecStartPre=+."),
                         "ExecStart= has the + prefix, so it runs without %s=", d->key);
        else if (e->bang &&
                 STR_IN_SET(d->key, "User", "Group", "SupplementaryGroups", "DynamicUser", "ProtectProc",
                            "LimitNPROC"))
                lint_add(lint, STATUS_WARN, d, e->bang,
                         xstrdup("Remove the ! unless the program drops root itself."),
                         "ExecStart= has the ! prefix, so it starts as root, and %s= rests on the program",
                         d->key);
        else if (e->permissions_start_only && directive_is_lifted_by_plus(d))
                lint_add(lint, STATUS_WARN, d, e->permissions_start_only, NULL,
                         "not verified: PermissionsStartOnly= keeps the probe out of the sandbox");
        else if (e->root_directory_start_only && d->mechanism == BY_MOUNT && has_root(lint))
                lint_add(lint, STATUS_WARN, d, e->root_directory_start_only, NULL,
                         "not verified: RootDirectoryStartOnly= keeps the probe out of the root");
        else
                return false;
        return true;
}

void lint_other_commands(const Lint *lint, const Escapes *e, bool any_lifted) {
        if (e->root_directory_start_only && has_root(lint))
                lint_add(lint, STATUS_FAIL, &root_directory_start_only, e->root_directory_start_only,
                         xstrdup("Remove it, and move the steps that need the host to a unit of their own."),
                         "every command but ExecStart=, and so the probe, runs on the host's root");

        if (!any_lifted)
                return;

        if (e->permissions_start_only)
                lint_add(lint, STATUS_FAIL, &permissions_start_only, e->permissions_start_only,
                         xstrdup("Remove it, and give the + prefix to the commands that need privileges."),
                         "every command but ExecStart=, and so the probe, runs outside the sandbox");

        FOREACH_STRING(key, "ExecCondition", "ExecStartPre", "ExecStartPost", "ExecReload", "ExecStop",
                       "ExecStopPost") {
                const Line *line = find_prefixed_command(lint->text, key, PREFIX_PLUS);

                if (line)
                        lint_add(lint, STATUS_WARN, &(Directive){ .key = key, .name = "privileged_command" },
                                 line, NULL, "the + prefix runs this command outside the sandbox");
        }
}
