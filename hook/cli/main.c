/* SPDX-License-Identifier: MIT */

/* The command line: tries a unit's sandbox before the gate does, and reviews what the gate found. */

#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/numbers.h"
#include "hook/cli/output/result.h"
#include "hook/journal/boots.h"
#include "verbs.h"

#define EXEC_CHECK_SECONDS 5
#define EXEC_CHECK_SECONDS_MAX 86400
#define DURATION_SECONDS_MAX (30 * 86400)
#define SYSTEMD_VERSION_MIN 200
#define SYSTEMD_VERSION_MAX 999

#define usage_error(format, ...) \
        log_error_errno(EINVAL, format " See \"" PROGRAM_NAME " --help\".", ##__VA_ARGS__)

typedef struct Verb {
        const char *name;
        ExitStatus (*run)(const Options *options);
        const char *options; /* besides those of all verbs */
        const char *outputs;
        const char *operand; /* NULL if it needs none */
        bool takes_command;  /* after "--", and then only one unit */
} Verb;

#define COMMON_OPTIONS "user system no-pager"

static const Verb verbs[] = {
        { .name = "check",
          .run = verb_check,
          .options = "all thorough unit dry-run exec-check exec-check-timeout socket-unit require "
                     "fail-on-warn json output",
          .outputs = "text json sarif",
          .operand = "a unit, a file or --all" },
        { .name = "inspect",
          .run = verb_inspect,
          .options = "all read-filters journal require fail-on-warn json output",
          .outputs = "text json prometheus",
          .operand = "a unit or --all" },
        { .name = "diagnose",
          .run = verb_diagnose,
          .options = "restart duration machine fail-on-warn json output",
          .outputs = "text json",
          .operand = "a unit",
          .takes_command = true },
        { .name = "harden",
          .run = verb_harden,
          .options = "apply revert duration json output",
          .outputs = "text json",
          .operand = "a unit",
          .takes_command = true },
        { .name = "lint",
          .run = verb_lint,
          .options = "unit socket-unit require root systemd-version fail-on-warn json output",
          .outputs = "text json sarif",
          .operand = "a file, a directory or --root" },
        { .name = "status",
          .run = verb_status,
          .options = "boot json output",
          .outputs = "text json prometheus" },
        { .name = "enable",
          .run = verb_enable,
          .options = "warn pin force thorough dry-run json output",
          .outputs = "text json",
          .operand = "a unit" },
        { .name = "disable",
          .run = verb_disable,
          .options = "dry-run json output",
          .outputs = "text json",
          .operand = "a unit" },
        { .name = "explain", .run = verb_explain, .options = "", .outputs = "text" },
};

static const char *const output_names[] = {
        [OUTPUT_TEXT] = "text",
        [OUTPUT_JSON] = "json",
        [OUTPUT_SARIF] = "sarif",
        [OUTPUT_PROMETHEUS] = "prometheus",
};

static void help(void) {
        puts(PROGRAM_NAME " [OPTIONS...] COMMAND ...\n"
                          "\n"
                          "Check that the sandbox a service declares is the one it gets.\n"
                          "\n"
                          "Commands:\n"
                          "  inspect UNIT...       Judge a running service against what its unit says now\n"
                          "  inspect --all         Do so for all, and list those without a sandbox\n"
                          "  check UNIT|FILE...    Run the probe in a temporary copy of the sandbox\n"
                          "  check --all           Do so for every running service that has a sandbox\n"
                          "  diagnose UNIT [-- COMMAND...]\n"
                          "                        Watch a service, name the line that breaks it, and\n"
                          "                        suggest the smallest fix\n"
                          "  harden UNIT [-- COMMAND...]\n"
                          "                        Watch a service, and write the tightest sandbox that\n"
                          "                        it can bear\n"
                          "  lint FILE|DIR...      Show the static findings; needs no root or systemd\n"
                          "  status [UNIT...]      Show the verdicts of the last starts\n"
                          "  enable UNIT...        Check, then refuse every start that has a FAIL\n"
                          "  disable UNIT...       Stop checking at every start\n"
                          "  explain [CODE...]     Explain the code of a finding, or list all codes\n"
                          "\n"
                          "Options:\n"
                          "  -h --help             Show this help\n"
                          "     --version          Show the version\n"
                          "     --user             Act on the user's services\n"
                          "     --output FORMAT    Print text, json, sarif (check, lint) or\n"
                          "                        prometheus (inspect, status)\n"
                          "     --json             The same as --output=json\n"
                          "     --require LIST     Judge as if the unit had X-SandboxCheckRequire=LIST\n"
                          "     --fail-on-warn     Exit with 1 on a WARN too\n"
                          "     --root DIR         Read the units of this image (lint)\n"
                          "     --systemd-version N\n"
                          "                        Read units as this version of systemd does (lint)\n"
                          "     --read-filters     Also read and run the seccomp filters (inspect). This\n"
                          "                        stops each process for a moment, which can make a\n"
                          "                        blocked call return EINTR\n"
                          "     --journal          Log the findings that have changed (inspect)\n"
                          "     --thorough         Try every denied system call, not a sample\n"
                          "     --unit FILE        The same as \"check FILE\"\n"
                          "     --socket-unit FILE Also check this socket unit statically\n"
                          "     --dry-run          Start nothing; show the static findings and a\n"
                          "                        systemd-run command with the same sandbox (check),\n"
                          "                        or show what would change (enable, disable)\n"
                          "     --exec-check       Also start the real ExecStart=, with its side effects\n"
                          "     --exec-check-timeout SECONDS\n"
                          "                        How long to watch it (default: 5)\n"
                          "     --restart          Restart the service, and prove the fix in a trial that\n"
                          "                        is undone afterwards (diagnose)\n"
                          "     --duration SECONDS How long to watch (diagnose, harden)\n"
                          "     --apply            Restart the service, prove the sandbox, and install it\n"
                          "                        with the gate and the watcher (harden)\n"
                          "     --revert           Undo that (harden)\n"
                          "  -M --machine USER@    Whose service it is (diagnose --user)\n"
                          "  -b --boot [ID|OFFSET] Show another boot, such as -1 (status)\n"
                          "     --warn             Only log, and never refuse a start (enable)\n"
                          "     --pin              Also refuse a sandbox that is looser than now (enable)\n"
                          "  -f --force            Enable without checking first\n"
                          "\n"
                          "Examples:\n"
                          "  " PROGRAM_NAME " inspect --all\n"
                          "  " PROGRAM_NAME " check systemd-resolved\n"
                          "  " PROGRAM_NAME " enable --warn systemd-resolved\n"
                          "  " PROGRAM_NAME " harden --apply nginx -- curl -sf localhost\n"
                          "  " PROGRAM_NAME " diagnose --restart nginx -- curl -sf localhost\n"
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
        ARG_PIN,
        ARG_OUTPUT,
        ARG_REQUIRE,
        ARG_ROOT,
        ARG_SYSTEMD_VERSION,
        ARG_FAIL_ON_WARN,
        ARG_READ_FILTERS,
        ARG_JOURNAL,
        ARG_RESTART,
        ARG_DURATION,
        ARG_APPLY,
        ARG_REVERT,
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
        { "pin", no_argument, NULL, ARG_PIN },
        { "force", no_argument, NULL, 'f' },
        { "output", required_argument, NULL, ARG_OUTPUT },
        { "require", required_argument, NULL, ARG_REQUIRE },
        { "root", required_argument, NULL, ARG_ROOT },
        { "systemd-version", required_argument, NULL, ARG_SYSTEMD_VERSION },
        { "fail-on-warn", no_argument, NULL, ARG_FAIL_ON_WARN },
        { "read-filters", no_argument, NULL, ARG_READ_FILTERS },
        { "journal", no_argument, NULL, ARG_JOURNAL },
        { "restart", no_argument, NULL, ARG_RESTART },
        { "duration", required_argument, NULL, ARG_DURATION },
        { "apply", no_argument, NULL, ARG_APPLY },
        { "revert", no_argument, NULL, ARG_REVERT },
        { "machine", required_argument, NULL, 'M' },
        { 0 },
};

typedef struct CommandLine {
        Options options;
        Strv given; /* the long names of the options */
        const Verb *verb;
        char **after_dashes; /* the words after "--", or NULL */
} CommandLine;

static void command_line_done(CommandLine *c) {
        strv_done(&c->options.operands);
        strv_done(&c->options.socket_units);
        strv_done(&c->options.require);
        strv_done(&c->given);
}

static int parse_seconds(const char *option, const char *text, unsigned max, unsigned *ret) {
        uint64_t usec;

        if (!parse_duration(text, USEC_PER_SEC, &usec) || usec == 0 || usec > max * USEC_PER_SEC)
                return usage_error("%s takes 1 to %u seconds, not \"%s\".", option, max, text);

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

static int parse_output(const char *text, Output *ret) {
        for (Output output = 0; output < ELEMENTSOF(output_names); output++)
                if (streq(text, output_names[output])) {
                        *ret = output;
                        return 0;
                }
        return usage_error("--output takes text, json, sarif or prometheus, not \"%s\".", text);
}

static int parse_systemd_version(const char *text, unsigned *ret) {
        uint64_t version;

        if (parse_u64(text, 10, &version) < 0 || version < SYSTEMD_VERSION_MIN ||
            version > SYSTEMD_VERSION_MAX)
                return usage_error("--systemd-version takes a number such as 257, not \"%s\".", text);

        *ret = (unsigned) version;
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
                return parse_seconds("--exec-check-timeout", optarg, EXEC_CHECK_SECONDS_MAX,
                                     &o->exec_check_seconds);
        case ARG_DURATION:
                return parse_seconds("--duration", optarg, DURATION_SECONDS_MAX, &o->duration_seconds);
        case ARG_RESTART:
                o->restart = true;
                break;
        case ARG_APPLY:
                o->apply = true;
                break;
        case ARG_REVERT:
                o->revert = true;
                break;
        case 'M':
                if (optarg[0] == '@' || !STR_IN_SET(strchrnul(optarg, '@'), "@", "@.host"))
                        return usage_error("--machine takes a user of this host, as USER@, not \"%s\".",
                                           optarg);
                o->machine = optarg;
                break;
        case 'b':
                return parse_boot(argv, &o->boot);
        case ARG_WARN:
                o->warn = true;
                break;
        case ARG_PIN:
                o->pin = true;
                break;
        case 'f':
                o->force = true;
                break;
        case ARG_OUTPUT:
                return parse_output(optarg, &o->output);
        case ARG_REQUIRE:
                /* It becomes one line of a unit. An empty one, as from an unset variable, would require
                 * nothing. */
                if (in_charset(optarg, WHITESPACE) || strpbrk(optarg, "\n\r"))
                        return usage_error("--require takes one line of directives, such as "
                                           "\"ProtectSystem=full PrivateTmp\".");
                strv_add(&o->require, optarg);
                break;
        case ARG_ROOT:
                if (isempty(optarg))
                        return usage_error("--root takes a directory.");
                o->root = optarg;
                break;
        case ARG_SYSTEMD_VERSION:
                return parse_systemd_version(optarg, &o->systemd_version);
        case ARG_FAIL_ON_WARN:
                o->fail_on_warn = true;
                break;
        case ARG_READ_FILTERS:
                o->read_filters = true;
                break;
        case ARG_JOURNAL:
                o->journal = true;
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
                return usage_error("Name a command. A good first one is \"" PROGRAM_NAME
                                   " inspect --all\".");

        /* For the other verbs, "--" only ends the options. */
        if (c->verb->takes_command && c->after_dashes && c->after_dashes >= words)
                o->command = c->after_dashes;

        for (; *words && words != o->command; words++)
                strv_add(&o->operands, *words);
        return 0;
}

static int verify(const CommandLine *c) {
        const Options *o = &c->options;

        STRV_FOREACH(name, &c->given)
                if (!word_in(*name, COMMON_OPTIONS) && !word_in(*name, c->verb->options))
                        return usage_error("--%s does not go with \"%s\".", *name, c->verb->name);

        if (!word_in(output_names[o->output], c->verb->outputs))
                return usage_error("--output=%s does not go with \"%s\".", output_names[o->output],
                                   c->verb->name);
        if (o->all && (o->operands.n > 0 || o->dry_run || o->exec_check))
                return usage_error("--all goes with no unit, and with neither --dry-run nor --exec-check.");
        if (c->verb->operand && !o->all && !o->root && o->operands.n == 0 && o->socket_units.n == 0)
                return usage_error("\"%s\" needs %s.", c->verb->name, c->verb->operand);
        if (c->verb->takes_command && o->operands.n > 1)
                return usage_error("\"%s\" takes one unit. Put \"--\" before a command.", c->verb->name);
        if (o->revert && (o->apply || o->command || o->duration_seconds > 0))
                return usage_error("--revert goes with neither --apply, --duration nor a command.");
        if (c->verb->run == verb_harden && o->scope == SCOPE_USER)
                return usage_error("\"harden\" is for the system's services, as a user's manager cannot "
                                   "enforce most of a sandbox.");
        if (o->command && !*o->command)
                return usage_error("A command must follow \"--\".");
        if (o->machine && o->scope != SCOPE_USER)
                return usage_error("--machine goes only with --user.");
        if (o->dry_run && o->exec_check)
                log_warning("--dry-run starts nothing, so --exec-check is skipped.");
        return 0;
}

/* 0 if there is nothing left to do. */
static int parse_argv(int argc, char **argv, CommandLine *c) {
        int option, r;

        /* getopt_long() leaves these where they are. */
        for (int i = argc - 1; i > 0; i--)
                if (streq(argv[i], "--"))
                        c->after_dashes = argv + i + 1;

        while ((option = getopt_long(argc, argv, ":hab::fM:", long_options, NULL)) >= 0) {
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
