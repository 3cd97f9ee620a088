/* SPDX-License-Identifier: MIT */

/* Reads X-SandboxCheck=, and recognizes a line that was meant as one of our settings. */

#include "opt-in.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/basic/spelling.h"

const char *mode_to_string(Mode mode) {
        return (const char *[]){ [MODE_NO] = "no", [MODE_WARN] = "warn", [MODE_YES] = "yes" }[mode];
}

int mode_from_string(const char *s) {
        if (strcaseeq(s, "warn"))
                return MODE_WARN;

        int r = parse_boolean(s);
        return r < 0 ? r : r > 0 ? MODE_YES : MODE_NO;
}

static bool section_is_ours(const Line *line) {
        if (streq(line->section, "Socket"))
                return endswith(line->path, ".socket") || strstr(line->path, "socket.d/");
        return STR_IN_SET(line->section, "Service", "Unit");
}

bool line_sets_own_key(const Line *line, const char *key) {
        return line->kind == LINE_ASSIGNMENT && startswith(line->key, "X-") && strcaseeq(line->key, key) &&
                section_is_ours(line);
}

void opt_in_parse(const UnitText *text, OptIn *ret) {
        const Line *last_of[MODE_YES + 1] = { 0 };

        *ret = (OptIn){ 0 };

        FOREACH_LINE(line, text)
                if (line_sets_own_key(line, KEY_OPT_IN)) {
                        int r = mode_from_string(line->value);
                        Mode mode = r < 0 ? MODE_YES : (Mode) r;

                        /* A broken file loses its hardening, so it may ask for the check but not call it
                         * off. */
                        if (line->abandoned && mode < ret->mode)
                                continue;

                        /* Two lines of one file are no override. */
                        if (ret->line && ret->line->path != line->path)
                                last_of[ret->mode] = ret->line;

                        ret->mode = mode;
                        ret->line = line;
                        ret->invalid = r < 0;
                }

        for (Mode mode = ret->mode + 1; mode <= MODE_YES; mode++)
                ret->overridden = last_of[mode] ?: ret->overridden;
}

char *opt_in_describe_override(const OptIn *opt_in) {
        const Line *earlier = opt_in->overridden;

        return xformat("%s=%s overrides %s=%.*s in %s:%u, so %s", KEY_OPT_IN, mode_to_string(opt_in->mode),
                       KEY_OPT_IN, (int) earlier->own_length, earlier->value, earlier->path, earlier->number,
                       opt_in->mode == MODE_NO ? "the gate is off" : "a FAIL does not stop the service");
}

bool opt_in_logs_summary(const UnitText *text) {
        bool summary = false;

        FOREACH_LINE(line, text)
                if (line_sets_own_key(line, KEY_LOG))
                        summary = streq(line->value, "summary");
        return summary;
}

/* Two pieces, so that one typo leaves one of them. Both begin with a rare letter, which makes this search of
 * every unit file many times quicker than strcasestr(). */
static bool resembles_our_keys(const char *s) {
        FOREACH_STRING(letter, "x", "X")
                for (const char *p = s; (p = strchr(p, *letter)); p++)
                        if (strncasecmp(p, "x-san", 5) == 0 || strncasecmp(p, "xcheck", 6) == 0)
                                return true;
        return false;
}

const char *opt_in_line_mistake(const Line *line) {
        if (line_sets_own_key(line, KEY_LOG))
                return STR_IN_SET(line->value, "", "full", "summary") ?
                        NULL :
                        "its value is \"full\" or \"summary\"";
        if (line_sets_own_key(line, KEY_OPT_IN) || line_sets_own_key(line, KEY_IGNORE) ||
            line_sets_own_key(line, KEY_REQUIRE) || line->deliberate || !resembles_our_keys(line->key))
                return NULL;

        _cleanup_free_ char *key = xstrndup(line->key, strspn(line->key, ALPHANUMERIC "-_"));
        _cleanup_free_ char *start = xstrndup(key, strlen(KEY_OPT_IN));
        if (edit_distance(start, KEY_OPT_IN) > 2 && edit_distance(key, KEY_OPT_IN) > 2 &&
            edit_distance(key, KEY_IGNORE) > 2 && edit_distance(key, KEY_REQUIRE) > 2)
                return NULL;

        if (line->kind == LINE_SWALLOWED)
                return "the backslash that ends the line before it joins the two";
        if (line->kind == LINE_NO_EQUALS)
                return "it has no \"=\"";
        if (!section_is_ours(line))
                return "it belongs in [Service]";
        return "the settings are spelt " KEY_OPT_IN "=, " KEY_REQUIRE "=, " KEY_IGNORE "= and " KEY_LOG "=";
}

bool line_is_ours(const Line *line) {
        FOREACH_STRING(key, KEY_OPT_IN, KEY_IGNORE, KEY_REQUIRE, KEY_LOG)
                if (line_sets_own_key(line, key))
                        return true;
        return opt_in_line_mistake(line);
}

bool opt_in_is_mentioned(const char *data, size_t size) {
        /* A NUL ends a line, not the file. */
        for (const char *p = data; p < data + size; p += strlen(p) + 1)
                if (resembles_our_keys(p))
                        return true;
        return data_is_utf16(data, size);
}
