/* SPDX-License-Identifier: MIT */

/* Keeps messages back while the program must not wait for its reader. */

#include <assert.h>

#include "deferred-log.h"
#include "result.h"

static DeferredLog *current;

static void keep_message(int priority, const char *text) {
        assert(current);

        /* The program is out of memory, and about to end. */
        if (priority <= LOG_CRIT)
                result_log_target(priority, text);
        else
                ARRAY_APPEND(current->items, current->n,
                             (DeferredMessage){ .priority = priority, .text = xstrdup(text) });
}

void log_defer(DeferredLog *log) {
        current = log;
        log_set_target(keep_message);
}

void log_release(DeferredLog *log) {
        current = NULL;
        log_set_target(result_log_target);

        FOREACH_ARRAY(message, log->items, log->n) {
                log_text(message->priority, message->text);
                free(message->text);
        }
        free(TAKE(*log).items);
}
