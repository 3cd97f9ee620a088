/* SPDX-License-Identifier: MIT */

/* Builds the table of codes from the rows in codes/. */

#include "code.h"
#include "generator/lib/basic/text.h"

const CodeInfo codes[_CODE_MAX] = {
#define CODE(id, ...) [CODE_##id] = { __VA_ARGS__ },
#include "codes/all.def"
#undef CODE
};

Code code_from_string(const char *name) {
        for (Code code = CODE_NONE + 1; code < _CODE_MAX; code++)
                if (strcaseeq(name, codes[code].name))
                        return code;
        return CODE_NONE;
}
