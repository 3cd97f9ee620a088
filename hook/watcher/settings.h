/* SPDX-License-Identifier: MIT */

/* Which settings a process of the service runs with, when the unit has been reloaded since its start. */

#pragma once

#include "hook/watch/watch.h"

/* The Watch has the settings that are loaded now. */
typedef struct StartSettings {
        bool are_kept; /* The unit was loaded again during this run, and the plan is from before. */
        Plan plan;
        bool in_trial;          /* They had the drop-in of "diagnose --restart". */
        uint32_t newcomers[64]; /* The processes of the commands that were run since, or 0. */
} StartSettings;

void start_settings_done(StartSettings *start);

bool unit_is_in_trial(const LoadedUnit *unit);

/* As watch_load_unit(), on a connection of its own. The settings from before are kept, unless some are
 * already. */
int settings_load(Watch *w, const char *id, StartSettings *start);

/* Whether the event's process is newer than the settings that are kept. It has to see each event. */
bool start_settings_is_newcomer(StartSettings *start, const Event *e, uint64_t main_pid);

/* The result owns nothing, and lasts until the next load. */
Sandbox settings_in_force(const Watch *w, const StartSettings *start);

/* They are saved for a watcher that starts later in the same invocation. The second tells if there were any.
 */
void start_settings_save(const Watch *w, const char *invocation_id);
bool start_settings_restore(const Watch *w, const char *invocation_id, StartSettings *ret);
