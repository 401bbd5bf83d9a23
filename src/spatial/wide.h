/* A second shape of a forest's trees, for searches within a radius: nodes of 16 children, in single
 * precision and a coordinate at a time, so that a few vector comparisons test a whole node or leaf.
 * It only picks candidates. Rounding is monotonic, so none is missed. */
#ifndef SQE_WIDE_H
#define SQE_WIDE_H

#include "spatial/spatial.h"

enum {
    SQE_WIDE_CHILDREN = 16,
    SQE_MOST_CANDIDATES = 512
};

typedef struct sqe_forest sqe_forest;

/* A child that isn't there has NaN for its box. */
typedef struct sqe_wide_node {
    float low[SQE_MAX_AXES][SQE_WIDE_CHILDREN], high[SQE_MAX_AXES][SQE_WIDE_CHILDREN];
    uint32_t first[SQE_WIDE_CHILDREN]; /* a leaf's first body, or a branch's wide node */
    uint8_t count[SQE_WIDE_CHILDREN];  /* of a leaf's bodies */
    uint32_t leaves;                   /* a bit for each child that is one */
} sqe_wide_node;

typedef struct sqe_wide_trees {
    SQE_ARRAY(sqe_wide_node) nodes;
    SQE_ARRAY(float) coordinates[SQE_MAX_AXES]; /* of the bodies, with a leaf's worth of slack */
    uint32_t count;                             /* of the forest's trees that have this shape */
} sqe_wide_trees;

/* Gives that shape to the trees that lack it. Bodies that are removed later stay candidates. */
sqecs_status sqe_forest_widen(sqe_forest *forest, sqe_memory *memory);

/* Lists the places of the bodies in a cube around the ball, and a few more. `places` has room for
 * SQE_MOST_CANDIDATES. Gives false if that may not be enough. */
bool sqe_forest_candidates(const sqe_forest *forest, const sqe_probe *probe, uint32_t *places,
                           size_t *count);

#endif
