/* SPDX-License-Identifier: MIT */

/* "harden --apply": tries the sandbox on the service, and installs it only if that works. */

#pragma once

#include "job.h"

/* Says why it could not begin. If it had to put everything back, the result has a FAIL. */
int apply(Job *j);
