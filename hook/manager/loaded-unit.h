/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/gate/gate.h"
#include "generator/lib/unit/specifiers.h"
#include "manager.h"

/* A service as the manager has it, beside the text that it came from. */
typedef struct LoadedUnit {
        char *id;
        Scope scope;
        unsigned version; /* of systemd */
        Table properties; /* of the service, and the manager's Version and Features */
        Table slices;     /* What the parent slices add: SliceAllow and SliceDeny. */
        UnitText text;    /* without the gate */
        GateFile gate;    /* empty if it has none */
        Strv unloaded;    /* The files that wait for a reload. */
        bool is_outdated; /* The manager has loaded another text, of which there is no copy. */
} LoadedUnit;

/* That of a service or a socket. */
const char *interface_of(const char *id);

/* All but the text and the gate, for which there is loaded_unit_fetch(). */
int loaded_unit_fetch_properties(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);

/* A service's settings without its files, in one question: the manager loads an idle unit anew for each. */
int loaded_unit_fetch_settings(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);
void loaded_unit_done(LoadedUnit *unit);

/* Properties that no directive is named after, but that checks consult. */
bool property_is_context(const char *name);

/* The path of its gate, or "". */
const char *loaded_unit_gate(const LoadedUnit *unit);

/* Whether the manager has loaded one, or an error. */
int unit_has_gate(sd_bus *bus, const char *id);

/* The stamp on its probe's command line, or "". */
const char *loaded_stamp(const Table *properties);

UnitContext loaded_unit_context(const LoadedUnit *unit);

/* Whether a unit in this sub-state is at its ExecCondition= or ExecStartPre= commands. */
bool sub_state_is_before_main(const char *sub_state);

/* The unit that an instance of the hook is for. */
int unit_of_hook(sd_bus *bus, const char *instance, char **ret);

/* From here on, a status says that systemd could not set a command up. */
#define EXIT_STATUS_OF_SYSTEMD 200
#define EXIT_STATUS_EXEC 203

/* How an enforcing probe ended at the last start, as in siginfo_t. Zero if it did not run since the reload.
 */
typedef struct ProbeEnd {
        int code, status;
} ProbeEnd;

ProbeEnd probe_end(const Table *properties);

/* Whether the probe itself refused the start. */
bool probe_end_is_verdict(ProbeEnd end);
