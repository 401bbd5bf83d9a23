/* Allocation through the host's allocator, with a count of the bytes in use. A call that returns
 * NULL has set the error message, so its caller need only return SQECS_NOMEM. */
#ifndef SQE_MEMORY_H
#define SQE_MEMORY_H

#include "base/error.h"

typedef struct sqe_memory {
    sqecs_allocator allocator;
    sqe_error *error;
    size_t bytes;
    size_t max_bytes; /* the host's limit on `bytes`, or 0 for none */
    size_t ceiling;   /* a temporary limit on `bytes` for untrusted work, or 0 for none */
    bool reached_ceiling;
} sqe_memory;

/* Uses malloc and free if `allocator` is NULL or has no functions. */
void sqe_memory_init(sqe_memory *memory, const sqecs_allocator *allocator, sqe_error *error);

/* Call these around untrusted work, such as reading a file or running SQL from one. They don't
 * nest. The ceiling is ignored if the host has set max_bytes. sqe_memory_lift_ceiling returns the
 * work's `status`, but turns SQECS_NOMEM into SQECS_LIMIT if the ceiling caused it. */
void sqe_memory_set_ceiling(sqe_memory *memory, uint64_t ceiling);
sqecs_status sqe_memory_lift_ceiling(sqe_memory *memory, sqecs_status status);

/* Returns how many bytes reading a file may add to a world. The worst valid file has ids so
 * scattered that each row needs a page directory of its own. */
static inline uint64_t sqe_memory_for_file(uint64_t file_size)
{
    return ((uint64_t)64 << 20) + 512 * file_size;
}

void *sqe_alloc(sqe_memory *memory, size_t size);
void *sqe_alloc_zeroed(sqe_memory *memory, size_t count, size_t size);
char *sqe_strdup(sqe_memory *memory, const char *text);

/* Ignores NULL. */
void sqe_free(sqe_memory *memory, const void *block);

/* Returns how much `block` counts towards sqe_memory's `bytes`, header included; 0 for NULL. */
size_t sqe_block_bytes(const void *block);

/* A growing array: `SQE_ARRAY(int) numbers = {0};`. Free `items` with sqe_free. */
#define SQE_ARRAY(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `extra` more items. On failure, evaluates to false and leaves the array as it
 * was. */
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
