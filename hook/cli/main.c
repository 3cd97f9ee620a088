/* SPDX-License-Identifier: MIT */

/* The command line: tries a unit's sandbox before the gate does, and reviews what the gate found. */

#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "generator/gate/layout.h"
#include "generator/unit/numbers.h"
#include "hook/cli/output/result.h"
#include "hook/cli/review/boots.h"
#include "verbs.h"

#define EXEC_CHECK_SECONDS 5
#define EXEC_CHECK_SECONDS_MAX 86400

#define usage_error(format, ...) \
        log_error_errno(EINVAL, format " See \"" PROGRAM_NAME " --help\".", ##__VA_ARGS__)

typedef struct Verb {
        const char *name;
        ExitStatus (*run)(const Options *options);
        const char *options; /* besides those of all verbs */
        const char *operand; /* NULL if it needs none */
} Verb;

#define COMMON_OPTIONS "user system no-pager"

static const Verb verbs[] = {
        { "check", verb_check, "all thorough unit dry-run exec-check exec-check-timeout socket-unit json",
          "a unit, a file or --all" },
        { "lint", verb_lint, "unit socket-unit json", "a file" },
        { "status", verb_status, "boot json", NULL },
        { "enable", verb_enable, "warn force thorough", "a unit" },
        { "disable", verb_disable, "", "a unit" },
};

static void help(void) {
        puts(PROGRAM_NAME " [OPTIONS...] COMMAND ...\n"
                          "\n"
                          "Check that the sandbox a service declares is the one it gets.\n"
                          "\n"
                          "Commands:\n"
                          "  check UNIT|FILE...    Run the probe in a temporary copy of the sandbox\n"
                          "  check --all           Do so for every running service that has a sandbox\n"
                          "  lint FILE...          Show the static findings; needs no root or systemd\n"
                          "  status [UNIT...]      Show the verdicts of the last starts\n"
                          "  enable UNIT...        Check, then refuse every start that has a FAIL\n"
                          "  disable UNIT...       Stop checking at every start\n"
                          "\n"
                          "Options:\n"
                          "  -h --help             Show this help\n"
                          "     --version          Show the version\n"
                          "     --user             Act on the user's services\n"
                          "     --json             Print JSON (check, lint, status)\n"
                          "     --thorough         Try every denied system call, not a sample\n"
                          "     --unit FILE        The same as \"check FILE\"\n"
                          "     --socket-unit FILE Also check this socket unit statically\n"
                          "     --dry-run          Start nothing; show the static findings and a\n"
                          "                        systemd-run command with the same sandbox\n"
                          "     --exec-check       Also start the real ExecStart=, with its side effects\n"
                          "     --exec-check-timeout SECONDS\n"
                          "                        How long to watch it (default: 5)\n"
                          "  -b --boot [ID|OFFSET] Show another boot, such as -1 (status)\n"
                          "     --warn             Only log, and never refuse a start (enable)\n"
                          "  -f --force            Enable without checking first\n"
                          "\n"
                          "Examples:\n"
                          "  " PROGRAM_NAME " check --all\n"
                          "  " PROGRAM_NAME " check systemd-resolved\n"
                          "  " PROGRAM_NAME " enable --warn systemd-resolved\n"
                          "  " PROGRAM_NAME " lint ./*.service\n"
                          "\n"
                          "Exit status: 0 no FAIL, 1 a FAIL, 2 could not check.\n"
                          "See " PROGRAM_NAME "(1) for details.");
}

enum {
        ARG_VERSION = 0x100,
        ARG_USER,
        ARG_SYSTEM,
        ARG_NO_PAGER,
        ARG_JSON,
        ARG_THOROUGH,
        ARG_UNIT,
        ARG_SOCKET_UNIT,
        ARG_DRY_RUN,
        ARG_EXEC_CHECK,
        ARG_EXEC_CHECK_TIMEOUT,
        ARG_WARN,
};

static const struct option long_options[] = {
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, ARG_VERSION },
        { "user", no_argument, NULL, ARG_USER },
        { "system", no_argument, NULL, ARG_SYSTEM },
        { "no-pager", no_argument, NULL, ARG_NO_PAGER },
        { "json", no_argument, NULL, ARG_JSON },
        { "all", no_argument, NULL, 'a' },
        { "thorough", no_argument, NULL, ARG_THOROUGH },
        { "unit", required_argument, NULL, ARG_UNIT },
        { "socket-unit", required_argument, NULL, ARG_SOCKET_UNIT },
        { "dry-run", no_argument, NULL, ARG_DRY_RUN },
        { "exec-check", no_argument, NULL, ARG_EXEC_CHECK },
        { "exec-check-timeout", required_argument, NULL, ARG_EXEC_CHECK_TIMEOUT },
        { "boot", optional_argument, NULL, 'b' },
        { "warn", no_argument, NULL, ARG_WARN },
        { "force", no_argument, NULL, 'f' },
        { 0 },
};

typedef struct CommandLine {
        Options options;
        Strv given; /* the long names of the options */
        const Verb *verb;
} CommandLine;

static void command_line_done(CommandLine *c) {
        strv_done(&c->options.operands);
        strv_done(&c->options.socket_units);
        strv_done(&c->given);
}

static int parse_timeout(const char *text, unsigned *ret) {
        uint64_t usec;

        if (!parse_duration(text, USEC_PER_SEC, &usec) || usec == 0 ||
            usec > EXEC_CHECK_SECONDS_MAX * USEC_PER_SEC)
                return usage_error("--exec-check-timeout takes 1 to %d seconds, not \"%s\".",
                                   EXEC_CHECK_SECONDS_MAX, text);

        *ret = (unsigned) ((usec + USEC_PER_SEC - 1) / USEC_PER_SEC);
        return 0;
}

static int parse_boot(char **argv, const char **ret) {
        /* As with journalctl, the value may be the next word. */
        if (!optarg && argv[optind] && boot_is_valid(argv[optind]))
                optarg = argv[optind++];
        if (optarg && !boot_is_valid(optarg))
                return usage_error("--boot takes a boot ID or an offset such as -1, not \"%s\".", optarg);

        *ret = optarg && !streq(optarg, "0") ? optarg : NULL;
        return 0;
}

static int parse_option(int option, char **argv, Options *o) {
        switch (option) {
        case ARG_USER:
        case ARG_SYSTEM:
                o->scope = option == ARG_USER ? SCOPE_USER : SCOPE_SYSTEM;
                break;
        case ARG_NO_PAGER: /* There is none, but fingers and scripts are used to saying so. */
                break;
        case ARG_JSON:
                o->output = OUTPUT_JSON;
                break;
        case 'a':
                o->all = true;
                break;
        case ARG_THOROUGH:
                o->thorough = true;
                break;
        case ARG_UNIT:
                strv_add(&o->operands, optarg);
                break;
        case ARG_SOCKET_UNIT:
                strv_add(&o->socket_units, optarg);
                break;
        case ARG_DRY_RUN:
                o->dry_run = true;
                break;
        case ARG_EXEC_CHECK:
                o->exec_check = true;
                break;
        case ARG_EXEC_CHECK_TIMEOUT:
                return parse_timeout(optarg, &o->exec_check_seconds);
        case 'b':
                return parse_boot(argv, &o->boot);
        case ARG_WARN:
                o->warn = true;
                break;
        case 'f':
                o->force = true;
                break;
        case ':':
                return usage_error("%s needs a value.", argv[optind - 1]);
        default:
                if (optopt > 0 && optopt < ARG_VERSION)
                        return usage_error("There is no option -%c.", optopt);
                return usage_error("There is no option %s.", argv[optind - 1]);
        }
        return 0;
}

static int choose_verb(char **words, CommandLine *c) {
        Options *o = &c->options;

        FOREACH_ELEMENT(verb, verbs)
                if (*words && streq(*words, verb->name))
                        c->verb = verb;

        if (c->verb)
                words++;
        else if (o->operands.n > 0 || o->socket_units.n > 0 || o->dry_run || o->exec_check || o->all)
                c->verb = &verbs[0];
        else if (*words)
                return usage_error(
                        "There is no command \"%s\". For a unit of that name, put \"check\" before it.",
                        *words);
        else
                return usage_error("Name a command. A good first one is \"" PROGRAM_NAME " check --all\".");

        for (; *words; words++)
                strv_add(&o->operands, *words);
        return 0;
}

static int verify(const CommandLine *c) {
        const Options *o = &c->options;

        STRV_FOREACH(name, &c->given)
                if (!word_in(*name, COMMON_OPTIONS) && !word_in(*name, c->verb->options))
                        return usage_error("--%s does not go with \"%s\".", *name, c->verb->name);

        if (o->all && (o->operands.n > 0 || o->dry_run || o->exec_check))
                return usage_error("--all goes with no unit, and with neither --dry-run nor --exec-check.");
        if (c->verb->operand && !o->all && o->operands.n == 0 && o->socket_units.n == 0)
                return usage_error("\"%s\" needs %s.", c->verb->name, c->verb->operand);
        if (o->dry_run && o->exec_check)
                log_warning("--dry-run starts nothing, so --exec-check is skipped.");
        return 0;
}

/* 0 if there is nothing left to do. */
static int parse_argv(int argc, char **argv, CommandLine *c) {
        int option, r;

        while ((option = getopt_long(argc, argv, ":hab::f", long_options, NULL)) >= 0) {
                if (option == 'h' || option == ARG_VERSION) {
                        if (option == 'h')
                                help();
                        else
                                puts(PROGRAM_NAME " " VERSION);
                        return 0;
                }

                r = parse_option(option, argv, &c->options);
                if (r < 0)
                        return r;

                FOREACH_ELEMENT(known, long_options)
                        if (known->val == option)
                                strv_add(&c->given, known->name);
        }

        r = choose_verb(argv + optind, c);
        if (r >= 0)
                r = verify(c);
        return r < 0 ? r : 1;
}

int main(int argc, char **argv) {
        _cleanup_(command_line_done) CommandLine c = { .options.exec_check_seconds = EXEC_CHECK_SECONDS };

        log_set_target(result_log_target);
        umask(0022);

        int r = parse_argv(argc, argv, &c);
        ExitStatus status = r < 0 ? EXIT_CANNOT_CHECK : r == 0 ? EXIT_NO_FAIL : c.verb->run(&c.options);

        if (fflush(stdout) != 0 || ferror(stdout)) {
                log_error("Cannot write to standard output.");
                return EXIT_CANNOT_CHECK;
        }
        return (int) status;
}
