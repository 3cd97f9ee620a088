/* SPDX-License-Identifier: MIT */

/* Input for tests of the writer: pairs of random units, and hostile paths put straight into a Sandbox. */

#pragma once

#include "generator/lib/model/declaration.h"
#include "generator/lib/model/from-text.h"
#include "random-units.h"

/* Another unit, but with those settings of the first that no line can take back. */
static inline char *unrelated_unit(uint64_t *seed, const char *first) {
        _cleanup_free_ char *second = random_unit(seed);
        _cleanup_(strv_done) Strv lines = { 0 };
        Buffer b = { 0 };

        buffer_add(&b, "[Service]\n");
        strv_split(&lines, first, "\n");
        STRV_FOREACH(line, &lines)
                if (startswith(*line, "Limit") || startswith(*line, "UMask=") ||
                    startswith(*line, "KeyringMode="))
                        buffer_addf(&b, "%s\n", *line);
        buffer_add(&b, second);
        return buffer_finish(&b);
}

/* A last component, made of pieces that mean something in a unit file. Only those of the first kind can be
 * written. */
static inline char *random_hostile_name(uint64_t *seed, bool writable) {
        static const char *const harmless[] = {
                " ",  "  ", "\t", "\"", "'",  "\\",  "\\\\",     "\\n",   "\\x2f", "%",        "%%",
                "%i", "%z", "%h", ":",  "::", ":ro", ":norbind", "-",     "+",     "~",        "#",
                ";",  " #", "=",  ",",  "$X", "*",   " rwm",     "\" \"", "' '",   "\xc3\xa4", "a",
        };
        static const char *const impossible[] = {
                "\n", "\r", "\nUser=root", "\\\n", "\n[Unit]", "\x1b[2K", "\xff", "\xc0\xaf", "\xef\xbf\xbf",
        };
        Buffer b = { 0 };

        for (unsigned n = 1 + random_below(seed, 4), bad = writable ? 0 : 1 + random_below(seed, n); n > 0;
             n--)
                buffer_add(&b,
                           n == bad ? impossible[random_below(seed, ELEMENTSOF(impossible))] :
                                      harmless[random_below(seed, ELEMENTSOF(harmless))]);

        /* What follows a space would be an item of its own. */
        buffer_add(&b, random_below(seed, 4) == 0 ? " /etc" : "");
        return buffer_finish(&b);
}

/* False if the directive takes no path. The path is /dev/NAME, which suits a device too. */
static inline bool add_hostile_path(Sandbox *s, const Directive *d, const char *name, uint64_t *seed) {
        _cleanup_free_ char *path = xformat("/dev/%s", name), *other = xformat("/mnt/%s", name),
                            *program = xformat("%s%s", streq(d->key, "BPFProgram") ? "egress:" : "", path);
        Setting *setting = s->settings + (d - directives);
        bool flip = random_below(seed, 2);
        Entry entry = { .path = path };

        if (!unit_knows_directive(&(UnitContext){ .version = s->version }, d))
                return false;

        switch (d->syntax) {
        case SYNTAX_PATH:
                setting->word = sandbox_keep(s, path);
                return setting->on = true;
        case SYNTAX_PROGRAM:
                strv_add(&setting->words, program);
                return setting->on = true;
        case SYNTAX_PATHS:
                entry.optional = flip;
                entry.in_root = random_below(seed, 2);
                break;
        case SYNTAX_BINDS:
                entry = (Entry){ .source = path,
                                 .path = random_below(seed, 2) ? path : other,
                                 .optional = flip };
                break;
        case SYNTAX_IMAGES:
                entry = (Entry){ .source = other,
                                 .path = streq(d->key, "MountImages") ? other : NULL,
                                 .optional = flip };
                break;
        case SYNTAX_TMPFS:
                entry.options = flip ? "ro" : "";
                break;
        case SYNTAX_DEVICE:
                entry.options = "r";
                break;
        case SYNTAX_IO_LIMIT:
                entry.limit = 5000;
                break;
        default:
                return false;
        }

        sandbox_add_entry(s, setting, entry);
        return setting->on = true;
}

/* Each directive that takes a path has one, and so has each kind of directory. */
static inline void hostile_sandbox(uint64_t *seed, unsigned version, Sandbox *ret) {
        /* Together with an image, DeviceAllow= would gain entries. */
        bool has_images = random_below(seed, 2);

        sandbox_init(ret, SCOPE_SYSTEM, version);
        FOREACH_DIRECTIVE(d) {
                _cleanup_free_ char *name = random_hostile_name(seed, /* writable= */ true);

                if (has_images ? d->syntax != SYNTAX_DEVICE :
                                 d->syntax != SYNTAX_IMAGES && !startswith(d->key, "Root"))
                        (void) add_hostile_path(ret, d, name, seed);
        }
        FOREACH_ELEMENT(kind, directory_kinds) {
                _cleanup_free_ char *name = random_hostile_name(seed, /* writable= */ true);

                sandbox_add_directory(ret, kind, name);
        }
}
