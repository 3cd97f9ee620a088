/* SPDX-License-Identifier: MIT */

/* Reads a service's changes of state and the results of its jobs, and words the first failure. */

#include <inttypes.h>
#include <signal.h>

#include "follower.h"
#include "generator/lib/basic/log.h"
#include "properties.h"

static int read_property(sd_bus_message *m, const char *name, void *userdata) {
        static const PropertyMap map[] = {
                { "Type", property_read_string, .offset = offsetof(Follower, type) },
                { "CanReload", property_read_flag, .offset = offsetof(Follower, can_reload) },
                { "ReloadResult", property_read_string, .offset = offsetof(Follower, reload_result) },
                { 0 },
        };
        Follower *f = userdata;

        return property_map_read(map, m, name, f) ?: unit_state_read(m, name, &f->state);
}

static bool is_success(const char *result) {
        return isempty(result) || streq(result, "success");
}

static char *describe_result(const Follower *f) {
        const UnitState *s = &f->state;
        const char *signal_name = s->main_code == CLD_EXITED ? NULL : sigabbrev_np((int) s->main_status);
        Buffer b = { 0 };

        buffer_add(&b, "failed");
        if (s->active_state == ACTIVE_STATE_ACTIVATING && !streq(f->type, "oneshot"))
                buffer_add(&b, " to start");
        else if (s->active_state == ACTIVE_STATE_DEACTIVATING)
                buffer_add(&b, " to stop");

        buffer_addf(&b, " (%s", s->result);
        if (s->main_status != 0 && signal_name)
                buffer_addf(&b, ", SIG%s", signal_name);
        else if (s->main_status != 0)
                buffer_addf(&b, ", status %" PRIu64, s->main_status);
        buffer_add(&b, ")");
        return buffer_finish(&b);
}

/* A result comes in the signal before the one with the state that it leads to. */
static int on_change(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        Follower *f = userdata;
        const bool was_well = is_success(f->state.result), reloaded_well = is_success(f->reload_result),
                   was_restarting = f->state.sub_state == SUB_STATE_AUTO_RESTART;
        const uint64_t run_usec = f->state.inactive_exit_monotonic;

        if (sd_bus_message_skip(m, "s") < 0 || properties_read(m, read_property, f) < 0)
                return 0;

        if (f->awaits_run && f->state.inactive_exit_monotonic > run_usec) {
                f->awaits_run = false;
                f->restarted_usec = unit_state_run_began(&f->state);
                replace_string(&f->stop_failure, TAKE(f->failure));
        }

        f->has_reloaded = f->has_reloaded || f->state.active_state == ACTIVE_STATE_RELOADING;

        if (f->failure)
                return 0;
        if (was_well && !is_success(f->state.result))
                f->failure = describe_result(f);
        else if (reloaded_well && !is_success(f->reload_result))
                f->failure = xformat("failed to reload (%s)", f->reload_result);
        else if (!was_restarting && f->state.sub_state == SUB_STATE_AUTO_RESTART)
                f->failure = xstrdup("ended, and was restarted");
        return 0;
}

static int on_job_removed(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        Follower *f = userdata;
        const char *job, *unit, *result;

        if (sd_bus_message_read(m, "uoss", NULL, &job, &unit, &result) <= 0 || !streq(unit, f->unit))
                return 0;

        /* An earlier job belongs to the earlier run. */
        if (f->job && !streq(job, f->job))
                return 0;

        replace_string(&f->job, NULL);
        if (!f->job_failure && !STR_IN_SET(result, "done", "canceled", "skipped"))
                f->job_failure = xformat("had a job that failed (%s)", result);
        return 0;
}

int follower_open(const Session *session, const char *unit, Follower *ret) {
        const PropertyQuery queries[] = {
                { .unit = unit, .interface = INTERFACE_SERVICE },
                { .unit = unit, .interface = INTERFACE_UNIT },
        };
        _cleanup_free_ char *path = NULL;

        *ret = (Follower){ .unit = unit, .type = xstrdup("") };

        int r = properties_query(session->bus, queries, ELEMENTSOF(queries), read_property, ret);
        if (r >= 0)
                r = sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path);
        if (r >= 0)
                r = sd_bus_match_signal(session->bus, ret->slots, NULL, path,
                                        "org.freedesktop.DBus.Properties", "PropertiesChanged", on_change,
                                        ret);
        if (r >= 0)
                r = sd_bus_match_signal(session->bus, ret->slots + 1, NULL, MANAGER_PATH, INTERFACE_MANAGER,
                                        "JobRemoved", on_job_removed, ret);
        return r < 0 ? log_error_errno(r, "Cannot follow %s: %m", unit) : 0;
}

static int enqueue(const Session *session, Follower *f, const char *method, const char *verb) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        const char *job;

        int r = sd_bus_call_method(session->bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER,
                                   method, &error, &reply, "ss", f->unit, "replace");
        if (r >= 0)
                r = sd_bus_message_read(reply, "o", &job);
        if (r < 0)
                return log_error_errno(r, "Cannot %s %s: %s", verb, f->unit, error.message ?: strerror(-r));

        replace_string(&f->job, xstrdup(job));
        return 0;
}

int follower_restart(const Session *session, Follower *f) {
        int r = session_reset_failed_unit(session, f->unit);
        if (r < 0)
                return r;

        while (sd_bus_process(session->bus, NULL) > 0)
                continue;
        replace_string(&f->failure, NULL);
        replace_string(&f->job_failure, NULL);
        replace_string(&f->stop_failure, NULL);
        f->awaits_run = true;
        return enqueue(session, f, "RestartUnit", "restart");
}

int follower_reload(const Session *session, Follower *f) {
        return enqueue(session, f, "ReloadUnit", "reload");
}

void follower_done(Follower *f) {
        FOREACH_ELEMENT(slot, f->slots)
                sd_bus_slot_unref(*slot);
        unit_state_done(&f->state);
        free(f->type);
        free(f->reload_result);
        free(f->failure);
        free(f->job_failure);
        free(f->job);
        free(f->stop_failure);
}
