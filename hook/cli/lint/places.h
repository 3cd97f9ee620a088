/* SPDX-License-Identifier: MIT */

/* The directories in which "lint" looks units up. */

#pragma once

#include "generator/lib/unit/unread-files.h"
#include "hook/files/subject.h"
#include "hook/planning/socket-units.h"

/* Where units are looked up: a search path, or one directory in front of it. */
typedef struct Place {
        UnitTree tree;
        DirIndex index;
        SocketIndex sockets;
        Map judged; /* for the caller, to judge each unit once */
} Place;

/* Each directory is scanned once, however many of its files are asked for. */
typedef struct Places {
        Place installed;
        Map folders;      /* directory → Place */
        bool is_image;    /* It has a root. */
        unsigned version; /* of the image's systemd, or 0 */
} Places;

/* The root is NULL for this machine. Says why it failed. */
int places_open(const char *root, Scope scope, Places *ret);
void places_done(Places *places);

/* The absolute path of a directory, without links but for a last one that gives a drop-in directory its
 * name. An error speaks of the operand. */
int places_locate(const Places *places, const char *written, const char *operand, char **ret);

/* The place for the units in a directory that was located. */
Place *places_get(Places *places, const char *dir);

/* Whether the search path has anything of this name. */
bool places_has_installed(const Places *places, const char *name);

typedef enum Presence {
        UNIT_MISSING,
        UNIT_MASKED,
        UNIT_PRESENT,
} Presence;

Presence place_presence(const Place *place, const char *name);
