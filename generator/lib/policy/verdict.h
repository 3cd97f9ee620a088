/* SPDX-License-Identifier: MIT */

/* The last step of every report. */

#pragma once

#include "waivers.h"

/* Turns findings into a verdict: fails what is required but not verified, applies the waivers and reports on
 * them, drops the PASSes of directives that also failed, cuts long runs of findings short, leaves one FAIL
 * for each cause, and sorts. */
void policy_apply(const Policy *policy, Basis basis, Report *report);
