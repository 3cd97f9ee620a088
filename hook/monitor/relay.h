/* SPDX-License-Identifier: MIT */

/* Files the report of a service with PAMName= under that service. */

#pragma once

#include "hook/manager/manager.h"

/* Logs the last report of a system service once more, if the journal has filed it under another unit. */
int relay_report(sd_bus *bus, const char *id);
