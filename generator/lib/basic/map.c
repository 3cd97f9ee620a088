/* SPDX-License-Identifier: MIT */

/* Open addressing with linear probing, at most half full. */

#include "map.h"

static MapSlot *find_slot(const Map *m, const char *key) {
        uint64_t hash = hash_string(HASH_INIT, key);
        size_t i = (size_t) (hash ^ hash >> 32) % m->n_slots;

        while (m->slots[i].key && !streq(m->slots[i].key, key))
                i = (i + 1) % m->n_slots;
        return m->slots + i;
}

void *map_get(const Map *m, const char *key) {
        return m->n > 0 ? find_slot(m, key)->value : NULL;
}

bool map_contains(const Map *m, const char *key) {
        return m->n > 0 && find_slot(m, key)->key;
}

void **map_ensure(Map *m, const char *key) {
        if (m->n * 2 >= m->n_slots) {
                Map old = *m;

                m->n_slots = MAX(old.n_slots * 2, 16);
                m->slots = xcalloc(m->n_slots, sizeof(MapSlot));
                MAP_FOREACH(slot, &old)
                        *find_slot(m, slot->key) = *slot;
                free(old.slots);
        }

        MapSlot *slot = find_slot(m, key);
        if (!slot->key) {
                slot->key = xstrdup(key);
                m->n++;
        }
        return &slot->value;
}

bool map_add_key(Map *m, const char *key) {
        size_t before = m->n;

        (void) map_ensure(m, key);
        return m->n > before;
}

void map_done(Map *m) {
        MAP_FOREACH(slot, m)
                free(slot->key);
        free(TAKE(*m).slots);
}

void map_done_with(Map *m, void (*free_value)(void *)) {
        MAP_FOREACH(slot, m)
                free_value(slot->value);
        map_done(m);
}

void strv_map_add(Map *m, const char *key, const char *item) {
        void **slot = map_ensure(m, key);

        *slot = *slot ?: xcalloc(1, sizeof(Strv));
        strv_add(*slot, item);
}

static void strv_free(void *p) {
        strv_done(p);
        free(p);
}

void strv_map_done(Map *m) {
        map_done_with(m, strv_free);
}
