/* SPDX-License-Identifier: MIT */

/* The processes around the probe. Looking at their links in /proc does not disturb them. */

#include "answers.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/unit/unit-name.h"
#include "probe/evidence/process-unit.h"

static bool is_among(FileId id, const FileId *ids, size_t n) {
        FOREACH_ARRAY(each, ids, n)
                if (same_file(*each, id))
                        return true;
        return false;
}

static char *unit_of(const char *pid) {
        _cleanup_free_ char *path = xformat("/proc/%s/cgroup", pid);
        _cleanup_(answer_done) Answer cgroups = answer_text(path);

        return unit_from_cgroups(cgroups.text ?: "");
}

static bool is_or_instantiates(const char *unit, const char *name) {
        _cleanup_free_ char *template =
                service_name_kind(unit) == NAME_INSTANCE ? service_name_with_instance(unit, "") : NULL;

        return name && (streq(unit, name) || (template && streq(template, name)));
}

/* One for each mount namespace, so that a daemon's many workers do not crowd out the rest. */
Answer list_peers(const char *original) {
        FileId namespaces[PEERS_MAX];
        Buffer pids = { 0 };
        size_t n = 0;

        if (!may_call(SYS_getdents64) || !may_call(SYS_newfstatat))
                return (Answer){ .result = -EFILTERED };

        Answer own = answer_file("/proc/self/ns/mnt", 0);
        if (own.result < 0)
                return own;

        _cleanup_closedir_ DIR *dir = opendir("/proc");
        if (!dir)
                return (Answer){ .result = negative_errno() };

        FOREACH_DIRENT(entry, dir) {
                if (!in_charset(entry->d_name, DIGITS))
                        continue;

                /* The kernel guards this link as it does "root", and following it touches no file server. */
                _cleanup_free_ char *path = xformat("/proc/%s/ns/mnt", entry->d_name);
                Answer theirs = answer_file(path, 0);
                if (theirs.result < 0 || same_file(theirs.file.id, own.file.id) ||
                    is_among(theirs.file.id, namespaces, n))
                        continue;

                /* The original unit's own processes will have ended before its next start. */
                _cleanup_free_ char *unit = unit_of(entry->d_name);
                if (is_or_instantiates(unit, original))
                        continue;

                buffer_addf(&pids, "%s%s:%s", n > 0 ? " " : "", entry->d_name, unit);
                namespaces[n++] = theirs.file.id;
                if (n == PEERS_MAX)
                        break;
        }
        return (Answer){ .text = buffer_finish(&pids) };
}

Answer peer_mounts(const char *pid) {
        _cleanup_free_ char *path = xformat("/proc/%s/mountinfo", pid);

        return answer_text(path);
}
