/* SPDX-License-Identifier: MIT */

/* What "status" says about a unit's next start. */

#pragma once

#include "hook/cli/output/result.h"
#include "hook/files/subject.h"
#include "hook/gate/manager-view.h"

/* Notes whether the unit has changed since the result's verdict, and whether its next start would be
 * refused. The stamp is that of the verdict's report, or NULL. */
void note_next_start(const UnitTree *tree, const Subject *subject, const ManagerView *view,
                     const char *stamp, Result *result);
