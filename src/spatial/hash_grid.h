/* A spatial hash: a copy of a forest's bodies, sorted into the cells of a uniform grid. It is built
 * and searched several times as fast as a tree, but cannot be updated, and a search gives up where
 * the bodies lie very unevenly.
 *
 * The grid wraps around along each axis. So clusters and outliers share its cells however far apart
 * they are, and the size of a cell can follow the density of the bodies. On a torus, the grid wraps
 * a whole number of times, so a search that crosses the seam just goes on to the next cells. */
#ifndef SQE_HASH_GRID_H
#define SQE_HASH_GRID_H

#include "spatial/metric.h"

#include <float.h>

enum {
    SQE_PACK_BODIES = 4,
    SQE_MAX_LISTED_PACKS = SQE_MAX_MATCHES / SQE_PACK_BODIES,
    SQE_PACKS_LISTED_AT_ONCE = 8,
    SQE_PREFETCHED_RUN_LINES = 6,
    SQE_BODIES_IN_SPACING = 43,
    SQE_MATCHES_AT_ONCE = 240,
    SQE_MATCH_BLOCK = 8
};

/* A pack is the bodies that one vector comparison tests. It has a row for their entities, and then
 * one for each of the index's axes. */
typedef double sqe_pack_row[SQE_PACK_BODIES];

typedef struct sqe_hashed_axis {
    double origin, scale;
    double slack;        /* what a search adds to its reach, to allow for rounding */
    uint32_t coordinate; /* which of x, y and z this axis is */
    uint32_t last;       /* the number of cells, which is a power of two, minus 1 */
    uint32_t stride;     /* the difference between the numbers of neighbouring cells */
} sqe_hashed_axis;

/* All zeros is a grid that was never built. */
typedef struct sqe_hash_grid {
    /* The first axis has stride 1 and short cells, so the bodies in a range of its cells are
     * contiguous. */
    sqe_hashed_axis axes[SQE_MAX_AXES];
    const sqe_spatial_definition *definition;
    double spacing;     /* the radius around a typical body that holds SQE_BODIES_IN_SPACING */
    size_t count;       /* bodies in the grid */
    sqe_indices starts; /* each cell's first body, and the end of the last */
    sqe_pack_row *packs;
    SQE_ARRAY(unsigned char) pack_memory;
} sqe_hash_grid;

/* Builds the grid from all bodies that are not removed, pending ones included. After a failure the
 * grid must be built again before it is searched. */
sqecs_status sqe_hash_grid_build(sqe_hash_grid *grid, sqe_memory *memory, sqe_forest *forest,
                                 const sqe_spatial_definition *definition);

void sqe_hash_grid_free(sqe_hash_grid *grid, sqe_memory *memory);
size_t sqe_hash_grid_bytes(const sqe_hash_grid *grid);

/* Returns a coordinate's cell along the axis, before wrapping around. The result never decreases as
 * the coordinate increases. */
SQE_INLINE uint32_t sqe_step_along(const sqe_hashed_axis *axis, double coordinate)
{
    double step = (coordinate - axis->origin) * axis->scale + 0x1p30;
    step = SQE_MAX(step, 0.0);
    return (uint32_t)(int32_t)SQE_MIN(step, INT32_MAX);
}

/* ---- within.c ---- */

/* Finds the bodies within each of 1 to SQE_MAX_BATCH_BALLS balls, in order, until it runs out of
 * room or gives up on a ball. Returns the number of balls that it searched, which may be 0. */
size_t sqe_hash_grid_search(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                            sqe_ball_matches *matches);

/* The packs that searches are to test. */
typedef struct sqe_pack_list {
    size_t count;
    uint32_t numbers[SQE_MAX_LISTED_PACKS + SQE_PACKS_LISTED_AT_ONCE];
    /* a bit for each body that is in the search's cells */
    uint8_t members[SQE_MAX_LISTED_PACKS + SQE_PACKS_LISTED_AT_ONCE];
} sqe_pack_list;

/* Some of the bodies within one ball, in any order. The arrays have room for a block of padding. */
typedef struct sqe_grid_matches {
    size_t count;
    double entities[SQE_MATCHES_AT_ONCE + SQE_MATCH_BLOCK];
    double squares[SQE_MATCHES_AT_ONCE + SQE_MATCH_BLOCK]; /* of the distances */
} sqe_grid_matches;

SQE_INLINE sqecs_entity sqe_match_entity(const sqe_grid_matches *matches, size_t place)
{
    return (sqecs_entity)(int64_t)matches->entities[place];
}

SQE_INLINE sqecs_neighbour sqe_match_at(const sqe_grid_matches *matches, size_t place)
{
    return (sqecs_neighbour){sqe_match_entity(matches, place), sqrt(matches->squares[place])};
}

/* A search of one ball. It gives its matches in parts, so that it needs little stack. */
typedef struct sqe_grid_cursor {
    sqe_ball ball;            /* its centre is wrapped */
    size_t next;              /* the first of the list's packs that is not yet tested */
    sqe_grid_matches matches; /* the current part */
    sqe_pack_list list;
} sqe_grid_cursor;

/* Starts a search of the cursor's ball, and finds the first part. Returns false if it gives up. */
bool sqe_grid_cursor_open(const sqe_hash_grid *grid, sqe_grid_cursor *cursor);

/* Finds the next part, which is empty only if there are no more matches. */
void sqe_grid_cursor_advance(const sqe_hash_grid *grid, sqe_grid_cursor *cursor);

SQE_INLINE bool sqe_grid_cursor_may_have_more(const sqe_grid_cursor *cursor)
{
    return cursor->next < cursor->list.count;
}

#endif
