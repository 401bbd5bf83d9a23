/* An arena allocator: it hands out zeroed blocks and frees them all at once. To make an empty
 * arena, zero the struct and set `memory`. */
#ifndef SQE_ARENA_H
#define SQE_ARENA_H

#include "base/memory.h"

typedef struct sqe_arena {
    sqe_memory *memory;
    void *last_chunk; /* each chunk starts with the address of the previous one */
    unsigned char *next;
    size_t room; /* bytes left in the last chunk */
} sqe_arena;

/* Allocates a zeroed block. Returns NULL on failure. */
void *sqe_arena_alloc(sqe_arena *arena, size_t size);
void sqe_arena_free(sqe_arena *arena);

#endif
