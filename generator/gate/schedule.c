/* SPDX-License-Identifier: MIT */

#include "schedule.h"
#include "generator/unit/unit-name.h"
#include "layout.h"

bool schedule_keeps_loaded(const char *id, const UnitText *text) {
        if (text->has_fifo)
                return false;

        /* The conditions go by the hook's instance, which has to be the unit's name. */
        if (text->is_socket || service_name_kind(id) == NAME_TEMPLATE ||
            strlen(HOOK_PREFIX SERVICE_SUFFIX) + strlen(id) > UNIT_NAME_MAX)
                return false;

        /* Of two services with one bus name only one can be loaded, and a failed one may ask to go. */
        FOREACH_LINE(line, text)
                if (STR_IN_SET(line->key, "BusName", "CollectMode"))
                        return false;
        return true;
}

bool schedule_wants_planner(const char *id, const UnitText *text) {
        return !text->is_socket && !schedule_keeps_loaded(id, text);
}

char *schedule_format_kept(const Strv *ids) {
        Buffer b = { 0 };

        buffer_add(&b, GENERATED_HEADER "[Unit]\n");
        STRV_FOREACH(id, ids)
                buffer_addf(&b, "Before=%s\n", *id);
        return buffer_finish(&b);
}

char *schedule_format_conditions(Scope scope) {
        const char *manager = scope == SCOPE_USER ? "user" : "system";
        Buffer b = { 0 };

        buffer_add(&b,
                   GENERATED_HEADER "[Unit]\n"
                                    "ConditionPathExists=|!%t/" LOAD_DIR "/%i\n"
                                    "ConditionFileNotEmpty=|!%t/" PLAN_DIR_NAME "/%i\n");

        /* "systemctl set-property" needs no reload. Of a slice, a plan has only the address lists. */
        FOREACH_STRING(base, "%t", "%E")
                buffer_addf(&b,
                            "ConditionPathExists=|%s/systemd/%s.control/%%i.d\n"
                            "ConditionPathExistsGlob=|%s/systemd/%s.control/*.slice.d/50-IPAddress*\n",
                            base, manager, base, manager);
        return buffer_finish(&b);
}

bool unit_is_ours(const char *id) {
        return startswith(id, HOOK_PREFIX) || startswith(id, DISCARD_PREFIX) ||
                startswith(id, FAILURE_PREFIX) || STR_IN_SET(id, PLANNER_UNIT, FORECAST_UNIT);
}
