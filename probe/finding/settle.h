/* SPDX-License-Identifier: MIT */
#pragma once

#include "report.h"

/* Drops the PASSes of directives that also failed, waives the FAILs named in ignore, and sorts. */
void report_settle(Report *report, const Strv *ignore);
