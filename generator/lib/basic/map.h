/* SPDX-License-Identifier: MIT */

/* A hash table that copies its string keys. */

#pragma once

#include "strv.h"

typedef struct MapSlot {
        char *key;
        void *value;
} MapSlot;

typedef struct Map {
        MapSlot *slots;
        size_t n_slots;
        size_t n;
} Map;

#define MAP_FOREACH(slot, map)                            \
        FOREACH_ARRAY(slot, (map)->slots, (map)->n_slots) \
                if (slot->key)

void *map_get(const Map *m, const char *key);
bool map_contains(const Map *m, const char *key);

/* Returns where the key's value is kept, which is NULL for a new key. Valid until the next addition. */
void **map_ensure(Map *m, const char *key);

/* For use as a set: whether the key is new. */
bool map_add_key(Map *m, const char *key);

void map_done(Map *m);
void map_done_with(Map *m, void (*free_value)(void *));

/* For a map whose values are Strv. */
void strv_map_add(Map *m, const char *key, const char *item);
void strv_map_done(Map *m);
