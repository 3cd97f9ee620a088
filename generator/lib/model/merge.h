/* SPDX-License-Identifier: MIT */

/* Turns the lines of one directive into its setting. */

#pragma once

#include "declaration.h"

/* Works out what a directive's lines add up to. The setting must be empty; its strings go to the Sandbox. */
void setting_merge(Sandbox *s, const Declaration *declaration, Setting *setting);

/* Whether systemd takes this line, and it alone asks for nothing. */
bool value_is_off(const Directive *d, const char *text);
