/* SPDX-License-Identifier: MIT */

/* Asks through /sys/fs/selinux, so that it needs no libselinux. */

#include <fcntl.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"

#include "selinux.h"

#define SELINUXFS "/sys/fs/selinux"
#define DECISION_FLAGS_FIELD 5
#define DECISION_PERMISSIVE UINT64_C(1)

/* These files answer a write on the same descriptor. */
static int ask_policy(const char *path, const char *question, Buffer *ret) {
        _cleanup_close_ int fd = open(path, O_RDWR | O_CLOEXEC);
        if (fd < 0)
                return negative_errno();

        int r = write_all(fd, question, strlen(question));
        return r < 0 ? r : read_fd(fd, ret);
}

static int domain_is_permissive(const char *label) {
        _cleanup_(buffer_done) Buffer decision = { 0 };
        _cleanup_(strv_done) Strv fields = { 0 };
        uint64_t flags;

        /* The flag goes with the source's type, whatever the target and the class. */
        _cleanup_free_ char *question = xformat("%s %s 1", label, label);
        int r = ask_policy(SELINUXFS "/access", question, &decision);
        if (r < 0)
                return r;

        strv_split(&fields, decision.text, WHITESPACE);
        r = parse_u64(strv_get(&fields, DECISION_FLAGS_FIELD), 16, &flags);
        return r < 0 ? r : (flags & DECISION_PERMISSIVE) != 0;
}

static int add_mode(const char *label, Host *host) {
        _cleanup_free_ char *enforce = NULL;

        int r = read_attribute(SELINUXFS "/enforce", &enforce);
        if (r < 0)
                return r;

        r = domain_is_permissive(label);
        if (r < 0)
                return r;

        host->selinux_permissive = !streq(enforce, "1");
        host->selinux_permissive_domain = r > 0;
        return 0;
}

void selinux_add_facts(const char *context, Host *host) {
        _cleanup_(buffer_done) Buffer label = { 0 };

        /* The kernel has one spelling for a label: no type alias, s0 for s0-s0, c0.c2 for c0,c1,c2. Without
         * a policy it answers "kernel". */
        int r = ask_policy(SELINUXFS "/context", context, &label);
        if (r == -ENOENT || r == -EINVAL || (r >= 0 && !strchr(label.text, ':')))
                return;

        if (r >= 0) {
                host->selinux_label = strv_keep(&host->strings, xstrdup(label.text));
                r = add_mode(label.text, host);
        }
        host->selinux_error = MIN(r, 0);
}
