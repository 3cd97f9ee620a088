/* SPDX-License-Identifier: MIT */
#pragma once

#include "sandbox.h"

/* A setting's value in a form that is the same whether it was read from the text or from the manager. */
char *setting_describe(const Directive *d, const Setting *setting);
