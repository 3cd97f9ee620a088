/* SPDX-License-Identifier: MIT */

/* Cuts Exec*= lines at bare semicolons, and takes the prefixes off each program. */

#include "commands.h"
#include "generator/lib/basic/words.h"

static void begin_command(Commands *commands, const Line *line, const char *start, const char *first_word) {
        _cleanup_free_ char *prefixes = xstrndup(first_word, strspn(first_word, "@-:+!|"));
        Command command = { .line = line,
                            .dash = strchr(prefixes, '-') ? strchr(start, '-') : NULL,
                            .prefix = strchr(prefixes, '+')                         ? PREFIX_PLUS :
                                    strchr(prefixes, '!') != strrchr(prefixes, '!') ? PREFIX_TWO_BANGS :
                                    strchr(prefixes, '!')                           ? PREFIX_BANG :
                                                                                      0 };

        strv_add(&command.words, first_word + strlen(prefixes));
        ARRAY_APPEND(commands->items, commands->n, command);
}

static void add_line(Commands *commands, const Line *line) {
        const char *rest = line->value;

        for (bool begun = false; rest;) {
                _cleanup_free_ char *word = NULL;

                /* A semicolon in quotes or after a backslash is an argument, and ends no command. */
                bool bare = rest[0] == ';';
                const char *start = rest;

                if (next_word(&rest, WHITESPACE, WORD_UNQUOTE, &word) <= 0)
                        return;

                if (streq(word, ";") && (bare || !begun))
                        begun = false;
                else if (begun)
                        strv_consume(&commands->items[commands->n - 1].words, TAKE(word));
                else {
                        begin_command(commands, line, start, word);
                        begun = true;
                }
        }
}

void commands_parse(const UnitText *text, const char *key, Commands *commands) {
        FOREACH_LINE(line, text) {
                if (!streq(line->key, key) || !line_is_in(line, unit_text_section(text)))
                        continue;

                if (isempty(line->value)) {
                        commands_done(commands);
                        commands->was_reset = true;
                }
                add_line(commands, line);
        }
}

void commands_done(Commands *commands) {
        FOREACH_COMMAND(command, commands)
        strv_done(&command->words);
        free(TAKE(*commands).items);
}

const Line *find_prefixed_command(const UnitText *text, const char *key, CommandPrefix wanted) {
        _cleanup_(commands_done) Commands commands = { 0 };
        const Line *found = NULL;

        commands_parse(text, key, &commands);
        FOREACH_COMMAND(command, &commands)
        if (command->prefix & wanted)
                found = command->line;
        return found;
}
