/* Finding the bodies that a shape meets, by a walk of the trees. The walk is inline, so that each
 * shape gets a copy with its own tests in the loops. */
#ifndef SQE_SHAPE_H
#define SQE_SHAPE_H

#include "spatial/order.h"
#include "spatial/search.h"

enum {
    SQE_WIDE_FRONTIER = 64,
    SQE_WAITING_BRANCHES = 2 * SQE_MAX_TREE_DEPTH,
    /* Leaves are tested once SQE_MAX_TREES are waiting, and a branch adds at most two. */
    SQE_MAX_WAITING_LEAVES = SQE_MAX_TREES + 1
};

/* A body may be a tombstone, which no shape meets. */
typedef struct sqe_shape {
    const void *data;
    /* Quick tests, which return false only if the shape misses the node's bodies, or the body. */
    bool (*may_meet_node)(const void *data, const sqe_node *node);
    bool (*may_meet_body)(const void *data, const sqe_body *body);
    /* For a body that passed its quick test: returns its distance, or NaN if the shape misses it.
     */
    double (*distance_to)(const void *data, const sqe_body *body);
} sqe_shape;

/* Appends the bodies that pass the quick test, without a branch. Returns the list's new end. */
SQE_INLINE const sqe_body **sqe_shape_list_candidates(sqe_shape shape, const sqe_body *bodies,
                                                      size_t count, const sqe_body **next)
{
    for (const sqe_body *body = bodies; body < bodies + count; body++) {
        *next = body;
        next += shape.may_meet_body(shape.data, body);
    }
    return next;
}

/* Returns false if the results might lack the capacity. So do the functions that call it. */
SQE_INLINE bool sqe_shape_confirm(const sqe_search_attempt *attempt, sqe_shape shape,
                                  const sqe_body **candidates, const sqe_body **end)
{
    sqe_neighbours *found = attempt->found;
    size_t count = found->count;
    if ((size_t)(end - candidates) > found->capacity - count)
        return false;
    for (; candidates < end; candidates++) {
        sqecs_neighbour item = {(*candidates)->entity, shape.distance_to(shape.data, *candidates)};
        found->items[count] = item;
        if (!sqe_search_hides(attempt, item.entity))
            count += (size_t)!isnan(item.distance);
    }
    found->count = count;
    return true;
}

SQE_INLINE bool sqe_shape_test_leaves(const sqe_search_attempt *attempt, sqe_shape shape,
                                      const sqe_body *bodies, const sqe_node *const *leaves,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *first = (const char *)&bodies[leaves[i]->first];
        size_t last = leaves[i]->count * sizeof *bodies - 1;
        for (size_t at = 0; at <= SQE_LEAF_BODIES * sizeof *bodies; at += SQE_CACHE_LINE)
            SQE_PREFETCH(first + SQE_MIN(at, last));
    }
    const sqe_body *candidates[SQE_MAX_WAITING_LEAVES * SQE_LEAF_BODIES];
    const sqe_body **end = candidates;
    for (size_t i = 0; i < count; i++)
        end = sqe_shape_list_candidates(shape, &bodies[leaves[i]->first], leaves[i]->count, end);
    return sqe_shape_confirm(attempt, shape, candidates, end);
}

SQE_INLINE bool sqe_shape_test_pending(const sqe_search_attempt *attempt, sqe_shape shape,
                                       const sqe_forest *forest)
{
    for (size_t i = forest->bodies_in_trees; i < forest->bodies.count; i++) {
        const sqe_body *body = &forest->bodies.items[i];
        if (shape.may_meet_body(shape.data, body) &&
            !sqe_shape_confirm(attempt, shape, &body, &body + 1))
            return false;
    }
    return true;
}

/* The branches and the leaves that a walk has yet to open. */
typedef struct sqe_frontier {
    uint32_t children[SQE_WAITING_BRANCHES]; /* a ring, of each branch's first child */
    size_t front, back;
    const sqe_node *leaves[SQE_MAX_WAITING_LEAVES];
    size_t leaf_count;
} sqe_frontier;

/* Adds the node if `is_met`, without a branch. */
SQE_INLINE void sqe_frontier_add(sqe_frontier *frontier, const sqe_node *node, bool is_met)
{
    size_t leaves = (size_t)is_met & (size_t)sqe_node_is_leaf(node);
    frontier->children[frontier->back % SQE_WAITING_BRANCHES] = node->first;
    frontier->back += (size_t)is_met - leaves;
    frontier->leaves[frontier->leaf_count] = node;
    frontier->leaf_count += leaves;
}

/* Going breadth first lets cache misses overlap. A wide frontier goes depth first, which adds at
 * most a tree's depth to it. */
SQE_INLINE uint32_t sqe_frontier_take_children(sqe_frontier *frontier)
{
    bool is_wide = frontier->back - frontier->front > SQE_WIDE_FRONTIER;
    size_t taken = is_wide ? --frontier->back : frontier->front++;
    return frontier->children[taken % SQE_WAITING_BRANCHES];
}

/* Starts to fetch a branch's children while the branch is tested. For a leaf, whose `first` is not
 * a node, it fetches any. */
SQE_INLINE void sqe_prefetch_children(const sqe_forest *forest, const sqe_node *node)
{
    size_t first = SQE_MIN(node->first, forest->nodes.count - 2);
    const char *children = (const char *)&forest->nodes.items[first];
    SQE_PREFETCH(children);
    SQE_PREFETCH(children + SQE_CACHE_LINE);
    SQE_PREFETCH(children + 2 * sizeof *node - 1);
}

SQE_INLINE bool sqe_shape_walk_forest(const sqe_search_attempt *attempt, sqe_shape shape,
                                      const sqe_forest *forest)
{
    const sqe_node *nodes = forest->nodes.items;
    sqe_frontier frontier;
    frontier.front = frontier.back = frontier.leaf_count = 0;
    for (uint32_t t = 0; t < forest->tree_count; t++)
        sqe_frontier_add(&frontier, &nodes[forest->trees[t].root], true);
    do {
        while (frontier.front < frontier.back && frontier.leaf_count < SQE_MAX_TREES) {
            const sqe_node *children = &nodes[sqe_frontier_take_children(&frontier)];
            sqe_prefetch_children(forest, &children[0]);
            sqe_prefetch_children(forest, &children[1]);
            sqe_frontier_add(&frontier, &children[0],
                             shape.may_meet_node(shape.data, &children[0]));
            sqe_frontier_add(&frontier, &children[1],
                             shape.may_meet_node(shape.data, &children[1]));
        }
        if (!sqe_shape_test_leaves(attempt, shape, forest->bodies.items, frontier.leaves,
                                   frontier.leaf_count))
            return false;
        frontier.leaf_count = 0;
    } while (frontier.front < frontier.back);
    return sqe_shape_test_pending(attempt, shape, forest);
}

SQE_INLINE sqe_search_outcome sqe_search_shape(const sqe_search_attempt *attempt, sqe_shape shape)
{
    if (!sqe_may_read_forests(attempt))
        return SQE_SEARCH_NEEDS_TREES;
    for (uint32_t i = 0; i < attempt->visible; i++)
        if (!sqe_shape_walk_forest(attempt, shape, &attempt->spatial->partitions[i].forest))
            return SQE_SEARCH_NEEDS_ROOM;
    sqe_sort_neighbours(attempt->found->items, attempt->found->count);
    return SQE_SEARCH_DONE;
}

#endif
