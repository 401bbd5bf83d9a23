/* A copy of a forest's bodies in the cells of a uniform grid. It is made and searched several times
 * as fast as a tree, but cannot be changed, and gives up where the bodies lie very unevenly.
 *
 * The grid repeats along each axis. So clusters and outliers share its cells however far apart they
 * are, and the size of a cell can follow how closely the bodies lie. */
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
    uint32_t coordinate; /* that it follows */
    uint32_t last;       /* of its cells, whose number is a power of two */
    uint32_t stride;     /* between the numbers of neighbouring cells */
} sqe_hashed_axis;

/* All zeros is one that was never made. */
typedef struct sqe_hash_grid {
    /* The first has the stride 1 and short cells. Its cells within a range are one run of bodies.
     */
    sqe_hashed_axis axes[SQE_MAX_AXES];
    double spacing;     /* the radius around a typical body that holds SQE_BODIES_IN_SPACING */
    size_t count;       /* of bodies */
    sqe_indices starts; /* each cell's first body, and the end of the last */
    sqe_body_pack *packs;
    SQE_ARRAY(unsigned char) pack_room;
} sqe_hash_grid;

/* Takes the bodies that are not removed, planted or not. After a failure it must be made again. */
sqecs_status sqe_hash_grid_build(sqe_hash_grid *grid, sqe_memory *memory, sqe_forest *forest);

void sqe_hash_grid_free(sqe_hash_grid *grid, sqe_memory *memory);
size_t sqe_hash_grid_bytes(const sqe_hash_grid *grid);

/* Which step of the axis a coordinate lies in, before the grid repeats. It never falls as the
 * coordinate rises. */
SQE_INLINE uint32_t sqe_step_along(const sqe_hashed_axis *axis, double coordinate)
{
    double step = (coordinate - axis->origin) * axis->scale + 0x1p30;
    step = SQE_MAX(step, 0.0);
    return (uint32_t)(int32_t)SQE_MIN(step, INT32_MAX);
}

/* ---- within.c ---- */

/* Finds the bodies within the first of 1 to SQE_MAX_BATCH_BALLS balls, and within as many of the
 * next as there is room for. Gives the number of those balls: 0 if it gives up on the first. */
size_t sqe_hash_grid_search(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                            sqe_ball_matches *matches);

#endif
