/* SPDX-License-Identifier: MIT */

/* Inspects one running service. */

#pragma once

#include "hook/cli/options.h"
#include "hook/cli/output/result.h"
#include "hook/manager/session.h"
#include "hook/process/listeners.h"
#include "hook/process/observer.h"

/* What the inspections of one run share. */
typedef struct Inspector {
        const Options *options;
        Session session;
        HeldProcess manager;
        Observer outside; /* The host as the manager sees it: we may be in a sandbox ourselves. */
        Listeners listeners;
        Peers peers;
} Inspector;

/* Says why it failed. */
int inspector_open(const Options *options, Inspector *ret);
void inspector_done(Inspector *inspector);

/* What there is to say about a running service besides its report. */
typedef struct Survey {
        char *invocation_id;
        uint64_t uid;
        bool has_sandbox;
        Strv sockets; /* those that it listens on, if it has no sandbox */
} Survey;

void survey_done(Survey *survey);

/* 1 if the service was judged, and 0 if it is not running. Says why it failed. */
int inspect_service(Inspector *inspector, const char *name, Result *result, Survey *ret_survey);
