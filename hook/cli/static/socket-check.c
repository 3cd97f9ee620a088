/* SPDX-License-Identifier: MIT */

#include <sys/stat.h>

#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/unit/numbers.h"
#include "probe/finding/settle.h"
#include "probe/rules/text/lint.h"
#include "socket-check.h"

typedef struct SocketSetting {
        const char *key;
        const char *name;
        const char *needs; /* The boolean without which it does nothing. NULL for the trigger limit. */
        bool is_duration;
} SocketSetting;

static const SocketSetting settings[] = {
        { "TriggerLimitIntervalSec", "trigger_limit_interval_sec", NULL, true },
        { "TriggerLimitBurst", "trigger_limit_burst", NULL, false },
        { "MaxConnections", "max_connections", "Accept", false },
        { "MaxConnectionsPerSource", "max_connections_per_source", "Accept", false },
        { "KeepAliveTimeSec", "keep_alive_time_sec", "KeepAlive", true },
        { "KeepAliveIntervalSec", "keep_alive_interval_sec", "KeepAlive", true },
        { "KeepAliveProbes", "keep_alive_probes", "KeepAlive", false },
};

static bool is_on(const UnitText *text, const char *key) {
        bool on = false;

        FOREACH_LINE(line, text)
                if (streq(line->key, key) && line_is_in(line, "Socket") && parse_boolean(line->value) >= 0)
                        on = parse_boolean(line->value) > 0;
        return on;
}

static bool parse_value(const SocketSetting *s, const char *text, uint64_t *ret) {
        if (s->is_duration && streq(text, "infinity")) {
                *ret = UINT64_MAX;
                return true;
        }
        return s->is_duration ? parse_duration(text, USEC_PER_SEC, ret) :
                                parse_number(text, 0, UINT32_MAX, ret);
}

static void check_setting(const Lint *lint, const SocketSetting *s) {
        const Directive d = { .key = s->key, .name = s->name };
        const Line *last = NULL;
        uint64_t value = 0, parsed;

        FOREACH_LINE(line, lint->text) {
                if (!streq(line->key, s->key) || line->kind != LINE_ASSIGNMENT)
                        continue;
                if (strstr(line->value, "{{"))
                        return;

                if (!streq(line->section, "Socket"))
                        lint_add(lint, STATUS_FAIL, CODE_WRONG_SECTION, &d, line,
                                 xstrdup("Move it to [Socket]."),
                                 "%s= is in [%.64s], so systemd drops the line", s->key, line->section);
                else if (!parse_value(s, line->value, &parsed))
                        lint_add(
                                lint, STATUS_FAIL, CODE_REJECTED_VALUE, &d, line,
                                xformat("Write %s.", s->is_duration ? "a time span such as 2s" : "a number"),
                                "systemd rejects \"%.*s\", and drops it", (int) line->own_length,
                                line->value);
                else {
                        last = line;
                        value = parsed;
                }
        }

        if (!last) {
                if (!s->needs)
                        report_add(lint->report,
                                   &(Finding){ .status = STATUS_INFO, .name = s->name, .directive = s->key },
                                   "it is not set, so systemd's default applies");
        } else if (s->needs && !is_on(lint->text, s->needs))
                lint_add(lint, STATUS_WARN, CODE_NONE, &d, last,
                         xformat("Add %s=yes, or remove the line.", s->needs),
                         "it does nothing without %s=yes", s->needs);
        else if (!s->needs && value == 0)
                lint_add(lint, STATUS_WARN, CODE_NONE, &d, last,
                         xstrdup("Remove the line to get the default."),
                         "0 switches off the limit on how often the socket starts its service");
        else
                lint_add(lint, STATUS_PASS, CODE_NONE, &d, last, NULL, "it is set to %s", last->value);
}

static void add_drop_ins(const UnitTree *tree, const char *dir_name, Map *by_name) {
        STRV_FOREACH(each, &tree->dirs) {
                _cleanup_free_ char *path = xformat("%s%s/%s.d", tree->root, *each, dir_name),
                                    *followed = unit_tree_follow(tree, path);
                _cleanup_closedir_ DIR *dir = opendir(followed);

                if (dir)
                        FOREACH_DIRENT(entry, dir)
                                if (endswith(entry->d_name, ".conf") &&
                                    !map_contains(by_name, entry->d_name))
                                        *map_ensure(by_name, entry->d_name) = path_join(path, entry->d_name);
        }
}

static void find_drop_ins(const UnitTree *tree, const char *name, Strv *files) {
        _cleanup_(strv_done) Strv names = { 0 };
        Map by_name = { 0 };

        add_drop_ins(tree, name, &by_name);
        add_drop_ins(tree, "socket", &by_name);
        MAP_FOREACH(slot, &by_name)
                strv_add(&names, slot->key);
        strv_sort(&names);

        STRV_FOREACH(each, &names)
                strv_consume(files, unit_tree_follow(tree, map_get(&by_name, *each)));
        map_done_with(&by_name, free);
}

void socket_find_files(const UnitTree *tree, const char *name, Strv *ret) {
        STRV_FOREACH(dir, &tree->dirs) {
                _cleanup_free_ char *path = xformat("%s%s/%s", tree->root, *dir, name),
                                    *followed = unit_tree_follow(tree, path);
                struct stat st;

                if (lstat(path, &st) < 0)
                        continue;

                if (stat(followed, &st) >= 0 && S_ISREG(st.st_mode) && st.st_size > 0) {
                        strv_add(ret, followed);
                        find_drop_ins(tree, name, ret);
                }
                return;
        }
}

int socket_check_files(const Strv *files, Result *result) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        const char *path = strv_get(files, 0);
        bool has_section = false;

        replace_string(&result->unit, xstrdup(path_basename(path)));
        replace_string(&result->path, xstrdup(path));

        STRV_FOREACH(file, files) {
                int r = unit_text_read(&text, *file);
                if (r < 0)
                        return log_error_errno(r, "Cannot read %s: %m", *file);
        }

        FOREACH_LINE(line, &text) {
                if (line->kind == LINE_FATAL || line->kind == LINE_OVERSIZED)
                        return log_error_errno(EBADMSG, "%s:%u: systemd stops reading the file: %s.",
                                               line->path, line->number, line->value);
                has_section = has_section || line_is_in(line, "Socket");
        }
        if (!has_section)
                return log_error_errno(EINVAL, "%s has no [Socket] section. Name a socket unit's file.",
                                       path);

        FOREACH_ELEMENT(s, settings)
                check_setting(&(Lint){ .text = &text, .report = &result->report }, s);
        report_place_findings(&result->report, path, 1);
        policy_settle(&(Policy){ 0 }, SIGHT_TEXT, &result->report);
        return 0;
}

int socket_check(const char *path, Result *result) {
        _cleanup_(unit_tree_done) UnitTree beside = { .root = xstrdup("") };
        _cleanup_(strv_done) Strv files = { 0 };
        const char *name = path_basename(path);

        strv_consume(&beside.dirs, name == path ? xstrdup(".") : xstrndup(path, (size_t) (name - path - 1)));
        strv_add(&files, path);
        find_drop_ins(&beside, name, &files);
        return socket_check_files(&files, result);
}
