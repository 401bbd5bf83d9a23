#include "query/child_order.h"

#include "world/entity.h"
#include "world/hierarchy.h"

static const sqe_layout depth_layout = SQE_OPAQUE_LAYOUT(uint32_t);

typedef struct depth_sort {
    sqe_table depths; /* each child's depth, by entity index; 0 until known */
    uint32_t deepest;
    uint32_t *ends;     /* for each depth, where its entities end in `children` */
    uint32_t *children; /* entity indices, sorted by depth and then by index */
} depth_sort;

/* Returns NULL for a root. The table's pages are not shared, so they are written in place. */
SQE_INLINE uint32_t *depth_at(const depth_sort *sort, uint32_t index)
{
    return (uint32_t *)sqe_table_row_sized(&sort->depths, index, sizeof(uint32_t));
}

/* Returns the depth of a child, and records it and those of its ancestors, so that a long chain is
 * walked only once. */
static uint32_t find_depth(const sqecs_world *world, const depth_sort *sort, uint32_t index)
{
    uint32_t steps = 0;
    const uint32_t *known = NULL;
    for (uint32_t top = index; (known = depth_at(sort, top)) && !*known; steps++)
        top = sqe_index_of(sqe_parent_at(world, top));
    uint32_t base = known ? *known : 0;
    for (uint32_t left = steps; left > 0; left--, index = sqe_index_of(sqe_parent_at(world, index)))
        *depth_at(sort, index) = base + left;
    return base + steps;
}

/* A parent mostly has a lower index than its children, and so its depth is known. */
static void find_depths_in_page(const sqecs_world *world, depth_sort *sort, uint32_t number)
{
    uint32_t *depth = (void *)sqe_page_rows(sqe_table_page(&sort->depths, number));
    const sqe_page *page = sqe_table_page(&world->entities->parents->rows, number);
    SQE_EACH_SPAN (span, page, 0, sizeof(sqecs_entity)) {
        for (uint32_t i = 0; i < span.count; i++, depth++) {
            uint32_t parent = sqe_index_of(((const sqecs_entity *)(void *)span.rows)[i]);
            const uint32_t *above = depth_at(sort, parent);
            *depth = 1 + (!above ? 0 : *above ? *above : find_depth(world, sort, parent));
            sort->deepest = SQE_MAX(sort->deepest, *depth);
        }
    }
}

static void place_children_of_page(const sqecs_world *world, const depth_sort *sort,
                                   uint32_t number, uint32_t *parents)
{
    const uint32_t *depth = (void *)sqe_page_rows(sqe_table_page(&sort->depths, number));
    const sqe_page *page = sqe_table_page(&world->entities->parents->rows, number);
    SQE_EACH_SPAN (span, page, 0, sizeof(sqecs_entity)) {
        const sqecs_entity *parent = (void *)span.rows;
        for (uint64_t slots = span.slots; slots; slots &= slots - 1) {
            uint32_t place = sort->ends[*depth++]++;
            sort->children[place] = sqe_index_at(number, span.first_slot + sqe_lowest_bit(slots));
            parents[place] = sqe_index_of(*parent++);
        }
    }
}

static sqecs_status sort_by_depth(sqecs_world *world, depth_sort *sort, uint32_t *parents)
{
    const sqe_table *rows = &world->entities->parents->rows;
    SQE_EACH_PAGE (number, rows)
        SQE_TRY(
            sqe_table_fill(&sort->depths, number, sqe_table_mask(rows, number), &(uint32_t){0}));
    SQE_EACH_PAGE (number, rows)
        find_depths_in_page(world, sort, number);
    sort->ends = sqe_alloc_zeroed(&world->memory, (size_t)sort->deepest + 2, sizeof(uint32_t));
    sort->children = sqe_alloc(&world->memory, rows->count * sizeof(uint32_t));
    if (!sort->ends || !sort->children)
        return SQECS_NOMEM;
    SQE_EACH_PAGE (number, &sort->depths) {
        const sqe_page *page = sqe_table_page(&sort->depths, number);
        for (uint32_t i = 0; i < sqe_page_count(page); i++)
            sort->ends[((const uint32_t *)(void *)sqe_page_rows(page))[i] + 1]++;
    }
    for (uint32_t depth = 1; depth <= sort->deepest; depth++)
        sort->ends[depth] += sort->ends[depth - 1];
    SQE_EACH_PAGE (number, rows)
        place_children_of_page(world, sort, number, parents);
    return SQECS_OK;
}

static sqecs_status list_child_groups(sqecs_world *world, const depth_sort *sort,
                                      sqe_child_order *order)
{
    for (uint32_t depth = 1, next = 0; depth <= sort->deepest; depth++) {
        for (uint32_t end = sort->ends[depth]; next < end;) {
            uint32_t first = sort->children[next] / SQE_GROUP_SLOTS * SQE_GROUP_SLOTS;
            sqe_child_group group = {0, first, depth};
            for (; next < end && sort->children[next] - first < SQE_GROUP_SLOTS; next++)
                group.slots |= sqe_bit(sort->children[next]);
            if (!SQE_PUSH(&world->memory, &order->groups, group))
                return SQECS_NOMEM;
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_child_order_catch_up(sqecs_world *world, sqe_child_order *order)
{
    const sqe_table *rows = &world->entities->parents->rows;
    if (rows->stamp < order->stamp)
        return SQECS_OK;
    sqe_child_order_free(world, order);
    order->parents = sqe_alloc(&world->memory, rows->count * sizeof *order->parents);
    if (!order->parents)
        return SQECS_NOMEM;
    depth_sort sort = {0};
    sqe_table_init(&sort.depths, &world->store, &depth_layout, SQE_DERIVED);
    sqecs_status status = sort_by_depth(world, &sort, order->parents);
    sqe_table_free(&sort.depths);
    if (status == SQECS_OK)
        status = list_child_groups(world, &sort, order);
    sqe_free(&world->memory, sort.ends);
    sqe_free(&world->memory, sort.children);
    if (status == SQECS_OK)
        order->stamp = sqe_store_now(&world->store);
    return status;
}

void sqe_child_order_free(sqecs_world *world, sqe_child_order *order)
{
    sqe_free(&world->memory, order->groups.items);
    sqe_free(&world->memory, order->parents);
    *order = (sqe_child_order){0};
}
