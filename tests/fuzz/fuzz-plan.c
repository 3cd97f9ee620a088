/* SPDX-License-Identifier: MIT */

/* Fuzzes the plan's reader, and the rules on whatever plan and evidence it accepts. */

#include <inttypes.h>

#include "fuzz.h"
#include "generator/lib/policy/verdict.h"
#include "probe/rules/rules.h"
#include "tests/recording/recording.h"

static void read_plan(const char *data, size_t size) {
        _cleanup_(plan_done) Plan plan = { 0 };

        if (plan_parse(data, size, &plan) >= 0)
                free(plan_format(&plan));
}

static void replay(const char *data, size_t size) {
        _cleanup_free_ char *text = xstrndup(data, size);
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder = { 0 };

        if (recording_parse(text, &recording, &plan) < 0)
                return;

        recorder_init(&recorder, &recording, /* source= */ NULL);
        rules_run(&plan.sandbox, &plan.host, &recorder.evidence, &plan.report);
        policy_apply(&plan.policy, BASIS_START, &plan.report);
        free(plan_format(&plan));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(buffer_done) Buffer sealed = { 0 };

        read_plan((const char *) data, size);
        replay((const char *) data, size);

        /* No fuzzer guesses the checksum, so give it a valid one too. */
        buffer_add(&sealed, "[Plan]\nVersion=2\n");
        buffer_add_bytes(&sealed, (const char *) data, size);
        buffer_addf(&sealed, "\n[End]\nChecksum=%016" PRIx64 "\n",
                    hash_bytes(HASH_INIT, sealed.text, sealed.length));
        read_plan(sealed.text, sealed.length);
        return 0;
}
