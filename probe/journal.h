/* SPDX-License-Identifier: MIT */

/* A report as journal entries, and the IDs of all our messages. */

#pragma once

#include "probe/plan/plan.h"

/* Each has an entry in systemd-sandbox-check.catalog. */
#define MESSAGE_ID_FINDING "98d7a5f198c942d780690e81a1289e1c"
#define MESSAGE_ID_SUMMARY "fb56216f60334f7483514b78989c81e8"
#define MESSAGE_ID_HOOK_ERROR "e4f28c9072bb4e95b66b111672b65b53"
#define MESSAGE_ID_DRIFT "3c1f6b0de8a24f0c9a5d7e41b92f6a08"
#define MESSAGE_ID_REFUSAL "7a90c4e25b3d4e6fa1c8d02f95b7e314"
#define MESSAGE_ID_WAY_BACK "b81e5d3a6c0f4b27925e7f4da3c6018e"
#define MESSAGE_ID_TOO_TIGHT "91c3e8a7d05b4f62a4e17b3d6c28f095"
#define MESSAGE_ID_FORECAST "d5b2e7f1406c4a839e0b6c7a28f13d59"
#define MESSAGE_ID_LATE_CHECK "4e6d1c9b83a7452f8d20f5b6c7e91a34"
#define MESSAGE_ID_GATE_RECORD "6f2a9d41c7b84e0d93a15e8c04d7b2f6"
#define MESSAGE_ID_DENIAL "2b8f6c1d94e7403ab5d0c7e3a19f4862"
#define MESSAGE_ID_WATCHER "c40a7e95d1f3486b8e2a5b07f6d93c1e"

/* Sends the plan's report to the journal, by its socket or else by a standard stream that leads there. */
void journal_send_report(const Plan *plan);
