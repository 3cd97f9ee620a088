/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "generator/basic/fileio.h"
#include "process.h"

#define DYNAMIC_UID_MIN 61184
#define DYNAMIC_UID_MAX 65519

int read_attribute(const char *path, char **ret) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        int r = read_file(path, &b);
        if (r < 0)
                return r;

        *ret = xstrdup(strip_whitespace(b.text));
        return 0;
}

static bool status_field(const char *status, const char *label, int base, uint64_t *ret) {
        const char *found = status ? strstr(status, label) : NULL;

        if (found)
                *ret = strtoull(found + strlen(label), NULL, base);
        return found;
}

static int ask_capabilities(Process *p) {
        struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
        struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

        if (TRY_CALL(SYS_capget, &header, data) >= 0)
                p->effective = (uint64_t) data[1].effective << 32 | data[0].effective;

        for (long capability = 0; capability < 64; capability++) {
                int r = TRY_CALL(SYS_prctl, PR_CAPBSET_READ, capability);
                if (r < 0)
                        return r == -EINVAL ? 0 : r;

                p->bounding |= (uint64_t) r << capability;
                if (TRY_CALL(SYS_prctl, PR_CAP_AMBIENT, (long) PR_CAP_AMBIENT_IS_SET, capability, 0L, 0L) >
                    0)
                        p->ambient |= UINT64_C(1) << capability;
        }
        return 0;
}

void process_inspect(Process *ret) {
        _cleanup_free_ char *status = NULL;
        Process p = { .uid = (uid_t) getauxval(AT_EUID), .gid = (gid_t) getauxval(AT_EGID) };
        uint64_t value;

        (void) read_attribute("/proc/self/status", &status);

        p.seccomp_mode = status_field(status, "\nSeccomp:", 10, &value) ?
                (int) value :
                TRY_CALL(SYS_prctl, PR_GET_SECCOMP);
        p.umask = status_field(status, "\nUmask:", 8, &value) ? (int) value : TRY_CALL(SYS_umask, 0077);
        p.no_new_privs = status_field(status, "\nNoNewPrivs:", 10, &value) ?
                (int) value :
                TRY_CALL(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L);

        if (!status_field(status, "\nCapBnd:", 16, &p.bounding) ||
            !status_field(status, "\nCapAmb:", 16, &p.ambient) ||
            !status_field(status, "\nCapEff:", 16, &p.effective))
                p.capabilities_error = ask_capabilities(&p);

        *ret = p;
}

bool uid_is_dynamic(uid_t uid) {
        return uid >= DYNAMIC_UID_MIN && uid <= DYNAMIC_UID_MAX;
}

char *identity_from_stat(const struct stat *st) {
        return xformat("%" PRIu64 ":%" PRIu64, (uint64_t) st->st_dev, (uint64_t) st->st_ino);
}

int identity_of(const char *path, char **ret) {
        struct stat st;

        int r = TRY_CALL(SYS_newfstatat, AT_FDCWD, path, &st, AT_NO_AUTOMOUNT);
        if (r < 0)
                return r;

        *ret = identity_from_stat(&st);
        return 0;
}

int has_own_namespace(const Plan *plan, const char *type) {
        _cleanup_free_ char *key = xformat("Namespace-%s", type), *path = xformat("/proc/self/ns/%s", type),
                            *own = NULL;

        /* The manager is in none either: the kernel lacks the type. */
        if (!table_has(&plan->host, key))
                return 0;

        int r = identity_of(path, &own);
        return r < 0 ? r : !table_is(&plan->host, key, own);
}
