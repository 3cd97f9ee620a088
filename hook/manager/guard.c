/* SPDX-License-Identifier: MIT */

/* Starts a guard: "cat" waits for the end of its input, and ExecStopPost= does the work. */

#include <sys/socket.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/unit/numbers.h"
#include "guard.h"
#include "properties.h"

#define COMMAND_TIMEOUT_USEC (600 * USEC_PER_SEC)

static int append_command(sd_bus_message *m, const char *property, const Strv *command) {
        int r;

        if ((r = sd_bus_message_open_container(m, SD_BUS_TYPE_STRUCT, "sv")) < 0 ||
            (r = sd_bus_message_append(m, "s", property)) < 0 ||
            (r = sd_bus_message_open_container(m, SD_BUS_TYPE_VARIANT, "a(sasb)")) < 0 ||
            (r = sd_bus_message_open_container(m, SD_BUS_TYPE_ARRAY, "(sasb)")) < 0 ||
            (r = sd_bus_message_open_container(m, SD_BUS_TYPE_STRUCT, "sasb")) < 0 ||
            (r = sd_bus_message_append(m, "s", strv_get(command, 0))) < 0 ||
            (r = sd_bus_message_open_container(m, SD_BUS_TYPE_ARRAY, "s")) < 0)
                return r;

        STRV_FOREACH(word, command)
                if ((r = sd_bus_message_append(m, "s", *word)) < 0)
                        return r;

        if ((r = sd_bus_message_close_container(m)) >= 0)
                r = sd_bus_message_append(m, "b", false);
        for (unsigned i = 0; i < 4 && r >= 0; i++)
                r = sd_bus_message_close_container(m);
        return r;
}

/* Any dependency keeps the subject loaded. This one has no other effect, as a guard is never reloaded.
 *
 * A drop-in for all services may give the guard a sandbox. The prefix "+" would lift that too, but systemd
 * 252 forgets a transient unit's command with a prefix at the first reload. */
static int append_guard(sd_bus_message *m, const Guard *g, int input_fd) {
        _cleanup_(strv_done) Strv cat = { 0 };
        int r;

        strv_add(&cat, "cat");
        if ((r = sd_bus_message_append(m, "ss", g->name, "fail")) < 0 ||
            (r = sd_bus_message_open_container(m, SD_BUS_TYPE_ARRAY, "(sv)")) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "Description", "s", g->description)) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "Type", "s", "exec")) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "CollectMode", "s", "inactive-or-failed")) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "PropagatesReloadTo", "as", 1, g->subject)) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "PermissionsStartOnly", "b", true)) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "TimeoutStopUSec", "t", COMMAND_TIMEOUT_USEC)) < 0 ||
            (r = sd_bus_message_append(m, "(sv)", "StandardInputFileDescriptor", "h", input_fd)) < 0 ||
            (r = append_command(m, "ExecStart", &cat)) < 0 ||
            (r = append_command(m, "ExecStopPost", g->command)) < 0 ||
            (r = sd_bus_message_close_container(m)) < 0)
                return r;
        return sd_bus_message_append(m, "a(sa(sv))", 0);
}

static int start_with_input(const Session *session, const Guard *guard, int input_fd) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *m = NULL;
        _cleanup_(job_watch_done) JobWatch job = { 0 };

        int r = session_watch_job(session, guard->name, &job);
        if (r >= 0)
                r = sd_bus_message_new_method_call(session->bus, &m, MANAGER_DESTINATION, MANAGER_PATH,
                                                   INTERFACE_MANAGER, "StartTransientUnit");
        if (r >= 0)
                r = append_guard(m, guard, input_fd);
        if (r >= 0)
                r = sd_bus_call(session->bus, m, 0, &error, NULL);
        if (sd_bus_error_has_name(&error, MANAGER_DESTINATION ".UnitExists"))
                return -EEXIST;
        if (r < 0)
                return log_error_errno(r, "Cannot start %s: %s", guard->name, error.message ?: strerror(-r));

        while (r >= 0 && job.state == JOB_PENDING)
                r = session_wait(session, -EBADF);
        if (job.state == JOB_FAILED)
                return log_error_errno(EIO, "Cannot start %s. The journal says why.", guard->name);
        return r;
}

int guard_start(const Session *session, const Guard *guard) {
        int fds[2];

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
                return log_error_errno(errno, "Cannot create a socket: %m");

        int r = start_with_input(session, guard, fds[0]);
        closep(fds);
        if (r < 0)
                closep(fds + 1);
        return r < 0 ? r : fds[1];
}
