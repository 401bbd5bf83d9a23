/* A hash map from 64-bit keys to non-zero 64-bit values. A zeroed struct is an empty map. */
#ifndef SQE_KEYMAP_H
#define SQE_KEYMAP_H

#include "base/memory.h"

typedef struct sqe_keymap_entry {
    uint64_t key;
    uint64_t value; /* 0 if the entry is unused */
} sqe_keymap_entry;

typedef struct sqe_keymap {
    sqe_keymap_entry *entries;
    size_t count;
    size_t capacity;
} sqe_keymap;

/* Returns 0 if the key is absent. */
uint64_t sqe_keymap_get(const sqe_keymap *map, uint64_t key);

/* Makes room for one more key. */
sqecs_status sqe_keymap_reserve(sqe_keymap *map, sqe_memory *memory);

/* Gives back most of the room if few keys are left. On failure the map stays as it is. */
void sqe_keymap_shrink(sqe_keymap *map, sqe_memory *memory);

/* A value of 0 removes the key. Call sqe_keymap_reserve before adding a new key. */
void sqe_keymap_set(sqe_keymap *map, uint64_t key, uint64_t value);

/* Adds the key unless it is present, and returns the value that it then has. Call
 * sqe_keymap_reserve first. */
uint64_t sqe_keymap_add(sqe_keymap *map, uint64_t key, uint64_t value);

/* Prefetches the entry at which a lookup of the key starts. */
void sqe_keymap_prefetch(const sqe_keymap *map, uint64_t key);

void sqe_keymap_free(sqe_keymap *map, sqe_memory *memory);

#endif
