/* SPDX-License-Identifier: MIT */

/* Joins the records of each command's end, and believes only those fields that journald vouches for. */

#include <grp.h>
#include <pwd.h>
#include <systemd/sd-messages.h>

#include "generator/lib/basic/path.h"
#include "hook/journal/journal-entries.h"
#include "run-log.h"

static bool is_of_user(const RunLog *run) {
        return run->unit->scope == SCOPE_USER;
}

static const char *unit_field(const RunLog *run) {
        return is_of_user(run) ? "USER_UNIT" : "UNIT";
}

static const char *invocation_of(const RunLog *run, const LogEntry *e) {
        return log_entry_get(e, is_of_user(run) ? "USER_INVOCATION_ID" : "INVOCATION_ID");
}

static uint32_t number_of(const LogEntry *e, const char *name) {
        uint64_t n;

        return parse_u64(log_entry_get(e, name), 10, &n) >= 0 && n < UINT32_MAX ? (uint32_t) n : UINT32_MAX;
}

static bool is_from_manager(const RunLog *run, const LogEntry *e) {
        if (!is_of_user(run))
                return log_entry_is(e, "_PID", "1");
        return log_entry_is(e, "_SYSTEMD_USER_UNIT", "init.scope") &&
                number_of(e, "_UID") == run->last.manager_uid;
}

bool run_log_is_sender(const RunLog *run, const LogEntry *e) {
        if (!is_of_user(run))
                return log_entry_is(e, "_SYSTEMD_UNIT", run->unit->id);
        return log_entry_is(e, "_SYSTEMD_USER_UNIT", run->unit->id) &&
                number_of(e, "_SYSTEMD_OWNER_UID") == run->last.manager_uid;
}

static End *add_end(RunLog *run, const char *invocation, End end) {
        end.invocation = xstrdup(invocation);
        ARRAY_APPEND(run->ends, run->n_ends, end);
        return run->ends + run->n_ends - 1;
}

static End *find_end(const RunLog *run, uint32_t pid) {
        FOREACH_END(end, run)
                if (end->pid == pid)
                        return end;
        return NULL;
}

void run_log_add_commands(RunLog *run) {
        const LastRun *last = &run->last;
        const UnitState *state = &last->state;

        FOREACH_ELEMENT(commands, last->commands)
                FOREACH_LOADED_COMMAND(c, commands)
                        if (c->status != 0 && c->exit_monotonic_usec >= run->since_usec)
                                (void) add_end(run, state->invocation_id,
                                               (End){ .usec = c->exit_monotonic_usec,
                                                      .code = c->code,
                                                      .status = c->status,
                                                      .pid = c->pid,
                                                      .command = c });

        /* A daemon that has forked is no command's process. */
        if (state->main_status != 0 && last->main_exit_usec >= run->since_usec &&
            !find_end(run, (uint32_t) last->main_pid))
                (void) add_end(run, state->invocation_id,
                               (End){ .usec = last->main_exit_usec,
                                      .code = (int) state->main_code,
                                      .status = (int) state->main_status,
                                      .pid = (uint32_t) last->main_pid });
}

/* Of several with one program, one without "+" has the whole sandbox. */
static const LoadedCommand *find_command(const RunLog *run, const char *program) {
        const LoadedCommand *found = NULL;

        FOREACH_ELEMENT(commands, run->last.commands)
                FOREACH_LOADED_COMMAND(c, commands)
                        if (streq(c->program, program) && (!found || (found->prefix & PREFIX_PLUS)))
                                found = c;
        return found;
}

/* The child may be gone before journald looks up its unit, and takes on the service's user half way. */
static void add_message_of_child(RunLog *run, const LogEntry *e) {
        const LoadedCommand *command = find_command(run, log_entry_get(e, "EXECUTABLE"));
        uint32_t uid = number_of(e, "_UID"), pid = number_of(e, "_PID"), error = number_of(e, "ERRNO");

        if (!command || error == UINT32_MAX ||
            !(uid == run->last.manager_uid || uid == run->actor.uid || run_log_is_sender(run, e)))
                return;

        End *end = find_end(run, pid) ?:
                                        add_end(run, invocation_of(run, e),
                                                (End){ .usec = e->monotonic_usec, .pid = pid, .command = command });
        end->error = (int) error;
        end->is_of_mounts = strstr(log_entry_get(e, "MESSAGE"), "Failed at step NAMESPACE ");
        end->command = end->command ?: command;
}

/* It has no PID. The properties know the last run only, and forget that at a reload. */
static void add_exit_message(RunLog *run, const LogEntry *e) {
        const char *invocation = invocation_of(run, e);
        int code = log_entry_is(e, "EXIT_CODE", "exited") ? CLD_EXITED : CLD_KILLED,
            status = (int) number_of(e, "EXIT_STATUS");
        End *given_up = NULL;

        FOREACH_END(end, run) {
                if (!streq(end->invocation, invocation))
                        continue;
                if (end->status == status && (end->code == CLD_EXITED) == (code == CLD_EXITED) &&
                    end->usec + SAME_EVENT_USEC >= e->monotonic_usec)
                        return;
                if (end->code == 0 && code == CLD_EXITED && status >= EXIT_STATUS_OF_SYSTEMD)
                        given_up = end;
        }

        End *end = given_up ?: add_end(run, invocation, (End){ 0 });
        end->usec = e->monotonic_usec;
        end->code = code;
        end->status = status;
}

void run_log_add_entry(RunLog *run, const LogEntry *e) {
        const char *id = log_entry_get(e, "MESSAGE_ID");

        if (!log_entry_is(e, unit_field(run), run->unit->id))
                return;

        if (streq(id, SD_MESSAGE_SPAWN_FAILED_STR))
                add_message_of_child(run, e);
        else if (!is_from_manager(run, e))
                return;
        else if (streq(id, SD_MESSAGE_UNIT_PROCESS_EXIT_STR) && !log_entry_is(e, "EXIT_STATUS", "0"))
                add_exit_message(run, e);
        else if (streq(id, SD_MESSAGE_UNIT_OUT_OF_MEMORY_STR))
                run->oom_usec = e->monotonic_usec;
}

static uint32_t find_group(const char *name, uint32_t otherwise) {
        const struct group *group = getgrnam(name);
        uint64_t n;

        return group ? group->gr_gid : parse_u64(name, 10, &n) >= 0 ? (uint32_t) n : otherwise;
}

static void find_actor(RunLog *run, const Sandbox *s) {
        Actor *a = &run->actor;
        uint64_t uid = run->last.manager_uid;
        int n = ACTOR_GROUPS_MAX;

        bool has_number = s->user.on ? parse_u64(s->user.word, 10, &uid) >= 0 : !s->dynamic_user.on;
        const struct passwd *user = has_number ? getpwuid((uid_t) uid) : getpwnam(s->user.word);

        a->uid = user ? user->pw_uid : has_number ? (uint32_t) uid : UINT32_MAX;
        a->gid = user ? user->pw_gid : a->uid;
        a->capabilities = a->uid == 0 ? UINT64_MAX : sandbox_credentials(s).capabilities;
        a->bounding_set = UINT64_MAX;
        if (user) {
                run->home = xstrdup(user->pw_dir);
                (void) getgrouplist(user->pw_name, a->gid, a->groups, &n);
                a->n_groups = (uint32_t) MIN(n, ACTOR_GROUPS_MAX);
        }

        if (s->group.on)
                a->gid = find_group(s->group.word, a->gid);
        STRV_FOREACH(name, &s->supplementary_groups.words)
                if (a->n_groups < ACTOR_GROUPS_MAX)
                        a->groups[a->n_groups++] = find_group(*name, a->gid);
}

/* The manager names the invocation in each message, also of a unit that it has since unloaded. */
static uint64_t find_beginning(const RunLog *run, sd_journal *j) {
        _cleanup_free_ char *invocation = xstrdup(run->last.state.invocation_id);
        uint64_t usec = isempty(invocation) ? UINT64_MAX : 1;

        for (int r = sd_journal_seek_tail(j); r >= 0 && sd_journal_previous(j) > 0;) {
                _cleanup_(log_entry_done) LogEntry e = { 0 };

                log_entry_load(j, &e);
                const char *its = invocation_of(run, &e);
                if (isempty(its) || !is_from_manager(run, &e))
                        continue;

                if (isempty(invocation))
                        replace_string(&invocation, xstrdup(its));
                if (!streq(its, invocation))
                        return MAX(usec, e.monotonic_usec + 1);

                /* "Started" follows the fork. */
                usec = e.monotonic_usec - MIN(e.monotonic_usec - 1, SAME_EVENT_USEC);
        }
        return usec;
}

int run_log_read(sd_bus *bus, const LoadedUnit *unit, const Sandbox *s, uint64_t since_usec,
                 uint64_t floor_usec, RunLog *ret) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        _cleanup_(run_log_done) RunLog run = { .unit = unit };

        int r = last_run_fetch(bus, unit->id, &run.last);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the manager about %s: %m.", unit->id);

        find_actor(&run, s);

        /* The manager has logged all that it has just told us. */
        r = journal_sync();
        if (r < 0)
                (void) log_warning_errno(
                        r, "Cannot wait for the journal, which may lack its last entries: %m.");

        r = journal_open_boot(&j);
        if (r >= 0)
                r = journal_match(j, unit_field(&run), unit->id);
        if (r >= 0) {
                since_usec = since_usec ?: find_beginning(&run, j);
                run.since_usec = MAX(floor_usec, since_usec);
                run_log_add_commands(&run);
                r = journal_seek_since(j, run.since_usec);
        }

        while (r >= 0 && (r = sd_journal_next(j)) > 0) {
                _cleanup_(log_entry_done) LogEntry e = { 0 };

                log_entry_load(j, &e);
                if (e.monotonic_usec >= run.since_usec)
                        run_log_add_entry(&run, &e);
        }
        if (r < 0)
                return log_error_errno(r, "Cannot read the journal: %m.");

        *ret = TAKE(run);
        return 0;
}

void run_log_done(RunLog *run) {
        FOREACH_END(end, run)
                free(end->invocation);
        free(run->ends);
        free(run->home);
        last_run_done(&run->last);
}
