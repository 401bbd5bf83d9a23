/* A hash map from 64-bit keys to 64-bit values other than 0. All zeros is an empty map. */
#ifndef SQE_KEYMAP_H
#define SQE_KEYMAP_H

#include "base/memory.h"

typedef struct sqe_keymap_entry {
    uint64_t key;
    uint64_t value; /* 0: unused */
} sqe_keymap_entry;

typedef struct sqe_keymap {
    sqe_keymap_entry *entries;
    size_t count;
    size_t capacity;
} sqe_keymap;

/* 0 if the key is absent. */
uint64_t sqe_keymap_get(const sqe_keymap *map, uint64_t key);

/* Makes room for one more key. */
sqecs_status sqe_keymap_reserve(sqe_keymap *map, sqe_memory *memory);

/* A value of 0 removes the key. A new key needs reserved room. */
void sqe_keymap_set(sqe_keymap *map, uint64_t key, uint64_t value);

/* Sets the key unless it is there, and gives the value that it then has. It needs reserved room. */
uint64_t sqe_keymap_add(sqe_keymap *map, uint64_t key, uint64_t value);

/* Starts loading where the key is, or would go. */
void sqe_keymap_prefetch(const sqe_keymap *map, uint64_t key);

void sqe_keymap_free(sqe_keymap *map, sqe_memory *memory);

#endif
