/* SPDX-License-Identifier: MIT */

/* Writes, starts, awaits and removes a unit in the manager's runtime directory, whatever its text is. */

#pragma once

#include <signal.h>

#include "generator/lib/basic/layout.h"
#include "hook/manager/session.h"

/* Beside its plan, which is named after its stem, a unit may have these files. */
#define SUFFIX_OUTPUT ".output"
#define SUFFIX_PROBE_BIND ".probe"
#define SUFFIX_PLAN_BIND ".plan"

/* A service in the manager's runtime directory, which it loads without a reload. While it is idle, the
 * manager loads it anew for each question, so few are asked. */
typedef struct TemporaryUnit {
        const Session *session;
        char *stem; /* The name up to "@" or ".", also for files that belong to the unit. */
        char *name;
        char *path; /* NULL until it is written */
        bool started;
        JobWatch job;
        bool ended_well; /* Then there is nothing to stop or to reset. */
} TemporaryUnit;

/* Picks a name with the same instance as the original's, so that systemd itself expands %i. */
void temporary_unit_init(TemporaryUnit *unit, const Session *session, const char *original);

/* These say why they failed. The unit has this text and no other: drop-ins for all services are shadowed. */
int temporary_unit_write(TemporaryUnit *unit, const char *text, bool secret);
int temporary_unit_start(TemporaryUnit *unit);

/* These wait until the unit has exited or failed. The first is for a oneshot, and collects what arrives on
 * output_fd. The second gives Job and SubState. -ETIMEDOUT and -EINTR are left to the caller to report. */
int temporary_unit_collect(TemporaryUnit *unit, unsigned seconds, int output_fd, Buffer *output);
int temporary_unit_wait(const TemporaryUnit *unit, unsigned seconds, UnitState *ret_state);

/* Such as "exit status 226". */
char *temporary_unit_describe_end(const TemporaryUnit *unit);

/* Stops and removes it. */
void temporary_unit_done(TemporaryUnit *unit);

/* A signal that arrives in between makes waiting fail, and ends the program on release. */
typedef struct SignalHold {
        sigset_t before;
} SignalHold;

void signals_hold(SignalHold *hold);
void signals_release(SignalHold *hold);

/* For a verb that such a signal only tells to finish. The second returns whether one has come since it was
 * last called. */
void signals_block(void);
bool signals_take(void);

/* Removes the units of runs that were killed. */
void temporary_units_sweep(const Session *session);
