/* SPDX-License-Identifier: MIT */

/* The processes around the probe. Looking at their links in /proc does not disturb them. */

#include "answers.h"
#include "generator/basic/fileio.h"

static bool is_among(FileId id, const FileId *ids, size_t n) {
        FOREACH_ARRAY(each, ids, n)
                if (same_file(*each, id))
                        return true;
        return false;
}

/* One for each mount namespace, so that a daemon's many workers do not crowd out the rest. */
Answer list_peers(void) {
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

                buffer_addf(&pids, "%s%s", n > 0 ? " " : "", entry->d_name);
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
