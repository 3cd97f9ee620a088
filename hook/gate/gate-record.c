/* SPDX-License-Identifier: MIT */

/* Keeps that record as links under /run and as entries in the journal. */

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate-record.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/policy/opt-in.h"
#include "hook/journal/journal-entries.h"
#include "plan-store.h"
#include "probe/journal.h"

/* It has a link for each unit, whose target is the name of a record. A link takes no block of /run. */
#define RECORD_DIR_NAME ".gated"

static const char *const record_names[] = {
        [RECORD_NONE] = "",
        [RECORD_GATED] = "gated",
        [RECORD_LOST] = "lost",
        [RECORD_ENDED] = "ended",
};

static GateRecord record_from_string(const char *s) {
        for (GateRecord record = 0; record < ELEMENTSOF(record_names); record++)
                if (streq(s, record_names[record]))
                        return record;
        return RECORD_NONE;
}

static const char *scope_name(Scope scope) {
        return scope == SCOPE_USER ? "user" : "system";
}

static GateRecord read_link(const char *dir, const char *unit) {
        _cleanup_free_ char *path = path_join(dir, unit);
        char target[NAME_MAX + 1] = "";

        return readlink(path, target, NAME_MAX) < 0 ? RECORD_NONE : record_from_string(target);
}

char *describe_lost_opt_in(Scope scope, const char *unit) {
        return xformat("had a gate, but nothing sets " KEY_OPT_IN "= any more. Run \"" PROGRAM_NAME
                       "%s enable %s\", or \"" PROGRAM_NAME "%s disable %s\" if that is meant.",
                       scope_option(scope), unit, scope_option(scope), unit);
}

static void log_record(Scope scope, const char *unit, GateRecord record) {
        bool lost = record == RECORD_LOST;
        _cleanup_free_ char *what = lost ?
                describe_lost_opt_in(scope, unit) :
                xstrdup(record == RECORD_GATED ? "is gated." : "is gated no longer.");

        /* Only the warning is filed under the unit. For the others, NULL ends the fields early. */
        (void) sd_journal_send("MESSAGE=%s %s", unit, what, "PRIORITY=%d", lost ? LOG_WARNING : LOG_INFO,
                               "MESSAGE_ID=" MESSAGE_ID_GATE_RECORD, "SYSLOG_IDENTIFIER=" PROGRAM_NAME,
                               "SANDBOX_CHECK_UNIT=%s", unit, "SANDBOX_CHECK_GATE=%s", record_names[record],
                               "SANDBOX_CHECK_SCOPE=%s", scope_name(scope), lost ? "%s=%s" : NULL,
                               scope == SCOPE_SYSTEM ? "OBJECT_SYSTEMD_UNIT" : "USER_UNIT", unit, NULL);
}

void gate_record_write(Scope scope, const char *unit, GateRecord record) {
        _cleanup_free_ char *store = plan_store_path(scope, ""), *dir = path_join(store, RECORD_DIR_NAME),
                            *path = path_join(dir, unit);

        if (read_link(dir, unit) == record)
                return;

        log_record(scope, unit, record);

        /* Where /run is full, the journal's entry has to do. */
        (void) mkdir(store, 0755);
        (void) mkdir(dir, 0755);
        (void) unlink(path);
        _unused_ int r = symlink(record_names[record], path);
}

static void set_record(Map *records, const char *unit, GateRecord record) {
        if (record != RECORD_NONE && unit_name_kind(unit) != NAME_INVALID)
                *map_ensure(records, unit) = (char *) record_names[record];
}

void gate_records_read_this_boot(Scope scope, Map *ret) {
        _cleanup_free_ char *path = plan_store_path(scope, RECORD_DIR_NAME);
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        set_record(ret, entry->d_name, read_link(path, entry->d_name));
}

static void read_journal(Scope scope, Map *ret) {
        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        _cleanup_free_ char *uid = xformat("%u", scope == SCOPE_USER ? getuid() : 0);

        /* journald itself sets _UID, so no other user can speak for this manager. */
        if (journal_open(&j) < 0 || journal_match(j, "MESSAGE_ID", MESSAGE_ID_GATE_RECORD) < 0 ||
            journal_match(j, "_UID", uid) < 0 ||
            journal_match(j, "SANDBOX_CHECK_SCOPE", scope_name(scope)) < 0)
                return;

        while (sd_journal_next(j) > 0) {
                _cleanup_free_ char *unit = entry_field(j, "SANDBOX_CHECK_UNIT"),
                                    *name = entry_field(j, "SANDBOX_CHECK_GATE");

                set_record(ret, unit, record_from_string(name));
        }
}

void gate_records_read(Scope scope, Map *ret) {
        read_journal(scope, ret);
        gate_records_read_this_boot(scope, ret);
}

GateRecord gate_record_of(const Map *records, const char *unit) {
        _cleanup_free_ char *template = template_of_instance(unit);

        return record_from_string(map_get(records, unit) ?: map_get(records, template ?: unit) ?: "");
}

bool opt_in_is_lost(const Map *records, const Subject *subject) {
        GateRecord record = gate_record_of(records, subject->id);
        OptIn opt_in;

        opt_in_parse(&subject->text, &opt_in);
        return (record == RECORD_GATED || record == RECORD_LOST) && subject->fragment && !opt_in.line;
}
