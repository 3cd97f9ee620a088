/* SPDX-License-Identifier: MIT */

/* Asks the manager for properties, and reads them into structs. Only hook/manager/ includes this. */

#pragma once

#include <systemd/sd-bus.h>

#include "generator/lib/basic/strv.h"

#define MANAGER_DESTINATION "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define INTERFACE_MANAGER "org.freedesktop.systemd1.Manager"
#define INTERFACE_UNIT "org.freedesktop.systemd1.Unit"
#define INTERFACE_SERVICE "org.freedesktop.systemd1.Service"
#define INTERFACE_SOCKET "org.freedesktop.systemd1.Socket"
#define INTERFACE_SLICE "org.freedesktop.systemd1.Slice"

/* That of a service or a socket. */
const char *interface_of(const char *id);

typedef struct PropertyQuery {
        const char *unit; /* NULL for the manager itself */
        const char *interface;
        const char *name; /* NULL for all of the interface */
} PropertyQuery;

/* Called inside a property's variant, which it may leave unread. "FooEx" arrives as "Foo", and after it. */
typedef int (*PropertyReader)(sd_bus_message *m, const char *name, void *userdata);

/* Sends all queries at once, and reads the answers in order. A missing property is no error. */
int properties_query(sd_bus *bus, const PropertyQuery *queries, size_t n, PropertyReader read,
                     void *userdata);

/* Reads the array of names and values that is next in a message, such as PropertiesChanged. */
int properties_read(sd_bus_message *m, PropertyReader read, void *userdata);

/* Where a property goes in a struct. A map is an array of these that ends with an empty one. */
typedef struct PropertyMap {
        const char *name;
        int (*read)(sd_bus_message *m, void *member);
        size_t offset;
        unsigned bit; /* by which a caller asks for it, where callers choose */
} PropertyMap;

/* 1 if the map has the property, and 0 if not. */
int property_map_read(const PropertyMap *map, sd_bus_message *m, const char *name, void *object);

/* Each replaces the member's value. */
int property_read_string(sd_bus_message *m, void *member);  /* char *, and bytes in hex */
int property_read_strings(sd_bus_message *m, void *member); /* Strv */
int property_read_number(sd_bus_message *m, void *member);  /* uint64_t; of a struct, the first member */
int property_read_flag(sd_bus_message *m, void *member);    /* bool */
int property_read_is_set(sd_bus_message *m, void *member);  /* bool: whether a string is not empty */
int property_read_version(sd_bus_message *m, void *member); /* unsigned, such as 257 */

/* A value whose type differs between versions of systemd is read as text first: a row for each element of a
 * list, and a field for each member of a struct. A boolean is "yes" or "no", a byte array is one field in
 * hex, and a type that no directive has is "?". */
typedef struct Rows {
        Strv *items;
        size_t n;
} Rows;

#define FOREACH_ROW(row, rows) FOREACH_ARRAY(row, (rows)->items, (rows)->n)

/* Appends the next value, however nested. 0 at the end of the container. */
int property_read_fields(sd_bus_message *m, Strv *row);
int property_read_rows(sd_bus_message *m, Rows *ret);
void rows_done(Rows *rows);

/* Reads a row's first fields, as sd_bus_message_read() would: "s" into a const char *, "b" into a bool, "u"
 * into an unsigned and "t" into a uint64_t. False if one is not of its type. */
bool row_read(const Strv *row, const char *types, ...);
