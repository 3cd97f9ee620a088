/* SPDX-License-Identifier: MIT */

/* The function that libFuzzer calls. */

#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
