/* SPDX-License-Identifier: MIT */
#pragma once

#include "sandbox.h"

/* The directive whose seccomp filter makes systemd set no_new_privs though NoNewPrivileges= is off, or NULL.
 */
const Directive *no_new_privileges_implied_by(const Sandbox *s);
