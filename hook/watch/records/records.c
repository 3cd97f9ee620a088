/* SPDX-License-Identifier: MIT */

/* Counts the forks that a cgroup has refused, of which no log has more than the first. */

#include <sys/stat.h>

#include "generator/lib/basic/fileio.h"
#include "records.h"

void records_done(Records *records) {
        map_done(&records->counted);
}

uint64_t records_take_refused_forks(Records *records, const char *cgroup) {
        _cleanup_free_ char *path = xformat("/sys/fs/cgroup%s/pids.events", cgroup), *text = NULL;
        struct stat st;
        uint64_t n;

        if (stat(path, &st) < 0 || read_attribute(path, &text) < 0 ||
            parse_u64(startswith(text, "max ") ?: "", 10, &n) < 0)
                return 0;

        uint64_t known = st.st_ino == records->cgroup_id ? records->n_refused_forks : 0;

        records->cgroup_id = st.st_ino;
        records->n_refused_forks = n;
        return n - known;
}
