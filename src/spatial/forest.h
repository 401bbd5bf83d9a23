/* A forest holds bodies (points with a radius) in a stack of bounding volume hierarchies, each much
 * smaller than the one before. A tree is built in one go, and after that bodies are only removed
 * from it. New bodies are pending until they are built into a new tree, which absorbs the last few
 * trees. So a single change costs a logarithmic share of a full build (the logarithmic method). */
#ifndef SQE_FOREST_H
#define SQE_FOREST_H

#include "spatial/spatial.h"

enum {
    SQE_LEAF_BODIES = 16,
    SQE_MAX_TREES = 16,
    SQE_MAX_TREE_DEPTH = 256
};

/* A removed body stays in the array as a tombstone, with entity 0 and NaN coordinates. */
typedef struct sqe_body {
    double at[SQE_MAX_AXES];
    double radius;
    sqecs_entity entity;
} sqe_body;

/* Bounds the centres of bodies, ignoring their radii. An empty box has `low` above `high`. */
typedef struct sqe_box {
    double low[SQE_MAX_AXES], high[SQE_MAX_AXES];
} sqe_box;

/* A tree is at most SQE_MAX_TREE_DEPTH nodes deep, which bounds every recursion over one. */
typedef struct sqe_node {
    sqe_box box;
    double radius;          /* the largest radius of any body in the node */
    sqecs_entity lowest_id; /* lets a search skip a node whose bodies could only lose a tie */
    uint32_t first;         /* a leaf's first body, or the first of a branch's two children */
    uint32_t count;         /* bodies in the node, removed ones included */
} sqe_node;

typedef struct sqe_box_tree {
    uint32_t root; /* index in `nodes`; the tree's other nodes follow it */
    uint32_t first_body;
} sqe_box_tree;

typedef SQE_ARRAY(sqe_body) sqe_bodies;

/* All zeros is an empty forest. */
typedef struct sqe_forest {
    sqe_bodies bodies; /* tree by tree, then the pending bodies */
    SQE_ARRAY(sqe_node) nodes;
    sqe_box_tree trees[SQE_MAX_TREES];
    uint32_t tree_count;
    uint32_t bodies_in_trees; /* how many bodies are not pending, removed ones included */
    uint32_t removed;         /* removed bodies that are still in a tree */

    /* Scratch space for building trees and grids. */
    sqe_bodies scratch;
    sqe_indices cells;
} sqe_forest;

/* Empties the forest, but keeps its memory for reuse. */
void sqe_forest_clear(sqe_forest *forest);
void sqe_forest_free(sqe_forest *forest, sqe_memory *memory);
size_t sqe_forest_bytes(const sqe_forest *forest);

/* Builds a tree from the pending bodies, whose coordinates must be finite. The bodies from
 * `*first_moved` on may have moved within the array. After a failure the forest must be cleared. */
sqecs_status sqe_forest_build_pending(sqe_forest *forest, sqe_memory *memory,
                                      uint32_t *first_moved);

/* Turns `bodies.items[place]`, which must be in a tree, into a tombstone. */
void sqe_forest_remove(sqe_forest *forest, uint32_t place);

/* Whether no body is pending, and every node's bounds and count agree with its bodies. */
bool sqe_forest_is_valid(const sqe_forest *forest);

/* Builds the tree at node `root` from the bodies from `first` on, which it reorders. */
sqecs_status sqe_box_tree_build(sqe_forest *forest, sqe_memory *memory, uint32_t root,
                                uint32_t first);

SQE_INLINE bool sqe_node_is_leaf(const sqe_node *node)
{
    return node->count <= SQE_LEAF_BODIES;
}

/* Sets a node's box, radius and lowest id from its bodies or its children. */
void sqe_node_fit(const sqe_forest *forest, sqe_node *node);

#endif
