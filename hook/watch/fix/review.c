/* SPDX-License-Identifier: MIT */

/* Forecasts the next start with and without the fix, and compares the findings. */

#include "review.h"
#include <linux/capability.h>

#include "cost.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/policy/opt-in.h"
#include "hook/planning/forecast.h"

/* The probe judges this by its own process, so the forecast lacks it. */
static void forecast_mount_undo(const Sandbox *s, Report *report) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        bool restricts = false;
        CallFilter filter;

        call_filter_load(s, &filter);
        mount_rules_load(s, &rules);
        FOREACH_MOUNT_RULE(rule, &rules)
                restricts = restricts || (rule->kind & (RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_NOEXEC));

        if (restricts && capability_in(sandbox_credentials(s).capabilities, CAP_SYS_ADMIN) &&
            (call_filter_allows(&filter, "mount") || call_filter_allows(&filter, "umount2")))
                report_add(report,
                           &(Finding){ .status = STATUS_WARN,
                                       .code = CODE_MOUNT_UNDO,
                                       .name = CHECK_NAME_FIX,
                                       .directive = "CapabilityBoundingSet" },
                           "with CAP_SYS_ADMIN and mount(), the service can undo its mount restrictions");
}

static void forecast(const Draft *draft, Report *ret) {
        const UnitContext *unit = &draft->context;
        const Subject subject = { .id = (char *) unit->name,
                                  .run_as = (char *) unit->name,
                                  .fragment = isempty(unit->fragment) ? NULL : (char *) unit->fragment,
                                  .scope = unit->scope,
                                  .text = draft->text };

        /* The slices are the same for both. */
        forecast_next_start(&(UnitTree){ .root = (char *) "" }, &subject, unit->version, ret);
        forecast_mount_undo(&draft->sandbox, ret);
}

static bool is_way_out(Code code) {
        switch (code) {
#define CODE(id, ...) case CODE_##id:
#include "generator/lib/finding/codes/bypass.def"
#undef CODE
        case CODE_MOUNT_UNDO:
        case CODE_PROC_BYPASS:
        case CODE_SETTING_CANCELLED:
                return true;
        default:
                return false;
        }
}

static bool report_has(const Report *report, const Finding *f) {
        /* One finding lists all sockets. */
        bool by_text = f->code == CODE_BROKER_SOCKET || f->code == CODE_NETWORK_BROKER;

        FOREACH_FINDING(other, report)
                if (other->code == f->code && (other->status == STATUS_FAIL || f->status != STATUS_FAIL) &&
                    streq(other->directive, f->directive) && streq(other->path ?: "", f->path ?: "") &&
                    (!by_text || streq(other->seen, f->seen)))
                        return true;
        return false;
}

void review_draft(const Draft *before, const Draft *after, Report *report) {
        _cleanup_(report_done) Report old = { 0 }, new = { 0 };
        OptIn opt_in;

        opt_in_parse(&after->text, &opt_in);
        forecast(before, &old);
        forecast(after, &new);

        FOREACH_FINDING(f, &new) {
                bool fails = f->status == STATUS_FAIL;

                /* A way out that is usual for root is only an INFO there, but it is news here. */
                if ((!fails && (f->waived || !is_way_out(f->code))) || report_has(&old, f))
                        continue;

                const char *outcome = !fails    ? "the fix opens a way out" :
                        opt_in.mode == MODE_YES ? "with the fix, the gate would refuse the start" :
                                                  "with the fix, the check would fail";
                report_add(report,
                           &(Finding){ .status = STATUS_WARN,
                                       .code = fails ? CODE_FIX_FAILS_CHECK : CODE_FIX_OPENS_WAY_OUT,
                                       .name = CHECK_NAME_FIX,
                                       .directive = f->directive,
                                       .path = f->path,
                                       /* A requirement's own advice would be to undo the fix. */
                                       .fix = f->code == CODE_REQUIREMENT_MISSING ||
                                                       f->code == CODE_REQUIREMENT_WEAKER ?
                                               codes[CODE_FIX_FAILS_CHECK].fix :
                                               f->fix },
                           "%s (%s): %s", outcome, codes[f->code].name, f->seen);
        }
}
