/* SPDX-License-Identifier: MIT */

/* Reads findings and summaries back from journal entries. */

/* A report is read from its fields. Only what has none is taken from the report's line format: a line that
 * came through standard error, and the text and the counts in the entries of version 0.2. */

#include "log-entry.h"
#include "probe/journal.h"

#define SUMMARY_PREFIX "Summary: "

void log_entry_add(LogEntry *e, const char *field, size_t size) {
        const char *equals = memchr(field, '=', size);

        if (!equals)
                return;

        _cleanup_free_ char *name = xstrndup(field, (size_t) (equals - field));
        void **slot = map_ensure(&e->fields, name);
        *slot = *slot ?: xstrndup(equals + 1, size - strlen(name) - 1);
}

void log_entry_load(sd_journal *j, LogEntry *ret) {
        const void *data;
        size_t size;

        SD_JOURNAL_FOREACH_DATA(j, data, size)
        log_entry_add(ret, data, size);
        (void) sd_journal_get_realtime_usec(j, &ret->realtime_usec);
        (void) sd_journal_get_monotonic_usec(j, &ret->monotonic_usec, &(sd_id128_t){ 0 });
}

void log_entry_done(LogEntry *e) {
        map_done_with(&e->fields, free);
}

const char *log_entry_get(const LogEntry *e, const char *name) {
        return map_get(&e->fields, name) ?: "";
}

bool log_entry_is(const LogEntry *e, const char *name, const char *value) {
        return streq(log_entry_get(e, name), value);
}

bool message_is_report_line(const char *message) {
        return message[0] == '[' || startswith(message, SUMMARY_PREFIX);
}

static const char *text_of_line(const char *line) {
        const char *end = strstr(line, "): ");

        return end ? end + strlen("): ") : line;
}

/* Undoes finding_format(). */
static bool read_finding_line(const char *line, Report *report) {
        const char *name = strstr(line, "] "), *directive = name ? strstr(name + 2, " (") : NULL,
                   *end = directive ? strstr(directive, "): ") : NULL;

        if (line[0] != '[' || !end)
                return false;

        _cleanup_free_ char *word = xstrndup(line + 1, (size_t) (name - line - 1)),
                            *check = xstrndup(name + 2, strcspn(name + 2, " ")),
                            *key = xstrndup(directive + 2, (size_t) (end - directive - 2));
        int status = status_from_string(word);
        if (status >= 0)
                report_add_finding(report,
                                   &(Finding){ .status = (Status) status,
                                               .name = check,
                                               .directive = key,
                                               .seen = text_of_line(end) });
        return status >= 0;
}

bool log_entry_read_finding(const LogEntry *e, Report *report) {
        int status = status_from_string(log_entry_get(e, "SANDBOX_CHECK_STATUS"));

        if (status < 0)
                return log_entry_is(e, "MESSAGE_ID", "") &&
                        read_finding_line(log_entry_get(e, "MESSAGE"), report);

        Finding f = {
                .status = (Status) status,
                .name = log_entry_get(e, "SANDBOX_CHECK_NAME"),
                .directive = log_entry_get(e, "SANDBOX_CHECK_DIRECTIVE"),
                .seen = log_entry_get(e, "SANDBOX_CHECK_SEEN"),
        };

        if (isempty(f.seen))
                f.seen = text_of_line(log_entry_get(e, "MESSAGE"));
        else {
                f.code = code_from_string(log_entry_get(e, "SANDBOX_CHECK_CODE"));
                f.path = log_entry_get(e, "SANDBOX_CHECK_PATH");
                f.file = log_entry_get(e, "SANDBOX_CHECK_FILE");
                f.line = (unsigned) strtoul(log_entry_get(e, "SANDBOX_CHECK_LINE"), NULL, 10);
                f.fix = log_entry_get(e, "SANDBOX_CHECK_FIX");
                f.waived = log_entry_is(e, "SANDBOX_CHECK_WAIVED", "yes");
        }
        report_add_finding(report, &f);
        return true;
}

/* Undoes report_format_summary(). */
static bool read_summary_line(const char *line, size_t counts[]) {
        _cleanup_(strv_done) Strv words = { 0 };
        unsigned n_found = 0;

        strv_split(&words, startswith(line, SUMMARY_PREFIX) ?: "", " ,");
        for (size_t i = 0; i + 1 < words.n; i += 2) {
                int status = status_from_string(words.items[i + 1]);

                if (status >= 0) {
                        counts[status] = strtoul(words.items[i], NULL, 10);
                        n_found++;
                }
        }
        return n_found == STATUS_FAIL + 1;
}

bool log_entry_read_summary(const LogEntry *e, size_t counts[static STATUS_FAIL + 1]) {
        _cleanup_(strv_done) Strv numbers = { 0 };

        strv_split(&numbers, log_entry_get(e, "SANDBOX_CHECK_COUNTS"), " ");
        if (numbers.n != STATUS_FAIL + 1)
                return STR_IN_SET(log_entry_get(e, "MESSAGE_ID"), "", MESSAGE_ID_SUMMARY) &&
                        read_summary_line(log_entry_get(e, "MESSAGE"), counts);

        for (Status s = STATUS_PASS; s <= STATUS_FAIL; s++)
                counts[s] = strtoul(numbers.items[s], NULL, 10);
        return true;
}
