/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "fuzz.h"
#include "generator/lib/policy/verdict.h"
#include "probe/plan/plan.h"
#include "probe/rules/rules.h"

static void read_plan(const char *data, size_t size) {
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(recorder_done) Recorder replay = { 0 };

        if (plan_parse(data, size, &plan) < 0)
                return;

        recorder_init(&replay, &plan.recording, /* source= */ NULL);
        rules_run(&plan.sandbox, &plan.host, &replay.evidence, &plan.report);
        policy_apply(&plan.policy, BASIS_START, &plan.report);
        free(plan_format(&plan));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(buffer_done) Buffer sealed = { 0 };

        read_plan((const char *) data, size);

        /* No fuzzer guesses the checksum, so give it a valid one too. */
        buffer_add(&sealed, "[Plan]\nVersion=2\n");
        buffer_add_bytes(&sealed, (const char *) data, size);
        buffer_addf(&sealed, "\n[End]\nChecksum=%016" PRIx64 "\n",
                    hash_bytes(HASH_INIT, sealed.text, sealed.length));
        read_plan(sealed.text, sealed.length);
        return 0;
}
