/* The members nearest to a point, up to a number or a distance. */
#include "spatial/crowd.h"
#include "world/births.h"
#include "world/entity.h"

#include <float.h>
#include <math.h>

enum {
    /* Up to this many are kept in order as they are found. More become a heap. */
    ORDERED_NEIGHBOURS = 48,
    MOST_RANKED_NEIGHBOURS = 240,
    RANKED_AT_ONCE = 16
};

typedef struct neighbour_search {
    const sqecs_world *world;
    const sqe_probe *probe;
    const sqe_forest *forest;
    sqe_neighbours *found;
    sqecs_neighbour worst; /* only what comes before it is wanted */
    double squared_bound;  /* of its distance */
} neighbour_search;

SQE_INLINE bool comes_before(sqecs_neighbour a, sqecs_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.entity < b.entity);
}

/* Puts `item` in place of the one at `hole`, in a heap whose farthest is first. */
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

static void heap_neighbours(sqecs_neighbour *items, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_neighbour(items, count, i, items[i]);
}

/* Puts `item` among the first `count`, which are in order. */
SQE_INLINE void insert_neighbour(sqecs_neighbour *items, size_t count, sqecs_neighbour item)
{
    for (; count > 0 && comes_before(item, items[count - 1]); count--)
        items[count] = items[count - 1];
    items[count] = item;
}

static void sort_neighbours(sqecs_neighbour *items, size_t count)
{
    heap_neighbours(items, count);
    while (--count > 0) {
        sqecs_neighbour last = items[count];
        items[count] = items[0];
        sift_neighbour(items, count, 0, last);
    }
}

/* `found` has room, or is at the limit and loses its worst. */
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
        heap_neighbours(found->items, limit);
    search->worst = found->items[ordered ? limit - 1 : 0];
    search->squared_bound = sqe_squared_bound(search->worst.distance);
}

static bool search_leaf(neighbour_search *search, const sqe_node *leaf)
{
    if (search->found->capacity - search->found->count < leaf->count)
        return false;
    const sqe_body *bodies = &search->forest->bodies.items[leaf->first];
    for (uint32_t i = 0; i < leaf->count; i++) {
        double squared = sqe_squared_distance(search->probe->point, bodies[i].at, SQE_MAX_AXES);
        if (!(squared <= search->squared_bound))
            continue;
        sqecs_neighbour item = {bodies[i].entity, sqrt(squared)};
        if (comes_before(item, search->worst) &&
            !sqe_born_after(search->world, sqe_index_of(item.entity), search->probe->age))
            accept_neighbour(search, item);
    }
    return true;
}

/* Whether a node at this squared distance may hold something wanted. */
SQE_INLINE bool is_promising(const neighbour_search *search, const sqe_node *node, double squared)
{
    return squared <= search->squared_bound &&
           (node->lowest < search->worst.entity || sqrt(squared) < search->worst.distance);
}

static bool search_node(neighbour_search *search, const sqe_node *node)
{
    while (!sqe_node_is_leaf(node)) {
        const sqe_node *children = &search->forest->nodes.items[node->first];
        double squared[2];
        for (uint32_t i = 0; i < 2; i++)
            squared[i] =
                sqe_squared_distance_to_box(search->probe->point, &children[i].box, SQE_MAX_AXES);
        bool closer = squared[1] == squared[0] ? children[1].lowest < children[0].lowest
                                               : squared[1] < squared[0];
        if (is_promising(search, &children[closer], squared[closer]) &&
            !search_node(search, &children[closer]))
            return false;
        node = &children[!closer];
        if (!is_promising(search, node, squared[!closer]))
            return true;
    }
    return search_leaf(search, node);
}

/* ---- All within a radius ---- */

/* Sorts by counting those that are nearer in single precision, which takes no branch. The few that
 * tie there are then put right. */
static void rank_neighbours(const sqecs_neighbour *items, size_t count, sqecs_neighbour *sorted)
{
    float keys[MOST_RANKED_NEIGHBOURS + RANKED_AT_ONCE];
    uint8_t ties[MOST_RANKED_NEIGHBOURS] = {0};
    bool has_ties = false;
    for (size_t i = 0; i < count; i++)
        keys[i] = (float)SQE_MIN(items[i].distance, FLT_MAX);
    memset(keys + count, 0, RANKED_AT_ONCE * sizeof *keys);
    for (size_t first = 0; first < count; first += RANKED_AT_ONCE) {
        int32_t ranks[RANKED_AT_ONCE] = {0};
        for (size_t other = 0; other < count; other++)
            for (size_t i = 0; i < RANKED_AT_ONCE; i++)
                ranks[i] += keys[other] < keys[first + i];
        for (size_t i = 0; i < SQE_MIN(count - first, (size_t)RANKED_AT_ONCE); i++) {
            has_ties |= ties[ranks[i]];
            sorted[ranks[i] + ties[ranks[i]]++] = items[first + i];
        }
    }
    for (size_t i = 1; has_ties && i < count; i++)
        insert_neighbour(sorted, i, sorted[i]);
}

/* False if there are too many, for `items` or for the wide trees. */
static bool gather_within(const sqe_woods *woods, const sqe_probe *probe,
                          sqecs_neighbour items[SQE_MOST_CANDIDATES], size_t *count)
{
    size_t kept = 0;
    for (uint32_t f = 0; f < woods->count; f++) {
        uint32_t places[SQE_MOST_CANDIDATES];
        size_t candidates = 0;
        if (!sqe_forest_candidates(woods->forests[f], probe, places, &candidates) ||
            kept + candidates > SQE_MOST_CANDIDATES)
            return false;
        const sqe_body *bodies = woods->forests[f]->bodies.items;
        const sqe_probe ball = *probe;
        for (size_t i = 0; i < candidates; i++) {
            const sqe_body *body = &bodies[places[i]];
            double distance = sqrt(sqe_squared_distance(ball.point, body->at, SQE_MAX_AXES));
            items[kept] = (sqecs_neighbour){body->entity, distance};
            kept += distance <= ball.radius;
        }
    }
    *count = kept;
    return true;
}

static bool search_within(const sqe_woods *woods, const sqe_probe *probe, sqe_neighbours *found)
{
    sqecs_neighbour items[SQE_MOST_CANDIDATES];
    size_t count = 0;
    if (!gather_within(woods, probe, items, &count) || count > found->capacity)
        return false;
    found->count = count;
    if (count == 0)
        return true;
    if (!probe->any_order && count <= MOST_RANKED_NEIGHBOURS) {
        rank_neighbours(items, count, found->items);
        return true;
    }
    memcpy(found->items, items, count * sizeof *items);
    if (!probe->any_order)
        sort_neighbours(found->items, count);
    return true;
}

/* ---- Any search ---- */

static bool can_find_any(const sqe_probe *probe)
{
    return probe->radius >= 0 && probe->limit > 0 && isfinite(probe->point[0]) &&
           isfinite(probe->point[1]) && isfinite(probe->point[2]);
}

bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_probe *probe, sqe_neighbours *found)
{
    found->count = 0;
    if (!can_find_any(probe))
        return true;
    sqe_woods woods = sqe_spatial_woods(world, index);
    bool wants_all =
        probe->limit == SIZE_MAX && probe->radius < FLT_MAX && probe->age == world->last_birth;
    if (wants_all && search_within(&woods, probe, found))
        return true;
    neighbour_search search = {.world = world,
                               .probe = probe,
                               .found = found,
                               .worst = {UINT64_MAX, probe->radius},
                               .squared_bound = sqe_squared_bound(probe->radius)};
    for (uint32_t f = 0; f < woods.count; f++) {
        const sqe_forest *forest = search.forest = woods.forests[f];
        for (uint32_t t = 0; t < forest->tree_count; t++)
            if (!search_node(&search, &forest->nodes.items[forest->trees[t].root]))
                return false;
    }
    if (found->count > ORDERED_NEIGHBOURS)
        sort_neighbours(found->items, found->count);
    return true;
}

sqecs_status sqe_spatial_neighbours(sqecs_world *world, sqe_component *index,
                                    const sqe_probe *probe, sqe_neighbours *found)
{
    if (can_find_any(probe))
        SQE_TRY(sqe_spatial_prepare(world, index));
    while (!sqe_spatial_search(world, index, probe, found)) {
        found->count = 0;
        if (!SQE_RESERVE(&world->memory, found, 4 * found->capacity + 4 * SQE_LEAF_BODIES))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}
