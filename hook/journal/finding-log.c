/* SPDX-License-Identifier: MIT */

/* Gives a finding the fields that it has in the gate's report. */

#define SD_JOURNAL_SUPPRESS_LOCATION

#include <systemd/sd-journal.h>

#include "finding-log.h"

static void add_field(Strv *fields, const char *name, const char *value) {
        if (value)
                strv_consume(fields, xformat("%s=%s", name, value));
}

int finding_log_send(const FindingLog *log, int priority, const char *text, Strv *fields) {
        strv_consume(fields,
                     log->names_unit ? xformat("MESSAGE=%s: %s", log->unit, text) :
                                       xformat("MESSAGE=%s", text));
        strv_consume(fields, xformat("PRIORITY=%d", priority));
        add_field(fields, "MESSAGE_ID", log->message_id);
        add_field(fields, "SYSLOG_IDENTIFIER", log->identifier);
        add_field(fields, "SANDBOX_CHECK_UNIT", log->unit);
        add_field(fields, log->scope == SCOPE_SYSTEM ? "OBJECT_SYSTEMD_UNIT" : "USER_UNIT", log->unit);

        _cleanup_free_ struct iovec *vector = xcalloc(fields->n, sizeof(struct iovec));
        for (size_t i = 0; i < fields->n; i++)
                vector[i] =
                        (struct iovec){ .iov_base = fields->items[i], .iov_len = strlen(fields->items[i]) };
        return sd_journal_sendv(vector, (int) fields->n);
}

int finding_log_finding(const FindingLog *log, const Finding *f) {
        _cleanup_free_ char *text = finding_format(f), *line = f->line > 0 ? xformat("%u", f->line) : NULL;
        _cleanup_(strv_done) Strv fields = { 0 };

        add_field(&fields, "SANDBOX_CHECK_STATUS", status_to_string(f->status));
        add_field(&fields, "SANDBOX_CHECK_NAME", f->name);
        add_field(&fields, "SANDBOX_CHECK_DIRECTIVE", f->directive);
        add_field(&fields, "SANDBOX_CHECK_SEEN", f->seen);
        add_field(&fields, "SANDBOX_CHECK_CODE", codes[f->code].name);
        add_field(&fields, "SANDBOX_CHECK_PATH", f->path);
        add_field(&fields, "SANDBOX_CHECK_FILE", f->file);
        add_field(&fields, "SANDBOX_CHECK_LINE", line);
        add_field(&fields, "SANDBOX_CHECK_FIX", f->fix);
        add_field(&fields, "SANDBOX_CHECK_WAIVED", f->waived ? "yes" : NULL);
        return finding_log_send(log, f->status == STATUS_FAIL ? LOG_ERR : LOG_WARNING, text, &fields);
}
