/* SPDX-License-Identifier: MIT */

/* The entry point of each verb. */

#pragma once

#include "generator/lib/basic/log.h"
#include "options.h"

ExitStatus verb_check(const Options *options);
ExitStatus verb_inspect(const Options *options);
ExitStatus verb_diagnose(const Options *options);
ExitStatus verb_harden(const Options *options);
ExitStatus verb_lint(const Options *options);
ExitStatus verb_status(const Options *options);
ExitStatus verb_enable(const Options *options);
ExitStatus verb_disable(const Options *options);
ExitStatus verb_explain(const Options *options);
