/* SPDX-License-Identifier: MIT */

/* Small wrappers of sd-journal, and two searches by a unit's name. */

#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-messages.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/unit/unit-name.h"
#include "journal-entries.h"

#define LAST_LINES 6
#define QUIET_USEC UINT64_C(500000)
#define QUIET_TRIES 6
#define SYNC_SECONDS 30

int journal_open(sd_journal **ret) {
        return sd_journal_open_namespace(ret, NULL, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_ALL_NAMESPACES);
}

int journal_open_boot(sd_journal **ret) {
        sd_id128_t boot;

        int r = sd_id128_get_boot(&boot);
        if (r >= 0)
                r = journal_open(ret);
        if (r >= 0)
                r = journal_match(*ret, "_BOOT_ID", SD_ID128_TO_STRING(boot));
        return r < 0 ? r : sd_journal_add_conjunction(*ret);
}

int journal_seek_since(sd_journal *j, uint64_t usec) {
        sd_id128_t boot;

        int r = sd_id128_get_boot(&boot);
        return r < 0 ? r : sd_journal_seek_monotonic_usec(j, boot, usec);
}

/* libsystemd has no Varlink client before 257. */
int journal_sync(void) {
        static const char request[] = "{\"method\":\"io.systemd.Journal.Synchronize\"}";
        const struct sockaddr_un address = { .sun_family = AF_UNIX,
                                             .sun_path = "/run/systemd/journal/io.systemd.journal" };
        const struct timeval timeout = { .tv_sec = SYNC_SECONDS };
        char reply[256];

        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) < 0 ||
            connect(fd, (const struct sockaddr *) &address, sizeof(address)) < 0 ||
            send(fd, request, sizeof(request), MSG_NOSIGNAL) < 0 || recv(fd, reply, sizeof(reply), 0) < 0)
                return negative_errno();
        return 0;
}

char *entry_field(sd_journal *j, const char *name) {
        const void *data;
        size_t size, skip = strlen(name) + 1;

        return sd_journal_get_data(j, name, &data, &size) < 0 ?
                xstrdup("") :
                xstrndup((const char *) data + skip, size - skip);
}

static bool entry_field_is(sd_journal *j, const char *name, const char *value) {
        _cleanup_free_ char *actual = entry_field(j, name);

        return streq(actual, value);
}

int journal_match(sd_journal *j, const char *name, const char *value) {
        _cleanup_free_ char *match = xformat("%s=%s", name, value);

        return sd_journal_add_match(j, match, 0);
}

static int open_for_unit(Scope scope, const char *unit, sd_journal **ret) {
        int r = journal_open(ret);
        if (r < 0)
                return r;

        /* The first wait only sets up the watch. The others let journald catch up. */
        for (unsigned i = 0; i < QUIET_TRIES && sd_journal_wait(*ret, QUIET_USEC) > SD_JOURNAL_NOP; i++)
                continue;

        FOREACH_STRING(name, scope == SCOPE_USER ? "_SYSTEMD_USER_UNIT" : "_SYSTEMD_UNIT",
                       scope == SCOPE_USER ? "USER_UNIT" : "UNIT", "SYSLOG_IDENTIFIER") {
                _cleanup_free_ char *stem = service_name_prefix(unit);

                (void) journal_match(*ret, name, streq(name, "SYSLOG_IDENTIFIER") ? stem : unit);
                (void) sd_journal_add_disjunction(*ret);
        }
        return sd_journal_seek_head(*ret);
}

void journal_unexecuted_programs(Scope scope, const char *unit, Strv *ret) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;

        if (open_for_unit(scope, unit, &j) < 0)
                return;

        while (sd_journal_next(j) > 0)
                if (entry_field_is(j, "MESSAGE_ID", SD_MESSAGE_SPAWN_FAILED_STR))
                        strv_consume(ret, entry_field(j, "EXECUTABLE"));
}

char *journal_last_lines(Scope scope, const char *unit) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        _cleanup_(strv_done) Strv lines = { 0 };

        if (open_for_unit(scope, unit, &j) < 0)
                return xstrdup("(it cannot be read)");

        while (sd_journal_next(j) > 0) {
                _cleanup_free_ char *message = entry_field(j, "MESSAGE");
                const char *rest = startswith(message, unit);

                /* The manager's own account of the end says nothing new. */
                if (entry_field_is(j, "JOB_TYPE", "") && entry_field_is(j, "UNIT_RESULT", "") &&
                    entry_field_is(j, "EXIT_CODE", "") && entry_field_is(j, "CPU_USAGE_NSEC", "") &&
                    !strstr(message, "world-inaccessible") && !strstr(message, CONTROL_PROGRAM))
                        strv_add(&lines, rest ? rest + strspn(rest, ": ") : message);
        }

        size_t n = MIN(lines.n, LAST_LINES);
        return n == 0 ? xstrdup("(nothing)") :
                        strv_join(&(Strv){ .items = lines.items + lines.n - n, .n = n }, " | ");
}
