/* SPDX-License-Identifier: MIT */

/* What a service needs beyond the strictest sandbox, each with its reason. */

#pragma once

#include "hook/watch/blame/denial.h"

typedef enum ExceptionKind {
        EXCEPT_SETTING,    /* "ProtectHome" to leave it out, or "ProtectHome=read-only" to go no further */
        EXCEPT_WRITE,      /* a directory or a file */
        EXCEPT_SOCKET,     /* of a daemon that would be hidden, or its directory */
        EXCEPT_CAPABILITY, /* "CAP_CHOWN" */
        EXCEPT_FAMILY,     /* "AF_INET" */
        EXCEPT_CALL,       /* "chroot" or "@chown" */
        _EXCEPTION_KIND_MAX,
} ExceptionKind;

typedef struct Exception {
        ExceptionKind kind;
        char *item;
        char *reason; /* One printable line that follows "It": "writes /run/nginx.pid". */
} Exception;

typedef struct Exceptions {
        Exception *items; /* by kind, and then by item */
        size_t n;
} Exceptions;

#define FOREACH_EXCEPTION(x, exceptions, wanted)               \
        FOREACH_ARRAY(x, (exceptions)->items, (exceptions)->n) \
                if (x->kind == (wanted))

void exceptions_done(Exceptions *list);

/* An item keeps its first reason. The second takes a list of items with spaces between. */
void exceptions_add(Exceptions *list, ExceptionKind kind, const char *item, const char *format, ...)
        _printf_(4, 5);
void exceptions_add_each(Exceptions *list, ExceptionKind kind, const char *items, const char *format, ...)
        _printf_(4, 5);

void exceptions_add_all(Exceptions *list, const Exceptions *more);

const Exception *exceptions_find(const Exceptions *list, ExceptionKind kind, const char *item);

/* Adds what allows it. */
void exceptions_add_denial(Exceptions *list, const Denial *denial);
