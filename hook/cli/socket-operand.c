/* SPDX-License-Identifier: MIT */

/* A socket unit as an operand of "check" or "lint". */

#include "socket-operand.h"
#include "hook/files/template-text.h"

int static_check_socket(const UnitTree *tree, const char *operand, const StaticCheck *how, Result *result) {
        _cleanup_(subject_done) Subject subject = { 0 };

        int r = subject_find_socket(tree, operand, &subject);
        if (r < 0)
                return r;

        unit_text_reread_templates(&subject.text);
        replace_string(&result->unit, xstrdup(subject.id));
        result->path = xstrdup(subject.fragment);
        static_check_service(&subject, how, &result->report);
        return 0;
}
