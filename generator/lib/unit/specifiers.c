/* SPDX-License-Identifier: MIT */

/* Gives each specifier its value, from the unit's name, the scope or the host. */

#include <assert.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "specifiers.h"

#define SPECIFIERS "aAbBcCdEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY"

const DirectoryKind directory_kinds[5] = {
        { .key = "RuntimeDirectory", .specifier = 't' },       { .key = "StateDirectory", .specifier = 'S' },
        { .key = "CacheDirectory", .specifier = 'C' },         { .key = "LogsDirectory", .specifier = 'L' },
        { .key = "ConfigurationDirectory", .specifier = 'E' },
};

size_t directory_kind_index(const char *key) {
        size_t i = 0;

        while (i < ELEMENTSOF(directory_kinds) && !streq(directory_kinds[i].key, key))
                i++;
        assert(i < ELEMENTSOF(directory_kinds));
        return i;
}

/* As "systemd-escape --unescape" does. */
static char *unescape(const char *s) {
        Buffer b = { 0 };

        for (; *s; s++) {
                char c = *s;

                if (c == '-')
                        c = '/';
                else if (startswith(s, "\\x") && strspn(s + 2, DIGITS "abcdefABCDEF") >= 2) {
                        c = (char) strtoul((const char[]){ s[2], s[3], '\0' }, NULL, 16);
                        s += 3;
                }
                buffer_add_bytes(&b, &c, 1);
        }
        return buffer_finish(&b);
}

static char *from_name(const char *name, char specifier) {
        _cleanup_free_ char *stem = xstrndup(name,
                                             (size_t) ((strrchr(name, '.') ?: strchr(name, '\0')) - name)),
                            *prefix = xstrndup(stem, strcspn(stem, "@")), *path = NULL;
        const char *last = strrchr(prefix, '-') ? strrchr(prefix, '-') + 1 : prefix;
        const char *at = strchr(stem, '@'), *instance = at ? at + 1 : "";

        if (at && isempty(instance) && strchr("nNiIf", specifier))
                return NULL;

        switch (specifier) {
        case 'n':
                return xstrdup(name);
        case 'N':
                return TAKE(stem);
        case 'p':
                return TAKE(prefix);
        case 'P':
                return unescape(prefix);
        case 'i':
                return xstrdup(instance);
        case 'I':
                return unescape(instance);
        case 'j':
                return xstrdup(last);
        case 'J':
                return unescape(last);
        case 'f':
                path = unescape(at ? instance : prefix);
                return path_join("/", path);
        default:
                return NULL;
        }
}

char *specifier_of_unit(const UnitContext *unit, char specifier) {
        if (specifier != 'y' && specifier != 'Y')
                return unit->name ? from_name(unit->name, specifier) : NULL;
        if (!unit->fragment)
                return NULL;

        char *path = path_resolve("", unit->fragment);
        if (specifier == 'Y')
                (void) path_to_parent(path);
        return path;
}

static char *from_environment(const char *variable) {
        const char *value = getenv(variable);

        return isempty(value) ? NULL : xstrdup(value);
}

static char *user_state_dir(unsigned version) {
        return version >= 254 ? xdg_home_dir("XDG_STATE_HOME", ".local/state") :
                                xdg_home_dir("XDG_CONFIG_HOME", ".config");
}

static char *of_user_manager(unsigned version, char specifier) {
        _cleanup_free_ char *state = NULL;

        switch (specifier) {
        case 'C':
                return xdg_home_dir("XDG_CACHE_HOME", ".cache");
        case 'D':
                return xdg_home_dir("XDG_DATA_HOME", ".local/share");
        case 'E':
                return xdg_home_dir("XDG_CONFIG_HOME", ".config");
        case 'S':
                return user_state_dir(version);
        case 'L':
                state = user_state_dir(version);
                return path_join(state, "log");
        case 'h':
                return from_environment("HOME");
        case 'u':
                return from_environment("USER");
        case 'U':
                return xformat("%u", getuid());
        case 'G':
                return xformat("%u", getgid());
        default:
                return NULL;
        }
}

static char *of_system_manager(char specifier) {
        static const char *const values[UINT8_MAX + 1] = {
                ['C'] = "/var/cache", ['D'] = "/usr/share", ['E'] = "/etc", ['L'] = "/var/log",
                ['S'] = "/var/lib",   ['h'] = "/root",      ['u'] = "root", ['U'] = "0",
                ['g'] = "root",       ['G'] = "0",
        };

        return values[(uint8_t) specifier] ? xstrdup(values[(uint8_t) specifier]) : NULL;
}

char *specifier_value(const UnitContext *unit, char specifier) {
        struct utsname host;

        switch (specifier) {
        case '%':
                return xstrdup("%");
        case 't':
                return scope_runtime_dir(unit->scope);
        case 'T':
                return xstrdup("/tmp");
        case 'V':
                return xstrdup("/var/tmp");
        case 'H':
        case 'v':
                return uname(&host) < 0 ? NULL : xstrdup(specifier == 'H' ? host.nodename : host.release);
        default:
                return specifier_of_unit(unit, specifier) ?:
                        unit->scope == SCOPE_USER         ? of_user_manager(unit->version, specifier) :
                                                            of_system_manager(specifier);
        }
}

char *specifiers_resolve(const UnitContext *unit, const char *text) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        for (const char *percent; (percent = strchr(text, '%')) && percent[1]; text = percent + 2) {
                char specifier = percent[1];

                if (strchr(ALPHANUMERIC, specifier) && !strchr(SPECIFIERS, specifier) &&
                    !(specifier == 'D' && unit->version >= 256))
                        return NULL;

                _cleanup_free_ char *value = specifier_value(unit, specifier);
                buffer_add_bytes(&b, text, (size_t) (percent - text) + (value ? 0 : 2));
                buffer_add(&b, value ?: "");
        }

        buffer_add(&b, text);
        return buffer_finish(&b);
}
