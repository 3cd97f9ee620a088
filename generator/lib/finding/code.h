/* SPDX-License-Identifier: MIT */

/* The stable codes of findings, with the text that "explain" prints. */

#pragma once

#include "generator/lib/basic/macro.h"

/* A code names a cause. It is the same from the gate and from every verb, and never changes its meaning. */
typedef enum Code {
        CODE_NONE,
#define CODE(id, ...) CODE_##id,
#include "codes/all.def"
#undef CODE
        _CODE_MAX,
} Code;

typedef struct CodeInfo {
        const char *name;
        const char *cause;
        const char *consequence;
        const char *fix; /* in general; a finding usually has a more precise one */
} CodeInfo;

/* All members of the row for CODE_NONE are NULL. */
extern const CodeInfo codes[_CODE_MAX];

/* CODE_NONE if there is no such code. */
Code code_from_string(const char *name);
