#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Each block starts with its size, padded so that what follows is aligned as malloc's is. */
enum {
    BLOCK_HEADER = 16
};

static void *system_allocate(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void system_release(void *context, void *block, size_t size)
{
    (void)context;
    (void)size;
    free(block);
}

void sqe_memory_init(sqe_memory *memory, const sqecs_allocator *allocator, sqe_error *error)
{
    *memory = (sqe_memory){.allocator = {system_allocate, system_release, NULL}, .error = error};
    if (allocator && allocator->allocate)
        memory->allocator = *allocator;
}

void sqe_memory_set_ceiling(sqe_memory *memory, uint64_t ceiling)
{
    memory->ceiling = memory->max_bytes ? 0 : (size_t)SQE_MIN(ceiling, SIZE_MAX);
    memory->reached_ceiling = false;
}

sqecs_status sqe_memory_lift_ceiling(sqe_memory *memory, sqecs_status status)
{
    memory->ceiling = 0;
    return status == SQECS_NOMEM && memory->reached_ceiling ? SQECS_LIMIT : status;
}

static void *out_of_memory(sqe_memory *memory)
{
    sqe_error_set(memory->error, "out of memory");
    return NULL;
}

void *sqe_alloc(sqe_memory *memory, size_t size)
{
    if (size > SIZE_MAX / 4)
        return out_of_memory(memory);
    /* Allocate at least a byte: leak checkers don't count a pointer just past a block's end. */
    size = BLOCK_HEADER + SQE_MAX(size, 1U);
    if (memory->max_bytes && memory->bytes + size > memory->max_bytes) {
        sqe_error_set(memory->error, "out of memory: the world would pass max_bytes, which is %zu",
                      memory->max_bytes);
        return NULL;
    }
    if (memory->ceiling && memory->bytes + size > memory->ceiling) {
        memory->reached_ceiling = true;
        sqe_error_set(memory->error, "a file, or SQL from one, needs more memory than its budget; "
                                     "to allow that, set max_bytes");
        return NULL;
    }
    unsigned char *block = memory->allocator.allocate(memory->allocator.context, size);
    if (!block)
        return out_of_memory(memory);
    memcpy(block, &size, sizeof size);
    memory->bytes += size;
    return block + BLOCK_HEADER;
}

void *sqe_alloc_zeroed(sqe_memory *memory, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        return out_of_memory(memory);
    void *block = sqe_alloc(memory, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *sqe_strdup(sqe_memory *memory, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = sqe_alloc(memory, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

size_t sqe_block_bytes(const void *block)
{
    size_t size = 0;
    if (block)
        memcpy(&size, (const unsigned char *)block - BLOCK_HEADER, sizeof size);
    return size;
}

void sqe_free(sqe_memory *memory, const void *block)
{
    if (!block)
        return;
    size_t size = sqe_block_bytes(block);
    memory->bytes -= size;
    memory->allocator.release(memory->allocator.context, (unsigned char *)block - BLOCK_HEADER,
                              size);
}

bool sqe_grow(sqe_memory *memory, void *items_address, size_t *capacity, size_t count, size_t extra,
              size_t item_size)
{
    if (extra > SIZE_MAX / 4 / item_size)
        return out_of_memory(memory) != NULL;
    size_t wanted = SQE_MAX(count + extra, SQE_MAX(*capacity * 2, (size_t)4));
    void *grown = sqe_alloc(memory, wanted * item_size);
    if (!grown)
        return false;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    if (count)
        memcpy(grown, items, count * item_size);
    sqe_free(memory, items);
    memcpy(items_address, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

enum {
    MAX_MOVES_PER_INDEX = 8
};

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Most lists are short or nearly sorted, so this tries insertion sort, and switches to qsort if
 * that makes too many moves. */
void sqe_sort_indices(uint32_t *indices, size_t count)
{
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        uint32_t next = indices[i];
        size_t place = i;
        for (; place > 0 && next < indices[place - 1]; place--)
            indices[place] = indices[place - 1];
        indices[place] = next;
        moves += i - place;
        if (moves > MAX_MOVES_PER_INDEX * count) {
            qsort(indices, count, sizeof *indices, compare_indices);
            return;
        }
    }
}
