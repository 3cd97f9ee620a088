/* SPDX-License-Identifier: MIT */

#include <sys/utsname.h>
#include <unistd.h>

#include "generator/basic/path.h"
#include "generator/unit/unit-name.h"
#include "hook/planning/host-facts.h"
#include "setting.h"
#include "specifiers.h"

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

static char *from_name(const Subject *subject, char specifier) {
        _cleanup_free_ char *prefix = service_name_prefix(subject->run_as),
                            *instance = service_name_instance(subject->run_as);
        const char *last = strrchr(prefix, '-') ? strrchr(prefix, '-') + 1 : prefix;
        char *s;

        switch (specifier) {
        case 'n':
                return xstrdup(subject->run_as);
        case 'N':
                return xstrndup(subject->run_as, strlen(subject->run_as) - strlen(SERVICE_SUFFIX));
        case 'p':
                return xstrdup(prefix);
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
                s = unescape(isempty(instance) ? prefix : instance);
                replace_string(&s, path_join("/", s));
                return s;
        case 'y':
        case 'Y':
                s = path_resolve("", subject->fragment);
                if (specifier == 'Y')
                        (void) path_to_parent(s);
                return s;
        default:
                return NULL;
        }
}

static char *from_host(Scope scope, char specifier) {
        static const char *const directories[] = {
                ['t'] = "RuntimeDirectory", ['S'] = "StateDirectory",         ['C'] = "CacheDirectory",
                ['L'] = "LogsDirectory",    ['E'] = "ConfigurationDirectory",
        };
        _cleanup_(table_done) Table bases = { 0 };
        bool user = scope == SCOPE_USER;
        struct utsname host;

        switch (specifier) {
        case 't':
        case 'S':
        case 'C':
        case 'L':
        case 'E':
                host_facts_add_directory_bases(scope, KNOWN_SYSTEMD_VERSION, &bases);
                return xstrdup(table_get(&bases, directories[(uint8_t) specifier]));
        case 'h':
                return xstrdup(user ? getenv("HOME") ?: "%h" : "/root");
        case 'u':
                return xstrdup(user ? getenv("USER") ?: "%u" : "root");
        case 'U':
                return xformat("%u", user ? getuid() : 0);
        case 'G':
                return xformat("%u", user ? getgid() : 0);
        case 'T':
                return xstrdup("/tmp");
        case 'V':
                return xstrdup("/var/tmp");
        case 'H':
        case 'v':
                return uname(&host) < 0 ? NULL : xstrdup(specifier == 'H' ? host.nodename : host.release);
        case '%':
                return xstrdup("%");
        default:
                return NULL;
        }
}

/* systemd splits a list before it expands the words, so what we put in has to survive the splitting. */
static const char *separators_of(const Line *line) {
        const Directive *d = directive_find(line->key);

        return d && d->syntax >= SYNTAX_WORDS ? LIST_SEPARATORS : "";
}

static void add_literal(Buffer *b, const char *s, const char *separators, bool for_unit_file) {
        for (; *s; s++) {
                if (strchr(separators, *s))
                        buffer_add(b, "\\");
                else if (*s == '%' && for_unit_file)
                        buffer_add(b, "%");

                /* A name can spell a line break, which would begin a new setting. */
                buffer_add_bytes(b, *s == '\n' || *s == '\r' ? " " : s, 1);
        }
}

static char *substitute(const Subject *subject, const Line *line, bool for_copy) {
        bool keep_instance = for_copy && service_name_kind(subject->run_as) == NAME_INSTANCE;
        Buffer b = { 0 };

        for (const char *p = line->value; *p; p++) {
                if (*p != '%' || p[1] == '\0') {
                        buffer_add_bytes(&b, p, 1);
                        continue;
                }

                char specifier = *++p;
                bool whole_name = keep_instance && strchr("nN", specifier);
                _cleanup_free_ char *value = NULL;

                if (whole_name)
                        value = service_name_prefix(subject->run_as);
                else if (!keep_instance || !strchr("iIf", specifier))
                        value = from_name(subject, specifier);
                if (!value && !for_copy)
                        value = from_host(subject->scope, specifier);

                if (value)
                        add_literal(&b, value, separators_of(line), for_copy);
                else
                        buffer_addf(&b, "%%%c", specifier);
                if (whole_name)
                        buffer_add(&b, specifier == 'n' ? "@%i" SERVICE_SUFFIX : "@%i");
        }
        return buffer_finish(&b);
}

char *specifiers_for_copy(const Subject *subject, const Line *line) {
        return substitute(subject, line, /* for_copy= */ true);
}

char *specifiers_expand(const Subject *subject, const Line *line) {
        return substitute(subject, line, /* for_copy= */ false);
}
