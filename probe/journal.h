/* SPDX-License-Identifier: MIT */
#pragma once

#include "probe/plan/plan.h"

/* Each has an entry in systemd-sandbox-check.catalog. */
#define MESSAGE_ID_FINDING "98d7a5f198c942d780690e81a1289e1c"
#define MESSAGE_ID_SUMMARY "fb56216f60334f7483514b78989c81e8"
#define MESSAGE_ID_HOOK_ERROR "e4f28c9072bb4e95b66b111672b65b53"

/* Sends the plan's report to the journal, by its socket or else by a standard stream that leads there. */
void journal_send_report(const Plan *plan);
