/* SPDX-License-Identifier: MIT */

/* Finds %h in a system unit, and an ExecStart= such as "docker run" that leaves the work to a daemon. */

#include "elsewhere.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/commands.h"
#include "generator/lib/unit/unit-name.h"

static const char *find_user_specifier(const char *value) {
        for (const char *c = value; (c = strchr(c, '%')) && c[1]; c += 2)
                if (strchr("huUgG", c[1]))
                        return c;
        return NULL;
}

void lint_user_specifiers(const Lint *lint, const Sandbox *s, const Declaration *declaration) {
        const Directive *d = declaration->directive;

        if (s->scope != SCOPE_SYSTEM || d->mechanism != BY_MOUNT || s->user.unknown ||
            sandbox_credentials(s).root_user)
                return;

        FOREACH_IN_FORCE(a, declaration) {
                const char *specifier = find_user_specifier(a->line->value);
                if (!specifier)
                        continue;

                _cleanup_free_ char *value = specifier_value(&lint->unit, specifier[1]);
                lint_add(lint, STATUS_WARN, CODE_SPECIFIER_OF_MANAGER, d, a->line,
                         xformat("Write the %s of the service's user in place of %.2s.",
                                 specifier[1] == 'h'                ? "home directory" :
                                         strchr("UG", specifier[1]) ? "ID" :
                                                                      "name",
                                 specifier),
                         "in a system unit %.2s is %s, whatever User= says", specifier, value);
        }
}

/* A client that has a daemon run the workload. */
typedef struct Client {
        const char *programs;
        const char *verbs; /* One of these is among its arguments. NULL if it needs none. */
        const char *unless;
        const char *runner;
        const char *fix;
} Client;

#define FIX_CONTAINER \
        "Restrict the container with its own options, such as --read-only, --cap-drop and --network."
#define FIX_USER "Run the program directly, with User=."
#define FIX_UNIT "Move the sandbox lines to the unit that it starts."

static const Client clients[] = {
        { .programs = "docker docker-compose nerdctl ctr podman-remote",
          .verbs = "run start restart up exec",
          .runner = "the container engine",
          .fix = FIX_CONTAINER },
        { .programs = "podman",
          .verbs = "--remote -r",
          .runner = "the container engine",
          .fix = FIX_CONTAINER },
        { .programs = "kubectl",
          .verbs = "run exec apply create",
          .runner = "the cluster",
          .fix = "Restrict the pod with a securityContext." },
        { .programs = "systemctl service invoke-rc.d deb-systemd-invoke snap",
          .verbs = "start restart reload-or-restart",
          .runner = "systemd, in another unit",
          .fix = FIX_UNIT },
        { .programs = "systemd-run run0",
          .unless = "--scope",
          .runner = "systemd, in another unit",
          .fix = "Run the program directly, or pass the sandbox lines on with --property=." },
        { .programs = "machinectl",
          .verbs = "start shell",
          .runner = "systemd, in another unit",
          .fix = FIX_UNIT },
        { .programs = "virsh lxc incus",
          .verbs = "start launch create exec",
          .runner = "the machine's manager",
          .fix = "Restrict the guest in its own configuration." },
        { .programs = "supervisorctl",
          .verbs = "start restart",
          .runner = "supervisord",
          .fix = "Run the program directly, or move the sandbox lines to supervisord's unit." },
        { .programs = "at batch", .runner = "atd", .fix = "Run the program directly, from a timer unit." },
};

/* These run the workload themselves, but in another control group. */
static const Client movers[] = {
        { .programs = "systemd-run",
          .verbs = "--scope",
          .runner = "a scope of its own",
          .fix = "Run the program directly, or pass the settings on with --property=." },
        { .programs = "su", .runner = "a login session", .fix = FIX_USER },
        { .programs = "runuser", .verbs = "- -l --login", .runner = "a login session", .fix = FIX_USER },
        { .programs = "cgexec",
          .runner = "the control group that it names",
          .fix = "Run the program directly." },
        { .programs = "podman",
          .verbs = "run start",
          .unless = "--cgroups=split split --cgroups=disabled disabled",
          .runner = "the container's scope",
          .fix = "Create the container with --cgroups=split." },
};

/* Looks through env(1), and through a shell that is given one plain command. */
static void unwrap(const Strv *words, Strv *ret) {
        const char *program = path_basename(strv_get(words, 0));
        size_t i = 0;

        if (STR_IN_SET(program, "sh", "bash", "dash") && words->n == 3 &&
            STR_IN_SET(words->items[1], "-c", "-ec", "-lc") && !strpbrk(words->items[2], ";&|`(")) {
                (void) strv_split_words(ret, startswith(words->items[2], "exec ") ?: words->items[2]);
                return;
        }

        if (streq(program, "env"))
                for (i = 1; strchr(strv_get(words, i), '=');)
                        i++;
        for (; i < words->n; i++)
                strv_add(ret, words->items[i]);
}

typedef struct Workload {
        const Line *last;
        const Line *request; /* The last command that asks a daemon, */
        const Client *client;
        char *program;    /* and its name. */
        const Line *move; /* The last command that leaves the control group. */
        const Client *mover;
        bool has_own;
} Workload;

static bool has_any(const Strv *words, const char *list) {
        for (size_t i = 1; list && i < words->n; i++)
                if (word_in(words->items[i], list))
                        return true;
        return false;
}

static bool client_matches(const Client *client, const Strv *words) {
        return word_in(path_basename(strv_get(words, 0)), client->programs) &&
                !has_any(words, client->unless) && (!client->verbs || has_any(words, client->verbs));
}

static void add_command(Workload *w, const Command *command) {
        _cleanup_(strv_done) Strv words = { 0 };

        unwrap(&command->words, &words);
        const char *program = path_basename(strv_get(&words, 0));

        w->last = command->line;
        if (STR_IN_SET(program, "true", ":"))
                return;

        FOREACH_ELEMENT(client, clients)
                if (client_matches(client, &words)) {
                        w->request = command->line;
                        w->client = client;
                        replace_string(&w->program, xstrdup(program));
                        return;
                }

        FOREACH_ELEMENT(mover, movers)
                if (client_matches(mover, &words)) {
                        w->move = command->line;
                        w->mover = mover;
                }
        w->has_own = true;
}

static void workload_load(const Lint *lint, const char *key, Workload *w) {
        _cleanup_(commands_done) Commands commands = { 0 };

        commands_parse(lint->text, key, &commands);
        FOREACH_COMMAND(command, &commands)
        add_command(w, command);
        w->has_own = w->has_own || (lint->is_partial && !commands.was_reset);
}

static void workload_done(Workload *w) {
        free(w->program);
}

static bool pulls_in_service(const UnitText *text) {
        FOREACH_LINE(line, text)
                if (line_is_in(line, "Unit") &&
                    STR_IN_SET(line->key, "Wants", "Requires", "Upholds", "PropagatesReloadTo") &&
                    strstr(line->value, SERVICE_SUFFIX))
                        return true;
        return false;
}

/* A unit such as postgresql.service, which only starts and stops others. /bin/true alone proves nothing,
 * because that is how people try a sandbox out. */
static bool stands_for_others(const Lint *lint) {
        _cleanup_(workload_done) Workload reload = { 0 };

        workload_load(lint, "ExecReload", &reload);
        return lint->has_template_beside ||
                (unit_text_is_true(lint->text, "RemainAfterExit") &&
                 ((reload.last && !reload.has_own) || pulls_in_service(lint->text)));
}

/* The first of the service's settings that holds only within its control group. */
static const Directive *find_cgroup_setting(const Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on &&
                    (d->mechanism == BY_CGROUP || d->mechanism == BY_BPF || d->mechanism == BY_LIBBPF) &&
                    d->syntax != SYNTAX_DELEGATE)
                        return d;
        return NULL;
}

void lint_workload(const Lint *lint, const Sandbox *s) {
        static const Directive exec_start = { .key = "ExecStart", .name = "workload" };
        _cleanup_(workload_done) Workload w = { 0 };
        const Directive *of_cgroup = find_cgroup_setting(s);
        bool restricted = of_cgroup;

        FOREACH_DIRECTIVE(d)
                restricted = restricted || (sandbox_get(s, d)->on && directive_isolates(d));
        if (!restricted)
                return;

        workload_load(lint, "ExecStart", &w);
        if (w.move && of_cgroup)
                lint_add(lint, STATUS_WARN, CODE_LEAVES_CGROUP, &exec_start, w.move, xstrdup(w.mover->fix),
                         "this command moves the workload to %s, where %s= does not apply", w.mover->runner,
                         of_cgroup->key);
        if (w.has_own || !w.last)
                return;

        if (w.request)
                lint_add(lint, STATUS_WARN, CODE_WORKLOAD_ELSEWHERE, &exec_start, w.request,
                         xstrdup(w.client->fix), "the sandbox holds only %s, and the workload is run by %s",
                         w.program, w.client->runner);
        else if (stands_for_others(lint))
                lint_add(lint, STATUS_WARN, CODE_NO_WORKLOAD, &exec_start, w.last,
                         xstrdup(codes[CODE_NO_WORKLOAD].fix),
                         "this unit only runs \"true\", and its sandbox does not reach the units that it "
                         "stands for");
}
