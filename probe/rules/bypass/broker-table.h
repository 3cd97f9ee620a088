/* SPDX-License-Identifier: MIT */

/* Brokers: daemons that start programs, or use the network, for whoever asks on their socket. */

#pragma once

#include "generator/lib/basic/macro.h"

/* Whom the owner of a socket obeys. */
typedef enum Obeys {
        OBEYS_ANYONE,   /* whoever can connect */
        OBEYS_ADMITTED, /* The same, but on a socket open to all, polkit admits root and its group. */
        OBEYS_ROOT,
} Obeys;

typedef struct Broker {
        const char *socket; /* A relative one is in the user's runtime directory. */
        const char *group;  /* that its package admits */
        Obeys obeys;
        bool only_network; /* It touches the network, and starts no program. */
        bool always_there;
        bool hide_directory; /* It has a directory to itself, and hiding that outlasts its restart. */
        unsigned since;      /* the version of systemd */
} Broker;

extern const Broker brokers[];
extern const size_t n_brokers;
