/* SPDX-License-Identifier: MIT */

/* Evidence about system calls, from the seccomp filters of another process. */

#pragma once

#include "filters.h"
#include "generator/lib/model/sandbox.h"

/* Answers ASK_CALL and the topics after it by running a process's filters, for every ABI of this machine. */
Answer answer_from_filters(const Filters *filters, const Sandbox *s, const Question *q);
