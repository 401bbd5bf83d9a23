/* Finding the bodies that touch, by traversing two trees together. Once the larger of two nodes is
 * a leaf, its bodies descend the other tree as a subset that shrinks at each node. So one huge or
 * distant body doesn't drag the rest of its leaf along. */
#include "spatial/pairs.h"
#include "spatial/partition.h"

#include <math.h>

enum {
    CANDIDATE_BATCH = 256,
    MAX_OVERLAPS = 1000000000,
    /* The scratch array is freed after a search if it has room for more pairs per body than
     * this. */
    KEPT_PAIRS_PER_BODY = 16
};

typedef struct candidate_pair {
    const sqe_body *ours, *theirs;
} candidate_pair;

typedef struct overlap_search {
    sqecs_world *world;
    const sqe_forest *forests[2]; /* the forests that each pair's `a` and `b` come from */
    bool one_index;
    sqe_metric metric;
    bool is_flat_2d; /* the common case, which has loops of its own */
    sqe_overlaps *found;
    sqecs_status status;
    /* Pairs that touch or miss by a rounding error. Collecting them takes no branch. */
    size_t candidate_count;
    candidate_pair candidates[CANDIDATE_BATCH + SQE_LEAF_BODIES * SQE_LEAF_BODIES];
} overlap_search;

static sqecs_status refuse_more_pairs(sqe_error *error)
{
    return SQE_FAIL(error, SQECS_LIMIT, "more than %d pairs of bodies overlap", MAX_OVERLAPS);
}

static void confirm_candidates(overlap_search *search)
{
    sqe_overlaps *found = search->found;
    size_t count = search->candidate_count;
    search->candidate_count = 0;
    if (search->status == SQECS_OK && found->count > MAX_OVERLAPS)
        search->status = refuse_more_pairs(&search->world->error);
    if (search->status == SQECS_OK && !SQE_RESERVE(&search->world->memory, found, count))
        search->status = SQECS_NOMEM;
    if (search->status != SQECS_OK)
        return;
    size_t end = found->count;
    for (size_t i = 0; i < count; i++) {
        const sqe_body *a = search->candidates[i].ours;
        const sqe_body *b = search->candidates[i].theirs;
        double distance = sqrt(sqe_squared_distance(a->at, b->at, search->metric));
        uint64_t swapped = (uint64_t)(search->one_index & (b->entity < a->entity));
        uint64_t difference = (a->entity ^ b->entity) & -swapped;
        found->items[end] =
            (sqecs_overlap){a->entity ^ difference, b->entity ^ difference, distance};
        end += (distance <= a->radius + b->radius) & (a->entity != b->entity);
    }
    found->count = end;
}

/* Appends the pairs of `body` with those from `first` to `end` that it may touch. */
SQE_INLINE candidate_pair *collect_candidates(candidate_pair *next, const sqe_body *body,
                                              const sqe_body *first, const sqe_body *end,
                                              sqe_metric metric)
{
    const sqe_body ours = *body;
    for (const sqe_body *theirs = first; theirs < end; theirs++) {
        *next = (candidate_pair){body, theirs};
        next += sqe_squared_distance(ours.at, theirs->at, metric) <=
                sqe_squared_bound(ours.radius + theirs->radius);
    }
    return next;
}

SQE_INLINE void end_candidates(overlap_search *search, const candidate_pair *end)
{
    search->candidate_count = (size_t)(end - search->candidates);
    if (search->candidate_count >= CANDIDATE_BATCH)
        confirm_candidates(search);
}

/* Bodies of one leaf, on their way down the tree of the other side. */
typedef struct leaf_subset {
    const sqe_body *bodies[SQE_LEAF_BODIES];
    uint32_t count;
    bool are_b;
} leaf_subset;

SQE_INLINE void pair_subset_with_leaf(overlap_search *search, const leaf_subset *subset,
                                      const sqe_node *leaf, sqe_metric metric)
{
    const sqe_body *first = &search->forests[!subset->are_b]->bodies.items[leaf->first];
    candidate_pair *start = search->candidates + search->candidate_count;
    candidate_pair *next = start;
    for (uint32_t i = 0; i < subset->count; i++)
        next = collect_candidates(next, subset->bodies[i], first, first + leaf->count, metric);
    if (!search->one_index && subset->are_b)
        for (candidate_pair *pair = start; pair < next; pair++)
            *pair = (candidate_pair){pair->theirs, pair->ours};
    end_candidates(search, next);
}

SQE_INLINE bool may_reach(const sqe_body *body, const sqe_node *node, sqe_metric metric)
{
    return sqe_ball_may_touch(body->at, body->radius, node, metric);
}

SQE_INLINE void narrow_subset(const leaf_subset *subset, const sqe_node *node, leaf_subset *near,
                              sqe_metric metric)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < subset->count; i++) {
        near->bodies[count] = subset->bodies[i];
        count += may_reach(subset->bodies[i], node, metric) ? 1 : 0;
    }
    near->count = count;
    near->are_b = subset->are_b;
}

/* Pairs the subset with the bodies under `node`. Each body of the subset may reach the node. */
static void descend_with_subset(overlap_search *search, const leaf_subset *subset,
                                const sqe_node *node)
{
    if (sqe_node_is_leaf(node)) {
        if (search->is_flat_2d)
            pair_subset_with_leaf(search, subset, node, SQE_FLAT_2D);
        else
            pair_subset_with_leaf(search, subset, node, search->metric);
        return;
    }
    const sqe_node *children = &search->forests[!subset->are_b]->nodes.items[node->first];
    for (uint32_t i = 0; i < 2; i++) {
        leaf_subset near;
        if (search->is_flat_2d)
            narrow_subset(subset, &children[i], &near, SQE_FLAT_2D);
        else
            narrow_subset(subset, &children[i], &near, search->metric);
        if (near.count)
            descend_with_subset(search, &near, &children[i]);
    }
}

SQE_INLINE void descend_with_leaf(overlap_search *search, const sqe_node *leaf, bool is_b,
                                  const sqe_node *other, sqe_metric metric)
{
    const sqe_body *bodies = &search->forests[is_b]->bodies.items[leaf->first];
    leaf_subset subset;
    uint32_t count = 0;
    for (uint32_t i = 0; i < leaf->count; i++) {
        subset.bodies[count] = &bodies[i];
        count += may_reach(&bodies[i], other, metric) ? 1 : 0;
    }
    subset.count = count;
    subset.are_b = is_b;
    if (count)
        descend_with_subset(search, &subset, other);
}

SQE_INLINE bool nodes_may_touch(const overlap_search *search, const sqe_node *a, const sqe_node *b)
{
    return sqe_squared_gap(&a->box, &b->box, search->metric) <=
           sqe_squared_bound(a->radius + b->radius);
}

SQE_INLINE double node_extent(const sqe_node *node)
{
    const sqe_box *box = &node->box;
    return (box->high[0] - box->low[0]) + (box->high[1] - box->low[1]) +
           (box->high[2] - box->low[2]) + node->radius * 4;
}

/* Finds the pairs with one body in each node. The caller has checked nodes_may_touch. */
static void pair_across_nodes(overlap_search *search, const sqe_node *a, const sqe_node *b)
{
    if (search->status != SQECS_OK)
        return;
    bool b_is_larger = node_extent(b) > node_extent(a);
    const sqe_node *larger = b_is_larger ? b : a;
    const sqe_node *smaller = b_is_larger ? a : b;
    if (sqe_node_is_leaf(larger)) {
        if (search->is_flat_2d)
            descend_with_leaf(search, larger, b_is_larger, smaller, SQE_FLAT_2D);
        else
            descend_with_leaf(search, larger, b_is_larger, smaller, search->metric);
        return;
    }
    const sqe_node *children = &search->forests[b_is_larger]->nodes.items[larger->first];
    for (const sqe_node *child = children; child < children + 2; child++)
        if (nodes_may_touch(search, child, smaller))
            pair_across_nodes(search, b_is_larger ? a : child, b_is_larger ? child : b);
}

SQE_INLINE void pair_within_leaf(overlap_search *search, const sqe_node *leaf, sqe_metric metric)
{
    const sqe_body *first = &search->forests[0]->bodies.items[leaf->first];
    candidate_pair *next = search->candidates + search->candidate_count;
    for (const sqe_body *body = first + 1; body < first + leaf->count; body++)
        next = collect_candidates(next, body, first, body, metric);
    end_candidates(search, next);
}

static void pair_within_node(overlap_search *search, const sqe_node *node)
{
    if (sqe_node_is_leaf(node)) {
        if (search->is_flat_2d)
            pair_within_leaf(search, node, SQE_FLAT_2D);
        else
            pair_within_leaf(search, node, search->metric);
        return;
    }
    const sqe_node *children = &search->forests[0]->nodes.items[node->first];
    pair_within_node(search, &children[0]);
    pair_within_node(search, &children[1]);
    if (nodes_may_touch(search, &children[0], &children[1]))
        pair_across_nodes(search, &children[0], &children[1]);
}

static void pair_across_forests(overlap_search *search, const sqe_forest *ours,
                                const sqe_forest *theirs)
{
    search->forests[0] = ours;
    search->forests[1] = theirs;
    for (uint32_t i = 0; i < ours->tree_count; i++) {
        const sqe_node *a = &ours->nodes.items[ours->trees[i].root];
        for (uint32_t j = ours == theirs ? i : 0; j < theirs->tree_count; j++) {
            const sqe_node *b = &theirs->nodes.items[theirs->trees[j].root];
            if (a == b)
                pair_within_node(search, a);
            else if (nodes_may_touch(search, a, b))
                pair_across_nodes(search, a, b);
        }
    }
}

static sqecs_status find_unsorted(sqecs_world *world, sqe_component *index, sqe_component *other,
                                  uint32_t visible, sqe_overlaps *found)
{
    SQE_TRY(sqe_spatial_prepare_trees(world, index, visible));
    SQE_TRY(sqe_spatial_prepare_trees(world, other, visible));
    const sqe_spatial *ours = index->attachment;
    const sqe_spatial *theirs = other->attachment;
    overlap_search search;
    search.world = world;
    search.one_index = other == index;
    search.metric = sqe_metric_of(&ours->definition);
    search.is_flat_2d = ours->definition.dimensions == 2 && !ours->definition.wraps;
    search.found = found;
    search.status = SQECS_OK;
    search.candidate_count = found->count = 0;
    for (uint32_t i = 0; i < visible; i++)
        for (uint32_t j = search.one_index ? i : 0; j < visible; j++)
            pair_across_forests(&search, &ours->partitions[i].forest,
                                &theirs->partitions[j].forest);
    confirm_candidates(&search);
    return search.status;
}

static sqecs_status add_reversed_pairs(sqe_memory *memory, sqe_overlaps *pairs)
{
    size_t count = pairs->count;
    if (count > MAX_OVERLAPS / 2)
        return refuse_more_pairs(memory->error);
    if (!SQE_RESERVE(memory, pairs, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++) {
        sqecs_overlap pair = pairs->items[i];
        pairs->items[pairs->count++] = (sqecs_overlap){pair.b, pair.a, pair.distance};
    }
    return SQECS_OK;
}

sqecs_status sqe_spatial_overlaps_in(sqecs_world *world, sqe_component *index, sqe_component *other,
                                     uint32_t visible, sqe_overlaps *found)
{
    found->count = 0;
    if (other)
        SQE_TRY(sqe_spatial_require_same_space(&world->error, index, other));
    sqe_spatial *spatial = index->attachment;
    sqe_overlaps *unsorted = &spatial->unsorted;
    sqecs_status status = find_unsorted(world, index, other ? other : index, visible, unsorted);
    if (status == SQECS_OK && other == index)
        status = add_reversed_pairs(&world->memory, unsorted);
    if (status == SQECS_OK && !SQE_RESERVE(&world->memory, found, unsorted->count))
        status = SQECS_NOMEM;
    if (status == SQECS_OK)
        status = sqe_sort_pairs(&world->memory, unsorted->items, unsorted->count, found->items);
    if (status == SQECS_OK)
        found->count = unsorted->count;
    if (unsorted->capacity / KEPT_PAIRS_PER_BODY > spatial->partitions[0].forest.bodies.count) {
        sqe_free(&world->memory, unsorted->items);
        *unsorted = (sqe_overlaps){0};
    }
    return status;
}

sqecs_status sqe_spatial_overlaps(sqecs_world *world, sqe_component *index, sqe_component *other,
                                  sqe_overlaps *found)
{
    return sqe_spatial_overlaps_in(world, index, other, sqe_visible_partitions(world), found);
}
