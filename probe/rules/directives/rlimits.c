/* SPDX-License-Identifier: MIT */

/* Limit*= and OOMScoreAdjust=. */

#include <inttypes.h>
#include <linux/capability.h>
#include <sys/resource.h>

#include "index.h"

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

static void warn_if_limit_has_no_effect(Check *c, uint64_t soft) {
        int resource = c->directive->resource;
        bool privileged =
                process_has_capability(c, CAP_SYS_RESOURCE) || process_has_capability(c, CAP_SYS_ADMIN);

        if (soft == RLIM_INFINITY)
                return;

        if (resource == RLIMIT_RSS)
                check_warn(c, CODE_NO_EFFECT,
                           "Remove the line, or use MemoryMax=, above which the service is killed.",
                           "Linux stores this limit but never enforces it");
        else if (resource == RLIMIT_LOCKS)
                check_warn(c, CODE_NO_EFFECT, NULL, "Linux stores this limit but never enforces it");
        else if (resource == RLIMIT_NPROC &&
                 (process_uid(c) == 0 || (privileged && process_has_own_namespace(c, "user") == 0)))
                check_warn(c, CODE_NO_EFFECT,
                           "Use TasksMax= instead, with room for every thread of the service.",
                           "the kernel does not apply this limit to a privileged process");
}

void check_rlimit(Check *c) {
        uint64_t soft = c->setting->soft, hard = c->setting->number;

        Answer actual = ASK(c->evidence, ASK_LIMIT, .arguments = { (uint64_t) c->directive->resource });
        if (actual.result < 0) {
                check_unverified(c, actual.result, "cannot read the limit");
                return;
        }

        _cleanup_free_ char *wanted = format_limits(soft, hard),
                            *seen = format_limits(actual.soft, actual.value);
        bool clamped = strv_contains(&c->host->limits_out_of_reach, c->directive->key) &&
                actual.value < hard && actual.soft == MIN(soft, actual.value);
        bool lowered_by_pam = c->sandbox->has_pam && actual.soft <= soft && actual.value <= hard;

        if (streq(wanted, seen)) {
                warn_if_limit_has_no_effect(c, soft);
                if (c->n_problems == 0)
                        check_pass(c, "the limit is %s", seen);
        } else if (clamped && hard == RLIM_INFINITY && c->directive->resource == RLIMIT_NOFILE)
                check_info(c, "the limit is %s, the most that the manager can give", seen);
        else if (c->evidence->running && actual.value <= hard && process_predates_line(c))
                check_warn(c, CODE_NOT_RESTARTED, NULL, "the limit is %s, not %s", seen, wanted);
        else if (c->evidence->running && actual.value <= hard)
                /* Any process may lower a hard limit, and move a soft one up to it. */
                check_pass(c, "the limit is %s, within %s", seen, wanted);
        else if (clamped || lowered_by_pam)
                check_warn(c, CODE_LIMIT_LOWERED, "Raise the manager's own limit, or PAM's.",
                           "the limit is %s, less than %s", seen, wanted);
        else
                check_not_enforced(c, "the limit is %s, not %s", seen, wanted);
}

void check_oom_score_adjust(Check *c) {
        _cleanup_free_ char *actual = NULL, *wanted = xformat("%" PRIi64, (int64_t) c->setting->number);

        int r = ask_text(c->evidence, ASK_PROCESS_FILE, "oom_score_adj", &actual);
        if (r < 0)
                check_unverified(c, r, "cannot read /proc/self/oom_score_adj");
        else if (streq(actual, wanted))
                check_pass(c, "oom_score_adj is %s", actual);
        else if (c->host->oom_score_is_withheld && (int64_t) c->setting->number < 0)
                check_fail(c, CODE_HOST_CONTAINER,
                           "Lower the container's own score, and remove the line or waive it.",
                           "oom_score_adj is %s, not %s", actual, wanted);
        else if (c->evidence->running && strtol(actual, NULL, 10) > (int64_t) c->setting->number &&
                 !process_predates_line(c))
                check_info(c, "oom_score_adj was raised from %s to %s, as any process may do", wanted,
                           actual);
        else if (c->evidence->running)
                check_not_enforced(c, "oom_score_adj is %s, not %s", actual, wanted);
        else
                check_fail(c, CODE_CHANGED_OUTSIDE,
                           "Only a manager with CAP_SYS_RESOURCE can lower it: raise the value, or remove "
                           "the line.",
                           "oom_score_adj is %s, not %s", actual, wanted);
}
