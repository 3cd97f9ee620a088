/* SPDX-License-Identifier: MIT */

/* Which values systemd takes for each of these settings. */

#include <assert.h>

#include "numbers.h"
#include "other-settings.h"

static const char *last_valid_value(const UnitText *text, const char *key, IsValid *is_valid) {
        const Line *line = unit_text_last_valid(text, STRINGS(key), is_valid);

        return line ? line->value : "";
}

static bool is_type(const char *value) {
        return STR_IN_SET(value, "simple", "exec", "forking", "oneshot", "dbus", "notify", "notify-reload",
                          "idle");
}

const char *unit_text_type(const UnitText *text) {
        return last_valid_value(text, "Type", is_type);
}

static bool may_name_slice(const char *value) {
        return !strchr(value, '/') && (endswith(value, ".slice") || strchr(value, '%'));
}

const char *unit_text_slice(const UnitText *text) {
        return last_valid_value(text, "Slice", may_name_slice);
}

const char *stream_path(const char *value) {
        return startswith(value, "file:") ?: startswith(value, "append:") ?: startswith(value, "truncate:");
}

static bool is_any_stream(const char *value, const char *path) {
        return STR_IN_SET(value, "null", "tty", "socket", "fd") || startswith(value, "fd:") ||
                (path && (path[0] == '/' || path[0] == '%'));
}

static bool is_input(const char *value) {
        return is_any_stream(value, startswith(value, "file:")) ||
                STR_IN_SET(value, "tty-force", "tty-fail", "data");
}

static bool is_output(const char *value) {
        return is_any_stream(value, stream_path(value)) ||
                STR_IN_SET(value, "inherit", "journal", "journal+console", "kmsg", "kmsg+console", "syslog",
                           "syslog+console");
}

const Line *unit_text_stream(const UnitText *text, const char *key) {
        assert(STR_IN_SET(key, "StandardInput", "StandardOutput", "StandardError"));

        return unit_text_last_valid(text, STRINGS(key), streq(key, "StandardInput") ? is_input : is_output);
}

static bool is_timeout(const char *value) {
        uint64_t usec;

        return streq(value, "infinity") || parse_duration(value, USEC_PER_SEC, &usec);
}

const Line *unit_text_start_timeout(const UnitText *text, uint64_t *ret_usec) {
        const Line *line = unit_text_last_valid(text, STRINGS("TimeoutSec", "TimeoutStartSec"), is_timeout);

        if (!line || !parse_duration(line->value, USEC_PER_SEC, ret_usec) || *ret_usec == 0)
                *ret_usec = UINT64_MAX;
        return line;
}
