/* SPDX-License-Identifier: MIT */

/* Reads the answers to ListUnitsByPatterns() and ListJobs(). */

#include "unit-list.h"
#include "properties.h"

static void add_unit(UnitList *list, const char *name, ListedUnit unit) {
        void **slot = map_ensure(&list->by_name, name);

        unit.is_listed = true;
        *slot = xrealloc(*slot, 1, sizeof(unit));
        *(ListedUnit *) *slot = unit;
}

static bool job_type_starts(const char *type) {
        return STR_IN_SET(type, "start", "restart");
}

int unit_list_fetch_matching(sd_bus *bus, const Strv *patterns, UnitList *list) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = NULL, *reply = NULL;
        const char *name, *state, *sub_state, *job_type;
        uint32_t job;
        int r;

        if ((r = sd_bus_message_new_method_call(bus, &call, MANAGER_DESTINATION, MANAGER_PATH,
                                                INTERFACE_MANAGER, "ListUnitsByPatterns")) < 0 ||
            (r = sd_bus_message_append(call, "as", 0)) < 0 ||
            (r = sd_bus_message_open_container(call, SD_BUS_TYPE_ARRAY, "s")) < 0)
                return r;
        STRV_FOREACH(pattern, patterns)
                if ((r = sd_bus_message_append(call, "s", *pattern)) < 0)
                        return r;
        if ((r = sd_bus_message_close_container(call)) < 0 ||
            (r = sd_bus_call(bus, call, 0, NULL, &reply)) < 0)
                return r;

        r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(ssssssouso)");
        while (r > 0 &&
               (r = sd_bus_message_read(reply, "(ssssssouso)", &name, NULL, NULL, &state, &sub_state, NULL,
                                        NULL, &job, &job_type, NULL)) > 0)
                add_unit(list, name,
                         (ListedUnit){ .active_state = active_state_from_string(state),
                                       .sub_state = sub_state_from_string(sub_state),
                                       .job = job,
                                       .job_starts = job_type_starts(job_type) });
        return r;
}

int unit_list_fetch(sd_bus *bus, const char *pattern, UnitList *list) {
        return unit_list_fetch_matching(bus, &(Strv){ .items = (char **) &pattern, .n = 1 }, list);
}

int unit_list_fetch_starts(sd_bus *bus, UnitList *list) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        const char *name, *job_type;
        uint32_t job;

        int r = sd_bus_call_method(bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER, "ListJobs",
                                   NULL, &reply, NULL);
        if (r >= 0)
                r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(usssoo)");

        while (r > 0 &&
               (r = sd_bus_message_read(reply, "(usssoo)", &job, &name, &job_type, NULL, NULL, NULL)) > 0)
                if (job_type_starts(job_type))
                        add_unit(list, name, (ListedUnit){ .job = job, .job_starts = true });
        return r;
}

void unit_list_done(UnitList *list) {
        map_done_with(&list->by_name, free);
}

ListedUnit unit_list_get(const UnitList *list, const char *name) {
        const ListedUnit *unit = map_get(&list->by_name, name);

        return unit ? *unit : (ListedUnit){ 0 };
}
