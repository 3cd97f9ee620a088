/* SPDX-License-Identifier: MIT */

/* Something that the sandbox kept a service from doing, and the change that would allow it. */

#pragma once

#include "generator/lib/finding/code.h"
#include "generator/lib/model/sandbox.h"

typedef enum ChangeKind {
        /* The setting is to allow the item: a path for ReadWritePaths=, a call for SystemCallFilter= whether
         * that is an allow list or a deny list, a name for StateDirectory=, "/dev/fuse rw" for DeviceAllow=.
         */
        CHANGE_ALLOW,
        CHANGE_REMOVE,   /* The list is to lose the entry with this path. */
        CHANGE_OPTIONAL, /* The entry with this path is to get a "-". */
        CHANGE_SET,      /* The item is the new value, such as "no". */
        /* The list is to deny the item, such as "mount:EPERM". It keeps what a switch that is turned off
         * did, unless any denial allows or spares the same item. */
        CHANGE_DENY,
        CHANGE_SPARE, /* It only exempts the item from CHANGE_DENY. */
} ChangeKind;

/* A path in an item is literal: not quoted, and without specifiers. */
typedef struct Change {
        ChangeKind kind;
        const char *key; /* a constant, such as "ReadWritePaths" */
        char *item;
        bool optional; /* A path that may be missing at a start, which gets a "-". */
} Change;

/* What a denial proves by itself, before it is known how the process went on. */
typedef enum Harm {
        /* No call failed, as when a file is written to a private /tmp. Every service would get such a WARN,
         * so it is reported only as the cause of a failure. */
        HARM_POSSIBLE,
        HARM_FAILED_CALL,
        HARM_LOST_DATA, /* a write to a directory that is evidently the service's own */
        HARM_FATAL,     /* The process was killed, or never ran. */
} Harm;

/* Two denials with the same directive and changes have one cause. */
typedef struct Denial {
        Code code;
        Harm harm;
        const Directive *directive;
        char *item; /* of its list, which picks the line as in a Citation. Or NULL. */
        /* If no directive's line is at fault, but one such as WorkingDirectory=: its key, and the line. */
        char *key, *file;
        unsigned line;

        char *seen; /* Follows the process's name: "could not create /var/lib/x: read-only file system". */
        char *path; /* or NULL */

        Change *changes;
        size_t n_changes;
        char *advice;    /* A sentence, if no change of the unit is enough. */
        bool is_granted; /* The settings allow it, and only the error shows that the mounts did not. */
} Denial;

typedef struct Denials {
        Denial *items;
        size_t n;
} Denials;

#define FOREACH_DENIAL(denial, denials) FOREACH_ARRAY(denial, (denials)->items, (denials)->n)
#define FOREACH_CHANGE(change, denial) FOREACH_ARRAY(change, (denial)->changes, (denial)->n_changes)

/* Its harm is HARM_FAILED_CALL. The item may be NULL. Valid until the next addition. */
Denial *denials_add(Denials *denials, Code code, DirectiveId directive, const char *item, const char *format,
                    ...) _printf_(5, 6);
void denials_done(Denials *denials);

Change *denial_add_change(Denial *denial, ChangeKind kind, const char *key, const char *item);
bool denial_has_same_cause(const Denial *a, const Denial *b);
void denial_done(Denial *denial);
