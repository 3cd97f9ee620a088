/* SPDX-License-Identifier: MIT */

/* When systemd sets no_new_privs by itself. */

#pragma once

#include "sandbox.h"

/* The directive whose seccomp filter brings it about though NoNewPrivileges= is off, or NULL. */
const Directive *no_new_privileges_implied_by(const Sandbox *s);
