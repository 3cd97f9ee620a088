/* SPDX-License-Identifier: MIT */

/* Follows the state of one of the system's services, by the manager's signals. */

#pragma once

#include <systemd/sd-event.h>

#include "unit-state.h"

typedef enum News {
        NEWS_STATE,  /* Something about the unit has changed. The manager leaves out no state. */
        NEWS_RELOAD, /* The manager has loaded its units again. */
} News;

typedef struct UnitNews {
        /* The caller sets these. The handler may ask the manager, on a connection of its own. */
        const char *id;
        void (*handler)(News news, void *userdata);
        void *userdata;

        /* Its states, invocation, result, and its main process. */
        UnitState state;

        sd_event *event;
        sd_bus *bus;
        char *path;
        bool is_fetching;
} UnitNews;

/* Fills in the state. The UnitNews must not move. It outlasts a re-execution of the manager, and otherwise
 * ends the event loop with an error. */
int unit_news_open(UnitNews *news, sd_event *event);
void unit_news_done(UnitNews *news);
