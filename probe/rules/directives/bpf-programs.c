/* SPDX-License-Identifier: MIT */

/* BPFProgram= and IP*FilterPath=: whether the user's own programs are attached to the cgroup. */

#include <linux/bpf.h>

#include "index.h"

void check_programs(Check *c) {
        uint64_t hooks = UINT64_MAX;

        if (c->setting == &c->sandbox->ip_ingress_filter_path)
                hooks = 1U << BPF_CGROUP_INET_INGRESS;
        else if (c->setting == &c->sandbox->ip_egress_filter_path)
                hooks = 1U << BPF_CGROUP_INET_EGRESS;

        STRV_FOREACH(word, &c->setting->words) {
                const char *path = c->entry = c->path = strchrnul(*word, '/');
                int r = ASK(c->evidence, ASK_PROGRAM, .subject = path, .arguments = { hooks }).result;

                if (r == 0)
                        check_not_enforced(c, "the program %s is not attached to the cgroup", path);
                else if (r == -ENOENT && process_has_own_namespace(c, "mnt") == 0)
                        check_fail(c, CODE_PATH_MISSING, "Pin the program there before the start.",
                                   "there is no program at %s, so systemd skips it", path);
                else if (r < 0)
                        check_unverified(c, r, "only a privileged service can ask whether %s is attached",
                                         path);
        }

        check_pass(c, "each program (%zu) is attached to the cgroup", c->setting->words.n);
}
