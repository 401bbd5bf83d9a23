/* Counted allocation through the host's hook. A call that returns NULL has set the message, so its
 * caller only returns SQECS_NOMEM. */
#ifndef SQE_MEMORY_H
#define SQE_MEMORY_H

#include "base/error.h"

typedef struct sqe_memory {
    sqecs_allocator allocator;
    sqe_error *error;
    size_t bytes;
    size_t max_bytes; /* 0: no limit */
    size_t ceiling;   /* the same, while what came from a file is at work */
    bool hit_ceiling;
} sqe_memory;

/* An allocator without functions stands for malloc and free. */
void sqe_memory_init(sqe_memory *memory, const sqecs_allocator *allocator, sqe_error *error);

/* These bracket work that a file asks for, and don't nest. Where the host has set max_bytes, that
 * stays the only limit. Work that failed at the ceiling ends with SQECS_LIMIT. */
void sqe_memory_set_ceiling(sqe_memory *memory, uint64_t ceiling);
sqecs_status sqe_memory_lift_ceiling(sqe_memory *memory, sqecs_status status);

/* What reading a file may add to a world. The costliest sound file has ids so scattered that each
 * row takes a page directory of its own. */
static inline uint64_t sqe_memory_for_file(uint64_t file_size)
{
    return ((uint64_t)64 << 20) + 512 * file_size;
}

void *sqe_alloc(sqe_memory *memory, size_t size);
void *sqe_alloc_zeroed(sqe_memory *memory, size_t count, size_t size);
char *sqe_strdup(sqe_memory *memory, const char *text);

/* Ignores NULL. */
void sqe_free(sqe_memory *memory, const void *block);

/* What `block` adds to `bytes`. */
size_t sqe_block_bytes(const void *block);

/* A growing array: `SQE_ARRAY(int) numbers = {0};`. Free `items` with sqe_free. */
#define SQE_ARRAY(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `extra` more items, or gives false and leaves the array as it was. */
#define SQE_RESERVE(memory, array, extra)                                             \
    ((array)->capacity - (array)->count >= (extra) ||                                 \
     sqe_grow((memory), &(array)->items, &(array)->capacity, (array)->count, (extra), \
              sizeof((array)->items[0])))

#define SQE_PUSH(memory, array, item) \
    (SQE_RESERVE(memory, array, 1) ? ((array)->items[(array)->count++] = (item), true) : false)

bool sqe_grow(sqe_memory *memory, void *items_address, size_t *capacity, size_t count, size_t extra,
              size_t item_size);

typedef SQE_ARRAY(uint32_t) sqe_indices;
typedef SQE_ARRAY(sqecs_entity) sqe_ids;

void sqe_sort_indices(uint32_t *indices, size_t count);

#endif
