#include "base/arena.h"

#include "base/bits.h"

enum {
    ARENA_CHUNK = 2048,
    ARENA_ALIGNMENT = 16
};

void *sqe_arena_alloc(sqe_arena *arena, size_t size)
{
    size = sqe_align_up(size ? size : 1, ARENA_ALIGNMENT);
    if (size > arena->room) {
        size_t room = SQE_MAX(size, (size_t)ARENA_CHUNK);
        void **chunk = sqe_alloc_zeroed(arena->memory, 1, ARENA_ALIGNMENT + room);
        if (!chunk)
            return NULL;
        *chunk = arena->last_chunk;
        arena->last_chunk = chunk;
        arena->next = (unsigned char *)chunk + ARENA_ALIGNMENT;
        arena->room = room;
    }
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void sqe_arena_free(sqe_arena *arena)
{
    while (arena->last_chunk) {
        void **chunk = arena->last_chunk;
        arena->last_chunk = *chunk;
        sqe_free(arena->memory, chunk);
    }
    arena->room = 0;
}
