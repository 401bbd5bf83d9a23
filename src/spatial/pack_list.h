/* Listing the packs of a hash grid that a ball's search must test. A run is the contiguous bodies
 * of a range of cells along the grid's first axis. */
#ifndef SQE_PACK_LIST_H
#define SQE_PACK_LIST_H

#include "spatial/hash_grid.h"

enum {
    SQE_MAX_RUNS = 400, /* a search that covers more runs gives up */
    SQE_WHOLE_PACK = (1 << SQE_PACK_BODIES) - 1
};

/* The cells of an axis that a search covers, each once. They may wrap around. */
typedef struct sqe_cell_span {
    uint32_t first, count;
} sqe_cell_span;

SQE_INLINE sqe_cell_span sqe_span_around(const sqe_hashed_axis *axis, const sqe_ball *ball)
{
    if (!axis->last)
        return (sqe_cell_span){0, 1};
    double centre = ball->centre[axis->coordinate];
    double reach = ball->radius * (1 + 0x1p-40) + axis->slack;
    uint32_t first = sqe_step_along(axis, centre - reach);
    uint32_t more = sqe_step_along(axis, centre + reach) - first;
    return (sqe_cell_span){first & axis->last, SQE_MIN(more, axis->last) + 1};
}

/* Appends the packs of the bodies from `first` up to `end`. Returns the list's new count, or
 * SQE_MAX_LISTED_PACKS if they don't fit. */
SQE_INLINE size_t sqe_list_run(sqe_pack_list *list, size_t count, uint32_t first, uint32_t end)
{
    uint32_t number = first / SQE_PACK_BODIES;
    size_t last = count + (end / SQE_PACK_BODIES - number);
    if (last >= SQE_MAX_LISTED_PACKS)
        return SQE_MAX_LISTED_PACKS;
    for (size_t next = count; next <= last;
         next += SQE_PACKS_LISTED_AT_ONCE, number += SQE_PACKS_LISTED_AT_ONCE) {
        SQE_UNROLL(1)
        for (uint32_t i = 0; i < SQE_PACKS_LISTED_AT_ONCE; i++)
            list->numbers[next + i] = number + i;
        memset(list->members + next, SQE_WHOLE_PACK, SQE_PACKS_LISTED_AT_ONCE);
    }
    uint32_t head = SQE_WHOLE_PACK << first % SQE_PACK_BODIES & SQE_WHOLE_PACK;
    uint32_t tail = ((1U << end % SQE_PACK_BODIES) - 1) & (last == count ? head : SQE_WHOLE_PACK);
    list->members[count] = (uint8_t)head;
    list->members[last] = (uint8_t)tail;
    return last + (tail != 0);
}

/* A single search has no other work to overlap its cache misses with, so it starts them early. The
 * grid's memory has room for these lines after its last pack. */
SQE_INLINE void sqe_prefetch_run(const sqe_hash_grid *grid, uint32_t first)
{
    size_t row = (size_t)(first / SQE_PACK_BODIES) * (1 + grid->definition->dimensions);
    const char *start = (const char *)(grid->packs + row);
    for (size_t line = 0; line < SQE_PREFETCHED_RUN_LINES; line++)
        SQE_PREFETCH(start + line * SQE_CACHE_LINE);
}

/* Appends the packs of the cells that the ball touches. Returns the list's new count, or
 * SQE_MAX_LISTED_PACKS to give up. */
SQE_INLINE size_t sqe_list_ball(const sqe_hash_grid *grid, const sqe_ball *ball,
                                sqe_pack_list *list, size_t count, bool prefetches)
{
    const sqe_hashed_axis *axes = grid->axes;
    sqe_cell_span run = sqe_span_around(&axes[0], ball);
    sqe_cell_span rows = sqe_span_around(&axes[1], ball);
    sqe_cell_span layers = sqe_span_around(&axes[2], ball);
    if ((uint64_t)rows.count * layers.count > SQE_MAX_RUNS)
        return SQE_MAX_LISTED_PACKS;
    uint32_t end = SQE_MIN(run.first + run.count, axes[0].last + 1);
    uint32_t wrapped = run.first + run.count - end;
    for (uint32_t layer = layers.first; layer < layers.first + layers.count; layer++) {
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
            const uint32_t *starts = grid->starts.items + (row & axes[1].last) * axes[1].stride +
                                     (layer & axes[2].last) * axes[2].stride;
            if (prefetches)
                sqe_prefetch_run(grid, starts[run.first]);
            count = sqe_list_run(list, count, starts[run.first], starts[end]);
            if (SQE_UNLIKELY(wrapped))
                count = sqe_list_run(list, count, starts[0], starts[wrapped]);
        }
    }
    return count;
}

SQE_INLINE bool sqe_ball_suits_grid(const sqe_ball *ball)
{
    return ball->radius < FLT_MAX && (ball->radius > FLT_MIN || ball->radius == 0) &&
           fabs(ball->centre[0]) + fabs(ball->centre[1]) + fabs(ball->centre[2]) < INFINITY;
}

#endif
