/* What the kinds of search have in common. */
#ifndef SQE_SEARCH_H
#define SQE_SEARCH_H

#include "spatial/partition.h"
#include "world/spawn_order.h"

typedef enum sqe_search_outcome {
    SQE_SEARCH_DONE,
    SQE_SEARCH_NEEDS_ROOM,
    SQE_SEARCH_NEEDS_TREES
} sqe_search_outcome;

/* One attempt at a search, in partitions that have caught up. */
typedef struct sqe_search_attempt {
    const sqecs_world *world;
    sqe_spatial *spatial;
    uint32_t visible; /* from sqe_visible_partitions */
    /* Another thread may be building trees, which moves the pending bodies. */
    bool is_shared;
    const sqe_search *search;
    sqe_neighbours *found;
} sqe_search_attempt;

/* Replaces what was found. It changes no body and allocates nothing. */
sqe_search_outcome sqe_search_try(const sqe_search_attempt *attempt);

/* Makes the results empty, with more capacity. */
sqecs_status sqe_search_results_grow(sqe_memory *memory, sqe_search_results *results);

/* Returns the index's grid, or NULL unless there is one that has all the visible members. */
static inline const sqe_hash_grid *sqe_visible_grid(const sqe_spatial *spatial, uint32_t visible)
{
    return visible == 1 && spatial->partitions->has_grid ? &spatial->partitions->grid : NULL;
}

static inline bool sqe_may_read_forests(const sqe_search_attempt *attempt)
{
    const sqe_spatial_partition *partitions = attempt->spatial->partitions;
    return !attempt->is_shared ||
           (partitions[0].has_trees && partitions[attempt->visible - 1].has_trees);
}

SQE_INLINE bool sqe_search_hides(const sqe_search_attempt *attempt, sqecs_entity entity)
{
    return sqe_spawned_after(attempt->world, sqe_index_of(entity), attempt->search->horizon);
}

/* ---- The kinds of search. The radius is 0 or more, and all but a box's points are finite. ---- */

sqe_search_outcome sqe_search_neighbours(const sqe_search_attempt *attempt); /* neighbours.c */
sqe_search_outcome sqe_search_touching(const sqe_search_attempt *attempt);   /* regions.c */
sqe_search_outcome sqe_search_box(const sqe_search_attempt *attempt);        /* regions.c */
sqe_search_outcome sqe_search_ray(const sqe_search_attempt *attempt);        /* ray.c */

#endif
