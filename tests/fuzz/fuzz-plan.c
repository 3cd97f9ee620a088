/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "fuzz.h"
#include "probe/evidence/calls.h"
#include "probe/evidence/mount-rules.h"
#include "probe/finding/settle.h"

static void read_plan(const char *data, size_t size) {
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(rule_list_done) RuleList rules = { 0 };

        if (plan_parse(data, size, &plan) < 0)
                return;

        calls_load_filter(&plan);
        rule_list_load(&plan, &rules);
        report_settle(&plan.report, table_row(&plan.header, "Ignore"));
        free(plan_format(&plan));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(buffer_done) Buffer sealed = { 0 };

        read_plan((const char *) data, size);

        /* No fuzzer guesses the checksum, so give it a valid one too. */
        buffer_add(&sealed, "[Plan]\nVersion=1\n");
        buffer_add_bytes(&sealed, (const char *) data, size);
        buffer_addf(&sealed, "\n[End]\nChecksum=%016" PRIx64 "\n",
                    hash_bytes(HASH_INIT, sealed.text, sealed.length));
        read_plan(sealed.text, sealed.length);
        return 0;
}
