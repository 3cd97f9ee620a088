/* SPDX-License-Identifier: MIT */

/* Limit*= and OOMScoreAdjust=. */

#include <inttypes.h>
#include <linux/capability.h>
#include <sys/resource.h>

#include "checks.h"

static char *format_limits(uint64_t soft, uint64_t hard) {
        Buffer b = { 0 };

        FOREACH_ELEMENT(value, ((const uint64_t[]){ soft, hard })) {
                if (b.length > 0)
                        buffer_add(&b, ":");
                if (*value == RLIM_INFINITY)
                        buffer_add(&b, "infinity");
                else
                        buffer_addf(&b, "%" PRIu64, *value);
        }
        return buffer_finish(&b);
}

static void warn_if_limit_is_idle(Check *c, uint64_t soft) {
        int resource = c->directive->resource;
        bool privileged = capability_in(c->process->effective, CAP_SYS_RESOURCE) ||
                capability_in(c->process->effective, CAP_SYS_ADMIN);

        if (soft == RLIM_INFINITY)
                return;

        if (resource == RLIMIT_RSS)
                check_warn(c, "Use MemoryMax= instead.", "Linux stores this limit but never enforces it");
        else if (resource == RLIMIT_LOCKS)
                check_warn(c, "", "Linux stores this limit but never enforces it");
        else if (resource == RLIMIT_NPROC &&
                 (c->process->uid == 0 || (privileged && has_own_namespace(c->plan, "user") == 0)))
                check_warn(c, "Use TasksMax= instead, or run without privileges.",
                           "the kernel does not apply this limit to a privileged process");
}

void check_rlimit(Check *c) {
        _cleanup_free_ char *soft_key = xformat("%sSoft", c->directive->key);
        uint64_t soft = table_get_u64(c->loaded, soft_key),
                 hard = table_get_u64(c->loaded, c->directive->key);
        struct rlimit actual;

        int r = TRY_CALL(SYS_prlimit64, 0, c->directive->resource, NULL, &actual);
        if (r < 0) {
                check_unverified(c, r, "cannot read the limit");
                return;
        }

        _cleanup_free_ char *wanted = format_limits(soft, hard),
                            *seen = format_limits(actual.rlim_cur, actual.rlim_max);
        bool clamped = strv_contains(table_row(&c->plan->host, "LimitsOutOfReach"), c->directive->key) &&
                actual.rlim_max < hard && actual.rlim_cur == MIN(soft, actual.rlim_max);
        bool lowered_by_pam = !isempty(table_get(c->loaded, "PAMName")) && actual.rlim_cur <= soft &&
                actual.rlim_max <= hard;

        if (streq(wanted, seen)) {
                warn_if_limit_is_idle(c, soft);
                if (c->n_problems == 0)
                        check_pass(c, "the limit is %s", seen);
        } else if (clamped && hard == RLIM_INFINITY && c->directive->resource == RLIMIT_NOFILE)
                check_info(c, "the limit is %s, the most that the manager can give", seen);
        else if (clamped || lowered_by_pam)
                check_warn(c, "Raise the manager's own limit, or PAM's.", "the limit is %s, less than %s",
                           seen, wanted);
        else
                check_fail(c, NULL, "the limit is %s, not %s", seen, wanted);
}

void check_oom_score_adjust(Check *c) {
        _cleanup_free_ char *actual = NULL;

        int r = read_attribute("/proc/self/oom_score_adj", &actual);
        if (r < 0)
                check_unverified(c, r, "cannot read /proc/self/oom_score_adj");
        else if (streq(actual, c->value))
                check_pass(c, "oom_score_adj is %s", actual);
        else
                check_fail(c,
                           "Only a manager with CAP_SYS_RESOURCE can lower it: raise the value, or remove "
                           "the line.",
                           "oom_score_adj is %s, not %s", actual, c->value);
}
