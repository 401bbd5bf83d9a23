/* A spatial hash: a copy of a forest's bodies, sorted into the cells of a uniform grid. It is built
 * and searched several times as fast as a tree, but cannot be updated, and a search gives up where
 * the bodies lie very unevenly.
 *
 * The grid wraps around along each axis. So clusters and outliers share its cells however far apart
 * they are, and the size of a cell can follow the density of the bodies. */
#ifndef SQE_HASH_GRID_H
#define SQE_HASH_GRID_H

#include "spatial/forest.h"

#include <float.h>

enum {
    SQE_PACK_BODIES = 4,
    SQE_BODIES_IN_SPACING = 43
};

/* Bodies that one vector comparison tests. */
typedef struct sqe_body_pack {
    double at[SQE_MAX_AXES][SQE_PACK_BODIES];
    double entities[SQE_PACK_BODIES];
} sqe_body_pack;

typedef struct sqe_hashed_axis {
    double origin, scale;
    uint32_t coordinate; /* which of x, y and z this axis is */
    uint32_t last;       /* the number of cells, which is a power of two, minus 1 */
    uint32_t stride;     /* the difference between the numbers of neighbouring cells */
} sqe_hashed_axis;

/* All zeros is a grid that was never built. */
typedef struct sqe_hash_grid {
    /* The first axis has stride 1 and short cells, so the bodies in a range of its cells are
     * contiguous. */
    sqe_hashed_axis axes[SQE_MAX_AXES];
    double spacing;     /* the radius around a typical body that holds SQE_BODIES_IN_SPACING */
    size_t count;       /* bodies in the grid */
    sqe_indices starts; /* each cell's first body, and the end of the last */
    sqe_body_pack *packs;
    SQE_ARRAY(unsigned char) pack_memory;
} sqe_hash_grid;

/* Builds the grid from all bodies that are not removed, pending ones included. After a failure the
 * grid must be built again before it is searched. */
sqecs_status sqe_hash_grid_build(sqe_hash_grid *grid, sqe_memory *memory, sqe_forest *forest);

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

#endif
