/* Finding the members nearest to a point, up to a number or a distance. */
#include "spatial/partition.h"
#include "world/entity.h"
#include "world/spawn_order.h"

#include <math.h>

enum {
    /* Up to this many results are kept sorted as they are found. More are kept as a heap. */
    ORDERED_NEIGHBOURS = 48,
    INITIAL_NEIGHBOURS = 256, /* the first capacity for a search within a radius */
    MIN_RANKED_NEIGHBOURS = 4,
    MAX_RANKED_NEIGHBOURS = 240,
    RANKED_AT_ONCE = 16,
    /* How many ever wider balls a nearest-neighbour search tries in the grid, before it turns to
     * the trees or, if there are none, to a scan of every body. */
    TRIES_BEFORE_TREES = 2,
    TRIES_BEFORE_SCAN = 5
};

typedef struct neighbour_search {
    const sqecs_world *world;
    const sqe_neighbour_query *probe;
    const sqe_forest *forest;
    sqe_neighbours *found;
    sqecs_neighbour worst; /* a result must sort before this one to be accepted */
    double squared_bound;  /* sqe_squared_bound of worst.distance */
} neighbour_search;

SQE_INLINE bool comes_before(sqecs_neighbour a, sqecs_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.entity < b.entity);
}

/* Sifts `item` down from `hole`, in a heap that has the farthest neighbour first. */
static void sift_neighbour(sqecs_neighbour *heap, size_t count, size_t hole, sqecs_neighbour item)
{
    for (size_t child; (child = hole * 2 + 1) < count; hole = child) {
        child += child + 1 < count && comes_before(heap[child], heap[child + 1]);
        if (!comes_before(item, heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

static void heapify_neighbours(sqecs_neighbour *items, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_neighbour(items, count, i, items[i]);
}

/* Inserts `item` among the first `count` items, which are sorted. */
SQE_INLINE void insert_neighbour(sqecs_neighbour *items, size_t count, sqecs_neighbour item)
{
    for (; count > 0 && comes_before(item, items[count - 1]); count--)
        items[count] = items[count - 1];
    items[count] = item;
}

static void sort_neighbours(sqecs_neighbour *items, size_t count)
{
    heapify_neighbours(items, count);
    while (--count > 0) {
        sqecs_neighbour last = items[count];
        items[count] = items[0];
        sift_neighbour(items, count, 0, last);
    }
}

/* Adds a result, replacing the worst if the limit is reached. The caller has checked capacity. */
static void accept_neighbour(neighbour_search *search, sqecs_neighbour item)
{
    sqe_neighbours *found = search->found;
    size_t limit = search->probe->limit;
    bool full = found->count == limit;
    found->count += !full;
    bool ordered = found->count <= ORDERED_NEIGHBOURS;
    if (ordered)
        insert_neighbour(found->items, found->count - 1, item);
    else if (full)
        sift_neighbour(found->items, limit, 0, item);
    else
        found->items[found->count - 1] = item;
    if (found->count < limit)
        return;
    if (!ordered && !full)
        heapify_neighbours(found->items, limit);
    search->worst = found->items[ordered ? limit - 1 : 0];
    search->squared_bound = sqe_squared_bound(search->worst.distance);
}

/* Tests up to SQE_LEAF_BODIES bodies. Returns false if `found` might lack the capacity. */
static bool search_bodies(neighbour_search *search, size_t first, size_t count)
{
    if (search->found->capacity - search->found->count < count)
        return false;
    const sqe_body *bodies = &search->forest->bodies.items[first];
    for (size_t i = 0; i < count; i++) {
        double squared = sqe_squared_distance(search->probe->point, bodies[i].at, SQE_MAX_AXES);
        if (!(squared <= search->squared_bound))
            continue;
        sqecs_neighbour item = {bodies[i].entity, sqrt(squared)};
        if (comes_before(item, search->worst) &&
            !sqe_spawned_after(search->world, sqe_index_of(item.entity), search->probe->horizon))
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
    while (!sqe_node_is_leaf(node)) {
        const sqe_node *children = &search->forest->nodes.items[node->first];
        double squared[2];
        for (uint32_t i = 0; i < 2; i++)
            squared[i] =
                sqe_squared_distance_to_box(search->probe->point, &children[i].box, SQE_MAX_AXES);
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

/* ---- Through the grid ---- */

SQE_INLINE sqecs_neighbour neighbour_at(const sqe_ball_matches *matches, size_t place)
{
    return (sqecs_neighbour){(sqecs_entity)(int64_t)matches->entities[place],
                             matches->distances[place]};
}

/* A rank sort, which needs no branch: a match's rank is the number of matches that are nearer in
 * single precision. An insertion sort then orders the few that tie at that precision. */
static void rank_matches(const sqe_ball_matches *matches, sqecs_neighbour *sorted)
{
    size_t count = matches->count;
    float keys[MAX_RANKED_NEIGHBOURS + RANKED_AT_ONCE];
    uint8_t ties[MAX_RANKED_NEIGHBOURS];
    memset(ties, 0, count);
    bool has_ties = false;
    for (size_t i = 0; i < count; i++)
        keys[i] = (float)matches->distances[i];
    memset(keys + count, 0, RANKED_AT_ONCE * sizeof *keys);
    for (size_t first = 0; first < count; first += RANKED_AT_ONCE) {
        int32_t ranks[RANKED_AT_ONCE] = {0};
        for (size_t other = 0; other < count; other++)
            for (size_t i = 0; i < RANKED_AT_ONCE; i++)
                ranks[i] += keys[other] < keys[first + i];
        for (size_t i = 0; i < SQE_MIN(count - first, (size_t)RANKED_AT_ONCE); i++) {
            has_ties |= ties[ranks[i]];
            sorted[ranks[i] + ties[ranks[i]]++] = neighbour_at(matches, first + i);
        }
    }
    for (size_t i = 1; has_ties && i < count; i++)
        insert_neighbour(sorted, i, sorted[i]);
}

/* Returns the nearest match, with ties going to the lower id. There must be at least one. */
static sqecs_neighbour nearest_match(const sqe_ball_matches *matches)
{
    double least = INFINITY;
    double lowest_id = INFINITY;
    for (size_t i = 0; i < matches->count; i++)
        least = SQE_MIN(least, matches->distances[i]);
    for (size_t i = 0; i < matches->count; i++) {
        double entity = matches->entities[i] + (matches->distances[i] > least) * 0x1p53;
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

/* Searches ever wider balls until the matches include every result. Returns false if it gives
 * up. */
static bool match_in_grid(const sqe_hash_grid *grid, const sqe_neighbour_query *probe, int tries,
                          sqe_ball_matches *matches)
{
    sqe_ball ball = {{probe->point[0], probe->point[1], probe->point[2]},
                     probe->limit == SIZE_MAX ? probe->radius : radius_holding(grid, probe->limit)};
    for (; tries > 0; tries--, ball.radius *= 2) {
        ball.radius = SQE_MIN(ball.radius, probe->radius);
        if (!sqe_hash_grid_search(grid, &ball, 1, matches))
            return false;
        if (ball.radius == probe->radius || matches->count >= SQE_MIN(probe->limit, grid->count))
            return true;
    }
    return false;
}

/* Turns the matches into sorted results. If there are far more matches than the limit, it inserts
 * them one by one, since most then lose against the worst result so far. */
static void take_matches(neighbour_search *search, const sqe_ball_matches *matches)
{
    sqe_neighbours *found = search->found;
    size_t limit = search->probe->limit;
    if (limit == 1 && matches->count > 0) {
        found->items[found->count++] = nearest_match(matches);
        return;
    }
    if (matches->count >= MIN_RANKED_NEIGHBOURS && matches->count <= MAX_RANKED_NEIGHBOURS &&
        matches->count / 4 <= limit) {
        rank_matches(matches, found->items);
        found->count = SQE_MIN(matches->count, limit);
        return;
    }
    for (size_t i = 0; i < matches->count; i++)
        if (comes_before(neighbour_at(matches, i), search->worst))
            accept_neighbour(search, neighbour_at(matches, i));
    if (found->count > ORDERED_NEIGHBOURS)
        sort_neighbours(found->items, found->count);
}

/* Returns the index's grid, or NULL unless it has all that the running system may see. */
static const sqe_hash_grid *visible_grid(const sqecs_world *world, const sqe_component *index)
{
    const sqe_spatial_partition *partition = ((const sqe_spatial *)index->attachment)->partitions;
    return partition->has_grid && sqe_spatial_visible_forests(world, index).count == 1
               ? &partition->grid
               : NULL;
}

size_t sqe_spatial_search_batch(const sqecs_world *world, const sqe_component *index,
                                const sqe_ball *balls, size_t count, sqe_ball_matches *matches)
{
    const sqe_hash_grid *grid = visible_grid(world, index);
    return grid ? sqe_hash_grid_search(grid, balls, count, matches) : 0;
}

/* ---- Through the grid or the trees ---- */

static bool can_find_any(const sqe_neighbour_query *probe)
{
    return probe->radius >= 0 && probe->limit > 0 && isfinite(probe->point[0]) &&
           isfinite(probe->point[1]) && isfinite(probe->point[2]);
}

bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_neighbour_query *probe, sqe_neighbours *found)
{
    found->count = 0;
    if (!can_find_any(probe))
        return true;
    neighbour_search search = {.world = world,
                               .probe = probe,
                               .found = found,
                               .worst = {UINT64_MAX, probe->radius},
                               .squared_bound = sqe_squared_bound(probe->radius)};
    const sqe_hash_grid *grid = visible_grid(world, index);
    sqe_spatial_partition *partition = ((sqe_spatial *)index->attachment)->partitions;
    sqe_ball_matches matches;
    if (grid && probe->horizon == world->spawn_order->last &&
        match_in_grid(grid, probe,
                      partition->forest.bodies_in_trees ? TRIES_BEFORE_TREES : TRIES_BEFORE_SCAN,
                      &matches)) {
        if (matches.count > found->capacity)
            return false;
        take_matches(&search, &matches);
        return true;
    }
    if (partition->rebuild_threshold != SIZE_MAX)
        atomic_fetch_add_explicit(&partition->slow_searches, 1, memory_order_relaxed);
    sqe_forest_list visible = sqe_spatial_visible_forests(world, index);
    for (uint32_t f = 0; f < visible.count; f++)
        if (!search_forest(&search, visible.forests[f]))
            return false;
    if (found->count > ORDERED_NEIGHBOURS)
        sort_neighbours(found->items, found->count);
    return true;
}

sqecs_status sqe_spatial_neighbours(sqecs_world *world, sqe_component *index,
                                    const sqe_neighbour_query *probe, sqe_neighbours *found)
{
    found->count = 0;
    if (!can_find_any(probe))
        return SQECS_OK;
    SQE_TRY(sqe_spatial_prepare(world, index));
    size_t room = probe->limit == SIZE_MAX ? INITIAL_NEIGHBOURS : INITIAL_NEIGHBOURS / 4;
    for (; SQE_RESERVE(&world->memory, found, room); room = 4 * found->capacity) {
        if (sqe_spatial_search(world, index, probe, found))
            return SQECS_OK;
        found->count = 0;
    }
    return SQECS_NOMEM;
}
