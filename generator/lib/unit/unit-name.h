/* SPDX-License-Identifier: MIT */

/* The names of services and sockets: templates, instances and prefixes. */

#pragma once

#include "generator/lib/basic/strv.h"

#define UNIT_NAME_MAX 255
#define SERVICE_SUFFIX ".service"
#define SOCKET_SUFFIX ".socket"

typedef enum NameKind {
        NAME_INVALID, /* or of another type */
        NAME_PLAIN,
        NAME_TEMPLATE,
        NAME_INSTANCE,
} NameKind;

NameKind service_name_kind(const char *name);

/* This, and all below, also take the name of a socket. */
NameKind unit_name_kind(const char *name);

/* "service" or "socket". */
const char *unit_name_type(const char *name);

/* For "a-b@x.service": "a-b", "x", and the name with another instance ("" gives the template). */
char *service_name_prefix(const char *name);
char *service_name_instance(const char *name);
char *service_name_with_instance(const char *name, const char *instance);

/* Appends the names whose .d directories apply to this one, highest priority first. A template stands for
 * any of its instances. */
void service_name_variants(const char *name, Strv *variants);

/* "a@.service" for "a@b.service", and NULL for what is no instance. */
char *template_of_instance(const char *name);
