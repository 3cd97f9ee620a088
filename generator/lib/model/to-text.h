/* SPDX-License-Identifier: MIT */

/* Writes a Sandbox, or the difference between two, as unit text. */

#pragma once

#include "sandbox.h"

/* The text is lines for [Service], without that header, in the order of directives.def. It is empty if there
 * is nothing to say. A value that was read from text keeps its specifiers, and a share stays one. Any other
 * string is taken literally, and may be hostile: systemd reads back that very string, or else the result is
 * -EINVAL and a sentence that says why.
 *
 * A caller that makes up a setting has to set "on" for a number, a mask or a filter. Words and entries count
 * by being there.
 *
 * Not written are what another setting implies, the gate's own binds, and what a Sandbox does not hold: the
 * controllers of Delegate=, the name in ProtectHostname=, PAMName=, DelegateSubgroup= and the slice. A
 * Sandbox from the manager's properties also lacks the options of binds and images, and links to
 * directories. */
int sandbox_to_text(const Sandbox *s, char **ret, char **ret_why);

/* The lines that give the second Sandbox if they come after the text of the first. A list is added to if
 * that is enough, and otherwise reset. It also fails if the first has a setting that no line can take back,
 * such as UMask=, and the second does not. */
int sandbox_difference_to_text(const Sandbox *from, const Sandbox *to, char **ret, char **ret_why);
