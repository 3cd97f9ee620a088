/* SPDX-License-Identifier: MIT */

/* IO*Max=. */

/* systemd looks for the whole disk below each path, and skips a path where it finds none. So the evidence is
 * a line of io.max for each entry, whichever device that names. */

#include <inttypes.h>

#include "index.h"

typedef struct Devices {
        unsigned n_equal, n_stricter;
} Devices;

static const char *field_of(const Directive *d) {
        if (strstr(d->key, "IOPS"))
                return strstr(d->key, "Read") ? " riops=" : " wiops=";
        return strstr(d->key, "Read") ? " rbps=" : " wbps=";
}

static Devices count_devices(const char *io_max, const char *field, uint64_t limit) {
        Devices devices = { 0 };

        for (const char *p = io_max; (p = strstr(p, field));) {
                p += strlen(field);

                uint64_t actual = startswith(p, "max") ? UINT64_MAX : strtoull(p, NULL, 10);
                devices.n_equal += actual == limit;
                devices.n_stricter += actual < limit;
        }
        return devices;
}

void check_io_limit(Check *c) {
        _cleanup_free_ char *io_max = read_cgroup_subject(c);
        const char *field = field_of(c->directive);
        unsigned n_limited = 0;

        FOREACH_ARRAY(entry, c->setting->entries, io_max ? c->setting->n_entries : 0) {
                Devices devices = count_devices(io_max, field, entry->limit);
                unsigned n_alike = 0;

                /* The kernel counts operations in 32 bits. */
                if (entry->limit >= (strstr(field, "iops") ? UINT32_MAX : UINT64_MAX))
                        continue;

                for (const Entry *earlier = c->setting->entries; earlier < entry; earlier++)
                        n_alike += earlier->limit == entry->limit;

                c->entry = c->path = entry->path;
                if (devices.n_equal > n_alike)
                        n_limited++;
                else if (devices.n_equal + devices.n_stricter > 0)
                        check_unverified(c, 0,
                                         "%s has no line of its own in io.max, but may be on the disk of "
                                         "another entry",
                                         entry->path);
                else
                        check_fail(c, CODE_IO_LIMIT_SKIPPED, NULL,
                                   "io.max limits no device to%s%" PRIu64 ", as %s should be", field,
                                   entry->limit, entry->path);
        }

        if (n_limited > 0)
                check_pass(c, "io.max has the limit of each path (%u)", n_limited);
}
