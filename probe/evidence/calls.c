/* SPDX-License-Identifier: MIT */

#include "calls.h"

#define CALL_NUMBER_MAX 1024

/* Global, as the filter is: it belongs to the process. */
static int answers[CALL_NUMBER_MAX];
static bool have_answers, all_allowed;

static int answer_from_string(const char *s) {
        int r = errno_from_string(s);

        return r < 0 ? ANSWER_KILL : r;
}

int filter_default_answer(const Plan *plan) {
        return answer_from_string(table_get(&plan->loaded, "SystemCallErrorNumber")) ?: ANSWER_KILL;
}

void calls_load_filter(const Plan *plan) {
        const Strv *filter = table_row(&plan->loaded, "SystemCallFilter");
        bool allow_list = streq(strv_get(filter, 0), "yes");
        int denial = filter_default_answer(plan);

        FOREACH_ELEMENT(answer, answers)
                *answer = allow_list ? denial : ANSWER_ALLOW;

        for (size_t i = 1; i < filter->n; i++) {
                const char *item = filter->items[i], *colon = strchrnul(item, ':');
                _cleanup_free_ char *name = xstrndup(item, (size_t) (colon - item));
                const SystemCall *call = system_call_find(name);

                if (call && call->number < CALL_NUMBER_MAX)
                        answers[call->number] = allow_list ? ANSWER_ALLOW :
                                *colon                     ? answer_from_string(colon + 1) :
                                                             denial;
        }
        have_answers = true;
}

int filter_answer(int number) {
        return have_answers && number < CALL_NUMBER_MAX ? answers[number] : ANSWER_ALLOW;
}

void calls_allow_all(void) {
        all_allowed = true;
}

bool may_call(int number) {
        return all_allowed || filter_answer(number) == ANSWER_ALLOW;
}
