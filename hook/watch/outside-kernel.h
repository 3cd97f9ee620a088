/* SPDX-License-Identifier: MIT */

/* The answers of an Outside that are not about files. */

#pragma once

#include "event.h"
#include "hook/process/held-process.h"

/* -EUNSEEN for any other question. */
Answer answer_from_kernel(const HeldProcess *manager, const Actor *actor, const Question *q);
