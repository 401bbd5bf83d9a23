/* Zeroed blocks that are freed all at once. All zeros but `memory` is an empty arena. */
#ifndef SQE_ARENA_H
#define SQE_ARENA_H

#include "base/memory.h"

typedef struct sqe_arena {
    sqe_memory *memory;
    void *last_chunk; /* each starts with the address of the one before */
    unsigned char *next;
    size_t room;
} sqe_arena;

/* NULL on failure. */
void *sqe_arena_take(sqe_arena *arena, size_t size);
void sqe_arena_free(sqe_arena *arena);

#endif
