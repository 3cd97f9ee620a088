/* SPDX-License-Identifier: MIT */

/* Turns the kernel half's record into an event. */

#pragma once

#include "shared.h"

/* The record's text must follow it. */
void record_hand_over(const Record *record, uint64_t count, EventHandler handler, void *userdata);
