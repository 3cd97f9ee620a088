/* SPDX-License-Identifier: MIT */

/* What a service was seen to use. Its size is bounded, whatever the service does. */

#pragma once

#include "generator/lib/basic/strv.h"
#include "hook/watch/event.h"
#include "path-set.h"

/* Each has a bound of its own, so that no flood of reads costs a write, or makes one vaguer. */
typedef enum PathUse {
        PATH_READ, /* or only looked at */
        PATH_WRITE,
        PATH_CREATE, /* or removed or renamed, which all change its directory */
        PATH_EXECUTE,
        PATH_LISTEN, /* a socket */
        PATH_CONNECT,
        _PATH_USE_MAX,
} PathUse;

typedef enum NameUse {
        NAME_SEEN,       /* "start", "reload", "stop" and "lost-events" */
        NAME_CALL,       /* "openat", or "foreign" for any of another ABI */
        NAME_CAPABILITY, /* "CAP_CHOWN" */
        NAME_FAMILY,     /* "AF_INET" */
        NAME_BIND,       /* "ipv4:tcp:80" */
        NAME_USER,       /* "33" */
        NAME_TRAIT,      /* "write-execute", "signal-other-user", "abstract-socket", "remote-peer" and
                            "user-shell" */
        _NAME_USE_MAX,
} NameUse;

/* In a list that is full, it stands for the names that found no room. */
#define USAGE_OTHERS "others"
#define USAGE_NAME_MAX 40

typedef struct Usage {
        PathSet paths[_PATH_USE_MAX];
        Strv names[_NAME_USE_MAX]; /* sorted */
        bool has_grown;            /* since it was read or written */
} Usage;

void usage_done(Usage *u);

/* Only what worked is a use. */
void usage_add_event(Usage *u, const Event *e);
void usage_add_name(Usage *u, NameUse use, const char *name);
