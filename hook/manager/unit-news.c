/* SPDX-License-Identifier: MIT */

/* Listens on the manager's private socket, where every signal comes unasked. */

#include "unit-news.h"
#include "generator/lib/basic/log.h"
#include "properties.h"

#define FOLLOWED_PROPERTIES                                                                       \
        (UNIT_ACTIVE_STATE | UNIT_INVOCATION_ID | UNIT_SUB_STATE | UNIT_INACTIVE_EXIT_TIMESTAMP | \
         UNIT_EARLIER_TIMESTAMPS | UNIT_RESULT | UNIT_EXEC_MAIN_STATUS | UNIT_MAIN_PID)

static int connect_and_fetch(sd_bus *bus, Scope scope, void *userdata);

static void tell(const UnitNews *news, News what) {
        if (!news->is_fetching)
                news->handler(what, news->userdata);
}

static void reconnect(UnitNews *news) {
        int r = manager_ask(SCOPE_SYSTEM, connect_and_fetch, news);
        if (r < 0) {
                (void) sd_event_exit(news->event, log_error_errno(r, "Lost the service manager: %m"));
                return;
        }

        tell(news, NEWS_RELOAD);
        tell(news, NEWS_STATE);
}

static int on_message(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        UnitNews *news = userdata;
        const char *interface;
        int is_active;

        if (sd_bus_message_is_signal(m, "org.freedesktop.DBus.Local", "Disconnected") && !news->is_fetching)
                reconnect(news);

        if (sd_bus_message_is_signal(m, INTERFACE_MANAGER, "Reloading") &&
            sd_bus_message_read(m, "b", &is_active) > 0 && !is_active)
                tell(news, NEWS_RELOAD);

        /* Of the two signals for a change, the unit's comes after the service's. */
        if (sd_bus_message_is_signal(m, "org.freedesktop.DBus.Properties", "PropertiesChanged") &&
            streq(sd_bus_message_get_path(m), news->path) && sd_bus_message_read(m, "s", &interface) > 0 &&
            properties_read(m, unit_state_read, &news->state) >= 0 && streq(interface, INTERFACE_UNIT))
                tell(news, NEWS_STATE);
        return 0;
}

/* The state is fetched on the connection that brings the signals, so that none of them is older. */
static int connect_and_fetch(sd_bus *bus, _unused_ Scope scope, void *userdata) {
        UnitNews *news = userdata;

        /* This waits for a busy manager, which the next question would not. */
        int r = manager_version(bus);

        manager_disconnect(&news->bus);
        news->is_fetching = true;
        if (r >= 0)
                r = manager_connect(SCOPE_SYSTEM, &news->bus);
        if (r >= 0)
                r = sd_bus_add_filter(news->bus, NULL, on_message, news);
        if (r >= 0)
                r = unit_state_fetch(news->bus, news->id, FOLLOWED_PROPERTIES, &news->state);
        news->is_fetching = false;

        return r < 0 ? r : sd_bus_attach_event(news->bus, news->event, SD_EVENT_PRIORITY_NORMAL);
}

int unit_news_open(UnitNews *news, sd_event *event) {
        news->event = event;

        int r = sd_bus_path_encode(MANAGER_PATH "/unit", news->id, &news->path);
        return r < 0 ? r : manager_ask(SCOPE_SYSTEM, connect_and_fetch, news);
}

void unit_news_done(UnitNews *news) {
        manager_disconnect(&news->bus);
        unit_state_done(&news->state);
        free(news->path);
}
