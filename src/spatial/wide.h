/* A second shape of a forest's trees, for searches within a radius: nodes of 16 children, in single
 * precision and a coordinate at a time, so that a few vector comparisons test a whole node or leaf.
 * It only picks candidates. Its tests allow for rounding, so none is missed. */
#ifndef SQE_WIDE_H
#define SQE_WIDE_H

#include "spatial/spatial.h"

#include <float.h>

enum {
    SQE_WIDE_CHILDREN = 16
};

typedef struct sqe_forest sqe_forest;

/* A child that isn't there has NaN for its box. */
typedef struct sqe_wide_node {
    float low[SQE_MAX_AXES][SQE_WIDE_CHILDREN], high[SQE_MAX_AXES][SQE_WIDE_CHILDREN];
    uint32_t first[SQE_WIDE_CHILDREN]; /* a leaf's first body, or a branch's wide node */
    uint8_t count[SQE_WIDE_CHILDREN];  /* of a leaf's bodies */
    uint32_t leaves; /* a bit for each child that is one; all or none if they are alike */
} sqe_wide_node;

typedef struct sqe_wide_trees {
    SQE_ARRAY(sqe_wide_node) nodes;
    SQE_ARRAY(float) coordinates[SQE_MAX_AXES]; /* of the bodies, with a leaf's worth of slack */
    uint32_t count;                             /* of the forest's trees that have this shape */
} sqe_wide_trees;

/* Gives that shape to the trees that lack it. Bodies that are removed later stay candidates. */
sqecs_status sqe_forest_widen(sqe_forest *forest, sqe_memory *memory);

SQE_INLINE float sqe_narrowed(double coordinate)
{
    double above = SQE_MAX(coordinate, -FLT_MAX);
    return (float)SQE_MIN(above, FLT_MAX);
}

/* ---- within.c ---- */

/* The centre is finite. The radius is 0, or between FLT_MIN and FLT_MAX. */
typedef struct sqe_ball {
    double centre[SQE_MAX_AXES];
    double radius;
} sqe_ball;

/* Writes the bodies within each of 1 to SQE_MOST_JOINT_PROBES balls, in any order, to the room of
 * `found`, and where those of each end. Gives a bit for each ball that had too many. */
uint32_t sqe_forest_within(const sqe_forest *forest, const sqe_ball *balls, size_t count,
                           const sqe_neighbours *found, size_t *ends);

#endif
