/* SPDX-License-Identifier: MIT */

/* A setting as a string to compare, which is the same whether it is from the text or from the manager. */

#pragma once

#include "sandbox.h"

/* It is not unit text, and loses detail. For that, see to-text.h. */
char *setting_describe(const Directive *d, const Setting *setting);
