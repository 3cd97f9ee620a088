/* SPDX-License-Identifier: MIT */

/* Sends entries with the field by which journalctl finds them for a unit. */

#include <systemd/sd-journal.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/layout.h"
#include "probe/journal.h"
#include "unit-log.h"

static Scope subject_scope;
static char *subject;

void unit_log(Scope scope, const char *unit, int priority, const char *message_id, const char *text) {
        _cleanup_free_ char *line = escape_unprintable(text);

        (void) sd_journal_send("MESSAGE=%s", line, "PRIORITY=%d", priority, "MESSAGE_ID=%s", message_id,
                               "SYSLOG_IDENTIFIER=" PROGRAM_NAME, "SANDBOX_CHECK_UNIT=%s", unit, "%s=%s",
                               scope == SCOPE_SYSTEM ? "OBJECT_SYSTEMD_UNIT" : "USER_UNIT", unit, NULL);
}

static void log_for_subject(int priority, const char *text) {
        unit_log(subject_scope, subject, priority, MESSAGE_ID_HOOK_ERROR, text);
}

void unit_log_errors(Scope scope, const char *unit) {
        subject_scope = scope;
        replace_string(&subject, xstrdup(unit));
        log_set_target(log_for_subject);
}
