/* Finding the members nearest to a point, up to a number or a distance. */
#include "spatial/order.h"
#include "spatial/search.h"
#include "world/spawn_order.h"

enum {
    /* Up to this many results are kept sorted as they are found. More are kept as a heap. */
    ORDERED_NEIGHBOURS = 48,
    /* How many ever wider balls a nearest-neighbour search tries in the grid, before it turns to
     * the trees or, if there are none, to a scan of every body. */
    TRIES_BEFORE_TREES = 2,
    TRIES_BEFORE_SCAN = 5
};

typedef struct neighbour_search {
    const sqe_search_attempt *attempt;
    const double *point; /* wrapped */
    double radius;       /* may be INFINITY */
    size_t limit;        /* may be SIZE_MAX */
    sqe_metric metric;
    const sqe_forest *forest;
    sqe_neighbours *found;
    sqecs_neighbour worst; /* a result must sort before this one to be accepted */
    double squared_bound;  /* sqe_squared_bound of worst.distance */
} neighbour_search;

static void forget_neighbours(neighbour_search *search)
{
    search->found->count = 0;
    search->worst = (sqecs_neighbour){UINT64_MAX, search->radius};
    search->squared_bound = sqe_squared_bound(search->radius);
}

SQE_INLINE bool has_room_for_neighbours(const neighbour_search *search, size_t count)
{
    return SQE_MIN(search->found->count + count, search->limit) <= search->found->capacity;
}

/* Adds a result, replacing the worst if the limit is reached. The caller has checked capacity. */
static void accept_neighbour(neighbour_search *search, sqecs_neighbour item)
{
    sqe_neighbours *found = search->found;
    size_t limit = search->limit;
    bool full = found->count == limit;
    found->count += !full;
    bool ordered = found->count <= ORDERED_NEIGHBOURS;
    if (ordered)
        sqe_insert_neighbour(found->items, found->count - 1, item);
    else if (full)
        sqe_sift_neighbour(found->items, limit, 0, item);
    else
        found->items[found->count - 1] = item;
    if (found->count < limit)
        return;
    if (!ordered && !full)
        sqe_heapify_neighbours(found->items, limit);
    search->worst = found->items[ordered ? limit - 1 : 0];
    search->squared_bound = sqe_squared_bound(search->worst.distance);
}

static sqe_search_outcome sort_accepted(sqe_neighbours *found)
{
    if (found->count > ORDERED_NEIGHBOURS)
        sqe_sort_neighbours(found->items, found->count);
    return SQE_SEARCH_DONE;
}

/* ---- Through the trees ---- */

/* Tests up to SQE_LEAF_BODIES bodies. Returns false if `found` might lack the capacity. */
static bool search_bodies(neighbour_search *search, size_t first, size_t count)
{
    if (!has_room_for_neighbours(search, count))
        return false;
    const sqe_metric metric = {SQE_MAX_AXES, search->metric.periods};
    const sqe_body *bodies = &search->forest->bodies.items[first];
    for (size_t i = 0; i < count; i++) {
        double squared = sqe_squared_distance(search->point, bodies[i].at, metric);
        if (!(squared <= search->squared_bound))
            continue;
        sqecs_neighbour item = {bodies[i].entity, sqrt(squared)};
        if (sqe_neighbour_precedes(item, search->worst) &&
            !sqe_search_hides(search->attempt, item.entity))
            accept_neighbour(search, item);
    }
    return true;
}

/* Whether a node at this squared distance may hold a body that beats the worst result so far. */
SQE_INLINE bool may_hold_better(const neighbour_search *search, const sqe_node *node,
                                double squared)
{
    return squared <= search->squared_bound &&
           (node->lowest_id < search->worst.entity || sqrt(squared) < search->worst.distance);
}

static bool search_node(neighbour_search *search, const sqe_node *node)
{
    const sqe_metric metric = {SQE_MAX_AXES, search->metric.periods};
    while (!sqe_node_is_leaf(node)) {
        const sqe_node *children = &search->forest->nodes.items[node->first];
        double squared[2];
        for (uint32_t i = 0; i < 2; i++)
            squared[i] = sqe_squared_distance_to_box(search->point, &children[i].box, metric);
        bool closer = squared[1] == squared[0] ? children[1].lowest_id < children[0].lowest_id
                                               : squared[1] < squared[0];
        if (may_hold_better(search, &children[closer], squared[closer]) &&
            !search_node(search, &children[closer]))
            return false;
        node = &children[!closer];
        if (!may_hold_better(search, node, squared[!closer]))
            return true;
    }
    return search_bodies(search, node->first, node->count);
}

static bool search_forest(neighbour_search *search, const sqe_forest *forest)
{
    search->forest = forest;
    for (uint32_t t = 0; t < forest->tree_count; t++)
        if (!search_node(search, &forest->nodes.items[forest->trees[t].root]))
            return false;
    size_t end = forest->bodies.count;
    for (size_t first = forest->bodies_in_trees; first < end; first += SQE_LEAF_BODIES)
        if (!search_bodies(search, first, SQE_MIN(end - first, (size_t)SQE_LEAF_BODIES)))
            return false;
    return true;
}

static sqe_search_outcome search_forests(neighbour_search *search)
{
    sqe_spatial_partition *partitions = search->attempt->spatial->partitions;
    if (!sqe_may_read_forests(search->attempt))
        return SQE_SEARCH_NEEDS_TREES;
    if (partitions->rebuild_threshold != SIZE_MAX)
        atomic_fetch_add_explicit(&partitions->slow_searches, 1, memory_order_relaxed);
    forget_neighbours(search);
    for (uint32_t i = 0; i < search->attempt->visible; i++)
        if (!search_forest(search, &partitions[i].forest))
            return SQE_SEARCH_NEEDS_ROOM;
    return sort_accepted(search->found);
}

/* ---- Through the grid ---- */

/* Returns the nearest match, with ties going to the lower id. There must be at least one. */
static sqecs_neighbour nearest_match(const sqe_grid_matches *matches)
{
    double least = INFINITY;
    double lowest_id = INFINITY;
    for (size_t i = 0; i < matches->count; i++)
        least = SQE_MIN(least, matches->squares[i]);
    least = sqrt(least);
    for (size_t i = 0; i < matches->count; i++) {
        double entity = matches->entities[i] + (sqrt(matches->squares[i]) > least) * 0x1p53;
        lowest_id = SQE_MIN(lowest_id, entity);
    }
    return (sqecs_neighbour){(sqecs_entity)(int64_t)lowest_id, least};
}

/* Returns the radius of a ball that is likely to hold a few more than `count` bodies. */
static double radius_holding(const sqe_hash_grid *grid, size_t count)
{
    double share = ((double)count + 2 * sqrt((double)count) + 1) / SQE_BODIES_IN_SPACING;
    return grid->spacing * (grid->axes[1].last && grid->axes[2].last ? cbrt(share) : sqrt(share));
}

/* Accepts the matches, and any that the cursor has left, one by one. That pays if there are far
 * more than the limit, since most then lose against the worst result so far. */
static sqe_search_outcome accept_matches(neighbour_search *search, const sqe_hash_grid *grid,
                                         sqe_grid_cursor *cursor)
{
    const sqe_grid_matches *matches = &cursor->matches;
    forget_neighbours(search);
    for (; matches->count > 0; sqe_grid_cursor_advance(grid, cursor)) {
        if (!has_room_for_neighbours(search, matches->count))
            return SQE_SEARCH_NEEDS_ROOM;
        for (size_t i = 0; i < matches->count; i++)
            if (matches->squares[i] <= search->squared_bound &&
                sqe_neighbour_precedes(sqe_match_at(matches, i), search->worst))
                accept_neighbour(search, sqe_match_at(matches, i));
    }
    return sort_accepted(search->found);
}

/* Finds the results within the ball of an open cursor. It may give none if there are fewer than
 * `fewest`. */
SQE_INLINE sqe_search_outcome read_ball(neighbour_search *search, const sqe_hash_grid *grid,
                                        sqe_grid_cursor *cursor, size_t fewest)
{
    sqe_neighbours *found = search->found;
    sqe_grid_matches *matches = &cursor->matches;
    if (sqe_grid_cursor_may_have_more(cursor))
        return accept_matches(search, grid, cursor);
    if (matches->count < fewest || matches->count == 0)
        return SQE_SEARCH_DONE;
    if (search->limit == 1)
        found->items[0] = nearest_match(matches);
    else if (matches->count / 4 <= search->limit && matches->count < found->capacity)
        sqe_sort_matches(matches, found->items);
    else
        return accept_matches(search, grid, cursor);
    found->count = SQE_MIN(matches->count, search->limit);
    return SQE_SEARCH_DONE;
}

/* Searches ever wider balls until one holds every result. */
static sqe_search_outcome find_nearest_in_grid(neighbour_search *search, const sqe_hash_grid *grid,
                                               sqe_grid_cursor *cursor)
{
    size_t wanted = SQE_MIN(search->limit, grid->count);
    int tries =
        search->attempt->spatial->partitions->has_trees ? TRIES_BEFORE_TREES : TRIES_BEFORE_SCAN;
    cursor->ball.radius = radius_holding(grid, wanted);
    for (; tries > 0 && sqe_grid_cursor_open(grid, cursor); tries--, cursor->ball.radius *= 2) {
        sqe_search_outcome outcome = read_ball(search, grid, cursor, wanted);
        if (outcome != SQE_SEARCH_DONE || search->found->count == wanted)
            return outcome;
    }
    return search_forests(search);
}

sqe_search_outcome sqe_search_neighbours(const sqe_search_attempt *attempt)
{
    const sqe_search *asked = attempt->search;
    bool by_count = asked->kind == SQE_SEARCH_NEAREST;
    sqe_grid_cursor cursor;
    cursor.ball = (sqe_ball){{asked->point[0], asked->point[1], asked->point[2]}, asked->radius};
    neighbour_search search;
    search.attempt = attempt;
    search.point = cursor.ball.centre;
    search.radius = by_count ? INFINITY : asked->radius;
    search.limit = by_count ? asked->limit : SIZE_MAX;
    search.metric = sqe_metric_of(&attempt->spatial->definition);
    search.found = attempt->found;
    sqe_wrap_point(cursor.ball.centre, search.metric);
    if (search.limit == 0)
        return SQE_SEARCH_DONE;
    const sqe_hash_grid *grid = sqe_visible_grid(attempt->spatial, attempt->visible);
    if (!grid || asked->horizon != attempt->world->spawn_order->last)
        return search_forests(&search);
    if (by_count)
        return find_nearest_in_grid(&search, grid, &cursor);
    return sqe_grid_cursor_open(grid, &cursor) ? read_ball(&search, grid, &cursor, 0)
                                               : search_forests(&search);
}
