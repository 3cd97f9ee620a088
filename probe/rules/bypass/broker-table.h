/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/basic/macro.h"

/* Whom the owner of a socket obeys. */
typedef enum Obeys {
        OBEYS_ANYONE,   /* who can connect */
        OBEYS_ADMITTED, /* The same, but if all can connect it asks polkit, and so obeys root and its group.
                         */
        OBEYS_ROOT,
} Obeys;

typedef struct Broker {
        const char *socket; /* A relative one is in the user's runtime directory. */
        const char *group;  /* that its package admits */
        Obeys obeys;
        bool only_network; /* It touches the network, and starts no program. */
        bool always_there;
        bool hide_directory; /* The directory is its own. Hiding that outlasts a restart of the owner. */
        unsigned since;      /* the version of systemd */
} Broker;

extern const Broker brokers[];
extern const size_t n_brokers;
