/* SPDX-License-Identifier: MIT */

/* Says what a process could not do with a file, and how much harm that did. */

#include <ctype.h>
#include <fcntl.h>

#include "deny.h"
#include "generator/lib/basic/path.h"
#include "grants.h"
#include "unconfined.h"

static const char *verb(const Access *a, const Target *t) {
        switch (a->event->act) {
        case ACT_LOOK:
                return t->writes ? "get write access to" : "access";
        case ACT_OPEN:
                return t->changes_directory ? "create" : t->writes ? "write to" : "open";
        case ACT_CREATE:
                return "create";
        case ACT_REMOVE:
                return "remove";
        case ACT_RENAME:
                return "rename";
        case ACT_LINK:
                return "link";
        case ACT_EXECUTE:
                return access_is_call(a, "mmap mmap2") ? "load" : "execute";
        case ACT_BIND:
                return "bind a socket to";
        case ACT_CONNECT:
                return "connect to";
        default:
                return access_is_chown(a) ? "change the owner of" : "change";
        }
}

char *access_describe(const Access *a, const Target *t) {
        const Event *e = a->event;
        _cleanup_free_ char *path = path_simplify(e->second_path && e->kind == EVENT_USE ? e->second_path :
                                                                                           e->path),
                            *second = e->second_path ? path_simplify(e->second_path) : NULL;

        if (e->kind == EVENT_USE)
                return xformat(t->writes ? "wrote %s where no other service sees it" :
                                       S_ISDIR(t->node.mode) ?
                                           "listed %s, and did not see all that the host has there" :
                                           "read %s, and found it empty",
                               path);

        const char *error = strerror(e->error);
        return xformat("could not %s %s%s%s: %c%s", verb(a, t), path, second ? " to " : "", second ?: "",
                       tolower((unsigned char) error[0]), error + 1);
}

static bool loses_data(const Access *a, const Target *t) {
        const Event *e = a->event;

        /* A program that only asks for both rights goes on to open the file for reading. */
        bool stores = e->act == ACT_OPEN ?
                (e->open_flags & O_ACCMODE) == O_WRONLY || (e->open_flags & (O_TRUNC | O_APPEND)) ||
                        ((e->open_flags & O_ACCMODE) == O_RDWR && t->changes_directory) :
                e->act == ACT_CREATE || (e->act == ACT_RENAME && e->error != EXDEV);
        if (!stores || !t->writes)
                return false;

        FOREACH_STRING(directory, "/var/cache", "/tmp", "/var/tmp", "/run", "/dev", "/proc", "/sys")
                if (path_below(t->path, directory))
                        return false;

        _cleanup_free_ char *with_slash = xformat("%s/", t->path);
        FOREACH_STRING(name, "/cache/", "/.cache/", "/__pycache__/")
                if (strstr(with_slash, name))
                        return false;

        return is_in_own_directory(a, t);
}

/* The C library, libselinux, libcap and the allocators look at these by themselves, and have a default. A
 * program that fails afterwards rarely does so for that. */
static bool is_optional(const char *path) {
        return STR_IN_SET(path, "/proc/filesystems", "/proc/mounts", "/proc/sys/kernel/cap_last_cap",
                          "/proc/sys/kernel/ngroups_max", "/proc/sys/vm/overcommit_memory",
                          "/proc/sys/crypto/fips_enabled", "/sys/fs/selinux", "/etc/ld.so.cache");
}

void access_complete(const Access *a, const Target *t, Denial *denial) {
        replace_string(&denial->path, xstrdup(t->path));

        /* Removing a missing file fails anyway, and only a trial shows whether the other error matters. */
        bool removes_nothing = a->event->act == ACT_REMOVE && t->node.error == -ENOENT;

        if (a->event->kind == EVENT_USE || is_optional(t->path) || removes_nothing)
                denial->harm = HARM_POSSIBLE;
        else if (loses_data(a, t))
                denial->harm = HARM_LOST_DATA;
}

Denial *deny(const Access *a, const Target *t, Code code, DirectiveId directive, const char *item) {
        _cleanup_free_ char *seen = access_describe(a, t);
        Denial *denial = denials_add(a->denials, code, directive, item, "%s", seen);

        access_complete(a, t, denial);
        return denial;
}

/* StateDirectory= and its like are no directives of the model. */
static void cite_directory(const Access *a, const char *path, Denial *denial) {
        const Sandbox *s = a->sandbox;
        size_t i = 0;

        /* The paths are in the order of the entries, each followed by its private one for a dynamic user. */
        FOREACH_ELEMENT(setting, s->directory_settings)
                FOREACH_ENTRY(entry, setting)
                        for (size_t end = i + 1 + s->dynamic_user.on; i < end; i++) {
                                const Source *source = setting_source(setting, entry->path);

                                if (!source || !streq(strv_get(&s->directories, i), path))
                                        continue;

                                denial->key = xstrdup(directory_kinds[setting - s->directory_settings].key);
                                denial->file = xstrdup(source->file);
                                denial->line = source->line;
                                return;
                        }
}

Denial *deny_by_rule(const Access *a, const Target *t, Code code, const MountRule *rule) {
        DirectiveId id = rule->from ? (DirectiveId) (rule->from - directives) : DIRECTIVE_read_write_paths;
        Denial *denial = deny(a, t, code, id, rule->entry ? rule->entry->path : NULL);

        if (!rule->from)
                cite_directory(a, rule->named, denial);
        return denial;
}

void denial_explain(Denial *denial, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *more = xvformat(format, ap);
        va_end(ap);

        replace_string(&denial->seen, xformat("%s; %s", denial->seen, more));
}
