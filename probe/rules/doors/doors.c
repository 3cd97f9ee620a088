/* SPDX-License-Identifier: MIT */

#include "doors.h"
#include "brokers.h"
#include "peers.h"
#include "second-roads.h"

static bool knows_every_setting(const Sandbox *s) {
        FOREACH_ELEMENT(setting, s->settings)
                if (setting->unknown)
                        return false;
        return true;
}

void doors_run(const Sandbox *sandbox, Evidence *evidence, Report *report) {
        /* What is missing may be just what closes the door. */
        if (sandbox->is_partial || sandbox->system_call_filter.unknown ||
            (!evidence && !knows_every_setting(sandbox)))
                return;

        _cleanup_(search_done) Search search;
        size_t n_before = report->n_findings;

        search_init(&search, sandbox, evidence, report);

        bool starts_programs = find_brokers(&search);
        find_peers(&search);
        find_second_roads(&search, starts_programs);

        if (evidence && evidence->expired)
                report->n_findings = n_before;
}
