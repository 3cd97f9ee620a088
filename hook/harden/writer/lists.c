/* SPDX-License-Identifier: MIT */

/* The capabilities, address families and calls. Where the unit has a list, a line only takes from it. */

#include <linux/capability.h>

#include "generator/lib/model/call-filter.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/vocabulary.h"
#include "sections.h"

/* The groups outside @system-service. All but the first two are allowed whole if one call is needed. */
static const char *const outer_groups[] = { "@debug", "@obsolete", "@clock",  "@cpu-emulation", "@module",
                                            "@mount", "@pkey",     "@raw-io", "@reboot",        "@swap" };
#define N_GROUPS_NEVER_WHOLE 2

static bool keeps(const Writer *w, const char *capability) {
        /* The kernel asks for the lesser one first, which also opens any file by its handle. */
        if (streq(capability, "CAP_DAC_READ_SEARCH") &&
            exceptions_find(w->exceptions, EXCEPT_CAPABILITY, "CAP_DAC_OVERRIDE") &&
            !exceptions_find(w->exceptions, EXCEPT_CALL, "open_by_handle_at") &&
            !w->own->capability_bounding_set.on && !w->own->ambient_capabilities.on)
                return false;
        return exceptions_find(w->exceptions, EXCEPT_CAPABILITY, capability);
}

static void write_denied(Writer *w, const char *key, const Strv *words) {
        _cleanup_free_ char *list = strv_join(words, " ");

        if (words->n > 0)
                buffer_addf(&w->text, "%s=~%s\n", key, list);
}

void write_capabilities(Writer *w) {
        const Setting *own = &w->own->capability_bounding_set;
        _cleanup_(strv_done) Strv dropped = { 0 };
        _cleanup_(lines_done) Lines kept = { 0 };

        if (writer_leaves_out(w, "CapabilityBoundingSet"))
                return;

        for (unsigned i = 0; i <= CAP_LAST_CAP; i++) {
                _cleanup_free_ char *name = capability_name((int) i);

                if (keeps(w, name))
                        lines_add(&kept, name,
                                  exceptions_find(w->exceptions, EXCEPT_CAPABILITY, name)->reason);
                else if (capability_in(own->number, i))
                        strv_consume(&dropped, TAKE(name));
        }

        if (own->has_lines)
                write_denied(w, "CapabilityBoundingSet", &dropped);
        else if (kept.words.n > 0)
                lines_write(&kept, "CapabilityBoundingSet", w);
        else
                buffer_add(&w->text, "CapabilityBoundingSet=\n");
}

void write_families(Writer *w) {
        _cleanup_(lines_done) Lines lines = { 0 };

        if (w->own->restrict_address_families.has_lines || writer_leaves_out(w, "RestrictAddressFamilies"))
                return;

        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_FAMILY)
                if (!streq(x->item, "AF_UNIX"))
                        lines_add(&lines, x->item, x->reason);

        buffer_add(&w->text, "RestrictAddressFamilies=AF_UNIX\n");
        lines_write(&lines, "RestrictAddressFamilies", w);
}

static bool is_in_group(const Writer *w, const char *item, const char *group) {
        const Member *member = member_find(&system_call_table, item);

        return member ? group_has(group_find(&system_call_table, group), member, w->own->version) :
                        streq(item, group);
}

/* A group is a better reason than one of its calls, as it does not depend on what happened to be seen. */
static const Exception *find_in_group(const Writer *w, const char *group) {
        const Exception *whole = exceptions_find(w->exceptions, EXCEPT_CALL, group);

        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_CALL)
                if (is_in_group(w, x->item, group))
                        return whole ?: x;
        return NULL;
}

/* What to allow for it, after @system-service without @privileged. NULL if nothing more is needed. */
static const char *word_for(const Writer *w, const char *item) {
        FOREACH_STRING(group, "@chown", "@setuid")
                if (is_in_group(w, item, group))
                        return group;
        if (streq(item, "@resources") ||
            (is_in_group(w, item, "@system-service") && !is_in_group(w, item, "@privileged")))
                return NULL;

        /* These do much less than their groups. */
        if (word_in(item, "adjtimex chroot clock_adjtime"))
                return item;

        FOREACH_ARRAY(group, outer_groups + N_GROUPS_NEVER_WHOLE,
                      ELEMENTSOF(outer_groups) - N_GROUPS_NEVER_WHOLE)
                if (is_in_group(w, item, *group))
                        return *group;
        return member_find(&system_call_table, item) ? item : NULL;
}

/* No filter sees the requests of an io_uring, and RestrictRealtime= does not cover sched_setattr(). */
static void write_equivalent_calls(Writer *w) {
        _cleanup_(strv_done) Strv denied = { 0 };
        _cleanup_(sandbox_done) Sandbox s;
        const Exception *ring = exceptions_find(w->exceptions, EXCEPT_CALL, "io_uring_setup");

        writer_sandbox(w, &s);
        if (sandbox_call_answer(&s, "io_uring_setup") == ANSWER_ALLOW && ring)
                buffer_addf(&w->text, "# io_uring stays allowed: it %s.\n", ring->reason);
        else if (sandbox_call_answer(&s, "io_uring_setup") == ANSWER_ALLOW)
                strv_consume(&denied, xformat("io_uring_setup%s", sandbox_eperm_suffix(&s)));

        if (s.restrict_realtime.on && capability_in(sandbox_credentials(&s).capabilities, CAP_SYS_NICE) &&
            sandbox_call_answer(&s, "sched_setattr") == ANSWER_ALLOW &&
            !exceptions_find(w->exceptions, EXCEPT_CALL, "sched_setattr"))
                strv_consume(&denied, xformat("sched_setattr%s", sandbox_eperm_suffix(&s)));

        if (denied.n > 0)
                buffer_add(&w->text, "# This would get round the other settings.\n");
        write_denied(w, "SystemCallFilter", &denied);
}

static void extend_deny_list(Writer *w) {
        _cleanup_(strv_done) Strv denied = { 0 };
        CallFilter filter;

        call_filter_load(w->own, &filter);
        FOREACH_ELEMENT(group, outer_groups) {
                bool is_open = !find_in_group(w, *group);

                /* A call that the unit has killed for stays so. */
                FOREACH_ARRAY(call, system_calls, n_system_calls)
                        is_open = is_open &&
                                (!is_in_group(w, call->name, *group) ||
                                 call_filter_allows(&filter, call->name));
                if (is_open)
                        strv_consume(&denied, xformat("%s:EPERM", *group));
        }
        write_denied(w, "SystemCallFilter", &denied);
}

static void write_new_filter(Writer *w) {
        _cleanup_(lines_done) Lines lines = { 0 };
        const Exception *resources = find_in_group(w, "@resources");

        FOREACH_EXCEPTION(x, w->exceptions, EXCEPT_CALL)
                if (word_for(w, x->item))
                        lines_add(&lines, word_for(w, x->item), x->reason);

        if (!w->own->system_call_error_number.has_lines)
                buffer_add(&w->text, "SystemCallErrorNumber=EPERM\n");
        buffer_add(&w->text, "SystemCallFilter=@system-service\n");
        if (resources)
                buffer_addf(&w->text, "# @resources stays allowed: it %s.\n", resources->reason);
        buffer_addf(&w->text, "SystemCallFilter=~@privileged%s\n", resources ? "" : " @resources");
        lines_write(&lines, "SystemCallFilter", w);
}

void write_calls(Writer *w) {
        if (writer_leaves_out(w, "SystemCallFilter"))
                return;

        if (!w->own->system_call_filter.on)
                write_new_filter(w);
        else if (!w->own->system_call_filter.allow_list)
                extend_deny_list(w);
        write_equivalent_calls(w);
}
