/* SPDX-License-Identifier: MIT */

/* The journal's native protocol, spoken directly: there is no static libsystemd, and every call has to pass
 * the unit's own system call filter. */

#include <inttypes.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "journal.h"
#include "probe/evidence/calls.h"
#include "refusal-text.h"

#define PATIENCE_MSEC 3000

typedef struct Journal {
        const Plan *plan;
        char *unit;
        const char *invocation_id; /* or NULL */
        int socket_fd;
        int stream_fd;
        unsigned waited_msec;
} Journal;

static bool wait_a_moment(Journal *j) {
        /* Short at first, because journald is usually quick. If it is not, waking up only takes its CPU. */
        unsigned msec = 1 + j->waited_msec / 2;
        const struct timespec delay = { .tv_nsec = msec * 1000000L };

        j->waited_msec += msec;
        return j->waited_msec <= PATIENCE_MSEC &&
                TRY_CALL(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &delay, NULL) >= 0;
}

/* Any other descriptor may be a client's connection. */
static int find_journal_stream(void) {
        const char *wanted = getenv("JOURNAL_STREAM");

        for (int fd = STDERR_FILENO; wanted && fd >= STDOUT_FILENO; fd--) {
                struct stat st;

                if (fstat(fd, &st) < 0)
                        continue;

                _cleanup_free_ char *identity =
                        xformat("%" PRIu64 ":%" PRIu64, (uint64_t) st.st_dev, (uint64_t) st.st_ino);
                if (streq(identity, wanted))
                        return fd;
        }
        return -EBADF;
}

static bool send_datagram(Journal *j, const char *entry) {
        static const struct sockaddr_un address = { .sun_family = AF_UNIX,
                                                    .sun_path = "/run/systemd/journal/socket" };
        int r;

        do
                r = TRY_CALL(SYS_sendto, j->socket_fd, entry, strlen(entry), MSG_DONTWAIT | MSG_NOSIGNAL,
                             &address, sizeof(address));
        while (r == -EAGAIN && wait_a_moment(j));
        return r >= 0;
}

static void send_line(Journal *j, int priority, const char *message, const char *fields) {
        /* journald honours the OBJECT_ field from root alone. It names the unit even after we are gone. */
        _cleanup_free_ char *entry =
                xformat("MESSAGE=%s\nPRIORITY=%d\nSYSLOG_IDENTIFIER=" PROGRAM_NAME
                        "\nSANDBOX_CHECK_UNIT=%s\n%s=%s\n%s",
                        message, priority, j->unit,
                        j->plan->sandbox.scope == SCOPE_SYSTEM && j->plan->sandbox.version > 0 ?
                                "OBJECT_SYSTEMD_UNIT" :
                                "USER_UNIT",
                        j->unit, fields);

        if (j->socket_fd >= 0 && send_datagram(j, entry))
                return;

        _cleanup_free_ char *line =
                j->plan->no_level_prefix ? xformat("%s\n", message) : xformat("<%d>%s\n", priority, message);
        if (j->stream_fd >= 0 && may_call(SYS_write))
                (void) write_all(j->stream_fd, line, strlen(line));
}

/* journald looks up a sender's unit when it reads the message. If we are gone by then, the report is in the
 * journal but not under "journalctl -u". */
static void wait_until_read(Journal *j) {
        int unread, r;

        if (startswith(j->unit, "systemd-journald"))
                return;

        while ((r = TRY_CALL(SYS_ioctl, j->socket_fd, SIOCOUTQ, &unread)) == -EFILTERED ||
               (r >= 0 && unread > 0))
                if (!wait_a_moment(j) || (r < 0 && j->waited_msec > PATIENCE_MSEC / 15))
                        break;
}

static void add_field(Buffer *b, const char *name, const char *value) {
        if (value)
                buffer_addf(b, "SANDBOX_CHECK_%s=%s\n", name, value);
}

static char *finding_fields(const Finding *f) {
        Buffer b = { 0 };

        buffer_add(&b, "MESSAGE_ID=" MESSAGE_ID_FINDING "\n");
        add_field(&b, "STATUS", status_to_string(f->status));
        add_field(&b, "NAME", f->name);
        add_field(&b, "DIRECTIVE", f->directive);
        add_field(&b, "CODE", codes[f->code].name);
        add_field(&b, "SEEN", f->seen);
        add_field(&b, "PATH", f->path);
        add_field(&b, "FILE", f->file);
        if (f->line > 0)
                buffer_addf(&b, "SANDBOX_CHECK_LINE=%u\n", f->line);
        add_field(&b, "FIX", f->fix);
        add_field(&b, "WAIVED", f->waived ? "yes" : NULL);
        return buffer_finish(&b);
}

static void send_findings(Journal *j) {
        static const int priorities[] = {
                [STATUS_PASS] = LOG_DEBUG,
                [STATUS_INFO] = LOG_DEBUG,
                [STATUS_WARN] = LOG_WARNING,
                [STATUS_FAIL] = LOG_ERR,
        };

        FOREACH_FINDING(f, &j->plan->report) {
                _cleanup_free_ char *message = finding_format(f), *fields = finding_fields(f);

                send_line(j, priorities[f->status], message, fields);
        }
}

/* A line that stands for the whole report. */
static void send_verdict(Journal *j, int priority, const char *message, const char *message_id) {
        const Plan *plan = j->plan;
        const Report *report = &plan->report;
        _cleanup_free_ char *stamp = escape_unprintable(plan->stamp);
        _cleanup_(buffer_done) Buffer b = { 0 };

        buffer_addf(&b, "MESSAGE_ID=%s\n", message_id);
        add_field(&b, "VERDICT", report_exit_status(report) == EXIT_NO_FAIL ? "PASS" : "FAIL");
        add_field(&b, "MODE", plan->mode == MODE_NO ? "" : mode_to_string(plan->mode));
        add_field(&b, "STAMP", stamp);
        buffer_addf(&b, "SANDBOX_CHECK_COUNTS=%zu %zu %zu %zu\n", report_count(report, STATUS_PASS),
                    report_count(report, STATUS_INFO), report_count(report, STATUS_WARN),
                    report_count(report, STATUS_FAIL));
        add_field(&b, "INVOCATION_ID", j->invocation_id);
        send_line(j, priority, message, b.text);
}

/* journald counts critical messages apart from all lesser ones, so these get through when the service has
 * used up its rate limit. */
static void send_refusal(Journal *j) {
        _cleanup_free_ char *reason = refusal_reason(&j->plan->report),
                            *line = xformat(REFUSAL_PREFIX "%s", reason),
                            *way_back = refusal_way_back(j->plan->sandbox.scope, j->unit);
        _cleanup_(buffer_done) Buffer fields = { 0 };

        if (j->plan->repeat) {
                _cleanup_free_ char *both = xformat("%s %s", line, way_back);

                send_verdict(j, LOG_CRIT, both, MESSAGE_ID_REFUSAL);
                return;
        }

        buffer_add(&fields, "MESSAGE_ID=" MESSAGE_ID_REFUSAL "\n");
        add_field(&fields, "INVOCATION_ID", j->invocation_id);
        send_line(j, LOG_CRIT, line, fields.text);
        send_line(j, LOG_CRIT, way_back, "MESSAGE_ID=" MESSAGE_ID_WAY_BACK "\n");
}

/* Where the hook gives the verdict, the service has no invocation yet. */
static const char *invocation_id_of(const Plan *plan) {
        const char *id = getenv("INVOCATION_ID");

        return isempty(plan->no_probe) && id && in_charset(id, DIGITS "abcdef") ? id : NULL;
}

void journal_send_report(const Plan *plan) {
        _cleanup_close_ int fd = TRY_CALL(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        _cleanup_free_ char *unit = escape_unprintable(plan->unit),
                            *summary = report_format_summary(&plan->report);
        Journal j = {
                .plan = plan,
                .unit = unit,
                .invocation_id = invocation_id_of(plan),
                .socket_fd = fd,
                .stream_fd = find_journal_stream(),
        };
        bool failed = report_exit_status(&plan->report) != EXIT_NO_FAIL,
             refused = failed && plan->mode == MODE_YES;

        if (!refused || !plan->repeat) {
                if (failed || !plan->brief)
                        send_findings(&j);

                /* The hook's unit drops what is below a notice. */
                int priority = isempty(plan->no_probe) ? LOG_INFO : LOG_NOTICE;
                send_verdict(&j, failed ? LOG_ERR : priority, summary, MESSAGE_ID_SUMMARY);
        }
        if (refused)
                send_refusal(&j);
        if (fd >= 0)
                wait_until_read(&j);
}
